#!/usr/bin/env bash
# Installs a MinGW build, and runs the C tests and a swapped program on it under Wine.
source "$(dirname "$0")/common.sh"
mingw=x86_64-w64-mingw32
cc=$mingw-gcc cxx="$mingw-g++ -std=c++17"
npp=$prefix/lib/oxpp/npp
export WINEPREFIX=$PWD/wine WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml=' WINEPATH
WINEPATH="$prefix/bin;$PWD/system;$(dirname "$($cc -print-file-name=libstdc++-6.dll)")"
emulate() { wine "$@"; }
trap 'wineserver --kill --wait || true' EXIT

# Clang stands in for MSVC. It would take GCC's extensions too, so those are made errors.
mkdir msvc && touch msvc/stdlib.h
for release in -UOXPP_NPP_RELEASE -DOXPP_NPP_RELEASE={11.8,13.4}; do
    for language in c c++; do
        echo '#include <oxpp.h>' | clang --target=x86_64-pc-windows-msvc "${warnings[@]}" -D__attribute__=@ -D__extension__=@ \
            -Wno-keyword-macro -ffreestanding -Imsvc -I"$root/include" $release -x $language -c - -o msvc/object.o
    done
done
printf '#include <windows.h>\n#include <oxpp/oxpp.hpp>\n' | $cxx "${warnings[@]}" -DNOMINMAX -I"$root/include" -x c++ -fsyntax-only -

mkdir system
$cc "${warnings[@]}" -shared "$tests/platforms/bcryptprimitives.c" -o system/bcryptprimitives.dll
wineboot --init 2>log
wineserver --persistent || true
cross_install -DCMAKE_SYSTEM_{NAME=Windows,PROCESSOR=x86_64} -DCMAKE_{C_COMPILER=$mingw-gcc,CXX_COMPILER=$mingw-g++} \
    -DCMAKE_CROSSCOMPILING_EMULATOR=wine -DOXPP_CARGO="$OXPP_CARGO"
run_programs "${operations[@]}" "$tests"/{layer.cpp,kernel_helpers.cpp}

# expect OUTPUT COMMAND...
expect() {
    local got
    got=$("${@:2}" 2>&1 | tr -d '\r') || true
    [[ $got = $1 ]] || { printf 'FAILED: %s\n%s\n' "${*:2}" "$got"; exit 1; }
    echo "ok: ${*:2}"
}
# swapped MAJOR OPTION...: builds a program that imports from NVIDIA's file names, and knows nothing of oxpp's.
swapped() {
    $cc "${warnings[@]}" -I"$prefix/include" "${@:2}" "$tests/dropin/conventions.c" "$npp"/npp{c,icc,if,ig,ist,s}64_$1.dll -o swapped$1.exe
    $mingw-objdump -p swapped$1.exe >imports
    grep -q "DLL Name: nppig64_$1.dll" imports && ! grep -q 'DLL Name: oxpp' imports
}
WINEPATH="$npp;$WINEPATH"
swapped 13
expect '13.2.0, queries fit, * white 255, constants last, halved 100' env OXPP_NPP_RELEASE=13.4 wine swapped13.exe
expect '*Set OXPP_NPP_RELEASE*13.0.1, queries fit, * constants refused, halved 80' wine swapped13.exe
swapped 12 -DOXPP_NPP_RELEASE=12.2
expect '12.2.1, queries fit, step error same, white 254, constants last, halved 80' wine swapped12.exe
expect 'swapped13.exe: oxpp serves [1-9]* of [1-9]* NPP imports*served  nppiResize_8u_C1R_Ctx*' wine oxpp-check swapped13.exe

$cc "${warnings[@]}" -I"$prefix/include" "$tests/platforms/unload.c" -o unload.exe
expect 'oxpp: nppsInitializeRectangle_8u is not implemented?right' wine unload.exe

# The driver is found by its name there.
$cc "${warnings[@]}" -shared "$tests/platforms/nvcuda.c" -o system/nvcuda.dll
expect '*(803)*' wine unload.exe driver
