// PtrStep and PtrStepSz, for cv_cuda_device.hpp. They are OpenCV's own if its headers are on the include path,
// so that a GpuMat converts to them, unless OXPP_NO_OPENCV_HEADERS is defined.
#ifndef OXPP_CV_CUDA_TYPES_HPP
#define OXPP_CV_CUDA_TYPES_HPP

#include <cstddef>

#include "half.hpp"

typedef unsigned char uchar;
typedef signed char schar;
typedef unsigned short ushort;
typedef unsigned int uint;

#if !defined(OXPP_NO_OPENCV_HEADERS) && __has_include(<opencv2/core/cuda_types.hpp>)
#include <opencv2/core/cuda_types.hpp>
#define OXPP_HAS_OPENCV_HEADERS 1
#else

namespace cv::cuda {

template <class T>
struct PtrStep {
    using elem_type = T;
    using index_type = int;

    T* data = nullptr;
    std::size_t step = 0;

    PtrStep() = default;
    OXPP_INLINE PtrStep(T* first, std::size_t step_bytes) : data(first), step(step_bytes) {}

    OXPP_INLINE std::size_t elemSize() const { return sizeof(T); }
    OXPP_INLINE operator T*() { return data; }
    OXPP_INLINE operator const T*() const { return data; }
    OXPP_INLINE T* ptr(int y = 0) { return row(y); }
    OXPP_INLINE const T* ptr(int y = 0) const { return row(y); }
    OXPP_INLINE T& operator()(int y, int x) { return row(y)[x]; }
    OXPP_INLINE const T& operator()(int y, int x) const { return row(y)[x]; }

private:
    OXPP_INLINE T* row(int y) const {
        const char* first = reinterpret_cast<const char*>(data);
        return reinterpret_cast<T*>(const_cast<char*>(first + y * std::ptrdiff_t(step)));
    }
};

template <class T>
struct PtrStepSz : PtrStep<T> {
    int cols = 0;
    int rows = 0;

    PtrStepSz() = default;
    OXPP_INLINE PtrStepSz(int height, int width, T* first, std::size_t step_bytes)
        : PtrStep<T>(first, step_bytes), cols(width), rows(height) {}

    template <class U>
    OXPP_INLINE explicit PtrStepSz(const PtrStepSz<U>& other)
        : PtrStepSz(other.rows, other.cols, reinterpret_cast<T*>(other.data), other.step) {}
};

using PtrStepb = PtrStep<uchar>;
using PtrStepi = PtrStep<int>;
using PtrStepf = PtrStep<float>;
using PtrStepSzb = PtrStepSz<uchar>;
using PtrStepSzi = PtrStepSz<int>;
using PtrStepSzf = PtrStepSz<float>;

}  // namespace cv::cuda

#endif

#endif
