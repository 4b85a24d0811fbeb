# Each shared library is an auxiliary ELF filter on liboxpp. It defines the names of all of NPP's releases for the
# linker, and the loader uses its definition only where it finds none in liboxpp.

add_library(npp_forward OBJECT forward.c)
target_compile_options(npp_forward PRIVATE -fno-lto)
target_compile_definitions(npp_forward PRIVATE "LIBOXPP=\"${oxpp_soname}\"")

function(add_npp_library library served lacking)
  # A name without NPP's prefix could be the program's own, and two archives must not define the same name.
  set(archived ${lacking})
  list(FILTER archived INCLUDE REGEX "^npp")
  list(REMOVE_ITEM archived "" ${all_archived})
  set(all_archived ${all_archived} ${archived} PARENT_SCOPE)
  list(REMOVE_ITEM lacking "" ${archived})

  set(stem "${CMAKE_CURRENT_BINARY_DIR}/${library}")
  write_stubs("${stem}_archived.c" "${stub_header}" LACKING ${archived})
  write_stubs("${stem}_shared.c" "${stub_header}" LACKING ${lacking} SERVED ${served})
  foreach(part archived shared)
    add_library(${library}_${part} OBJECT "${stem}_${part}.c")
    target_compile_options(${library}_${part} PRIVATE -O0 -fno-lto)
  endforeach()

  foreach(major 11 12 13)
    add_versioned_library(${library} ${major} "${destination}"
      $<TARGET_OBJECTS:${library}_archived> $<TARGET_OBJECTS:${library}_shared> $<TARGET_OBJECTS:npp_forward>)
    target_link_libraries(${library}${major} PRIVATE ${CMAKE_DL_LIBS})
    target_link_options(${library}${major} PRIVATE "LINKER:--auxiliary=${oxpp_soname}")
    set_target_properties(${library}${major} PROPERTIES INSTALL_RPATH "$ORIGIN/../.." BUILD_WITH_INSTALL_RPATH ON)
  endforeach()

  if(OXPP_STATIC)
    add_library(${library}_static STATIC $<TARGET_OBJECTS:${library}_archived>)
    install(TARGETS ${library}_static ARCHIVE DESTINATION "${destination}")
  endif()
  if(OXPP_STATIC AND library STREQUAL "nppc")
    bundle_oxpp_into(nppc_static)
  endif()
endfunction()

# Every static link names nppc, so it holds liboxpp.a. That goes in as one object which shows only the C interface,
# since a Rust program has its own copy of the standard library's names. It loses Rust's bitcode, which an `ar` with
# an older LLVM plug-in cannot index.
function(bundle_oxpp_into archive)
  add_custom_command(OUTPUT oxpp.o
    COMMAND "${CMAKE_LINKER}" -r --force-group-allocation --whole-archive "${oxpp_library_dir}/liboxpp.a" -o oxpp.o
    COMMAND "${CMAKE_OBJCOPY}" --wildcard "--keep-global-symbol=npp*" "--keep-global-symbol=oxpp*"
            --remove-section=.llvmbc --remove-section=.llvmcmd --strip-debug oxpp.o
    DEPENDS "${oxpp_library_dir}/liboxpp.a"
    VERBATIM)
  target_sources(${archive} PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/oxpp.o")
  add_dependencies(${archive} oxpp_cargo)
  install(FILES static.ld DESTINATION "${destination}" RENAME libnppc_static_with_system.a)
endfunction()
