// OpenCV's helpers for launching kernels, for cv_cuda_device.hpp. C++17.
#ifndef OXPP_CV_CUDA_COMMON_HPP
#define OXPP_CV_CUDA_COMMON_HPP

#define OPENCV_CUDA_COMMON_HPP

#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <string>

#include "cv_cuda_types.hpp"
#include "vector.hpp"

#ifdef OXPP_HAS_CUDA_VECTORS
#include <cuda_runtime.h>
#endif
#ifdef OXPP_HAS_OPENCV_HEADERS
#include <opencv2/core/base.hpp>
#endif

#ifndef CV_PI_F
#define CV_PI_F 3.14159265f
#endif

namespace cv::cuda {

inline bool isAligned(std::size_t step, std::size_t size) { return step % size == 0; }

template <class T>
bool isAligned(const T* pointer, std::size_t size) {
    return reinterpret_cast<std::uintptr_t>(pointer) % size == 0;
}

#ifdef OXPP_HAS_CUDA_VECTORS
// Throws cv::Exception, or without OpenCV std::runtime_error. It is static, as sources may differ in which.
[[maybe_unused]] static void checkCudaError(cudaError_t status, const char* file, int line, const char* function) {
    if (status == cudaSuccess) return;
    // Otherwise the check after the next launch would report this error again.
    cudaGetLastError();
#ifdef OXPP_HAS_OPENCV_HEADERS
    cv::error(cv::Error::GpuApiCallError, cudaGetErrorString(status), function, file, line);
#else
    const std::string place = std::string(file) + ":" + std::to_string(line) + ", in " + function;
    throw std::runtime_error(place + ": " + cudaGetErrorString(status));
#endif
}

#ifndef cudaSafeCall
#define cudaSafeCall(call) ::cv::cuda::checkCudaError(call, __FILE__, __LINE__, __func__)
#endif
#endif

namespace device {

OXPP_INLINE constexpr int divUp(int total, int grain) { return total / grain + (total % grain > 0); }

}  // namespace device
}  // namespace cv::cuda

#endif
