# The target oxpp_cargo, which has cargo build the libraries and oxpp-check into oxpp_library_dir.

find_program(OXPP_CARGO cargo HINTS "$ENV{CARGO_HOME}/bin" "$ENV{HOME}/.cargo/bin" REQUIRED NO_CMAKE_FIND_ROOT_PATH)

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

set(oxpp_triple "${CARGO_BUILD_TARGET}")
if(NOT oxpp_triple AND CMAKE_CROSSCOMPILING AND NOT MINGW)
  set(oxpp_triple "${CMAKE_SYSTEM_PROCESSOR}-unknown-linux-gnu")
elseif(NOT oxpp_triple AND MINGW)
  set(oxpp_triple x86_64-pc-windows-gnu)
endif()

set(oxpp_options --release --locked --target-dir "${OXPP_CARGO_TARGET_DIR}")
if(oxpp_triple)
  list(APPEND oxpp_options --target "${oxpp_triple}")
  if(CMAKE_CROSSCOMPILING)
    list(APPEND oxpp_options --config "target.${oxpp_triple}.linker='${CMAKE_C_COMPILER}'")
  endif()
else()
  # A variable that is set later must not move the outputs.
  list(PREPEND oxpp_environment --unset=CARGO_BUILD_TARGET)
endif()
if(OXPP_VENDOR_DIR)
  list(APPEND oxpp_options --offline --config "source.crates-io.replace-with='vendored'"
    --config "source.vendored.directory='${OXPP_VENDOR_DIR}'")
endif()

cmake_path(APPEND OXPP_CARGO_TARGET_DIR ${oxpp_triple} release OUTPUT_VARIABLE oxpp_library_dir)
set(oxpp_check "${oxpp_library_dir}/oxpp-check${CMAKE_EXECUTABLE_SUFFIX}")
set(oxpp_outputs "${oxpp_shared_file}" "${oxpp_static_file}" ${oxpp_import_file})
list(TRANSFORM oxpp_outputs PREPEND "${oxpp_library_dir}/")
add_custom_target(oxpp_cargo ALL
  COMMAND "${CMAKE_COMMAND}" -E env ${oxpp_environment} "${OXPP_CARGO}" build ${oxpp_options}
  BYPRODUCTS ${oxpp_outputs} "${oxpp_check}"
  WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
  USES_TERMINAL VERBATIM)
