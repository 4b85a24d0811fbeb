# Each DLL's export table forwards the names that oxpp has to oxpp.dll, so it holds code only for the others.

function(add_npp_library library served lacking)
  set(stem "${CMAKE_CURRENT_BINARY_DIR}/${library}")
  write_stubs("${stem}.c" "${stub_header}" LACKING ${lacking})
  add_library(${library}_lacking OBJECT "${stem}.c")
  list(TRANSFORM served REPLACE ".+" "\\0 = oxpp.\\0")
  # By the first, oxpp tells these libraries from NVIDIA's.
  string(JOIN "\n" exports EXPORTS "oxppDropIn = oxpp.oxppGetVersion" ${served} ${lacking} "")
  file(GENERATE OUTPUT "${stem}.def" CONTENT "${exports}")

  foreach(major 11 12 13)
    add_library(${library}${major} SHARED $<TARGET_OBJECTS:${library}_lacking> "${stem}.def")
    set_target_properties(${library}${major} PROPERTIES
      PREFIX "" RUNTIME_OUTPUT_NAME ${library}64_${major} LINKER_LANGUAGE C)
    install(FILES $<TARGET_FILE:${library}${major}> DESTINATION "${destination}")
  endforeach()
  install(FILES $<TARGET_LINKER_FILE:${library}13> DESTINATION "${destination}" RENAME lib${library}.dll.a)
endfunction()
