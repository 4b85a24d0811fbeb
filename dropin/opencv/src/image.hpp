// A matrix as oxpp's C functions take it.
#pragma once

#include <opencv2/core/cuda.hpp>
#include <oxpp.h>

namespace cv::cuda::bridge {

// oxpp's name for a depth. It throws if there is none.
OxppElement element_of(int depth);

// oxpp refuses a number that is beyond a type's range, or between its integers.
double saturated_to_depth(double value, int depth);

// It owns nothing. Pass it wherever a function takes a `const OxppImage*`: an empty one is null.
class Image {
public:
    Image() = default;
    Image(void* data, size_t step, Size size, int type);
    explicit Image(const GpuMat& mat) : Image(mat.data, mat.step, mat.size(), mat.type()) {}

    operator const OxppImage*() const { return empty() ? nullptr : &image_; }

    bool empty() const { return !image_.data; }
    uchar* data() const { return static_cast<uchar*>(image_.data); }
    size_t step() const { return size_t(image_.step); }
    Size size() const { return {image_.width, image_.height}; }
    int type() const { return type_; }
    int depth() const { return CV_MAT_DEPTH(type_); }
    int channels() const { return CV_MAT_CN(type_); }

    // The same bytes as pixels of another type. A row must be a whole number of them.
    Image as(int type) const;
    // The same with one channel. oxpp takes more than four only so.
    Image flat() const { return as(depth()); }
    // The same with each pair of channels as one complex element.
    Image complex() const;
    Image part(Rect rect) const;
    GpuMat header() const { return GpuMat(size(), type_, image_.data, step()); }

private:
    OxppImage image_{};
    int type_ = 0;
};

}  // namespace cv::cuda::bridge
