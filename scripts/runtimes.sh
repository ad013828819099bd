# shellcheck shell=bash
# The further OpenCL runtimes of the full test run. Each lives under $tools and is chosen by
# OCL_ICD_VENDORS, so none changes the devices that other programs see.
# shellcheck source=scripts/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

# use_conda_runtime PACKAGE VERSION
use_conda_runtime() {
    need_conda_package "$@"
    export OCL_ICD_VENDORS=$conda_prefix/etc/OpenCL/vendors
}

use_intel_cpu() {
    use_conda_runtime intel-opencl-rt 2026.2
}

use_pocl7() {
    use_conda_runtime pocl-cpu 7.1
}

# Sets `unpacked` to a folder with a Debian package's files. Installing it would register its driver.
need_unpacked() {
    local package=$1
    unpacked=$tools/$package
    [[ ! -e $unpacked/complete ]] || return 0
    has_apt || die "this needs Debian's package $package, and so Debian or Ubuntu"
    say "Unpacking $package into $unpacked, and installing with apt-get what it depends on"
    rm -rf "$unpacked"
    mkdir -p "$unpacked"
    apt_get update
    (cd "$unpacked" && quietly apt-get download "$package")
    apt_get satisfy "$(dpkg-deb --field "$unpacked"/*.deb Depends)"
    dpkg-deb --extract "$unpacked"/*.deb "$unpacked"
    rm "$unpacked"/*.deb
    touch "$unpacked/complete"
}

use_rusticl() {
    need_unpacked mesa-opencl-icd
    mkdir -p "$unpacked/vendors"
    echo "$unpacked"/usr/lib/*/libRusticlOpenCL.so.1 >"$unpacked/vendors/rusticl.icd"
    export OCL_ICD_VENDORS=$unpacked/vendors RUSTICL_ENABLE=llvmpipe
}
