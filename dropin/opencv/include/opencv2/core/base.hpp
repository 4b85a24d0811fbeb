// Gives cv::cuda's core other linker names than OpenCV's, before OpenCV first declares it.
//
// A stock OpenCV exports these names as stubs that throw. With the tag they cannot be mistaken for oxpp's, in any link
// order, in a plugin, or beside a static OpenCV. Each function that takes or gives one of the classes is renamed too.
#pragma once
#pragma GCC system_header

#ifdef __cplusplus
#ifdef OPENCV_CORE_BASE_HPP
#error "OpenCV's own headers were included first. Put the folder of oxpp's cv::cuda headers before OpenCV's on the include path."
#endif

#define OXPP_CV_TAG __attribute__((abi_tag("oxpp")))

namespace cv {
namespace cuda {
class OXPP_CV_TAG BufferPool;
class OXPP_CV_TAG DeviceInfo;
class OXPP_CV_TAG Event;
class OXPP_CV_TAG GpuMat;
class OXPP_CV_TAG HostMem;
class OXPP_CV_TAG Stream;
class OXPP_CV_TAG TargetArchs;
}  // namespace cuda
}  // namespace cv
#endif

#include_next <opencv2/core/base.hpp>
