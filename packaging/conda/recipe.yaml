# rattler-build build --recipe packaging/conda -c conda-forge
context:
  version: 0.1.0

package:
  name: oxpp
  version: ${{ version }}

source:
  path: ../..

build:
  skip: not linux
  # The headers get a folder of their own, because libnpp-dev has the same file names.
  script:
    - cargo xtask notices > third-party-notices.txt
    - >-
      cmake -G Ninja -S . -B build $CMAKE_ARGS -DCMAKE_INSTALL_PREFIX="$PREFIX" -DCMAKE_INSTALL_LIBDIR=lib
      -DCMAKE_INSTALL_INCLUDEDIR=include/oxpp -DOXPP_CUDA=required -DOXPP_CUDA_ARCHS=all -DOXPP_STATIC=OFF
    - cmake --build build
    - cmake --install build

requirements:
  build:
    - ${{ compiler('c') }}
    - ${{ compiler('cxx') }}
    - ${{ compiler('rust') }}
    - cmake >=3.20
    # CUDA 12's kernels load on the drivers of both 12 and 13.
    - cuda-nvcc 12.9.*
    - ninja
  # Running needs no CUDA package.
  ignore_run_exports:
    by_name: [cuda-version, cuda-cudart, libstdcxx]
  run_exports:
    - oxpp >=${{ version }}

tests:
  - requirements:
      run: ["${{ compiler('c') }}", pkg-config]
    files:
      source: [tests_c/interface.c, tests_c/check.h]
    script:
      - $CC tests_c/interface.c $(pkg-config --cflags --libs oxpp) $LDFLAGS -lm -o interface
      - OXPP_BACKEND=cpu ./interface

about:
  summary: NPP's image primitives for the GPU and the CPU
  license: MIT OR Apache-2.0
  license_file: [LICENSE-APACHE, LICENSE-MIT, third-party-notices.txt]
