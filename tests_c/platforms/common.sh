# Sourced by each platform's script, whose arguments are a folder to work in and the tests of oxpp.h's operations.
set -euo pipefail
tests=$(realpath "$(dirname "$0")/..")
root=$(dirname "$tests") operations=("${@:2}")
warnings=(-O2 -Wall -Wextra -Werror)
cd "$1"
prefix=$PWD/prefix

# cross_install OPTION...: installs oxpp by CMake, then builds and runs a user's project on the package.
cross_install() {
    cmake -G Ninja -S "$root" -B build -DCMAKE_INSTALL_LIBDIR=lib -DOXPP_CARGO_TARGET_DIR="$CARGO_TARGET_DIR" -DOXPP_CUDA=off \
        --no-warn-unused-cli "$@" >log
    cmake --build build >log 2>&1 || { cat log; exit 1; }
    cmake --install build --prefix "$prefix" >log
    cmake -G Ninja -S "$tests" -B consumer -Doxpp_DIR="$prefix/lib/cmake/oxpp" --no-warn-unused-cli "$@" >log
    cmake --build consumer >log || { cat log; exit 1; }
    ctest --test-dir consumer --output-on-failure --no-tests=error -j2
}

# run_programs SOURCE...: builds each with `cc` or `cxx`, and runs it with `emulate`.
run_programs() {
    for source; do
        compiler=$cc
        [[ $source = *.c ]] || compiler=$cxx
        $compiler "${warnings[@]}" -I"$prefix/include" "$source" -L"$prefix/lib" -loxpp -lm -o program.exe
        emulate ./program.exe
        echo "ok: ${source#"$tests/"}"
    done
}
