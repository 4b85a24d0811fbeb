// oxpp's own C++ layer takes OpenCV's matrices, sizes, rectangles, points and scalars.
#include <opencv2/core.hpp>
#include <oxpp/oxpp.hpp>

#include "check.h"

int main() {
    const cv::Size size(9, 6);
    const cv::Rect rect(2, 1, 4, 3);
    oxpp::Image<uchar, 3> image(size, oxpp::Memory::host);
    cv::Mat seen(size, CV_8UC3, image.view().data(), image.view().step()), wanted(size, CV_8UC3, cv::Scalar(1, 2, 3));
    oxpp::fill(image, cv::Scalar(1, 2, 3));
    oxpp::add(image.roi(rect), cv::Scalar(10, 20), image.roi(rect));
    wanted(rect) += cv::Scalar(10, 20);
    CHECK(cv::norm(seen, wanted) == 0 && oxpp::View<uchar, 3>(wanted.data, size).roi(rect)(0, 0)[1] == 22);

    oxpp::ops::sub(seen(rect), cv::Scalar::all(1), seen(rect));
    wanted(rect) -= cv::Scalar::all(1);
    CHECK(cv::norm(seen, wanted) == 0);
    cv::Mat greatest(1, 1, CV_8UC3);
    oxpp::ops::dilate(oxpp::ops::at(seen, cv::Point(1, 0)), greatest, cv::Mat(1, 9, CV_8UC1, 1), cv::Size(3, 3), cv::Point(1, 1));
    CHECK(greatest.at<cv::Vec3b>(0, 0) == cv::Vec3b(10, 21, 3));

    for (const cv::Scalar& unheld : {cv::Scalar(0.5), cv::Scalar(1e30)}) try {
            oxpp::fill(image, unheld);
            CHECK(!"it throws");
        } catch (const oxpp::Error& error) {
            CHECK(error.status() == NPP_RANGE_ERROR);
        }
    puts("OpenCV's types passed");
}
