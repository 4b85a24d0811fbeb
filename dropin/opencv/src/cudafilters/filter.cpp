#include "filter.hpp"

#include <algorithm>

namespace cv::cuda::filters {

void require_type(int type, std::initializer_list<int> depths) {
    if (CV_MAT_CN(type) > 4 || std::find(depths.begin(), depths.end(), CV_MAT_DEPTH(type)) == depths.end())
        CV_Error(Error::StsUnsupportedFormat, "this filter does not take " + typeToString(CV_MAT_TYPE(type)));
}

int output_type(int src_type, int dst_type) {
    return CV_MAKETYPE(CV_MAT_DEPTH(dst_type < 0 ? src_type : dst_type), CV_MAT_CN(src_type));
}

Point anchor_in(Size size, Point anchor) {
    if (size.empty()) CV_Error(Error::StsBadSize, "a filter's window must not be empty");
    const Point place(anchor.x < 0 ? size.width / 2 : anchor.x, anchor.y < 0 ? size.height / 2 : anchor.y);
    if (!Rect({}, size).contains(place)) CV_Error(Error::StsOutOfRange, "the anchor must lie within the window");
    return place;
}

OxppWindowSettings window_settings(Size size, Point anchor, const OxppBorderFill& border) {
    const Point place = anchor_in(size, anchor);
    return {{{size_t(size.width), size_t(size.height)}, {size_t(place.x), size_t(place.y)}}, border};
}

Mat values_of(InputArray kernel, int depth) {
    Mat values;
    if (kernel.empty()) return values;
    (kernel.isGpuMat() ? Mat(kernel.getGpuMat()) : kernel.getMat()).convertTo(values, depth);
    CV_CheckEQ(values.channels(), 1, "a kernel must have one channel");
    CV_CheckLE(values.dims, 2, "a kernel must have at most two dimensions");
    return values;
}

Table::Table(const Mat& values) {
    // So many taps travel with a kernel's parameters, which is faster.
    constexpr size_t most_on_host = 25;
    const Mat row(1, int(values.total()), values.type(), values.data);
    if (values.elemSize() == 4 && values.total() <= most_on_host) {
        on_host_ = row.clone();
        image_ = bridge::image_of(on_host_);
    } else {
        on_device_.upload(row);
        image_ = Image(on_device_);
    }
}

}  // namespace cv::cuda::filters
