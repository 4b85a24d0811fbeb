// What the filters share.
#pragma once

#include <initializer_list>
#include <opencv2/cudafilters.hpp>

#include "../call.hpp"

namespace cv::cuda::filters {

using bridge::border_fill;
using bridge::Call;
using bridge::Image;

// It throws unless the type has one of the depths, and at most four channels.
void require_type(int type, std::initializer_list<int> depths);

// The source's channels in the depth of `dst_type`, or in its own if that is negative.
int output_type(int src_type, int dst_type);

// A negative coordinate becomes the middle. It throws for an empty window, or an anchor outside it.
Point anchor_in(Size size, Point anchor);

OxppWindowSettings window_settings(Size size, Point anchor, const OxppBorderFill& border);

// A kernel's values on the host, in that depth and without padding. It throws unless they have one channel.
Mat values_of(InputArray kernel, int depth);

// A filter's taps or mask, as one row in the memory where oxpp wants them.
class Table {
public:
    explicit Table(const Mat& values);

    operator const OxppImage*() const { return image_; }

private:
    Mat on_host_;
    GpuMat on_device_;
    Image image_;
};

// `run(call, from, to)` gives its last status.
template <class Run>
class FilterOf final : public Filter {
public:
    FilterOf(int src_type, int dst_type, const Run& run) : src_type_(src_type), dst_type_(dst_type), run_(run) {}

    void apply(InputArray src, OutputArray dst, Stream& stream) override {
        Call call(stream);
        const Image from = call.input(src);
        CV_CheckTypeEQ(from.type(), src_type_, "the source must have the type that the filter was made for");
        const Image to = call.output(dst, from.size(), dst_type_);
        call.finish(run_(call, from, to));
    }

private:
    const int src_type_, dst_type_;
    const Run run_;
};

template <class Run>
Ptr<Filter> make_filter(int src_type, int dst_type, const Run& run) {
    return makePtr<FilterOf<Run>>(CV_MAT_TYPE(src_type), CV_MAT_TYPE(dst_type), run);
}

}  // namespace cv::cuda::filters
