# oxpp::oxpp and oxpp::static, for the build tree and the installed package alike.
# The includer sets oxpp_library_dir, oxpp_include_dir and oxpp_scope.
if(NOT TARGET oxpp::oxpp)
  add_library(oxpp::oxpp SHARED IMPORTED ${oxpp_scope})
  set_target_properties(oxpp::oxpp PROPERTIES
    IMPORTED_LOCATION "${oxpp_library_dir}/liboxpp.so"
    IMPORTED_SONAME liboxpp.so
    INTERFACE_INCLUDE_DIRECTORIES "${oxpp_include_dir}")

  add_library(oxpp::static STATIC IMPORTED ${oxpp_scope})
  set_target_properties(oxpp::static PROPERTIES
    IMPORTED_LOCATION "${oxpp_library_dir}/liboxpp.a"
    INTERFACE_INCLUDE_DIRECTORIES "${oxpp_include_dir}"
    INTERFACE_LINK_LIBRARIES "pthread;dl;rt;m")

  # As system headers, ours would lose to a CUDA toolkit's npp.h on the same command line.
  set_target_properties(oxpp::oxpp oxpp::static PROPERTIES IMPORTED_NO_SYSTEM TRUE SYSTEM FALSE)

  if(NOT "${OXPP_NPP_RELEASE}" STREQUAL "")
    include("${CMAKE_CURRENT_LIST_DIR}/oxppRelease.cmake")
    oxpp_check_release("${OXPP_NPP_RELEASE}" OXPP_NPP_RELEASE)
    set_property(TARGET oxpp::oxpp oxpp::static
      PROPERTY INTERFACE_COMPILE_DEFINITIONS "OXPP_NPP_RELEASE=${OXPP_NPP_RELEASE}")
  endif()
endif()
