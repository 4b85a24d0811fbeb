# CPack's settings, for `cargo xtask package`. It writes the notices.

install(FILES "${OXPP_NOTICES}" DESTINATION "${CMAKE_INSTALL_DOCDIR}")

set(CPACK_PACKAGE_CONTACT "The oxpp project")
set(CPACK_PACKAGE_VENDOR "${CPACK_PACKAGE_CONTACT}")
set(CPACK_PACKAGE_DESCRIPTION "The libraries and headers of oxpp. A GPU is optional, and needs only NVIDIA's driver.")
string(TOLOWER "oxpp-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR}" CPACK_PACKAGE_FILE_NAME)
set(CPACK_GENERATOR TGZ)
if(NOT WIN32)
  list(APPEND CPACK_GENERATOR DEB)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION libs)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  file(WRITE "${PROJECT_BINARY_DIR}/triggers" "activate-noawait ldconfig\n")
  set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA "${PROJECT_BINARY_DIR}/triggers")
endif()
include(CPack)
