#!/usr/bin/env bash
# Runs every GPU test. `cargo xtask gpu-bundle` puts it beside them, as `run`.
# It needs the driver, Python with NumPy, SciPy, Pillow and OpenCV, and the CUDA 13 toolkit's libcudart, NPP and
# compute-sanitizer. The step `opencv` needs the shared libraries of the OpenCV that its programs were built against.
#
# usage: run [STEP...]
set -u
cd "$(dirname "$0")"
unset OXPP_BACKEND

step_rust() { for test in rust/*; do "$test" "${@---include-ignored}" --quiet || return; done; }
step_interface() { ./interface | grep GPU && ./pipeline && ./preprocess && for test in operations_*; do "./$test" || return; done; }
step_peers() {
    for script in peers/compare conformance/right_{values,regions,contours,detection}; do
        python3 -B $script.py ./liboxpp.so cuda || return
    done
}
step_streams() { ./streams_cuda && ./process ./liboxpp.so; }
step_extremes() { ./extremes --gpu; }
sanitize() {
    local also=(--also "./streams_cuda --brief ${2-}")
    local chosen=(--ignored --test-threads 1 random_runs long_batches rust_only)
    # The sanitizer fails a program that never uses the GPU.
    for test in rust/*; do
        if "$test" --list "${chosen[@]}" | grep -q ': test$'; then also+=(--also "$test ${chosen[*]}"); fi
    done
    python3 -B conformance/sanitize.py ./liboxpp.so --tool "$1" "${also[@]}"
}
step_memcheck() { sanitize memcheck; }
step_racecheck() { sanitize racecheck --one-thread; }
agree() { python3 -B conformance/agree.py ./liboxpp.so --memory cuda "$@"; }
# The later sizes keep a GPU busy, so that these loops choose their larger tiles.
step_tiles() {
    agree --size 613 197 && agree --size 1201 1003 --only '(Filter|Erode|Dilate|Warp|Remap|Resize).*_C3R' &&
        agree --size 531 1701 --only 'To[A-Z]|nppiYCbCr|Twist|LUT|Gamma' && agree --size 2203 2101 --only Transpose_8u
}
step_numerics() { ./numeric_twins ./numerics_cuda; }
step_cpp() {
    ./layer && ./ops && ./kernel_cuda && compute-sanitizer --tool racecheck --report-api-errors no --error-exitcode 1 ./kernel_helpers_cuda
}
step_opencv() { for test in opencv/*; do LD_LIBRARY_PATH=.:${LD_LIBRARY_PATH-} "$test" || return; done; }
step_recorded() { bash conformance/finished.sh ./liboxpp.so cuda; }
# The driver compiles each kernel from the PTX that every build has for other GPUs. That code avoids f64, and has
# Turing's tensor instructions. cuBLAS and cuFFT do not ship all their kernels as PTX, so their tests are left out.
step_ptx() (
    export CUDA_FORCE_PTX_JIT=1 CUDA_CACHE_MAXSIZE=4294967296
    bash conformance/finished.sh ./liboxpp.so recorded cuda && step_rust --ignored --skip gemm:: --skip dft::
)
step_live() { bash conformance/finished.sh ./liboxpp.so live; }
step_demo() { ./demo astronaut.ppm /dev/null; }

nvidia-smi --query-gpu=name --format=csv,noheader || exit
[ $# -gt 0 ] || set -- rust interface peers streams extremes memcheck racecheck numerics cpp opencv recorded ptx tiles live demo
failed=()
for step in "$@"; do
    SECONDS=0
    "step_$step" || failed+=("$step")
    echo "=== $step took $SECONDS s"
done
echo "$(($# - ${#failed[@]})) passed, ${#failed[@]} failed"
[ ${#failed[@]} -eq 0 ] || { echo "failed: ${failed[*]}"; exit 1; }
