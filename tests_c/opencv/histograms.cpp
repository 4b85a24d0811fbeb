// cudaimgproc's histograms and moments, against OpenCV's CPU functions or plain counts.
#include <opencv2/cudaimgproc.hpp>
#include <thread>

#include "../../dropin/opencv/src/cudaimgproc/otsu.hpp"
#include "testing.hpp"

// Noise whose range changes from left to right.
static Mat uneven(Size size, int depth) {
    Mat values = noise(size, CV_32F, 0, 1);
    for (int x = 0; x < size.width; ++x) values.col(x) *= 0.1 + 0.8 * x / size.width;
    values.convertTo(values, depth, depth == CV_8U ? 255 : 65535, 9);
    return values;
}

static Mat counted(const Mat& image, int channel, const Mat& given_levels, const Mat& mask = Mat()) {
    Mat_<double> values, levels;
    Mat plane;
    extractChannel(image, plane, channel);
    plane.convertTo(values, CV_64F), given_levels.convertTo(levels, CV_64F);
    Mat_<int> counts(1, levels.cols - 1, 0);
    for (int i = 0; i < int(values.total()); ++i) {
        const auto bin = std::upper_bound(levels[0], levels[0] + levels.cols, values(i)) - levels[0] - 1;
        if (bin >= 0 && bin < counts.cols && (mask.empty() || mask.at<uchar>(i))) ++counts(int(bin));
    }
    return counts;
}

static Mat steps(int first, int step, int bins, int last = INT_MAX) {
    Mat_<int> levels(1, bins + 1);
    for (int i = 0; i <= bins; ++i) levels(i) = std::min(first + i * step, last);
    return levels;
}

TEST(bytes_are_counted_at_any_offset) {
    const Mat given = noise(odd_size, CV_8UC1), mask = noise(odd_size, CV_8UC1, -256, 256);
    for (int left = 0; left < 5; ++left)
        for (int width : {1, 2, 270}) {
            CASE("left %d, width %d", left, width);
            const Rect roi(left, 1, width, 40);
            GpuMat got;
            cuda::calcHist(GpuMat(given)(roi), got);
            EXPECT_NEAR(got, counted(given(roi), 0, steps(0, 1, 256)), 0);
            cuda::calcHist(GpuMat(given)(roi), uploaded(mask(roi)), got);
            EXPECT_NEAR(got, counted(given(roi), 0, steps(0, 1, 256), mask(roi).clone()), 0);
        }
    GpuMat got;
    EXPECT_THROWS(cuda::calcHist(GpuMat(3, 3, CV_16U), got));
}

TEST(even_bins_of_bytes_are_rounded_up) {
    const Mat given = noise(odd_size, CV_8UC1);
    GpuMat got;
    cuda::histEven(uploaded(given), got, 256, 0, 255);
    EXPECT_NEAR(got, counted(given, 0, steps(0, 1, 256)), 0);
    cuda::histEven(uploaded(given), got, 30, 10, 200);
    EXPECT_NEAR(got, counted(given, 0, steps(10, 7, 30, 201)), 0);
    cuda::histEven(uploaded(given), got, 30, 50, 200);
    EXPECT_NEAR(got, counted(given, 0, steps(50, 5, 30)), 0);
    EXPECT_THROWS(cuda::histEven(uploaded(given), got, 0, 0, 256));
}

TEST(levels_bound_the_bins) {
    GpuMat even;
    cuda::evenLevels(even, 7, 0, 256);
    EXPECT_NEAR(even, Mat(Matx<int, 1, 7>(0, 43, 86, 129, 172, 214, 256)), 0);
    int bins[] = {6, 1, 50, 13}, lower[] = {0, 7, -20, 100}, upper[] = {256, 9, 230, 200};
    for (int depth : {CV_8U, CV_16U, CV_16S, CV_32F}) {
        CASE("depth %d", depth);
        const Mat four = noise(odd_size, CV_MAKETYPE(depth, 4), -50, 300), one = four.reshape(1);
        Mat levels[4];
        GpuMat on_device[4], ranged[4], evens[4], got;
        for (int c = 0; c < 4; ++c) {
            cuda::evenLevels(levels[c], bins[c] + 1, lower[c], upper[c]);
            levels[c].convertTo(levels[c], std::max(depth, CV_32S));
            on_device[c].upload(levels[c]);
        }
        cuda::histRange(uploaded(four), ranged, on_device);
        for (int c = 0; c < 4; ++c) EXPECT_NEAR(ranged[c], counted(four, c, levels[c]), 0);
        cuda::histRange(uploaded(one), got, on_device[3]);
        EXPECT_NEAR(got, counted(one, 0, levels[3]), 0);
        if (depth == CV_32F) continue;
        cuda::histEven(uploaded(four), evens, bins, lower, upper);
        for (int c = 0; c < 4; ++c) EXPECT_NEAR(evens[c], ranged[c], 0);
        cuda::histEven(uploaded(one), evens[0], bins[3], lower[3], upper[3]);
        if (depth != CV_8U) EXPECT_NEAR(evens[0], got, 0);
    }
}

TEST(equalised_images_and_otsu) {
    for (const Mat& given : {uneven(odd_size, CV_8U), uneven({1, 1}, CV_8U), uneven({1030, 70}, CV_8U), Mat(odd_size, CV_8U, Scalar(77))}) {
        Mat wanted;
        GpuMat image = uploaded(given);
        EXPECT(cuda::bridge::otsu_level(image, cuda::Stream::Null()) == threshold(given, wanted, 0, 255, THRESH_OTSU));
        equalizeHist(given, wanted);
        cuda::equalizeHist(image, image);
        EXPECT_NEAR(image, wanted, 0);
    }
}

TEST(tiles_are_equalised) {
    const auto clahe = cuda::createCLAHE();
    EXPECT(clahe->getClipLimit() == 40 && clahe->getTilesGridSize() == Size(8, 8));
    for (int depth : {CV_8U, CV_16U})
        for (const Size& size : {odd_size, Size(280, 45), Size(320, 200), Size(3, 2)})
            for (double limit : {0.0, 2.0, 40.0}) {
                CASE("depth %d, %dx%d, limit %g", depth, size.width, size.height, limit);
                const Size grid = depth == CV_8U ? Size(8, 8) : Size(4, 2);
                const Mat given = uneven(size, depth);
                Mat wanted;
                createCLAHE(limit, grid)->apply(given, wanted);
                clahe->setClipLimit(limit), clahe->setTilesGridSize(grid);
                GpuMat got = uploaded(noise(size, depth));
                clahe->apply(uploaded(given), got);
                EXPECT_NEAR(got, wanted, 1);
            }
    GpuMat any(9, 9, CV_8UC3);
    EXPECT_THROWS(clahe->apply(any, any));
    EXPECT_THROWS(cuda::createCLAHE(2, {0, 8})->apply(any.reshape(1), any));
}

TEST(two_streams_share_one_clahe) {
    const auto clahe = cuda::createCLAHE(3);
    const GpuMat given[] = {uploaded(uneven({640, 480}, CV_8U)), uploaded(noise({640, 480}, CV_8U))};
    GpuMat alone[2], together[2];
    for (int i = 0; i < 2; ++i) clahe->apply(given[i], alone[i]);
    const auto work = [&](int i) {
        cuda::Stream stream;
        for (int repeat = 0; repeat < 10; ++repeat) clahe->apply(given[i], together[i], stream);
        stream.waitForCompletion();
    };
    std::thread other(work, 1);
    work(0);
    other.join();
    for (int i = 0; i < 2; ++i) EXPECT_NEAR(together[i], alone[i], 0);
}

TEST(moments_of_each_type) {
    const auto spatial = [](const Moments& m) { return Mat(Matx<double, 1, 10>(m.m00, m.m10, m.m01, m.m20, m.m11, m.m02, m.m30, m.m21, m.m12, m.m03)); };
    for (int depth : all_depths)
        for (bool is_binary : {false, true}) {
            CASE("depth %d, binary %d", depth, is_binary);
            Mat whole = noise({277, 145}, CV_8S, -3, 100), reals, given;
            whole.convertTo(given, depth);
            given.convertTo(reals, CV_64F);
            Mat wanted = Mat::zeros(1, 10, CV_64F);
            for (int i = 0; i < int(reals.total()); ++i) {
                const double x = i % reals.cols, y = i / reals.cols, value = is_binary ? reals.at<double>(i) != 0 : reals.at<double>(i);
                const double powers[] = {1, x, y, x * x, x * y, y * y, x * x * x, x * x * y, x * y * y, y * y * y};
                for (int k = 0; k < 10; ++k) wanted.at<double>(k) += value * powers[k];
            }
            EXPECT_NEAR(spatial(cuda::moments(uploaded(given), is_binary)), wanted, 0);
            Mat fewer;
            wanted.convertTo(fewer, CV_32F);
            fewer.colRange(cuda::numMoments(cuda::SECOND_ORDER_MOMENTS), 10) = 0;
            GpuMat got(1, 10, CV_32F, Scalar(1));
            cuda::spatialMoments(uploaded(given), got, is_binary, cuda::SECOND_ORDER_MOMENTS, CV_32F);
            EXPECT_NEAR(got, fewer, 0);
        }
    EXPECT_THROWS(cuda::moments(GpuMat(3, 3, CV_8UC3)));
    EXPECT_THROWS(cuda::convertSpatialMoments(Mat(1, 3, CV_64F), cuda::THIRD_ORDER_MOMENTS, CV_64F));
}
