# Each shared library is an auxiliary ELF filter on liboxpp.so. It defines the names of all of NPP's releases for the
# linker, and the loader uses its definition only where it finds none in liboxpp.

set(destination "${CMAKE_INSTALL_LIBDIR}/oxpp/npp")
set(stub_header "${CMAKE_CURRENT_SOURCE_DIR}/stubs.h")
set(api "${PROJECT_SOURCE_DIR}/tools/conformance/api.tsv")
set(other_names "${CMAKE_CURRENT_SOURCE_DIR}/other-names.tsv")
file(GLOB headers CONFIGURE_DEPENDS "${oxpp_include_dir}/npp*.h")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${api}" "${other_names}" ${headers})

# The name at the start of each match of `pattern`.
function(read_names result file pattern)
  file(READ "${file}" text)
  string(REGEX MATCHALL "${pattern}" names "${text}")
  list(TRANSFORM names REPLACE "^[^A-Za-z]*([A-Za-z0-9_]+).*" "\\1")
  set(${result} ${names} PARENT_SCOPE)
endfunction()

foreach(header IN LISTS headers)
  get_filename_component(name "${header}" NAME_WE)
  read_names(declared_in_${name} "${header}" "[ *]npp[A-Za-z0-9_]+\\(")
  list(APPEND served ${declared_in_${name}})
endforeach()

# Any one library may be all that a program links, and the headers call this.
set(in_every_library oxppSetNppRelease)

add_library(npp_forward OBJECT forward.c)

foreach(library IN LISTS oxpp_npp_libraries)
  read_names(names "${api}" "\n[A-Za-z0-9_]+\t${library}\t")
  set(older ${names})
  list(TRANSFORM older REPLACE "_Ctx$" "")
  read_names(others "${other_names}" "[A-Za-z0-9_]+\t${library}\n")
  list(APPEND names ${older} ${others})
  if(library STREQUAL "nppc")
    list(APPEND names ${declared_in_nppcore})
  endif()
  list(REMOVE_DUPLICATES names)
  set(lacking ${names})
  list(REMOVE_ITEM lacking ${served})
  if(lacking)
    list(REMOVE_ITEM names ${lacking})
  endif()

  # A name without NPP's prefix could be the program's own, and two archives must not define the same name.
  set(archived ${lacking})
  list(FILTER archived INCLUDE REGEX "^npp")
  list(REMOVE_ITEM archived "" ${all_archived})
  list(APPEND all_archived ${archived})
  list(REMOVE_ITEM lacking "" ${archived})

  set(stem "${CMAKE_CURRENT_BINARY_DIR}/${library}")
  write_stubs("${stem}_archived.c" "${stub_header}" LACKING ${archived})
  write_stubs("${stem}_shared.c" "${stub_header}" LACKING ${lacking} SERVED ${names} ${in_every_library})
  foreach(part archived shared)
    add_library(${library}_${part} OBJECT "${stem}_${part}.c")
    target_compile_options(${library}_${part} PRIVATE -O0 -fno-lto)
  endforeach()

  foreach(major 11 12 13)
    add_versioned_library(${library} ${major} "${destination}"
      $<TARGET_OBJECTS:${library}_archived> $<TARGET_OBJECTS:${library}_shared> $<TARGET_OBJECTS:npp_forward>)
    target_link_libraries(${library}${major} PRIVATE ${CMAKE_DL_LIBS})
    target_link_options(${library}${major} PRIVATE "LINKER:--auxiliary=liboxpp.so")
    set_target_properties(${library}${major} PROPERTIES INSTALL_RPATH "$ORIGIN/../.." BUILD_WITH_INSTALL_RPATH ON)
  endforeach()

  add_library(${library}_static STATIC $<TARGET_OBJECTS:${library}_archived>)
  install(TARGETS ${library}_static ARCHIVE DESTINATION "${destination}")
endforeach()
target_compile_options(npp_forward PRIVATE -fno-lto)

# Every static link names nppc, so it holds liboxpp.a. That goes in as one object which shows only the C interface,
# since a Rust program has its own copy of the standard library's names. It loses Rust's bitcode, which an `ar` with
# an older LLVM plug-in cannot index.
add_custom_command(OUTPUT oxpp.o
  COMMAND "${CMAKE_LINKER}" -r --force-group-allocation --whole-archive "${oxpp_library_dir}/liboxpp.a" -o oxpp.o
  COMMAND "${CMAKE_OBJCOPY}" --wildcard "--keep-global-symbol=npp*" "--keep-global-symbol=oxpp*"
          --remove-section=.llvmbc --remove-section=.llvmcmd --strip-debug oxpp.o
  DEPENDS "${oxpp_library_dir}/liboxpp.a"
  VERBATIM)
target_sources(nppc_static PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/oxpp.o")
add_dependencies(nppc_static oxpp_cargo)
install(FILES static.ld DESTINATION "${destination}" RENAME libnppc_static_with_system.a)
