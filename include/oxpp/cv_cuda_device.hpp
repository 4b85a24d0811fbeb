// The names of OpenCV's cv::cuda::device and cv::gpu::device. C++17, host and device.
//
// Each part defines the include guards of the headers in opencv2/core/cuda/ that it replaces. So a source that
// includes those compiles as it is after this one, and OpenCV's other device headers work on top of it.
#ifndef OXPP_CV_CUDA_DEVICE_HPP
#define OXPP_CV_CUDA_DEVICE_HPP

#if defined(OPENCV_CUDA_COMMON_HPP) && !defined(OXPP_CV_CUDA_COMMON_HPP)
#error "Include oxpp/cv_cuda_device.hpp before the headers of opencv2/core/cuda/, some of which it replaces"
#endif

#include "cv_cuda_borders.hpp"
#include "cv_cuda_common.hpp"
#include "cv_cuda_functional.hpp"
#include "cv_cuda_math.hpp"
#include "cv_cuda_reduce.hpp"
#include "cv_cuda_traits.hpp"
#include "cv_cuda_types.hpp"

// OpenCV 2's namespaces.
namespace cv::gpu {

using cuda::PtrStep, cuda::PtrStepb, cuda::PtrStepi, cuda::PtrStepf;
using cuda::PtrStepSz, cuda::PtrStepSzb, cuda::PtrStepSzi, cuda::PtrStepSzf;
using cuda::device::divUp;

namespace device {

using namespace ::cv::cuda::device;

// With the directive alone, cv's own functions of these names would compete.
#define OXPP_USE(name) using ::cv::cuda::device::name;
OXPP_USE(saturate_cast) OXPP_USE(divUp) OXPP_USE(abs) OXPP_USE(min) OXPP_USE(max)
OXPP_FOR_REAL_FUNCTIONS(OXPP_USE)
#undef OXPP_USE

}  // namespace device
}  // namespace cv::gpu

#endif
