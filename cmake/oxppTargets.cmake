# oxpp::oxpp and oxpp::static, for the build tree and the installed package alike. Without the shared library,
# oxpp::oxpp is the static one. The includer sets the oxpp_ variables, and a library's file is empty if it is left out.
if(TARGET oxpp::oxpp)
  return()
endif()

function(oxpp_add_library name kind file)
  add_library(${name} ${kind} IMPORTED ${oxpp_scope})
  # As system headers, ours would lose to a CUDA toolkit's npp.h on the same command line.
  set_target_properties(${name} PROPERTIES IMPORTED_LOCATION "${file}" IMPORTED_NO_SYSTEM TRUE SYSTEM FALSE
    INTERFACE_INCLUDE_DIRECTORIES "${oxpp_include_dir}")
  if(kind STREQUAL "STATIC")
    set_property(TARGET ${name} PROPERTY INTERFACE_LINK_LIBRARIES ${oxpp_system_libraries})
  elseif(WIN32)
    set_property(TARGET ${name} PROPERTY IMPORTED_IMPLIB "${oxpp_library_dir}/${oxpp_import_file}")
  else()
    set_property(TARGET ${name} PROPERTY IMPORTED_SONAME "${oxpp_soname}")
  endif()
  if(NOT "${OXPP_NPP_RELEASE}" STREQUAL "")
    include("${CMAKE_CURRENT_LIST_DIR}/oxppRelease.cmake")
    oxpp_check_release("${OXPP_NPP_RELEASE}" OXPP_NPP_RELEASE)
    set_property(TARGET ${name} PROPERTY INTERFACE_COMPILE_DEFINITIONS "OXPP_NPP_RELEASE=${OXPP_NPP_RELEASE}")
  endif()
endfunction()

if(oxpp_shared_file)
  oxpp_add_library(oxpp::oxpp SHARED "${oxpp_runtime_dir}/${oxpp_shared_file}")
else()
  oxpp_add_library(oxpp::oxpp STATIC "${oxpp_library_dir}/${oxpp_static_file}")
endif()
if(oxpp_static_file)
  oxpp_add_library(oxpp::static STATIC "${oxpp_library_dir}/${oxpp_static_file}")
endif()
