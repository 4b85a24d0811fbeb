#!/usr/bin/env bash
# Installs an aarch64 build, and runs the C tests and NPP's recorded cases on it under qemu.
source "$(dirname "$0")/common.sh"
cc="aarch64-linux-gnu-gcc -pthread" cxx="aarch64-linux-gnu-g++ -std=c++17"
# The oldest kind of core: no extension that the library does not ask for.
export QEMU_CPU=cortex-a72 QEMU_LD_PREFIX=/usr/aarch64-linux-gnu
emulate() { qemu-aarch64 -E LD_LIBRARY_PATH="$prefix/lib" "$@"; }

cross_install -DCMAKE_SYSTEM_{NAME=Linux,PROCESSOR=aarch64} -DCMAKE_{C_COMPILER=aarch64-linux-gnu-gcc,CXX_COMPILER=aarch64-linux-gnu-g++} \
    -DCMAKE_CROSSCOMPILING_EMULATOR=qemu-aarch64 -DOXPP_STATIC=OFF -DOXPP_LEFT_OUT=static
run_programs "${operations[@]}" "$tests"/{threads.c,layer.cpp,kernel_helpers.cpp}

cudart=$prefix/lib/oxpp/host-cudart npp=$prefix/lib/oxpp/npp
$cc "${warnings[@]}" -I"$prefix/include" -I"$cudart/include" "$tests/dropin/program.c" -L"$cudart" -lcudart -L"$npp" \
    -lnpp{c,ial,icc,idei,isu,itc,s} -o swapped
qemu-aarch64 -E LD_LIBRARY_PATH="$npp:$cudart" ./swapped
# dlvsym goes through the libraries' own jumps.
$cc "${warnings[@]}" -I"$prefix/include" "$tests/dropin/loader.c" -ldl -o loader
qemu-aarch64 -E LD_LIBRARY_PATH="$npp" ./loader libnppial.so.13

# A compiler that did not keep these would have left the loops scalar.
aarch64-linux-gnu-objdump -d --no-show-raw-insn "$prefix/lib/liboxpp.so" | cut -f2 | sort -u >instructions
for instruction in tbl tbx smull2 sqxtun2 fcvtl fcvtn fmla prfm; do
    grep -qx $instruction instructions || { echo "the library has no $instruction"; exit 1; }
done

mkdir bin
printf '#!/bin/sh\nexec qemu-aarch64 -L "%s" -U PYTHONPATH -U PYTHONDONTWRITEBYTECODE -E PYTHONPYCACHEPREFIX="%s" "%s/usr/bin/python3" "$@"\n' \
    "$ARM_PYTHON" "$PWD/bytecode" "$ARM_PYTHON" >bin/python3
chmod +x bin/python3
PATH=$PWD/bin:$PATH bash "$root/tools/conformance/finished.sh" "$prefix/lib/liboxpp.so" recorded
