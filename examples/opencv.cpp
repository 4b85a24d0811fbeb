// Works on a cv::Mat's own pixels, and compares the result with OpenCV's. It needs only opencv_core.
#include <cstdio>
#include <opencv2/core.hpp>
#include <opencv2/core/cuda.hpp>
#include <oxpp/oxpp.hpp>

// A cv::Mat is worked on by the CPU, and a cv::cuda::GpuMat by the GPU.
template <class Mat>
void mirror_and_brighten(const Mat& src, Mat& dst) {
    dst.create(src.size(), src.type());
    const auto out = oxpp::view_of<uchar, 3>(dst);
    oxpp::mirror(oxpp::view_of<uchar, 3>(src), out, oxpp::Flip::left_right);
    oxpp::add(out, {10, 20, 30}, out);
}

int main() try {
    cv::Mat picture(480, 640, CV_8UC3), ours, theirs;
    cv::randu(picture, 0, 256);
    const cv::Mat part = picture(cv::Rect(7, 5, 301, 200));

    if (cv::cuda::getCudaEnabledDeviceCount() > 0) {
        cv::cuda::GpuMat result;
        mirror_and_brighten(cv::cuda::GpuMat(part), result);
        result.download(ours);
    } else {
        mirror_and_brighten(part, ours);
    }

    cv::flip(part, theirs, 1);
    theirs += cv::Scalar(10, 20, 30);
    const double difference = cv::norm(ours, theirs, cv::NORM_INF);
    std::printf("The largest difference from OpenCV is %g.\n", difference);
    return difference != 0;
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
