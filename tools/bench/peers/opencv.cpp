// OpenCV's nearest call to each case, or its shortest chain of calls.

#include <opencv2/imgproc.hpp>

#include "library.hpp"

namespace bench {
namespace {

using enum Operation;
using cv::Mat;

constexpr int EDGE = cv::BORDER_REPLICATE;
const cv::Point CENTRE(-1, -1);

Mat view(const Image &image) {
    int depth = std::array{CV_8U, CV_16U, CV_16S, CV_32S, CV_32F, CV_64F}[int(image.format.type)];
    return Mat(image.height, image.width, CV_MAKETYPE(depth, image.format.channels), image.data, image.step);
}

Call pointwise(const Job &job) {
    Mat a = view(job.src), b = view(job.other), d = view(job.dst);
    const int h = job.size.height;
    auto convert = [&](int code) { return [=] { cv::cvtColor(a, d, code); }; };
    switch (job.operation) {
    case Sqrt: return [=] { cv::sqrt(a, d); };
    case Add: return [=] { cv::add(a, b, d); };
    case Mul: return [=] { cv::multiply(a, b, d, 1 / 65536.); };
    case Div: return [=] { cv::divide(a, b, d); };
    case Exp: return [=] { cv::exp(a, d); };
    case AbsDiff: return [=] { cv::absdiff(a, b, d); };
    case Compare: return [=] { cv::compare(a, b, d, cv::CMP_LT); };
    case Convert: return [=] { a.convertTo(d, CV_8U); };
    case Split:
        return [=, planes = std::array{d.rowRange(0, h), d.rowRange(h, 2 * h), d.rowRange(2 * h, 3 * h)}]() mutable {
            cv::split(a, planes.data());
        };
    case Swap: return convert(cv::COLOR_RGB2BGR);
    case Transpose: return [=] { cv::transpose(a, d); };
    case Nv12ToRgb: return convert(cv::COLOR_YUV2RGB_NV12);
    case RgbToAnalogueYuv: return convert(cv::COLOR_RGB2YUV_I420);
    case Grey: return convert(cv::COLOR_RGB2GRAY);
    case Hsv: return convert(cv::COLOR_RGB2HSV_FULL);
    case Lookup: {
        // It has no table for floats, so this interpolates in a row of the values.
        Mat values(1, job.side, CV_32F), zeros = Mat::zeros(a.size(), CV_32F), places;
        for (int i = 0; i < job.side; i++) values.at<float>(i) = float(i * i);
        return [=]() mutable {
            a.convertTo(places, CV_32F, (values.cols - 1) / 4.);
            cv::remap(values, d, places, zeros, cv::INTER_LINEAR, EDGE);
        };
    }
    default: return {};
    }
}

Call filter(const Job &job) {
    Mat a = view(job.src), d = view(job.dst), gauss(job.gauss_taps(), true), one = Mat::ones(1, 1, CV_32F), mean,
        spread, gain, real;
    const int side = job.side;
    const double sigma = job.sigma();
    const cv::Size window(side, side);
    switch (job.operation) {
    case RowFilter: return [=] { cv::sepFilter2D(a, d, -1, gauss, one, CENTRE, 0, EDGE); };
    case Gauss:
        if (a.depth() == CV_32F) return [=] { cv::sepFilter2D(a, d, -1, gauss, gauss, CENTRE, 0, EDGE); };
        [[fallthrough]];
    case FixedGauss: return [=] { cv::GaussianBlur(a, d, window, sigma, sigma, EDGE); };
    case Convolve:
        return
            [=, taps = Mat(job.real_taps(), true).reshape(1, side)] { cv::filter2D(a, d, -1, taps, CENTRE, 0, EDGE); };
    case Box: return [=] { cv::blur(a, d, window, CENTRE, EDGE); };
    case Sobel: return [=] { cv::Sobel(a, d, CV_16S, 0, 1, 3, 1, 0, EDGE); };
    case Median: return [=] { cv::medianBlur(a, d, side); };
    case Max: return [=, mask = Mat(Mat::ones(window, CV_8U))] { cv::dilate(a, d, mask, CENTRE, 1, EDGE); };
    case ErodeDisc:
        return [=, mask = Mat(job.disc(), true).reshape(1, side)] { cv::erode(a, d, mask, CENTRE, 1, EDGE); };
    case Unsharp:
        return [=]() mutable {
            cv::GaussianBlur(a, mean, window, sigma, sigma, EDGE);
            cv::addWeighted(a, 1 + UNSHARP_WEIGHT, mean, -UNSHARP_WEIGHT, 0, d);
        };
    case Wiener:
        return [=, noise = WIENER_NOISE * 255 * 255]() mutable {
            cv::boxFilter(a, mean, CV_32F, window, CENTRE, true, EDGE);
            cv::sqrBoxFilter(a, spread, CV_32F, window, CENTRE, true, EDGE);
            cv::multiply(mean, mean, gain);
            cv::subtract(spread, gain, spread);
            cv::max(spread, noise, spread);
            cv::divide(noise, spread, gain);
            a.convertTo(real, CV_32F);
            cv::subtract(mean, real, mean);
            cv::accumulateProduct(mean, gain, real);
            real.convertTo(d, CV_8U);
        };
    case Bilateral: return [=] { cv::bilateralFilter(a, d, side, BILATERAL_RANGE_SIGMA, sigma, EDGE); };
    case AdaptiveThreshold:
        return [=] {
            cv::adaptiveThreshold(a, d, 255, cv::ADAPTIVE_THRESH_MEAN_C, cv::THRESH_BINARY, side, ADAPTIVE_DELTA);
        };
    case PyramidUp: return [=] { cv::pyrUp(a, d, d.size()); };
    case PyramidDown: return [=] { cv::pyrDown(a, d, d.size()); };
    default: return {};
    }
}

Call geometry_and_statistics(const Job &job) {
    Mat a = view(job.src), d = view(job.dst);
    const int mode = std::array{cv::INTER_LINEAR, cv::INTER_CUBIC, cv::INTER_LANCZOS4, cv::INTER_AREA}[int(job.filter)];
    switch (job.operation) {
    case Resize: return [=] { cv::resize(a, d, d.size(), 0, 0, mode); };
    case Warp: return [=, matrix = cv::Matx23d(job.turn().data())] { cv::warpAffine(a, d, matrix, d.size(), mode); };
    case Remap: return [=, maps = job.barrel_maps()] { cv::remap(a, d, view(maps[0]), view(maps[1]), mode); };
    case MeanStdDev: return [=, mean = d.col(0), deviation = d.col(1)] { cv::meanStdDev(a, mean, deviation); };
    case MinMaxIndex:
        return [=]() mutable {
            double least, most;
            cv::Point lowest, highest;
            cv::minMaxLoc(a, &least, &most, &lowest, &highest);
            d.at<float>(0) = float(least), d.at<float>(1) = float(most);
        };
    case Histogram:
        return [=, counts = Mat()]() mutable {
            const int channel = 0, bins = 256;
            const float range[] = {0, 256}, *ranges = range;
            cv::calcHist(&a, 1, &channel, cv::noArray(), counts, 1, &bins, &ranges);
            counts.reshape(1, 1).convertTo(d, CV_32S);
        };
    case Integral: return [=] { cv::integral(a, d, CV_32S); };
    default: return {};
    }
}

Call prepare(const Job &job) {
    for (auto family : {pointwise, filter, geometry_and_statistics})
        if (Call call = family(job)) return call;
    return {};
}

const Listing listing(general_peers, {"OpenCV " CV_VERSION, prepare, cv::setNumThreads});

}  // namespace
}  // namespace bench
