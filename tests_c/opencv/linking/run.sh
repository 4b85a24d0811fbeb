#!/usr/bin/env bash
# Builds without CMake, as docs/opencv.md says, and links in each way that would let OpenCV's stubs win.
# usage: run.sh PREFIX
set -euo pipefail
prefix=$(realpath "$1") here=$(dirname "$(realpath "$0")")
layer=$prefix/lib/oxpp/opencv
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
export LD_LIBRARY_PATH=$prefix/lib

stock_headers=(-isystem /usr/include/opencv4)
stock=(-lopencv_features2d -lopencv_imgproc -lopencv_core)
ours=(cv_cuda.o "@$layer/link-flags.txt" "-L$prefix/lib" -loxpp)
cxx=("${CXX:-c++}" -std=c++17 -Wall -Wextra -Werror -fPIC)
compile=("${cxx[@]}" "-I$layer/include" "${stock_headers[@]}" -c)

printf '#include "%s"\n' "$layer"/src/*/*.cpp | "${compile[@]}" "-I$prefix/include" -x c++ - -o cv_cuda.o
"${compile[@]}" "$here/user.cpp"

"${cxx[@]}" user.o -Wl,--no-as-needed "${stock[@]}" "${ours[@]}" -o after_core
./after_core
echo "ok: linked after OpenCV's core"

"${cxx[@]}" -shared user.o "${ours[@]}" "${stock[@]}" -o plugin.so
"${cxx[@]}" "${stock_headers[@]}" "$here/host.cpp" -lopencv_core -ldl -o host
./host ./plugin.so
echo "ok: in a plugin whose host has loaded OpenCV's core"

needed_by_core=$(readelf -d "$("${cxx[@]}" -print-file-name=libopencv_core.so)" | sed -n 's/.*NEEDED.*\[\(.*\)\]/-l:\1/p')
# shellcheck disable=SC2086
"${cxx[@]}" user.o "${ours[@]}" -Wl,-Bstatic "${stock[@]}" -Wl,-Bdynamic $needed_by_core -o static_core
./static_core
echo "ok: with a static OpenCV"

if message=$("${cxx[@]}" -I/usr/include/opencv4 "-I$layer/include" -w -fsyntax-only -x c++ - <<<'#include <opencv2/cudaarithm.hpp>' 2>&1) ||
    [[ $message != *"before OpenCV's on the include path"* ]]; then
    printf 'FAILED: the wrong order of includes is not named\n%s\n' "$message"
    exit 1
fi
echo "ok: the wrong order of includes is named"
