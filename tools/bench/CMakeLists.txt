# The CPU benchmark. Each peer is built in if it is found, and named if it is not.
cmake_minimum_required(VERSION 3.20)
project(oxpp_bench CXX)

option(BENCH_CRATES "Build the Rust peers, which takes some minutes" ON)

add_executable(bench main.cpp cases.cpp draws.cpp image.cpp oxpp.cpp)
target_compile_features(bench PRIVATE cxx_std_20)
target_compile_options(bench PRIVATE -O2 -Wall -Wextra -Werror)
target_include_directories(bench PRIVATE . ../../include)
# A peer from conda brings a newer C++ library than the linker looks at.
target_link_options(bench PRIVATE LINKER:--allow-shlib-undefined)
find_package(Threads REQUIRED)
target_link_libraries(bench PRIVATE Threads::Threads ${CMAKE_DL_LIBS})

function(add_peer name header)
    find_path(${name}_INCLUDE ${header} PATH_SUFFIXES opencv5 opencv4)
    set(found ${${name}_INCLUDE})
    foreach(library ${ARGN})
        find_library(${library}_LIBRARY ${library})
        list(APPEND libraries ${${library}_LIBRARY})
    endforeach()
    if("${found};${libraries}" MATCHES NOTFOUND)
        message(NOTICE "${name} is skipped: it was not found. CMAKE_PREFIX_PATH says where to look.")
        return()
    endif()
    target_sources(bench PRIVATE peers/${name}.cpp)
    target_include_directories(bench SYSTEM PRIVATE ${found})
    target_link_libraries(bench PRIVATE ${libraries})
endfunction()

add_peer(simd Simd/SimdLib.h Simd)
add_peer(libyuv libyuv.h yuv)
add_peer(opencv opencv2/imgproc.hpp opencv_imgproc opencv_core)
add_peer(ipp ipp.h ippcv ippcc ippi ipps ippvm ippcore)

if(BENCH_CRATES)
    set(crates ${CMAKE_BINARY_DIR}/crates/release/libpeer_crates.so)
    # The AVX-512 code of yuv and libblur asks for a nightly compiler.
    add_custom_target(crates
        COMMAND ${CMAKE_COMMAND} -E env RUSTC_BOOTSTRAP=1
                cargo build --release --quiet --target-dir ${CMAKE_BINARY_DIR}/crates
        WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/crates
        BYPRODUCTS ${crates})
    add_dependencies(bench crates)
    target_sources(bench PRIVATE peers/crates.cpp)
    target_link_libraries(bench PRIVATE ${crates})
endif()
