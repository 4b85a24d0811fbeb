#include <opencv2/cudaimgproc/moments.hpp>

#include "../call.hpp"

namespace cv::cuda {

using namespace bridge;

int numMoments(const MomentsOrder order) {
    CV_Check(int(order), order >= FIRST_ORDER_MOMENTS && order <= THIRD_ORDER_MOMENTS, "moments have the order 1, 2 or 3");
    return (order + 1) * (order + 2) / 2;
}

Moments convertSpatialMoments(Mat spatial, const MomentsOrder order, const int type) {
    const int count = numMoments(order);
    CV_CheckType(spatial.type(), spatial.type() == type && (type == CV_32F || type == CV_64F), "moments are CV_32F or CV_64F, as momentsType says");
    CV_CheckGE(spatial.total(), size_t(count), "there are too few moments for that order");
    double m[10] = {};
    for (int i = 0; i < count; ++i) m[i] = type == CV_32F ? spatial.at<float>(i) : spatial.at<double>(i);
    return {m[0], m[1], m[2], m[3], m[4], m[5], m[6], m[7], m[8], m[9]};
}

void spatialMoments(InputArray src, OutputArray moments, const bool is_binary, const MomentsOrder order, const int type, Stream& stream) {
    CV_CheckType(type, type == CV_32F || type == CV_64F, "moments are CV_32F or CV_64F");
    const int count = numMoments(order), width = std::max(count, moments.empty() ? 0 : moments.size().width);
    Call call(stream);
    const Image from = call.input(src), to = call.output(moments, {width, 1}, type);
    const OxppSpatialMomentsSettings settings{OxppMomentOrder(order), is_binary};
    check(oxppSpatialMoments(from, to, &settings, call.stream()));
    const double zero = 0;
    if (width > count) check(oxppSet(to.part({count, 0, width - count, 1}), &zero, call.stream()));
    call.finish();
}

Moments moments(InputArray src, const bool is_binary, const MomentsOrder order, const int type) {
    Mat spatial;
    spatialMoments(src, spatial, is_binary, order, type, Stream::Null());
    return convertSpatialMoments(spatial, order, type);
}

}  // namespace cv::cuda
