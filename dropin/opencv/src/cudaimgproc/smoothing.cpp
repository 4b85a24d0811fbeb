#include <algorithm>
#include <cfloat>
#include <climits>
#include <opencv2/cudaimgproc/smoothing.hpp>

#include "../call.hpp"

namespace cv::cuda {

void bilateralFilter(InputArray src, OutputArray dst, int kernel_size, float sigma_color, float sigma_spatial, int borderMode,
                     Stream& stream) {
    const auto usable = [](float sigma) { return sigma <= 0 ? 1 : sigma; };
    const auto variance = [&](float sigma) { return std::max(usable(sigma) * usable(sigma), FLT_MIN); };
    OxppColourBilateralSettings settings{};
    settings.radius = std::max(kernel_size > 0 ? kernel_size / 2 : cvRound(std::min(1.5 * usable(sigma_spatial), 1e9)), 1);
    settings.value_variance = variance(sigma_color);
    settings.distance_variance = variance(sigma_spatial);
    settings.border.rule = bridge::border_of(borderMode);

    bridge::Call call(stream);
    const bridge::Image from = call.input(src), to = call.output(dst, from.size(), from.type());
    call.finish(oxppFilterColourBilateral(from, {}, to, &settings, call.stream()));
}

// `places` is null if they are not wanted.
static void shift_means(InputArray src, OutputArray dst, const _OutputArray* places, int sp, int sr, TermCriteria criteria,
                        Stream& stream) {
    CV_CheckGE(std::min(sp, sr), 0, "a mean shift's radii must not be negative");
    OxppMeanShiftSettings settings{};
    settings.radius = sp;
    settings.value_radius = sr;
    settings.iterations = criteria.type & TermCriteria::MAX_ITER ? std::clamp(criteria.maxCount, 1, 100) : 5;
    settings.tolerance = criteria.type & TermCriteria::EPS ? int(std::min(std::max(0.0, criteria.epsilon), double(INT_MAX))) : 1;
    settings.truncates = true;

    bridge::Call call(stream);
    const bridge::Image from = call.input(src);
    CV_CheckTypeEQ(from.type(), CV_8UC4, "a mean shift takes four channels of bytes");
    const bridge::Image to = call.output(dst, from.size(), CV_8UC4);
    const bridge::Image ends = places ? call.output(*places, from.size(), CV_16SC2) : bridge::Image();
    call.finish(oxppMeanShift(from, to, ends, &settings, call.stream()));
}

void meanShiftFiltering(InputArray src, OutputArray dst, int sp, int sr, TermCriteria criteria, Stream& stream) {
    shift_means(src, dst, nullptr, sp, sr, criteria, stream);
}

void meanShiftProc(InputArray src, OutputArray dstr, OutputArray dstsp, int sp, int sr, TermCriteria criteria, Stream& stream) {
    shift_means(src, dstr, &dstsp, sp, sr, criteria, stream);
}

}  // namespace cv::cuda
