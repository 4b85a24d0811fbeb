// Gives cv::cuda's core other linker names than OpenCV's. It must come before any other declaration of these classes.
//
// A stock OpenCV exports their functions as stubs that throw. With the tag those cannot be mistaken for oxpp's, in any
// link order, in a plugin, or beside a static OpenCV. Each function that takes or gives such a class is renamed too.
#pragma once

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
