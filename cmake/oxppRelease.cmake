# Sets `result` to the CUDA versions whose NPP oxpp stands in for.
function(oxpp_releases result)
  set(${result} 11.8 12.0 12.1 12.2 12.3 12.4 12.5 12.6 12.8 12.9 13.0 13.1 13.2 13.3 13.4 PARENT_SCOPE)
endfunction()

# Stops unless `release` is a CUDA version whose NPP oxpp stands in for. `origin` says where it came from.
function(oxpp_check_release release origin)
  oxpp_releases(known)
  list(FIND known "${release}" index)
  if(index EQUAL -1)
    list(JOIN known ", " known)
    message(FATAL_ERROR "oxpp: ${origin} is ${release}. Set OXPP_NPP_RELEASE to one of ${known}.")
  endif()
endfunction()
