# shellcheck shell=bash
# What the stages of the Python package and the ONNX Runtime plugin share.
# shellcheck source=scripts/runtimes.sh
source "$(dirname "${BASH_SOURCE[0]}")/runtimes.sh"

# Builds `wheel`, with the plugin inside, and installs it into `venv` beside the tests' packages.
need_wheel() {
    need_build_tools
    need_binding_headers
    need_venv tests/python/requirements.txt
    need_scratch
    say "Building the wheel"
    CMAKE_BUILD_PARALLEL_LEVEL=$jobs quietly "$venv/bin/pip" wheel --no-deps --no-build-isolation \
        --wheel-dir "$scratch" --config-settings build-dir=build-wheel \
        --config-settings cmake.define.TENRED_WERROR="${TENRED_WERROR:-OFF}" .
    wheel=$(echo "$scratch"/tenred-*-abi3-*.whl)
    quietly "$venv/bin/pip" install --force-reinstall --no-deps "$wheel"
    "$venv/bin/tenred" devices >/dev/null 2>&1 || need_packages pocl-opencl-icd
}

# Runs pytest on Intel's runtime, which compiles fastest. It needs a newer C++ library than the
# system's, which NumPy would load first.
pytest_on_intel() (
    use_intel_cpu
    LD_PRELOAD=$conda_prefix/lib/libstdc++.so.6 "$venv/bin/pytest" --quiet --numprocesses="$jobs" "$@"
)
