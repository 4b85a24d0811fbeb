#!/usr/bin/env bash
# Runs every GPU test. `cargo xtask gpu-bundle` puts it beside them, as `run`.
# It needs the driver, Python with NumPy, and the CUDA 13 toolkit's libcudart, NPP and compute-sanitizer.
#
# usage: run [STEP...]
set -u
cd "$(dirname "$0")"
unset OXPP_BACKEND

step_rust() { for test in rust/*; do "$test" --include-ignored --quiet || return; done; }
step_interface() { ./interface | grep GPU && ./pipeline; }
step_streams() { ./streams_cuda; }
step_sanitizer() {
    # Running out of memory and asking about host pointers are errors that the tests and oxpp expect.
    for tool in memcheck racecheck; do
        compute-sanitizer --tool "$tool" --report-api-errors no --error-exitcode 1 ./streams_cuda || return
    done
}
step_numerics() { ./numeric_twins ./numerics_cuda; }
step_cpp() { ./layer && ./kernel_helpers_cuda && ./kernel_cuda; }
step_recorded() { bash conformance/finished.sh ./liboxpp.so cuda; }
step_live() { bash conformance/finished.sh ./liboxpp.so live; }
step_demo() { ./demo astronaut.ppm /dev/null; }

nvidia-smi --query-gpu=name --format=csv,noheader || exit
[ $# -gt 0 ] || set -- rust interface streams sanitizer numerics cpp recorded live demo
failed=()
for step in "$@"; do
    SECONDS=0
    "step_$step" || failed+=("$step")
    echo "=== $step took $SECONDS s"
done
echo "$(($# - ${#failed[@]})) passed, ${#failed[@]} failed"
[ ${#failed[@]} -eq 0 ] || { echo "failed: ${failed[*]}"; exit 1; }
