// Filters that weigh their windows. OpenCV correlates and oxpp convolves, so taps and anchors are turned round.
#include <algorithm>
#include <cmath>

#include "filter.hpp"

namespace cv::cuda::filters {

template <class Tap>
static Table turned_taps(const Mat& taps) {
    Mat_<Tap> turned(taps.clone());
    std::reverse(turned[0], turned[0] + turned.total());
    return Table(turned);
}

// Whether the filter's sums are whole and fit 16 bits. oxpp is fastest then, and its results are those of floats.
static bool has_short_sums(int src_type, int dst_type, const Mat_<float>& taps) {
    float weight = 0;
    for (const float tap : taps) weight += tap == std::floor(tap) ? std::abs(tap) : INFINITY;
    const int depth = CV_MAT_DEPTH(dst_type);
    return CV_MAT_DEPTH(src_type) == CV_8U && (depth == CV_8U || depth == CV_16S) && weight < 128;
}

static Ptr<Filter> correlation(int src_type, int dst_type, const Mat& taps, Point anchor, const OxppBorderFill& border) {
    const Table table = has_short_sums(src_type, dst_type, taps) ? turned_taps<int>(taps) : turned_taps<float>(taps);
    const NppiSize size{taps.cols, taps.rows};
    const NppiPoint turned{size.width - 1 - anchor.x, size.height - 1 - anchor.y};
    const OxppConvolveSettings settings{border, false};
    return make_filter(src_type, dst_type, [=](Call& call, const Image& from, const Image& to) {
        return oxppConvolve(from, {}, to, table, size, turned, 1, &settings, call.stream());
    });
}

// One row of taps. An empty kernel changes nothing.
static Mat_<float> line_of_taps(InputArray kernel) {
    const Mat values = values_of(kernel, CV_32F);
    return values.empty() ? Mat(Mat::ones(1, 1, CV_32F)) : Mat(1, int(values.total()), CV_32F, values.data).clone();
}

}  // namespace cv::cuda::filters

namespace cv::cuda {

Ptr<Filter> createLinearFilter(int srcType, int dstType, InputArray kernel, Point anchor, int borderMode, Scalar borderVal) {
    using namespace filters;
    require_type(srcType, {CV_8U, CV_16U, CV_16S, CV_32S, CV_32F});
    const int depth = CV_MAT_DEPTH(srcType), type = output_type(srcType, dstType);
    require_type(type, {depth, depth == CV_8U ? CV_16S : depth});
    const Mat taps = values_of(kernel, CV_32F);
    return correlation(srcType, type, taps, anchor_in({taps.cols, taps.rows}, anchor), border_fill(borderMode, borderVal));
}

Ptr<Filter> createLaplacianFilter(int srcType, int dstType, int ksize, double scale, int borderMode, Scalar borderVal) {
    CV_Check(ksize, ksize == 1 || ksize == 3, "a Laplacian's size must be 1 or 3");
    const Matx33f along_axes(0, 1, 0, 1, -4, 1, 0, 1, 0), along_diagonals(2, 0, 2, 0, -8, 0, 2, 0, 2);
    const Matx33f taps = (ksize == 1 ? along_axes : along_diagonals) * float(scale);
    return createLinearFilter(srcType, dstType, taps, {-1, -1}, borderMode, borderVal);
}

Ptr<Filter> createSeparableLinearFilter(int srcType, int dstType, InputArray rowKernel, InputArray columnKernel, Point anchor,
                                        int rowBorderMode, int columnBorderMode) {
    using namespace filters;
    const int type = output_type(srcType, dstType);
    for (const int each : {srcType, type}) require_type(each, {CV_8U, CV_16U, CV_16S, CV_32S, CV_16F, CV_32F});
    const Mat_<float> across = line_of_taps(rowKernel), down = line_of_taps(columnKernel);
    const Point place = anchor_in({across.cols, down.cols}, {rowKernel.empty() ? 0 : anchor.x, columnKernel.empty() ? 0 : anchor.y});
    const OxppConvolveSettings of_rows{border_fill(rowBorderMode), false};
    const OxppConvolveSettings of_columns{border_fill(columnBorderMode < 0 ? rowBorderMode : columnBorderMode), false};
    const bool has_one_border = of_rows.border.rule == of_columns.border.rule;

    if (has_one_border && std::max(across.cols, down.cols) <= 5) {
        Mat_<float> square(down.cols, across.cols);
        for (int y = 0; y < square.rows; ++y)
            for (int x = 0; x < square.cols; ++x) square(y, x) = down(0, y) * across(0, x);
        if (has_short_sums(srcType, type, square)) return correlation(srcType, type, square, place, of_rows.border);
    }
    const Table rows = turned_taps<float>(across), columns = turned_taps<float>(down);
    const Point turned(across.cols - 1 - place.x, down.cols - 1 - place.y);
    if (has_one_border)
        return make_filter(srcType, type, [=](Call& call, const Image& from, const Image& to) {
            return oxppFilterSeparable(from, {}, to, rows, turned.x, columns, turned.y, &of_rows, call.stream());
        });
    // A call has one border, so each axis takes a call.
    const Table unit(line_of_taps(noArray()));
    return make_filter(srcType, type, [=](Call& call, const Image& from, const Image& to) {
        const Image sums = call.temporary(from.size(), CV_32FC(from.channels()));
        bridge::check(oxppFilterSeparable(from, {}, sums, rows, turned.x, unit, 0, &of_rows, call.stream()));
        return oxppFilterSeparable(sums, {}, to, unit, 0, columns, turned.y, &of_columns, call.stream());
    });
}

Ptr<Filter> createDerivFilter(int srcType, int dstType, int dx, int dy, int ksize, bool normalize, double scale,
                              int rowBorderMode, int columnBorderMode) {
    Mat across, down;
    getDerivKernels(across, down, dx, dy, ksize, normalize, CV_32F);
    // OpenCV scales the smoothing taps, which decides how the products are rounded.
    (dx == 0 ? across : down) *= scale;
    return createSeparableLinearFilter(srcType, dstType, across, down, {-1, -1}, rowBorderMode, columnBorderMode);
}

Ptr<Filter> createSobelFilter(int srcType, int dstType, int dx, int dy, int ksize, double scale, int rowBorderMode,
                              int columnBorderMode) {
    return createDerivFilter(srcType, dstType, dx, dy, ksize, false, scale, rowBorderMode, columnBorderMode);
}

Ptr<Filter> createScharrFilter(int srcType, int dstType, int dx, int dy, double scale, int rowBorderMode, int columnBorderMode) {
    return createDerivFilter(srcType, dstType, dx, dy, FILTER_SCHARR, false, scale, rowBorderMode, columnBorderMode);
}

Ptr<Filter> createGaussianFilter(int srcType, int dstType, Size ksize, double sigma1, double sigma2, int rowBorderMode,
                                 int columnBorderMode) {
    const auto bell = [&](int side, double sigma) {
        const int sigmas_across = CV_MAT_DEPTH(srcType) == CV_8U ? 6 : 8;
        if (side <= 0 && sigma > 0) side = cvRound(sigmas_across * sigma + 1) | 1;
        CV_Check(side, side > 0 && side % 2 == 1, "a Gaussian's side must be odd, or follow from a positive sigma");
        return getGaussianKernel(side, std::max(sigma, 0.0), CV_32F);
    };
    const Mat across = bell(ksize.width, sigma1), down = bell(ksize.height, sigma2 > 0 ? sigma2 : sigma1);
    return createSeparableLinearFilter(srcType, dstType, across, down, {-1, -1}, rowBorderMode, columnBorderMode);
}

}  // namespace cv::cuda
