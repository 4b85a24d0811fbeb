#include "otsu.hpp"

#include "../call.hpp"

namespace cv::cuda::bridge {

double otsu_level(InputArray src, Stream& stream) {
    Call call(stream);
    const Image from = call.input(src);
    CV_CheckType(from.type(), from.type() == CV_8UC1 || from.type() == CV_16UC1, "THRESH_OTSU takes CV_8UC1 or CV_16UC1");
    const int bins = from.depth() == CV_8U ? 1 << 8 : 1 << 16;
    const double lower = 0, upper = bins;
    const Image row = call.temporary({bins + 1, 1}, CV_32SC1);
    const Image counts = row.part({0, 0, bins, 1}), level = row.part({bins, 0, 1, 1});
    check(oxppHistogramEven(from, &lower, &upper, counts, nullptr, call.stream()));
    check(oxppOtsuLevel(counts, level, call.stream()));
    return call.download(level).at<int>(0);
}

}  // namespace cv::cuda::bridge
