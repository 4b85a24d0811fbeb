cmake_minimum_required(VERSION 3.20)

file(STRINGS "${CMAKE_CURRENT_SOURCE_DIR}/Cargo.toml" oxpp_version REGEX "^version = " LIMIT_COUNT 1)
string(REGEX MATCH "[0-9.]+" oxpp_version "${oxpp_version}")
project(oxpp VERSION ${oxpp_version} DESCRIPTION "NPP's image primitives for the GPU and the CPU" LANGUAGES C)

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(OXPP_CUDA "" CACHE STRING "auto, required (fail without nvcc) or off. Empty leaves it to the environment.")
set(OXPP_CUDA_ARCHS "" CACHE STRING "GPU architectures, such as 80,90. Empty leaves it to the environment.")
set(OXPP_CARGO_TARGET_DIR "${PROJECT_BINARY_DIR}/cargo" CACHE PATH "Where cargo builds")
string(COMPARE EQUAL "${CMAKE_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}" oxpp_is_top_level)
option(OXPP_DROP_IN "Build and install the libraries that carry NVIDIA's names" ${oxpp_is_top_level})
find_program(OXPP_CARGO cargo HINTS "$ENV{CARGO_HOME}/bin" "$ENV{HOME}/.cargo/bin" REQUIRED)

set(oxpp_environment "")
foreach(name OXPP_CUDA OXPP_CUDA_ARCHS)
  if(NOT "${${name}}" STREQUAL "")
    string(REPLACE ";" "," value "${${name}}")
    list(APPEND oxpp_environment "${name}=${value}")
  endif()
endforeach()
if(CMAKE_CUDA_COMPILER_ID STREQUAL "NVIDIA")
  list(APPEND oxpp_environment "NVCC=${CMAKE_CUDA_COMPILER}")
endif()

set(oxpp_library_dir "${OXPP_CARGO_TARGET_DIR}/release")
set(oxpp_include_dir "${PROJECT_SOURCE_DIR}/include")
add_custom_target(oxpp_cargo ALL
  COMMAND "${CMAKE_COMMAND}" -E env ${oxpp_environment}
          "${OXPP_CARGO}" build --release --locked --target-dir "${OXPP_CARGO_TARGET_DIR}"
  BYPRODUCTS "${oxpp_library_dir}/liboxpp.so" "${oxpp_library_dir}/liboxpp.a" "${oxpp_library_dir}/oxpp-check"
  WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
  USES_TERMINAL VERBATIM)

set(oxpp_scope GLOBAL)
include(cmake/oxppTargets.cmake)
add_dependencies(oxpp::oxpp oxpp_cargo)
add_dependencies(oxpp::static oxpp_cargo)

set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/oxpp")
configure_package_config_file(cmake/oxppConfig.cmake.in oxppConfig.cmake
  INSTALL_DESTINATION "${package_dir}" PATH_VARS CMAKE_INSTALL_LIBDIR CMAKE_INSTALL_INCLUDEDIR)
write_basic_package_version_file(oxppConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
file(RELATIVE_PATH pc_to_include "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
configure_file(cmake/oxpp.pc.in oxpp.pc @ONLY)

install(DIRECTORY include/ DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
install(PROGRAMS "${oxpp_library_dir}/liboxpp.so" DESTINATION "${CMAKE_INSTALL_LIBDIR}")
install(FILES "${oxpp_library_dir}/liboxpp.a" DESTINATION "${CMAKE_INSTALL_LIBDIR}")
install(FILES cmake/oxppRelease.cmake cmake/oxppTargets.cmake "${PROJECT_BINARY_DIR}/oxppConfig.cmake"
  "${PROJECT_BINARY_DIR}/oxppConfigVersion.cmake" DESTINATION "${package_dir}")
install(FILES "${PROJECT_BINARY_DIR}/oxpp.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
install(PROGRAMS "${oxpp_library_dir}/oxpp-check" DESTINATION "${CMAKE_INSTALL_BINDIR}")
install(FILES LICENSE-APACHE LICENSE-MIT DESTINATION "${CMAKE_INSTALL_DATAROOTDIR}/doc/oxpp")

if(OXPP_DROP_IN)
  set(oxpp_npp_libraries nppc nppial nppicc nppidei nppif nppig nppim nppist nppisu nppitc npps)
  add_subdirectory(dropin)
  file(RELATIVE_PATH lib_to_include "${CMAKE_INSTALL_FULL_LIBDIR}" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
  configure_file(cmake/oxppAsNpp.cmake.in oxppAsNpp.cmake @ONLY)
  install(FILES "${PROJECT_BINARY_DIR}/oxppAsNpp.cmake" DESTINATION "${package_dir}")
endif()
