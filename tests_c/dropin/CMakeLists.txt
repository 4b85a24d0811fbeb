# A project that knows nothing of oxpp.
cmake_minimum_required(VERSION 3.20)
project(npp_user LANGUAGES C CXX)
find_package(CUDAToolkit REQUIRED)

foreach(suffix "" _static)
  add_executable(program${suffix} program.c)
  set(libraries nppc nppial nppicc nppidei nppisu nppitc npps)
  list(TRANSFORM libraries REPLACE "(.+)" "CUDA::\\1${suffix}")
  target_link_libraries(program${suffix} PRIVATE ${libraries} CUDA::cudart m)
endforeach()
