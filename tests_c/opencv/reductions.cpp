// cudaarithm's reductions, against OpenCV's CPU functions.
#include <opencv2/cudaarithm.hpp>

#include "testing.hpp"

// Several of the GPU's blocks, and of the CPU's tiles.
const Size large_size{701, 397};

static Mat patchy_mask(Size size) { return noise(size, CV_8UC1, -256, 256); }
static Mat signed_noise(Size size, int type) { return noise(size, type, -100, 100); }
static Mat as_mat(const Scalar& values, int channels) { return Mat(1, 1, CV_64FC(channels), values); }

TEST(sums_of_each_type) {
    for (int depth : all_depths)
        for (int channels = 1; channels <= 4; ++channels)
            for (const Mat& mask : {Mat(), patchy_mask(odd_size)}) {
                CASE("depth %d, %d channels, mask %d", depth, channels, !mask.empty());
                const Mat given = signed_noise(odd_size, CV_MAKETYPE(depth, channels));
                Mat chosen = Mat::zeros(odd_size, given.type());
                given.copyTo(chosen, mask);
                chosen.convertTo(chosen, CV_64F);
                const GpuMat src = uploaded(given), on_device = mask.empty() ? GpuMat() : uploaded(mask);
                const Scalar wanted[] = {sum(chosen), sum(abs(chosen)), sum(chosen.mul(chosen))};
                const Scalar got[] = {cuda::sum(src, on_device), cuda::absSum(src, on_device), cuda::sqrSum(src, on_device)};
                GpuMat left[3];
                cuda::calcSum(src, left[0], on_device), cuda::calcAbsSum(src, left[1], on_device), cuda::calcSqrSum(src, left[2], on_device);
                for (int i = 0; i < 3; ++i) {
                    EXPECT_NEAR(as_mat(got[i], 4), as_mat(wanted[i], 4), depth < CV_32F ? 0 : 1e-4);
                    EXPECT_NEAR(left[i], as_mat(got[i], channels), 0);
                }
            }
    EXPECT_THROWS(cuda::sum(GpuMat(3, 3, CV_8UC(5))));
    EXPECT_THROWS(cuda::sum(GpuMat(3, 3, CV_8U), GpuMat(3, 2, CV_8U)));
    EXPECT_THROWS(cuda::sum(GpuMat()));
}

TEST(norms_of_each_type) {
    for (int depth : all_depths)
        for (int type : {NORM_INF, NORM_L1, NORM_L2}) {
            CASE("depth %d, norm %d", depth, type);
            const Mat a = signed_noise(odd_size, depth), b = signed_noise(odd_size, depth), mask = patchy_mask(odd_size);
            const auto is_near = [](double got, double wanted) { return std::abs(got - wanted) <= 1e-6 * wanted; };
            EXPECT(is_near(cuda::norm(uploaded(a), type, uploaded(mask)), norm(a, type, mask)));
            EXPECT(is_near(cuda::norm(uploaded(a.reshape(3, 277)), type), norm(a, type)));
            GpuMat left;
            cuda::calcNorm(uploaded(a), left, type);
            EXPECT_NEAR(left, Mat(1, 1, type == NORM_INF ? std::max(depth, CV_32S) : CV_64F, Scalar(cuda::norm(uploaded(a), type))), 0);
            if (depth == CV_32S) continue;
            const double apart = cuda::norm(uploaded(a), uploaded(b), type);
            EXPECT(is_near(apart, norm(a, b, type)));
            cuda::calcNormDiff(uploaded(a), uploaded(b), left, type);
            EXPECT_NEAR(left, Mat(1, 1, type != NORM_L2 && depth < CV_32F ? CV_32S : CV_64F, Scalar(apart)), 0);
        }
    EXPECT_THROWS(cuda::norm(GpuMat(3, 3, CV_8U), NORM_HAMMING));
}

TEST(a_large_difference_does_not_wrap) {
    const GpuMat white(3000, 3000, CV_8UC1, Scalar(255)), black(white.size(), CV_8UC1, Scalar(0));
    EXPECT(cuda::norm(white, black, NORM_L1) == 255.0 * 3000 * 3000);
    Mat left;
    cuda::calcNormDiff(white, black, left, NORM_L1);
    EXPECT(left.at<int>(0) == INT_MAX);
}

TEST(extremes_are_the_first_in_reading_order) {
    for (int depth : all_depths)
        for (const Mat& mask : {Mat(), patchy_mask(large_size)}) {
            CASE("depth %d, mask %d", depth, !mask.empty());
            const Mat given = signed_noise(large_size, depth);
            Mat reals;
            given.convertTo(reals, CV_64F);
            double wanted[2], got[2];
            Point places[2];
            minMaxLoc(reals, &wanted[0], &wanted[1], nullptr, nullptr, mask);
            const auto first = [&](double value) {
                int i = 0;
                while (reals.at<double>(i) != value || (!mask.empty() && !mask.at<uchar>(i))) ++i;
                return i;
            };
            const Mat indices(Vec2i(first(wanted[0]), first(wanted[1])));
            const GpuMat src = uploaded(given), on_device = mask.empty() ? GpuMat() : uploaded(mask);
            cuda::minMaxLoc(src, &got[0], &got[1], &places[0], &places[1], on_device);
            for (int i = 0; i < 2; ++i) EXPECT(got[i] == wanted[i] && places[i].y * src.cols + places[i].x == indices.at<int>(i));
            cuda::minMax(src, nullptr, &got[0], on_device);
            EXPECT(got[0] == wanted[1]);
            Mat values;
            Mat(2, 1, CV_64F, wanted).convertTo(values, std::max(depth, CV_32S));
            GpuMat left, left_places;
            cuda::findMinMaxLoc(src, left, left_places, on_device);
            EXPECT_NEAR(left, values, 0);
            EXPECT_NEAR(left_places, indices, 0);
            cuda::findMinMax(src, left, on_device);
            EXPECT_NEAR(left, values.reshape(1, 1), 0);
        }
    double least = 1;
    Point place;
    cuda::minMaxLoc(uploaded(noise(odd_size, CV_8U)), &least, nullptr, nullptr, &place, GpuMat(odd_size, CV_8U, Scalar(0)));
    EXPECT(least == 0 && place == Point(-1, -1));
    EXPECT_THROWS(cuda::minMax(GpuMat(3, 3, CV_8UC3), &least, nullptr));
}

TEST(counts_means_and_deviations) {
    const Mat mask = patchy_mask(large_size);
    for (int depth : all_depths) {
        CASE("depth %d", depth);
        const Mat given = signed_noise(large_size, depth).setTo(0, patchy_mask(large_size));
        const GpuMat src = uploaded(given);
        EXPECT(cuda::countNonZero(src) == countNonZero(given));
        if (depth == CV_32S) continue;
        Scalar mean, deviation, wanted_mean, wanted_deviation;
        GpuMat left;
        meanStdDev(given, wanted_mean, wanted_deviation, mask);
        cuda::meanStdDev(src, mean, deviation, uploaded(mask));
        cuda::meanStdDev(src, left, uploaded(mask));
        EXPECT(norm(mean - wanted_mean) < 1e-6 && norm(deviation - wanted_deviation) < 1e-6);
        EXPECT_NEAR(left, Mat(Matx12d(mean[0], deviation[0])), 0);
        meanStdDev(given, wanted_mean, wanted_deviation);
        cuda::meanStdDev(src, mean, deviation);
        cuda::meanStdDev(src, left);
        EXPECT(norm(mean - wanted_mean) < 1e-6 && norm(deviation - wanted_deviation) < 1e-6);
        EXPECT_NEAR(left, Mat(Matx12d(mean[0], deviation[0])), 0);
    }
}

TEST(rows_and_columns) {
    for (int depth : all_depths)
        for (int operation : {REDUCE_SUM, REDUCE_AVG, REDUCE_MIN, REDUCE_MAX})
            for (int dim : {0, 1}) {
                CASE("depth %d, operation %d, dim %d", depth, operation, dim);
                const Mat given = signed_noise(odd_size, CV_MAKETYPE(depth, 1 + (depth + operation) % 4));
                Mat wanted;
                given.convertTo(wanted, CV_64F);
                reduce(wanted.clone(), wanted, dim, operation);
                GpuMat got;
                cuda::reduce(uploaded(given), got, dim, operation, CV_64F);
                EXPECT_NEAR(got, wanted, 1e-9);
                cuda::reduce(uploaded(given), got, dim, operation);
                wanted.convertTo(wanted, depth);
                EXPECT_NEAR(got, wanted, depth >= CV_32F ? 1e-3 : operation == REDUCE_AVG);
            }
    GpuMat any(3, 3, CV_8U);
    EXPECT_THROWS(cuda::reduce(any, any, 2, REDUCE_SUM));
}

TEST(normalised_images) {
    for (int depth : all_depths)
        for (int type : {NORM_INF, NORM_L1, NORM_L2, NORM_MINMAX})
            for (int dtype : {-1, CV_8U, CV_32F})
                for (const Mat& mask : {Mat(), patchy_mask(odd_size)}) {
                    CASE("depth %d to %d, norm %d, mask %d", depth, dtype, type, !mask.empty());
                    const Mat given = signed_noise(odd_size, depth);
                    const double alpha = type == NORM_L1 ? 1e5 : type == NORM_L2 ? 1e3 : 120;
                    Mat wanted = Mat::zeros(odd_size, dtype < 0 ? depth : dtype);
                    normalize(given, wanted, alpha, 3, type, wanted.depth(), mask);
                    GpuMat got = uploaded(noise(odd_size, wanted.type()));
                    cuda::normalize(uploaded(given), got, alpha, 3, type, dtype, mask.empty() ? GpuMat() : uploaded(mask));
                    EXPECT_NEAR(got, wanted, wanted.depth() < CV_32F ? 1 : 1e-4);
                }
    CASE("in place");
    const Mat given = noise(large_size, CV_32FC3, 1e6, 1e6 + 4);
    Mat wanted;
    given.convertTo(wanted, CV_64F);
    normalize(wanted, wanted, 0, 1, NORM_MINMAX);
    wanted.convertTo(wanted, CV_32F);
    GpuMat image = uploaded(given);
    cuda::normalize(image, image, 0, 1, NORM_MINMAX, -1);
    EXPECT_NEAR(image, wanted, 1e-6);
    cuda::normalize(GpuMat(odd_size, CV_16U, Scalar(9)), image, 5, 7, NORM_MINMAX, CV_8U);
    EXPECT_NEAR(image, Mat(odd_size, CV_8U, Scalar(5)), 0);
    EXPECT_THROWS(cuda::normalize(image, image, 0, 1, NORM_L2SQR, -1));
}

TEST(windows_stay_within_the_integrals) {
    const Mat given = noise({53, 31}, CV_8UC1);
    Mat wanted_sums, wanted_squares;
    integral(given, wanted_sums, wanted_squares, CV_32S, CV_64F);
    GpuMat sums, squares;
    cuda::integral(uploaded(given), sums), cuda::sqrIntegral(uploaded(given), squares);
    EXPECT_NEAR(sums, wanted_sums, 0);
    EXPECT_NEAR(squares, wanted_squares, 0);
    for (const Rect& window : {Rect(0, 0, 5, 3), Rect(-2, -3, 5, 7), Rect(4, -9, 2, 2), Rect(0, 0, 54, 1)}) {
        Mat_<float> wanted(sums.size(), 0.f);
        for (int y = 0; y < wanted.rows; ++y)
            for (int x = 0; x < wanted.cols; ++x) {
                const Rect moved = window + Point(x, y);
                Scalar mean, deviation;
                if ((moved & Rect({}, given.size())) == moved) meanStdDev(given(moved), mean, deviation);
                wanted(y, x) = float(deviation[0]);
            }
        GpuMat got = uploaded(noise(sums.size(), CV_32F));
        cuda::rectStdDev(sums, squares, got, window);
        EXPECT_NEAR(got, wanted, 1e-4);
    }
}
