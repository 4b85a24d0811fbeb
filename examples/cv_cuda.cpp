// An ordinary OpenCV-GPU program, with nothing of oxpp's in it. docs/opencv.md says how to build it on a stock OpenCV.
#include <cstdio>
#include <opencv2/cudaarithm.hpp>
#include <opencv2/cudafilters.hpp>
#include <opencv2/cudaimgproc.hpp>
#include <opencv2/cudawarping.hpp>

int main() {
    // A disc of radius 200, under noise.
    cv::Mat frame(720, 1280, CV_8UC3), grain(frame.size(), frame.type());
    frame = cv::Scalar(40, 30, 20);
    cv::circle(frame, cv::Point(640, 360), 200, cv::Scalar(90, 200, 220), cv::FILLED);
    cv::randu(grain, 0, 30);
    frame += grain;

    cv::cuda::Stream stream;
    cv::cuda::GpuMat image, grey, small, smooth, disc;
    image.upload(frame, stream);
    cv::cuda::cvtColor(image, grey, cv::COLOR_BGR2GRAY, 0, stream);
    cv::cuda::resize(grey, small, cv::Size(), 0.5, 0.5, cv::INTER_AREA, stream);
    cv::cuda::createGaussianFilter(CV_8UC1, CV_8UC1, cv::Size(5, 5), 1.2)->apply(small, smooth, stream);
    cv::cuda::threshold(smooth, disc, 126, 255, cv::THRESH_BINARY, stream);
    stream.waitForCompletion();

    const double radius = 2 * std::sqrt(cv::cuda::countNonZero(disc) / CV_PI);
    std::printf("%s finds a disc of radius %.1f.\n", cv::cuda::DeviceInfo().name(), radius);
    return std::abs(radius - 200) > 1;
}
