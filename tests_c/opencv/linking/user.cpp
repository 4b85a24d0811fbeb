// Uses the names that a stock OpenCV has as stubs that throw. It is a program, and also a plugin.
#include <opencv2/core/cuda.hpp>

extern "C" int use_cv_cuda() {
    const cv::Mat given(5, 7, CV_8UC3, cv::Scalar(1, 2, 3));
    cv::cuda::Stream stream;
    cv::cuda::GpuMat first, second;
    given.copyTo(first);
    cv::cuda::createContinuous(5, 7, CV_8UC3, second);
    cv::_InputArray(first).getGpuMat().copyTo(second, stream);
    stream.waitForCompletion();
    return cv::cuda::getCudaEnabledDeviceCount() < 1 || cv::norm(cv::Mat(second), given) != 0;
}

int main() { return use_cv_cuda(); }
