// Filters that have a window and no taps.
#include "filter.hpp"

namespace cv::cuda::filters {

using OfWindows = NppStatus(const OxppImage*, NppiPoint, const OxppImage*, const OxppWindowSettings*, cudaStream_t);

static Ptr<Filter> of_windows(OfWindows* function, int src_type, int dst_type, const OxppWindowSettings& settings) {
    return make_filter(src_type, dst_type, [=](Call& call, const Image& from, const Image& to) {
        return function(from, {}, to, &settings, call.stream());
    });
}

static Ptr<Filter> box_extremes(OfWindows* function, int type, const OxppWindowSettings& settings) {
    require_type(type, {CV_8U, CV_16U, CV_16S, CV_32F, CV_64F});
    return of_windows(function, type, type, settings);
}

static Ptr<Filter> box_sums(int src_type, int dst_type, const OxppWindowSettings& settings) {
    require_type(src_type, {CV_8U, CV_16U, CV_16S});
    const int type = output_type(src_type, dst_type);
    CV_CheckDepthEQ(CV_MAT_DEPTH(type), CV_32F, "sums must be floats");
    return of_windows(oxppSumWindow, src_type, type, settings);
}

}  // namespace cv::cuda::filters

namespace cv::cuda {

Ptr<Filter> createBoxFilter(int srcType, int dstType, Size ksize, Point anchor, int borderMode, Scalar borderVal) {
    using namespace filters;
    require_type(srcType, {CV_8U, CV_16U, CV_16S, CV_32F, CV_64F});
    CV_CheckTypeEQ(output_type(srcType, dstType), CV_MAT_TYPE(srcType), "a box filter keeps its source's depth");
    const OxppWindowSettings plain = window_settings(ksize, anchor, border_fill(borderMode, borderVal));
    const OxppBoxSettings truncating{plain.window, plain.border, true};
    return make_filter(srcType, srcType, [=](Call& call, const Image& from, const Image& to) {
        return oxppFilterBox(from, {}, to, &truncating, call.stream());
    });
}

Ptr<Filter> createBoxMaxFilter(int srcType, Size ksize, Point anchor, int borderMode, Scalar borderVal) {
    using namespace filters;
    return box_extremes(oxppFilterMax, srcType, window_settings(ksize, anchor, border_fill(borderMode, borderVal)));
}

Ptr<Filter> createBoxMinFilter(int srcType, Size ksize, Point anchor, int borderMode, Scalar borderVal) {
    using namespace filters;
    return box_extremes(oxppFilterMin, srcType, window_settings(ksize, anchor, border_fill(borderMode, borderVal)));
}

Ptr<Filter> createRowSumFilter(int srcType, int dstType, int ksize, int anchor, int borderMode, Scalar borderVal) {
    using namespace filters;
    return box_sums(srcType, dstType, window_settings({ksize, 1}, {anchor, 0}, border_fill(borderMode, borderVal)));
}

Ptr<Filter> createColumnSumFilter(int srcType, int dstType, int ksize, int anchor, int borderMode, Scalar borderVal) {
    using namespace filters;
    return box_sums(srcType, dstType, window_settings({1, ksize}, {0, anchor}, border_fill(borderMode, borderVal)));
}

Ptr<Filter> createMedianFilter(int srcType, int windowSize, int partition) {
    using namespace filters;
    require_type(srcType, {CV_8U, CV_16U, CV_16S, CV_32F});
    CV_CheckGE(windowSize, 3, "a median's window must have a side of at least 3");
    CV_CheckGE(partition, 1, "a median needs at least one partition");
    const Size size(windowSize | 1, windowSize | 1);
    return of_windows(oxppFilterMedian, srcType, srcType, window_settings(size, {-1, -1}, border_fill(BORDER_REPLICATE)));
}

}  // namespace cv::cuda
