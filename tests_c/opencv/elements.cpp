// cudaarithm's functions of each element, and a GpuMat's that compute.
#include <algorithm>
#include <climits>
#include <functional>
#include <opencv2/cudaarithm.hpp>

#include "testing.hpp"

static const Size long_rows{1301, 5};

static Mat as_doubles(const Mat& mat) {
    Mat wide;
    mat.convertTo(wide, CV_64F);
    return wide;
}

// `function` of each pair of elements, rounded and saturated.
template <class Function>
static Mat reference(const Mat& a, const Mat& b, int depth, Function function) {
    Mat result = as_doubles(a);
    const Mat other = as_doubles(b);
    for (size_t i = 0; i < result.total() * result.channels(); ++i) {
        double& value = result.ptr<double>()[i];
        value = function(value, other.ptr<double>()[i]);
        if (depth <= CV_32S) value = std::isnan(value) ? 0 : std::clamp<double>(value, INT_MIN, INT_MAX);
    }
    result.convertTo(result, depth);
    return result;
}

static Mat filled_like(const Mat& mat, Scalar values) { return Mat(mat.size(), CV_64FC(mat.channels()), values); }

static Mat under_mask(const Mat& result, const Mat& before, const Mat& mask) {
    Mat blended = before.clone();
    result.copyTo(blended, mask);
    return blended;
}

// Runs of both values, and noise.
static Mat patchy_mask(Size size) {
    Mat mask = noise(size, CV_8UC1, 0, 2) * 7;
    mask.colRange(0, size.width / 3) = 255;
    mask.colRange(size.width / 3, size.width / 2) = 0;
    return mask;
}

// Quarters, so that sums and products are exact in any float.
static Mat quarters(Size size, int type) {
    Mat values;
    noise(size, CV_32SC(CV_MAT_CN(type)), -600, 600).convertTo(values, type, 0.25);
    return values;
}

template <class T>
static GpuMat row_of(std::initializer_list<T> values) {
    return uploaded(Mat(Mat_<T>(values).t()));
}

TEST(sums_and_products_between_all_depths) {
    for (int from : all_depths)
        for (int to : all_depths) {
            CASE("depth %d to %d", from, to);
            const int channels = 1 + (from + to) % 4;
            const Mat a = quarters(long_rows, CV_MAKETYPE(from, channels)), b = quarters(long_rows, a.type());
            const Mat before = noise(long_rows, CV_MAKETYPE(to, channels)), mask = patchy_mask(long_rows);
            const Scalar values = to % 2 ? Scalar(1.25, -7, 300, 0.5) : Scalar(3, 100, 0, 7);
            const Mat constant = filled_like(a, values);
            const GpuMat first = uploaded(a), second = uploaded(b);
            GpuMat dst = uploaded(before);
            cuda::add(first, second, dst, uploaded(mask), to);
            EXPECT_NEAR(dst, under_mask(reference(a, b, to, std::plus<>()), before, mask), 0);
            cuda::subtract(first, second, dst, noArray(), to);
            EXPECT_NEAR(dst, reference(a, b, to, std::minus<>()), 0);
            cuda::subtract(values, first, dst, noArray(), to);
            EXPECT_NEAR(dst, reference(constant, a, to, std::minus<>()), 0);
            cuda::addWithScalar(first, values, dst, noArray(), to);
            EXPECT_NEAR(dst, reference(a, constant, to, std::plus<>()), 0);
            cuda::multiply(first, second, dst, 0.5, to);
            EXPECT_NEAR(dst, reference(a, b, to, [](double x, double y) { return x * y / 2; }), 0);
            cuda::multiplyWithScalar(first, values, dst, 2, to);
            EXPECT_NEAR(dst, reference(a, constant, to, [](double x, double y) { return x * y * 2; }), 0);
            cuda::addWeighted(first, 0.75, uploaded(before), -2, 3, dst, to);
            const Mat weighted = reference(a, before, to, [](double x, double y) { return x * 0.75 - 2 * y + 3; });
            EXPECT_NEAR(dst, weighted, to <= CV_32S ? 0 : 1e-4);
            first.convertTo(dst, to, -1.5, 20);
            EXPECT_NEAR(dst, reference(a, a, to, [](double x, double) { return 20 - 1.5 * x; }), 0);
            first.convertTo(dst, to);
            EXPECT_NEAR(dst, reference(a, a, to, [](double x, double) { return x; }), 0);
        }
}

TEST(quotients_are_zero_over_zero_and_truncated_between_images_of_integers) {
    for (int depth : all_depths) {
        CASE("depth %d", depth);
        const Mat a = quarters(odd_size, CV_MAKETYPE(depth, 3)), b = quarters(odd_size, a.type());
        const Scalar values(4, 0, -0.5);
        const auto quotient = [](double x, double y) { return y == 0 ? 0 : x / y; };
        const auto truncated = [&](double x, double y) { return depth <= CV_32S ? std::trunc(quotient(x, y)) : quotient(x, y); };
        GpuMat dst;
        cuda::divide(uploaded(a), uploaded(b), dst);
        EXPECT_NEAR(dst, reference(a, b, depth, truncated), 0);
        cuda::divide(uploaded(a), uploaded(b), dst, 3);
        EXPECT_NEAR(dst, reference(a, b, depth, [&](double x, double y) { return quotient(3 * x, y); }), 0);
        cuda::divideWithScalar(uploaded(a), values, dst);
        EXPECT_NEAR(dst, reference(a, filled_like(a, values), depth, quotient), 0);
        cuda::divide(values, uploaded(b), dst, 8);
        EXPECT_NEAR(dst, reference(filled_like(a, values * 8), b, depth, quotient), 0);
    }
}

TEST(one_channel_of_weights_serves_four_with_its_scale) {
    const Mat a = noise(odd_size, CV_8UC4), weights = quarters(odd_size, CV_32FC1) / 64;
    Mat spread;
    merge(std::vector<Mat>(4, weights), spread);
    GpuMat dst;
    cuda::multiply(uploaded(a), uploaded(weights), dst, 0.5);
    EXPECT_NEAR(dst, reference(a, spread, CV_8U, [](double x, double y) { return x * y / 2; }), 0);
}

TEST(distances_extremes_and_comparisons) {
    for (int depth : all_depths)
        for (int channels : {1, 3, 6}) {
            CASE("depth %d, %d channels", depth, channels);
            const Mat a = quarters(long_rows, CV_MAKETYPE(depth, channels)), b = quarters(long_rows, a.type());
            const GpuMat first = uploaded(a), second = uploaded(b);
            GpuMat dst;
            Mat wanted;
            cuda::absdiff(first, second, dst);
            EXPECT_NEAR(dst, reference(a, b, depth, [](double x, double y) { return std::abs(x - y); }), 0);
            cuda::min(first, second, dst);
            EXPECT_NEAR(dst, Mat(cv::min(a, b)), 0);
            cuda::max(first, 20.25, dst);
            EXPECT_NEAR(dst, reference(a, a, depth, [](double x, double) { return std::max(x, 20.25); }), 0);
            for (int relation : {CMP_EQ, CMP_GT, CMP_GE, CMP_LT, CMP_LE, CMP_NE}) {
                cuda::compare(first, second, dst, relation);
                cv::compare(a, b, wanted, relation);
                EXPECT_NEAR(dst, wanted, 0);
                if (channels > 4) continue;
                // cv::cuda rounds and saturates these first, which changes the answers.
                const Scalar values = relation % 2 ? Scalar(11.5, 127, 3) : Scalar(300, -200, 11.5);
                cuda::compare(values, first, dst, relation);
                cv::compare(filled_like(a, values), as_doubles(a), wanted, relation);
                EXPECT_NEAR(dst, wanted, 0);
            }
        }
}

TEST(large_integers_neither_wrap_nor_lose_bits) {
    const GpuMat words = row_of({INT_MAX - 1, INT_MIN + 1, 16777217, -46341});
    GpuMat dst;
    cuda::add(words, Scalar(2), dst);
    EXPECT_NEAR(dst, row_of({INT_MAX, INT_MIN + 3, 16777219, -46339}), 0);
    cuda::absdiff(words, Scalar(-2), dst);
    EXPECT_NEAR(dst, row_of({INT_MAX, INT_MAX - 2, 16777219, 46339}), 0);
    cuda::sqr(words, dst);
    EXPECT_NEAR(dst, row_of({INT_MAX, INT_MAX, INT_MAX, INT_MAX}), 0);
    words.convertTo(dst, CV_32S, -1, 1);
    EXPECT_NEAR(dst, row_of({INT_MIN + 3, INT_MAX, -16777216, 46342}), 0);
    cuda::compare(words, Scalar(16777216), dst, CMP_GT);
    EXPECT_NEAR(dst, row_of<uchar>({255, 0, 255, 0}), 0);
    cuda::multiply(row_of<ushort>({65535, 300}), row_of<ushort>({65535, 300}), dst, 1, CV_32S);
    EXPECT_NEAR(dst, row_of({INT_MAX, 90000}), 0);
    cuda::pow(row_of({3, -7, 2}), 11, dst);
    EXPECT_NEAR(dst, row_of({177147, -1977326743, 2048}), 0);
}

TEST(bits_with_masks_and_scalars) {
    for (int depth : all_depths)
        for (int channels = 1; channels <= (depth == CV_64F ? 2 : 4); ++channels) {
            CASE("depth %d, %d channels", depth, channels);
            const Mat a = noise(long_rows, CV_MAKETYPE(depth, channels), -999, 999), b = noise(long_rows, a.type());
            const Mat mask = patchy_mask(long_rows);
            GpuMat dst = uploaded(b), fresh;
            Mat wanted = b.clone(), from_zero = Mat::zeros(a.size(), a.type());
            cuda::bitwise_not(uploaded(a), dst, uploaded(mask));
            cv::bitwise_not(a, wanted, mask);
            EXPECT_NEAR(dst, wanted, 0);
            cuda::bitwise_and(uploaded(a), uploaded(b), fresh, uploaded(mask));
            cv::bitwise_and(a, b, from_zero, mask);
            EXPECT_NEAR(fresh, from_zero, 0);
            cuda::bitwise_xor(dst, uploaded(a), dst);
            cv::bitwise_xor(wanted, a, wanted);
            EXPECT_NEAR(dst, wanted, 0);
            if (depth > CV_32S) continue;
            // cv::cuda ignores the mask beside a Scalar.
            cuda::bitwise_or_with_scalar(uploaded(a), Scalar(5, -3, 96, 1), dst, uploaded(mask));
            cv::bitwise_or(a, Scalar(5, -3, 96, 1), wanted, mask);
            EXPECT_NEAR(dst, wanted, 0);
        }
    GpuMat dst;
    cuda::bitwise_and(row_of<schar>({-1, 127}), Scalar(0xf0), dst);
    EXPECT_NEAR(dst, row_of<schar>({-16, 112}), 0);
    cuda::bitwise_and(row_of({-2.5f, 1.f}), Scalar(0x7fffffff), dst);
    EXPECT_NEAR(dst, row_of({2.5f, 1.f}), 0);
    cuda::lshift(row_of<schar>({-1, 65}), Scalar_<int>(1), dst);
    EXPECT_NEAR(dst, row_of<schar>({-2, -126}), 0);
    cuda::rshift(row_of<short>({-9, 9}), Scalar(1), dst);
    EXPECT_NEAR(dst, row_of<short>({-5, 4}), 0);
}

TEST(functions_and_powers) {
    for (int depth : all_depths) {
        CASE("depth %d", depth);
        const Mat a = noise(odd_size, CV_MAKETYPE(depth, 2), -6, 6);
        const GpuMat src = uploaded(a);
        const double tolerance = depth <= CV_32S ? 0 : depth == CV_32F ? 1e-3 : 1e-11;
        const auto each = [&](auto function) { return reference(a, a, depth, [&](double x, double) { return function(x); }); };
        GpuMat dst;
        cuda::abs(src, dst);
        EXPECT_NEAR(dst, each([](double x) { return std::abs(x); }), 0);
        cuda::sqr(src, dst);
        EXPECT_NEAR(dst, each([](double x) { return x * x; }), 0);
        cuda::sqrt(src, dst);
        EXPECT_NEAR(dst, each([](double x) { return std::sqrt(x); }), 0);
        cuda::exp(src, dst);
        EXPECT_NEAR(dst, each([](double x) { return std::exp(x); }), tolerance);
        cuda::log(src, dst);
        EXPECT_NEAR(dst, each([](double x) { return std::log(x); }), tolerance);
        // cv::cuda gives a negative element's power of 3.25 a sign, against its manual.
        for (double power : {0.0, 0.5, 3.0, 3.25}) {
            cuda::pow(src, power, dst);
            EXPECT_NEAR(dst, each([&](double x) { return std::pow(power == 3 ? x : std::abs(x), power); }), tolerance);
        }
    }
}

TEST(thresholds_within_and_beyond_the_range) {
    for (int depth : all_depths)
        for (int rule = THRESH_BINARY; rule <= THRESH_TOZERO_INV; ++rule)
            for (double level : {40.5, -1.0, 256.0}) {
                CASE("depth %d, rule %d, level %g", depth, rule, level);
                const Mat a = quarters({131, 7}, CV_MAKETYPE(depth, 3));
                const double used = depth <= CV_32S ? std::floor(level) : level;
                const auto choose = [&](double x, double) {
                    const double above[] = {300, 0, used, x, 0}, others[] = {0, 300, x, 0, x};
                    return x > used ? above[rule] : others[rule];
                };
                GpuMat image = uploaded(a);
                EXPECT(cuda::threshold(image, image, level, 300, rule) == used);
                EXPECT_NEAR(image, reference(a, a, depth, choose), 0);
            }
}

TEST(threshold_by_otsu) {
    Mat a = noise(odd_size, CV_8UC1, 20, 120), wanted;
    noise({100, a.rows}, CV_8UC1, 100, 250).copyTo(a.colRange(0, 100));
    GpuMat dst;
    EXPECT(cuda::threshold(uploaded(a), dst, 0, 255, THRESH_OTSU) == cv::threshold(a, wanted, 0, 255, THRESH_OTSU));
    EXPECT_NEAR(dst, wanted, 0);
}

// The long queue keeps the level's copy waiting, if it goes to pinned memory.
TEST(otsu_waits_where_mats_are_pinned) {
    const Mat given = noise({3000, 2000}, CV_8UC1, 20, 220);
    GpuMat image(given), dst(given);
    const double wanted = cuda::threshold(image, dst, 0, 255, THRESH_OTSU);
    MatAllocator* const usual = Mat::getDefaultAllocator();
    Mat::setDefaultAllocator(cuda::HostMem::getAllocator());
    cuda::Stream stream;
    for (int i = 0; i < (cuda::DeviceInfo().integrated() ? 1 : 500); ++i) cuda::sqrt(image, dst, stream);
    EXPECT(cuda::threshold(image, dst, 0, 255, THRESH_OTSU, stream) == wanted);
    stream.waitForCompletion();
    Mat::setDefaultAllocator(usual);
}

TEST(vectors_keep_their_values_under_a_mask_and_as_their_own_output) {
    std::vector<uchar> column(24, 9);
    const GpuMat zeros(24, 1, CV_8UC1, Scalar());
    cuda::add(zeros, zeros, column, zeros);
    EXPECT(column == std::vector<uchar>(24, 9));
    std::vector<float> row(100, 3);
    cuda::copyMakeBorder(row, row, 0, 0, 1000, 1000, BORDER_REPLICATE);
    EXPECT(row == std::vector<float>(2100, 3));
}

TEST(ranges) {
    for (int depth : all_depths)
        for (int channels = 1; channels <= 4; ++channels)
            for (const Scalar& low : {Scalar(10, -500, 0, 3), Scalar(256, 0, 0, 0)}) {
                CASE("depth %d, %d channels", depth, channels);
                const Mat a = quarters(long_rows, CV_MAKETYPE(depth, channels));
                const Scalar high(300, 90, 120, 1e4);
                GpuMat dst;
                Mat wanted;
                cuda::inRange(uploaded(a), low, high, dst);
                cv::inRange(as_doubles(a), low, high, wanted);
                EXPECT_NEAR(dst, wanted, 0);
            }
}

TEST(setting_and_copying_under_masks) {
    for (int depth : all_depths)
        for (int channels = 1; channels <= 4; ++channels) {
            CASE("depth %d, %d channels", depth, channels);
            const Mat a = noise(long_rows, CV_MAKETYPE(depth, channels)), mask = patchy_mask(long_rows);
            const Mat per_element = noise(long_rows, CV_8UC(channels), 0, 2);
            const Scalar values(2.5, -70000, 1e6, 0.1);
            Mat wanted = noise(long_rows, a.type());
            GpuMat dst = uploaded(wanted);
            for (const Mat& where : {mask, per_element}) {
                uploaded(a).copyTo(dst, uploaded(where));
                a.copyTo(wanted, where);
                EXPECT_NEAR(dst, wanted, 0);
            }
            // With IPP, OpenCV's own masked setTo rounds ties in another way than its plain one.
            Mat(long_rows, a.type(), values).copyTo(wanted, mask);
            EXPECT_NEAR(dst.setTo(values, uploaded(mask)), wanted, 0);
            EXPECT_NEAR(dst.setTo(values), wanted.setTo(values), 0);
        }
}

TEST(halves) {
    for (int depth : all_depths) {
        CASE("depth %d", depth);
        const Mat a = quarters(odd_size, CV_MAKETYPE(depth, 3));
        GpuMat image = uploaded(a);
        image.convertTo(image, CV_16F, 0.5);
        EXPECT(image.type() == CV_16FC(3));
        image.convertTo(image, depth, 2);
        EXPECT_NEAR(image, a, 0);
    }
#if CV_VERSION_MAJOR < 5
    GpuMat bits, back;
    cuda::convertFp16(row_of({1.f, -2.f}), bits);
    EXPECT_NEAR(bits, row_of<short>({0x3c00, -0x4000}), 0);
    cuda::convertFp16(bits, back);
    EXPECT_NEAR(back, row_of({1.f, -2.f}), 0);
#endif
}

TEST(a_destination_may_overlap_a_source) {
    const Mat a = noise(odd_size, CV_8SC3, -100, 100);
    const Rect left(0, 0, 270, 44), right(5, 1, 270, 44);
    const GpuMat image = uploaded(a);
    cuda::add(image(left), Scalar(1.25, 2, 3), image(right));
    EXPECT_NEAR(image(right), Mat(a(left) + Scalar(1, 2, 3)), 0);
}

TEST(bad_input_throws) {
    const GpuMat bytes = uploaded(noise({4, 4}, CV_8UC3)), floats = uploaded(noise({4, 4}, CV_32FC3));
    GpuMat dst;
    EXPECT_THROWS(cuda::add(bytes, floats, dst));
    EXPECT_THROWS(cuda::add(bytes, bytes.rowRange(0, 2), dst));
    EXPECT_THROWS(cuda::add(bytes, bytes, dst, bytes));
    EXPECT_THROWS(cuda::add(Scalar(1), Scalar(2), dst));
    EXPECT_THROWS(cuda::abs(GpuMat(), dst));
    EXPECT_THROWS(cuda::compare(bytes, bytes, dst, 6));
    EXPECT_THROWS(cuda::threshold(bytes, dst, 1, 2, THRESH_TRIANGLE));
    EXPECT_THROWS(cuda::lshift(floats, Scalar(1), dst));
    EXPECT_THROWS(cuda::rshift(bytes, Scalar(-1), dst));
    EXPECT_THROWS(bytes.copyTo(dst, floats));
}
