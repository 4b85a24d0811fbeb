#!/usr/bin/env bash
# Takes each route of docs/switching.md with no GPU.
# usage: run.sh PREFIX CUDA13 CUDA12 [NVCC], where CUDA13 and CUDA12 are the `nvidia` folders of NVIDIA's wheels.
set -euo pipefail
prefix=$(realpath "$1") nvcc=${4-}
tests=$(dirname "$(realpath "$0")")
declare -A wheels=([13]=$(realpath "$2") [12]=$(realpath "$3"))
npp=$prefix/lib/oxpp/npp cudart=$prefix/lib/oxpp/host-cudart
names=(nppc nppial nppicc nppidei nppif nppig nppim nppist nppisu nppitc npps)
cc=("${CC:-cc}" -Wall -Wextra -Werror) cxx=("${CXX:-c++}" -Wall -Wextra -Werror -x c++)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
unset OXPP_BACKEND OXPP_LOG

# expect WHAT OUTPUT COMMAND...: the command succeeds and prints just that, so the loader warned of nothing.
expect() {
    local got
    got=$("${@:3}" 2>&1) && [ "$got" = "$2" ] && echo "ok: $1" && return
    printf 'FAILED: %s\n%s\n' "$1" "$got"
    exit 1
}
status_of() { "$@" >/dev/null 2>&1 && echo 0 || echo $?; }
on_oxpp() { LD_LIBRARY_PATH=$npp:$cudart "$@"; }
lacking() { printf 'oxpp: %s is not implemented\nright' "$1"; }

for major in 12 13; do
    includes=("${wheels[$major]}"/*/include) folders=("${wheels[$major]}"/*/lib) libraries=("${names[@]/#/-l:lib}")
    headers=("${includes[@]/#/-isystem}")
    nvidia=("${folders[@]/#/-L}" "${folders[@]/#/-Wl,-rpath-link,}" "${libraries[@]/%/.so.$major}" "-l:libcudart.so.$major")
    if [ $major = 12 ]; then form=-DOLDER suffix=; else form=-UOLDER suffix=_Ctx; fi

    expect "the headers agree with CUDA $major's" "" python3 "$tests/../../tools/abi.py" "$prefix" "${includes[@]}"
    for binding in lazy now; do
        "${cc[@]}" "${headers[@]}" $form -DLACKING "$tests/program.c" "${nvidia[@]}" -Wl,-z,$binding -o swapped$major
        expect "swap under NPP $major, -z $binding" "$(lacking nppsCauchy_32f_I$suffix)" on_oxpp ./swapped$major
    done
    "${cxx[@]}" "${headers[@]}" -DCUDA_API_PER_THREAD_DEFAULT_STREAM "$tests/runtime.cpp" "${nvidia[@]}" -o runtime
    expect "the runtime under CUDA $major's headers" right on_oxpp ./runtime
    "${cc[@]}" "${headers[@]}" "$tests/loader.c" -ldl -o loader
    expect "dlopen of NPP $major" right on_oxpp ./loader libnppial.so.$major
    "${cc[@]}" "${headers[@]}" -fPIC "$tests/mixed.c" -L"$prefix/lib" -loxpp "${nvidia[@]}" -ldl -o mixed
    expect "liboxpp ahead of NPP $major" right env LD_LIBRARY_PATH="$prefix/lib$(printf ':%s' "${folders[@]}")" ./mixed
done

relink=(-DLACKING "${headers[@]}" "$tests/program.c" -L"$npp" -L"$cudart" -lcudart)
"${cc[@]}" "${relink[@]}" "${names[@]/#/-l}" -o relinked
expect "relink" "$(lacking nppsCauchy_32f_I_Ctx)" on_oxpp ./relinked
static=("${names[@]/%/_static}")
"${cc[@]}" "${relink[@]}" "${static[@]/#/-l}" -o static
expect "relink statically" "$(lacking nppsCauchy_32f_I_Ctx)" env LD_LIBRARY_PATH="$cudart" ./static

ours=(-I"$prefix/include" -L"$prefix/lib" -loxpp -L"$cudart" -lcudart "-Wl,-rpath,$prefix/lib:$cudart")
for runtime_headers in "-I$cudart/include" "${headers[*]}"; do
    for form in -UOLDER -DOLDER; do
        "${cc[@]}" $runtime_headers $form "$tests/program.c" "${ours[@]}" -o recompiled
        expect "recompile as C, $form" right ./recompiled
        "${cxx[@]}" $runtime_headers $form "$tests/program.c" "${ours[@]}" -o recompiled
        expect "recompile as C++, $form" right ./recompiled
    done
done
"${cxx[@]}" -I"$cudart/include" "$tests/runtime.cpp" "${ours[@]}" -o runtime
expect "the runtime under its own headers" right ./runtime

if [ -n "$nvcc" ]; then
    by_nvcc=("$nvcc" -x cu -cudart none -I"$prefix/include" -L"$prefix/lib" -loxpp -L"$cudart" -lcudart -L"$(dirname "$nvcc")/../lib")
    "${by_nvcc[@]}" -DOLDER "$tests/program.c" -o by_nvcc
    expect "recompile with nvcc" right env LD_LIBRARY_PATH="$prefix/lib:$cudart" ./by_nvcc
    "${by_nvcc[@]}" "$tests/runtime.cpp" -o by_nvcc
    expect "a kernel's launch is refused" 1 eval 'LD_LIBRARY_PATH=$prefix/lib:$cudart ./by_nvcc 2>&1 | grep -c "LaunchKernel: this needs a GPU"'
fi

cmake -G Ninja -S "$tests" -B project -DCMAKE_PROJECT_INCLUDE="$prefix/lib/cmake/oxpp/oxppAsNpp.cmake" -DCUDAToolkit_ROOT="$cudart" >/dev/null
cmake --build project >/dev/null
expect "CMake" right project/program
expect "CMake, statically" right project/program_static

expect "the log" $'oxpp: nppiRGBToGray_8u_C3C1R_Ctx on the CPU: status 0\noxpp: nppiNot_8u_C1IR_Ctx on the host: status -8: pSrcDst: the pointer is null' \
    eval 'OXPP_LOG=1 ./recompiled 2>&1 | grep -E "Gray|Not"'

check=$prefix/bin/oxpp-check
"${cc[@]}" "${headers[@]}" -DLACKING -c "$tests/program.c" && ar rc program.a program.o && head -c 3000 swapped13 >cut_short
for file in swapped13 program.o program.a; do
    expect "oxpp-check on $file" "$file: oxpp serves 10 of 11 NPP imports"$'\n  MISSING nppsCauchy_32f_I_Ctx' eval '{ "$check" $file || true; } | grep -v "served "'
done
expect "oxpp-check's statuses" "0 1 2 2 2" echo $(for file in recompiled swapped12 cut_short absent "$tests/run.sh"; do status_of "$check" "$file"; done)
