# A CUDA runtime on host memory. Its folder is also a toolkit root that FindCUDAToolkit accepts.

set(destination "${CMAKE_INSTALL_LIBDIR}/oxpp/host-cudart")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS symbols.txt)
file(STRINGS symbols.txt names)
write_stubs("${CMAKE_CURRENT_BINARY_DIR}/lacking.c" lacking.h LACKING ${names})

foreach(version 11080 12090 13000)
  math(EXPR major "${version} / 1000")
  string(REPLACE 11 11.0 suffix ${major})
  add_versioned_library(cudart ${suffix} "${destination}"
    device.c errors.c kernels.c memory.c ranges.c streams.c "${CMAKE_CURRENT_BINARY_DIR}/lacking.c")
  target_compile_definitions(cudart${suffix} PRIVATE CUDART_VERSION=${version} _DEFAULT_SOURCE)
  target_include_directories(cudart${suffix} PRIVATE . include)
  target_link_libraries(cudart${suffix} PRIVATE pthread)
  # Its own calls must stay within it, even beside NVIDIA's runtime.
  target_link_options(cudart${suffix} PRIVATE "LINKER:-Bsymbolic")
endforeach()

file(CREATE_LINK . "${CMAKE_CURRENT_BINARY_DIR}/lib64" SYMBOLIC)
file(WRITE "${CMAKE_CURRENT_BINARY_DIR}/version.txt" "CUDA Version 13.0.0\n")
install(CODE "file(INSTALL \"${CMAKE_CURRENT_BINARY_DIR}/lib64\" DESTINATION \"\${CMAKE_INSTALL_PREFIX}/${destination}\")")
install(FILES "${CMAKE_CURRENT_BINARY_DIR}/version.txt" DESTINATION "${destination}")
install(DIRECTORY include DESTINATION "${destination}")
