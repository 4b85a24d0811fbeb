# Libraries under NVIDIA's names, which install into lib/oxpp/. docs/switching.md says how they are used.

set(CMAKE_C_STANDARD 11)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
add_compile_options(-Wall -Wextra $<$<BOOL:$ENV{OXPP_DENY_WARNINGS}>:-Werror>)

# A library `libNAME.so.MAJOR` whose symbols are versioned with that name, as NVIDIA's are.
function(add_versioned_library name major destination)
  set(target ${name}${major})
  set(script "${CMAKE_CURRENT_BINARY_DIR}/${target}.map")
  file(GENERATE OUTPUT "${script}" CONTENT "lib${name}.so.${major} { global: *; };\n")
  add_library(${target} SHARED ${ARGN})
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name} SOVERSION ${major} LIBRARY_OUTPUT_DIRECTORY ${major})
  target_link_options(${target} PRIVATE "LINKER:--version-script=${script}")
  if(major EQUAL 13)
    install(TARGETS ${target} LIBRARY DESTINATION "${destination}")
  else()
    install(TARGETS ${target} LIBRARY DESTINATION "${destination}" NAMELINK_SKIP)
  endif()
endfunction()

# A C file that passes the names after LACKING, and those after SERVED, to that macro of `header`.
function(write_stubs file header)
  cmake_parse_arguments(names "" "" "LACKING;SERVED" ${ARGN})
  set(text "#include \"${header}\"\n")
  foreach(macro LACKING SERVED)
    list(TRANSFORM names_${macro} REPLACE "(.+)" "${macro}(\\1)\n")
    string(JOIN "" text "${text}" ${names_${macro}})
  endforeach()
  file(GENERATE OUTPUT "${file}" CONTENT "${text}")
endfunction()

add_subdirectory(npp)
add_subdirectory(host-cudart)
