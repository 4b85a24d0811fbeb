find_package(OpenCV REQUIRED COMPONENTS cudaarithm cudafilters cudaimgproc cudawarping)
set(CMAKE_CXX_STANDARD 11)
add_executable(cv_cuda "${repository}/examples/cv_cuda.cpp")
target_link_libraries(cv_cuda opencv_cudaarithm opencv_cudafilters opencv_cudaimgproc opencv_cudawarping)
