# What `cmake --install` copies, but for the libraries under NVIDIA's names.

include(CMakePackageConfigHelpers)

install(DIRECTORY include/ DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}" FILES_MATCHING REGEX "\\.h(pp)?$")
install(PROGRAMS "${oxpp_check}" DESTINATION "${CMAKE_INSTALL_BINDIR}")
install(FILES LICENSE-APACHE LICENSE-MIT docs/licences.md DESTINATION "${CMAKE_INSTALL_DOCDIR}")
if(OXPP_STATIC)
  install(FILES "${oxpp_library_dir}/${oxpp_static_file}" DESTINATION "${CMAKE_INSTALL_LIBDIR}")
endif()

set(oxpp_runtime_destination "${CMAKE_INSTALL_LIBDIR}")
if(OXPP_SHARED AND WIN32)
  set(oxpp_runtime_destination "${CMAKE_INSTALL_BINDIR}")
  install(PROGRAMS "${oxpp_library_dir}/${oxpp_shared_file}" DESTINATION "${oxpp_runtime_destination}")
  install(FILES "${oxpp_library_dir}/${oxpp_import_file}" DESTINATION "${CMAKE_INSTALL_LIBDIR}")
elseif(OXPP_SHARED)
  set(versioned "${oxpp_shared_file}.${PROJECT_VERSION}")
  install(PROGRAMS "${oxpp_library_dir}/${oxpp_shared_file}" DESTINATION "${CMAKE_INSTALL_LIBDIR}" RENAME "${versioned}")
  foreach(link "${oxpp_soname}" "${oxpp_shared_file}")
    file(CREATE_LINK "${versioned}" "${PROJECT_BINARY_DIR}/${link}" SYMBOLIC)
    install(FILES "${PROJECT_BINARY_DIR}/${link}" DESTINATION "${CMAKE_INSTALL_LIBDIR}")
  endforeach()
endif()

set(oxpp_package_destination "${CMAKE_INSTALL_LIBDIR}/cmake/oxpp")
configure_package_config_file(cmake/oxppConfig.cmake.in oxppConfig.cmake INSTALL_DESTINATION "${oxpp_package_destination}"
  PATH_VARS CMAKE_INSTALL_LIBDIR CMAKE_INSTALL_INCLUDEDIR oxpp_runtime_destination)
write_basic_package_version_file(oxppConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/oxppRelease.cmake cmake/oxppTargets.cmake "${PROJECT_BINARY_DIR}/oxppConfig.cmake"
  "${PROJECT_BINARY_DIR}/oxppConfigVersion.cmake" DESTINATION "${oxpp_package_destination}")

# cv::cuda is compiled by its user, against that user's OpenCV.
install(DIRECTORY dropin/opencv DESTINATION "${CMAKE_INSTALL_LIBDIR}/oxpp")
install(FILES cmake/oxppOpenCV.cmake cmake/oxppAsOpenCVCuda.cmake DESTINATION "${oxpp_package_destination}")

# Installs NAME.pc into the pkgconfig folder within `destination`, where `libraries` are.
function(oxpp_install_pkg_config name version destination libraries flags)
  cmake_path(ABSOLUTE_PATH destination BASE_DIRECTORY "${CMAKE_INSTALL_PREFIX}" OUTPUT_VARIABLE folder)
  file(RELATIVE_PATH pc_to_include "${folder}/pkgconfig" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
  set(system ${oxpp_system_libraries})
  if(NOT OXPP_SHARED)
    list(APPEND libraries ${system})
  endif()
  foreach(names libraries system)
    list(TRANSFORM ${names} PREPEND -l)
    list(JOIN ${names} " " ${names})
  endforeach()
  configure_file("${PROJECT_SOURCE_DIR}/cmake/oxpp.pc.in" ${name}.pc @ONLY)
  install(FILES "${CMAKE_CURRENT_BINARY_DIR}/${name}.pc" DESTINATION "${destination}/pkgconfig")
endfunction()
oxpp_install_pkg_config(oxpp ${PROJECT_VERSION} "${CMAKE_INSTALL_LIBDIR}" oxpp "")

if(oxpp_is_top_level)
  add_custom_target(uninstall COMMAND "${CMAKE_COMMAND}" -P "${PROJECT_SOURCE_DIR}/cmake/oxppUninstall.cmake" VERBATIM)
endif()
