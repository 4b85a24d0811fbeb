// The reductions whose results are images.
#include <algorithm>
#include <cfloat>
#include <opencv2/cudaarithm/reductions.hpp>

#include "../call.hpp"

namespace cv::cuda {

using namespace bridge;

void reduce(InputArray src, OutputArray dst, int dim, int operation, int dtype, Stream& stream) {
    CV_Check(dim, dim == 0 || dim == 1, "a matrix is reduced to a row by 0, or to a column by 1");
    OxppReduceAxisSettings settings{dim == 0 ? OXPP_REDUCED_SHAPE_ROW : OXPP_REDUCED_SHAPE_COLUMN, OXPP_AXIS_STATISTIC_SUM};
    switch (operation) {
        case REDUCE_SUM: break;
        case REDUCE_AVG: settings.statistic = OXPP_AXIS_STATISTIC_MEAN; break;
        case REDUCE_MIN: settings.statistic = OXPP_AXIS_STATISTIC_MIN; break;
        case REDUCE_MAX: settings.statistic = OXPP_AXIS_STATISTIC_MAX; break;
        default: CV_Error(Error::StsBadArg, "the operation must be REDUCE_SUM, REDUCE_AVG, REDUCE_MIN or REDUCE_MAX");
    }
    Call call(stream);
    const Image from = call.input(src);
    CV_CheckLE(from.channels(), 4, "reduce takes at most four channels");
    const Size size = dim == 0 ? Size(from.size().width, 1) : Size(1, from.size().height);
    const Image to = call.output(dst, size, CV_MAKETYPE(dtype < 0 ? from.depth() : dtype, from.channels()));
    call.finish(oxppReduceAxis(from, to, &settings, call.stream()));
}

void rectStdDev(InputArray src, InputArray sqr, OutputArray dst, Rect rect, Stream& stream) {
    Call call(stream);
    const Image sums = call.input(src), squares = call.input(sqr);
    CV_CheckTypeEQ(sums.type(), CV_32SC1, "the sums must be as integral gives them");
    CV_CheckTypeEQ(squares.type(), CV_64FC1, "the squares must be as sqrIntegral gives them");
    if (sums.size() != squares.size()) CV_Error(Error::StsUnmatchedSizes, "the integrals must have one size");
    if (rect.empty()) CV_Error(Error::StsBadArg, "the window is empty");
    const Size size = sums.size();
    const Image to = call.output(dst, size, CV_32FC1);

    // cv::cuda reads beyond the integrals where a window leaves the image.
    const auto inside = [](int64 first, int64 length, int corners) {
        const auto clamped = [&](int64 at) { return int(std::clamp<int64>(at, 0, corners)); };
        return Range(clamped(-first), clamped(corners - first - length));
    };
    const Range columns = inside(rect.x, rect.width, size.width), rows = inside(rect.y, rect.height, size.height);
    Rect known(columns.start, rows.start, columns.size(), rows.size());
    if (known.empty()) {
        known = Rect();
    } else {
        OxppRectStdDevSettings settings = oxppRectStdDevDefaults();
        settings.window = {{size_t(known.x + rect.x), size_t(known.y + rect.y)}, {size_t(rect.width), size_t(rect.height)}};
        check(oxppRectStdDev(sums, squares, to.part(known), &settings, call.stream()));
    }
    const double zero = 0;
    const Point end = known.br();
    for (const Rect& margin : {Rect(0, 0, size.width, known.y), Rect(0, end.y, size.width, size.height - end.y),
                               Rect(0, known.y, known.x, known.height), Rect(end.x, known.y, size.width - end.x, known.height)})
        if (!margin.empty()) check(oxppSet(to.part(margin), &zero, call.stream()));
    call.finish();
}

void normalize(InputArray src, OutputArray dst, double alpha, double beta, int type, int dtype, InputArray mask, Stream& stream) {
    OxppNormalizeToSettings settings{OXPP_NORMALIZE_TARGET_RANGE, 0, alpha, 0};
    switch (type) {
        case NORM_MINMAX: settings.low = std::min(alpha, beta), settings.high = std::max(alpha, beta); break;
        case NORM_INF: settings.target = OXPP_NORMALIZE_TARGET_NORM_INF; break;
        case NORM_L1: settings.target = OXPP_NORMALIZE_TARGET_NORM_L1; break;
        case NORM_L2: settings.target = OXPP_NORMALIZE_TARGET_NORM_L2; break;
        default: CV_Error(Error::StsBadArg, "the norm must be NORM_INF, NORM_L1, NORM_L2 or NORM_MINMAX");
    }
    Call call(stream);
    const Image from = call.input(src), chosen = call.mask(mask, from.size());
    CV_Check(from.channels(), chosen.empty() || from.channels() == 1, "with a mask, normalize takes one channel");
    settings.negligible = from.depth() == CV_64F ? DBL_EPSILON : FLT_EPSILON;
    if (dtype < 0) dtype = dst.fixedType() ? dst.depth() : from.depth();
    const Image to = call.output(dst, from.size(), CV_MAKETYPE(dtype, from.channels()));
    call.finish(oxppNormalizeTo(from.flat(), chosen, to.flat(), &settings, call.stream()));
}

void integral(InputArray src, OutputArray dst, Stream& stream) {
    Call call(stream);
    const Image from = call.input(src);
    call.finish(oxppIntegral(from, call.output(dst, from.size() + Size(1, 1), CV_32SC1), 0, call.stream()));
}

void sqrIntegral(InputArray src, OutputArray dst, Stream& stream) {
    Call call(stream);
    const Image from = call.input(src);
    call.finish(oxppIntegralOfSquares(from, call.output(dst, from.size() + Size(1, 1), CV_64FC1), 0, call.stream()));
}

}  // namespace cv::cuda
