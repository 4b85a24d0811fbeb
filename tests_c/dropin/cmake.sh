# Part of run.sh: oxppAsNpp.cmake, and the release that it and find_package(oxpp) pass on.

as_npp=-DCMAKE_PROJECT_INCLUDE=$prefix/lib/cmake/oxpp/oxppAsNpp.cmake
configure() { cmake -G Ninja -S "$tests/$1" -B "${@:2}"; }
build() { { configure "$@" && cmake --build "$2"; } >cmake.log 2>&1 || { cat cmake.log && false; }; }
releases_in() { grep -o 'OXPP_NPP_RELEASE=[0-9.]*' "$1/build.ninja" | sort -u; }
refusal() { ! configure "$@" >cmake.log 2>&1 && tr -s ' \n' ' ' <cmake.log | grep -o 'oxpp: [^.]* is [0-9.]* Set'; }

build . project "$as_npp" -DCUDAToolkit_ROOT="$cudart"
expect "CMake" right project/program
expect "CMake, statically" right project/program_static
expect "the host runtime's release" OXPP_NPP_RELEASE=13.0 releases_in project

cp -a "$cudart" without-nvcc && echo "CUDA Version 12.6.0" >without-nvcc/version.txt
configure . unbuilt "$as_npp" -DCUDAToolkit_ROOT="$PWD/without-nvcc" >/dev/null
expect "another toolkit's release" OXPP_NPP_RELEASE=12.6 releases_in unbuilt

# toolkit FOLDER VERSION: one with whose NPP no program builds.
toolkit() {
    mkdir -p "$1/bin" "$1/lib64"
    cp -r "$cudart/include" "$1"
    touch "$1/include/device_functions.h"
    echo '#error this header is not from oxpp' >"$1/include/npp.h"
    ln -s "$cudart"/libcudart.so* "$1/lib64"
    printf '#!/bin/sh\necho "release %s, V%s.0"\n' "$2" "$2" >"$1/bin/nvcc" && chmod +x "$1/bin/nvcc"
    "${cc[@]}" -shared -x c /dev/null -o "$1/lib64/empty.so"
    for library in "${names[@]}"; do ln -s empty.so "$1/lib64/lib$library.so"; done
}
toolkit cuda-12.8 12.8
toolkit cuda-11.2 11.2

build finders finders "$as_npp" -DCUDA_TOOLKIT_ROOT_DIR="$PWD/cuda-12.8"
expect "FindCUDA and find_library on a first configure" "$npp" eval 'tr -s ";" "\n" <finders/found.txt | xargs -d "\n" dirname | sort -u'
for way in variable name hint confined_search path imported_target; do
    expect "CMake, by $way" 12.8 finders/by_$way
done
build finders finders -DOXPP_NPP_RELEASE=12.2
expect "the option overrides the toolkit" 12.2 finders/by_name
expect "an unknown release" "oxpp: OXPP_NPP_RELEASE is 12.7. Set" refusal finders finders -DOXPP_NPP_RELEASE=12.7
expect "an unknown toolkit" "oxpp: the CUDA toolkit's version is 11.2. Set" \
    refusal . unknown "$as_npp" -DCUDAToolkit_ROOT="$PWD/cuda-11.2"

build package package -DCMAKE_PREFIX_PATH="$prefix"
expect "find_package names no release" none package/release
build package package -DOXPP_NPP_RELEASE=12.9
expect "find_package passes the user's" 12.9 package/release
expect "find_package refuses an unknown one" "oxpp: OXPP_NPP_RELEASE is 14. Set" refusal package package -DOXPP_NPP_RELEASE=14
