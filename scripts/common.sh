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

# Runs a command, and shows its output, which stays in `output`, only if it fails.
quietly() {
    output=$("$@" 2>&1) || {
        printf '%s\n' "$output" >&2
        die "failed: $*"
    }
}

as_root() {
    if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

has_apt() {
    command -v apt-get >/dev/null
}

apt_get() {
    quietly as_root env DEBIAN_FRONTEND=noninteractive \
        apt-get -o DPkg::Lock::Timeout=300 -y --no-install-recommends "$@"
}

# Installs those of the named Debian packages that are missing.
need_packages() {
    if ! has_apt; then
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
    apt_get update
    apt_get install "${missing[@]}"
}

# Runs the C compiler that CMake would choose.
compile() {
    local words
    read -ra words <<<"${CC:-cc} ${CFLAGS:-}"
    "${words[@]}" "$@"
}

# Debian 12's and Ubuntu 24.04's own GCC and CMake are too old, so these two are only checked.
need_toolchain() {
    local version advice="docs/install.md says where to get it."
    compile -E -x c - &>/dev/null <<<$'#if __GNUC__ < 16 && __clang_major__ < 19\n#error\n#endif' ||
        die "this needs GCC 16 or later, and '${CC:-cc}' is older or missing. Name it in CC; $advice"
    version=$(cmake --version 2>/dev/null | awk 'NR == 1 { print $3 }') || true
    printf '%s\n' 4.4 "$version" | sort --check=quiet --version-sort ||
        die "this needs CMake 4.4 or later, and the PATH has ${version:-none}; $advice"
}

need_build_tools() {
    need_toolchain
    need_packages binutils libc6-dev make pkg-config ocl-icd-opencl-dev opencl-c-headers \
        libxxhash-dev uthash-dev libcjson-dev
}

need_test_tools() {
    need_build_tools
    need_packages libcmocka-dev locales
}

# configure_sanitized FOLDER SANITIZERS [CMAKE OPTION...]
# Clang's sanitizers link statically. GCC's load the system's libstdc++, which hides newer runtimes.
configure_sanitized() {
    need_test_tools
    need_packages clang-22 libclang-rt-22-dev llvm-22 # the last names the functions in reports
    configure "$1" -DCMAKE_C_COMPILER=clang-22 -DCMAKE_BUILD_TYPE=Debug -DCMAKE_C_FLAGS=-O1 \
        -DTENRED_SANITIZE="$2" "${@:3}"
}

# Installs PoCL if the command that was built finds no device.
need_device() {
    build/tenred devices >/dev/null 2>&1 || need_packages pocl-opencl-icd
    quietly build/tenred devices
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

# need_conda_package PACKAGE VERSION [MICROMAMBA OPTION...] sets `conda_prefix` to where it is.
need_conda_package() {
    conda_prefix=$tools/$1-${2%%=*}
    [[ ! -e $conda_prefix/complete ]] || return 0
    command -v micromamba >/dev/null ||
        die "$1 comes from conda-forge: put micromamba on the PATH first." \
            "It is one file; see \"Micromamba Installation\" in Mamba's documentation."
    say "Installing with micromamba into $conda_prefix: $1 $2"
    rm -rf "$conda_prefix"
    quietly micromamba create --yes --prefix "$conda_prefix" --channel conda-forge "${@:3}" "$1=$2"
    touch "$conda_prefix/complete"
}

# What the Python extension and the ONNX Runtime plugin compile against.
need_binding_headers() {
    need_packages python3-dev
    # The oldest ONNX Runtime that loads the plugin, so that a call of a newer one fails to compile.
    need_conda_package onnxruntime-cpp '1.24.2=*cpu' --no-deps
    export ONNXRUNTIME_ROOT=$conda_prefix
}

# Makes `repository`, a git repository under $scratch that holds the working tree.
need_snapshot() {
    need_packages git
    repository=$scratch/tenred.git
    git init --quiet --bare --initial-branch=main "$repository"
    local git=(git --git-dir="$repository" --work-tree="$root" -c user.name=test -c user.email=test@invalid)
    "${git[@]}" add .gitignore CMakeLists.txt LICENSE cmake docs include pyproject.toml src
    "${git[@]}" commit --quiet --no-gpg-sign --message=Snapshot
}

# configure FOLDER [CMAKE OPTION...]
configure() {
    quietly cmake -S "$root" -DTENRED_WERROR="${TENRED_WERROR:-OFF}" -B "$@"
}

# build FOLDER [TARGET...]
build() {
    local folder=$1
    shift
    quietly cmake --build "$folder" --parallel "$jobs" --target "${@:-all}"
}

build_command() {
    need_build_tools
    configure build
    build build tenred_command
}

# Builds the command, the tests and the examples in build/.
build_tests() {
    need_test_tools
    configure build -DTENRED_BUILD_TESTS=ON
    build build
}

# run_ctest FOLDER [CTEST OPTION...]
run_ctest() {
    ctest --output-on-failure --no-tests=error --timeout 900 --parallel "$jobs" --test-dir "$@"
}

# Sets `scratch` to a folder outside the checkout, which goes when the script ends.
need_scratch() {
    scratch=$(mktemp -d)
    trap 'rm -rf "$scratch"' EXIT
}

# side_by_side FUNCTION ARGUMENT...: calls it for each argument at once, and fails if any call does.
side_by_side() {
    local argument pid pids=() failed=0
    for argument in "${@:2}"; do
        "$1" "$argument" &
        pids+=($!)
    done
    for pid in "${pids[@]}"; do
        wait "$pid" || failed=1
    done
    return $failed
}
