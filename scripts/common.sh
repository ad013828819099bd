# shellcheck shell=bash
# What the scripts share: the checkout, installing what is missing, and building.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
cd "$root"
# Virtual environments and OpenCL runtimes, which outlive a checkout.
tools=${TENRED_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/tenred-tools}
jobs=${TENRED_JOBS:-$(getconf _NPROCESSORS_ONLN)}

say() {
    printf '== %s\n' "$*" >&2
}

die() {
    printf '%s: %s\n' "${0##*/}" "$*" >&2
    exit 1
}

# Runs a command, and shows its output only if it fails.
quietly() {
    local output
    output=$("$@" 2>&1) || {
        printf '%s\n' "$output" >&2
        die "failed: $*"
    }
}

as_root() {
    if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

# Installs those of the named Debian packages that are missing.
need_packages() {
    if ! command -v apt-get >/dev/null; then
        say "This needs your system's equivalents of these Debian packages: $*"
        return
    fi
    local package missing=()
    for package; do
        [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
            missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    ((EUID == 0)) || command -v sudo >/dev/null ||
        die "as root, run: apt-get install ${missing[*]}"
    say "Installing with apt-get: ${missing[*]}"
    quietly as_root apt-get update
    quietly as_root env DEBIAN_FRONTEND=noninteractive \
        apt-get -o DPkg::Lock::Timeout=300 install -y --no-install-recommends "${missing[@]}"
}

need_build_tools() {
    need_packages gcc libc6-dev make cmake pkg-config ocl-icd-opencl-dev opencl-c-headers \
        libxxhash-dev uthash-dev libcjson-dev
}

need_test_tools() {
    need_build_tools
    need_packages libcmocka-dev
}

# Sets `venv` to a virtual environment that holds what the requirements file lists.
need_venv() {
    local requirements=$1
    venv=$tools/venv-$(cksum <"$requirements" | cut -d ' ' -f 1)
    [[ ! -e $venv/complete ]] || return 0
    need_packages python3 python3-venv
    say "Installing with pip into $venv: $requirements"
    quietly python3 -m venv --clear "$venv"
    quietly "$venv/bin/pip" install -r "$requirements"
    touch "$venv/complete"
}

# configure FOLDER [CMAKE OPTION...]
configure() {
    quietly cmake -S "$root" -B "$@"
}

# build FOLDER [TARGET...]
build() {
    local folder=$1
    shift
    quietly cmake --build "$folder" --parallel "$jobs" --target "${@:-all}"
}
