// Matrix products, Fourier transforms, convolutions and polar coordinates.
#include <opencv2/cudaarithm/polar.hpp>
#include <opencv2/cudaarithm/spectra.hpp>
#include <thread>

#include "testing.hpp"

static Mat in_doubles(const Mat& mat) {
    Mat wide;
    mat.convertTo(wide, CV_64F);
    return wide;
}

static Mat as_type(const Mat& mat, int type) {
    Mat converted;
    mat.convertTo(converted, type);
    return converted;
}

static Mat paired(const Mat& first, const Mat& second) {
    Mat pairs;
    merge(std::vector<Mat>{first, second}, pairs);
    return pairs;
}

// The whole spectrum of real or complex samples, by OpenCV in doubles.
static Mat spectrum_of(const Mat& samples, int flags) {
    const Mat complex = samples.channels() == 2 ? samples : paired(samples, Mat::zeros(samples.size(), CV_32FC1));
    Mat spectrum;
    dft(in_doubles(complex), spectrum, flags);
    return as_type(spectrum, CV_32F);
}

// cv::cuda refuses to transpose CV_64FC2, and overwrites a factor that is the destination.
TEST(products_of_matrices) {
    for (int type : {CV_32FC1, CV_32FC2, CV_64FC1, CV_64FC2})
        for (int flags = 0; flags < 8; ++flags) {
            CASE("type %d, flags %d", type, flags);
            const auto matrix = [&](int rows, int cols, int flag) {
                return noise(flags & flag ? Size(rows, cols) : Size(cols, rows), type, -1, 1);
            };
            const Mat a = matrix(23, 41, GEMM_1_T), b = matrix(41, 17, GEMM_2_T), c = matrix(23, 17, GEMM_3_T);
            const double tolerance = CV_MAT_DEPTH(type) == CV_32F ? 1e-4 : 1e-12;
            Mat wanted;
            GpuMat got;
            gemm(a, b, 1.5, c, -2, wanted, flags);
            cuda::gemm(uploaded(a), uploaded(b), 1.5, uploaded(c), -2, got, flags);
            EXPECT_NEAR(got, wanted, tolerance);
            cuda::gemm(uploaded(a), uploaded(b), 1.5, noArray(), -2, got, flags);
            gemm(a, b, 1.5, c, 0, wanted, flags);
            EXPECT_NEAR(got, wanted, tolerance);

            const Mat square = matrix(19, 19, 0);
            got = uploaded(square);
            cuda::gemm(got, got, 1, got, 1, got, flags);
            gemm(square, square, 1, square, 1, wanted, flags);
            EXPECT_NEAR(got, wanted, tolerance);
        }
    const GpuMat wide(2, 3, CV_32FC1), doubles(3, 2, CV_64FC1), bytes(2, 2, CV_8UC1);
    GpuMat dst;
    EXPECT_THROWS(cuda::gemm(wide, wide, 1, noArray(), 0, dst));
    EXPECT_THROWS(cuda::gemm(wide, wide, 1, wide, 1, dst, GEMM_2_T));
    EXPECT_THROWS(cuda::gemm(wide, doubles, 1, noArray(), 0, dst));
    EXPECT_THROWS(cuda::gemm(bytes, bytes, 1, noArray(), 0, dst));
}

TEST(products_of_spectra) {
    const Mat a = noise(odd_size, CV_32FC2, -1, 1), b = noise(odd_size, CV_32FC2, -1, 1);
    for (bool conjugates : {false, true}) {
        Mat wanted;
        GpuMat got = uploaded(a);
        mulSpectrums(a, b, wanted, 0, conjugates);
        cuda::mulSpectrums(got, uploaded(b), got, 0, conjugates);
        EXPECT_NEAR(got, wanted, 3e-7);
        cuda::mulAndScaleSpectrums(uploaded(a), uploaded(b), got, DFT_ROWS, 0.5f, conjugates);
        EXPECT_NEAR(got, Mat(wanted * 0.5), 3e-7);
        EXPECT_THROWS(cuda::mulSpectrums(got, got.rowRange(0, 2), got, 0));
    }
}

TEST(complex_transforms) {
    for (Size size : {Size(67, 45), Size(32, 1), Size(1, 15), Size(1, 1)})
        for (int flags : {0, int(DFT_INVERSE), int(DFT_ROWS), DFT_INVERSE | DFT_SCALE, DFT_ROWS | DFT_SCALE}) {
            CASE("%dx%d, flags %d", size.width, size.height, flags);
            const Mat given = noise(size, CV_32FC2, -1, 1);
            const double scale = flags & DFT_SCALE ? 1.0 / size.area() : 1;
            const Mat wanted = (size.width == 1 && flags & DFT_ROWS ? given : spectrum_of(given, flags & ~DFT_SCALE)) * scale;
            GpuMat got;
            cuda::dft(uploaded(given), got, size, flags);
            EXPECT_NEAR(got, wanted, 2e-4 * scale);
            EXPECT(got.isContinuous());
            got.upload(given);
            cuda::createDFT(size, flags | DFT_COMPLEX_INPUT)->compute(got, got);
            EXPECT_NEAR(got, wanted, 2e-4 * scale);
            Mat on_host = Mat(size + Size(2, 0), CV_32FC2).colRange(1, size.width + 1);
            cuda::dft(given, on_host, size, flags);
            EXPECT_NEAR(on_host, wanted, 2e-4 * scale);
        }
}

// cv::cuda's way back overwrites the spectrum.
TEST(real_transforms) {
    for (Size size : {Size(67, 45), Size(64, 6), Size(9, 1), Size(1, 14)})
        for (int rows : {0, size.width > 1 ? DFT_ROWS : 0}) {
            CASE("%dx%d, flags %d", size.width, size.height, rows);
            const Mat given = noise(size, CV_32FC1, -1, 1), whole = spectrum_of(given, rows);
            const Mat half = size.width == 1 ? whole.rowRange(0, size.height / 2 + 1) : whole.colRange(0, size.width / 2 + 1);
            const Mat wanted = given * (rows ? 1.0 / size.height : 1);
            GpuMat spectrum, back;
            cuda::dft(uploaded(given), spectrum, size, rows);
            cuda::dft(spectrum, back, size, rows | DFT_REAL_OUTPUT | DFT_SCALE);
            EXPECT_NEAR(spectrum, half, 2e-4);
            EXPECT_NEAR(back, wanted, 3e-6);
            cuda::dft(uploaded(whole), back, size, rows | DFT_REAL_OUTPUT | DFT_INVERSE | DFT_SCALE);
            EXPECT_NEAR(back, wanted, 3e-6);
        }
}

// cv::cuda reads beyond a source that is too small.
TEST(transforms_refuse_what_does_not_fit) {
    const GpuMat real(4, 6, CV_32FC1), complex(4, 6, CV_32FC2);
    GpuMat dst;
    EXPECT_THROWS(cuda::dft(real, dst, {8, 4}));
    EXPECT_THROWS(cuda::dft(complex, dst, {16, 4}, DFT_REAL_OUTPUT));
    EXPECT_THROWS(cuda::dft(real, dst, {6, 4}, DFT_REAL_OUTPUT));
    EXPECT_THROWS(cuda::dft(real, dst, {6, 4}, DFT_COMPLEX_OUTPUT));
    EXPECT_THROWS(cuda::dft(GpuMat(4, 6, CV_64FC1), dst, {6, 4}));
    EXPECT_THROWS(cuda::createDFT({6, 4}, 0)->compute(complex, dst));
    EXPECT_THROWS(cuda::createDFT({}, 0));
}

TEST(streams_share_a_transform_and_a_product) {
    constexpr int count = 4;
    const Size size(211, 211);
    const Ptr<cuda::DFT> transform = cuda::createDFT(size, DFT_COMPLEX_INPUT | DFT_SCALE);
    Mat given[count];
    GpuMat spectra[count], products[count];
    std::vector<std::thread> threads;
    for (int i = 0; i < count; ++i) {
        given[i] = noise(size, CV_32FC2, -1, 1);
        threads.emplace_back([&, i] {
            const GpuMat src(given[i]);
            cuda::Stream stream;
            for (int round = 0; round < 10; ++round) {
                transform->compute(src, spectra[i], stream);
                cuda::gemm(src.rowRange(0, 8), src.rowRange(8, 16), 1, noArray(), 0, products[i], GEMM_2_T, stream);
            }
            stream.waitForCompletion();
        });
    }
    for (int i = 0; i < count; ++i) {
        threads[i].join();
        Mat product;
        gemm(given[i].rowRange(0, 8), given[i].rowRange(8, 16), 1, noArray(), 0, product, GEMM_2_T);
        EXPECT_NEAR(spectra[i], spectrum_of(given[i], DFT_SCALE), 1e-7);
        EXPECT_NEAR(products[i], product, 2e-4);
    }
}

// In cv::cuda, an image of several blocks wraps round at the edge of each.
TEST(convolutions) {
    const Mat image = noise({600, 61}, CV_32FC1, -1, 1);
    const Ptr<cuda::Convolution> convolution = cuda::createConvolution({64, 64});
    for (Size window : {Size(1, 1), Size(3, 3), Size(8, 5), Size(33, 40), Size(2, 61)}) {
        CASE("%dx%d", window.width, window.height);
        const Mat taps = noise(window, CV_32FC1, -1, 1);
        const Rect valid({}, image.size() - window + Size(1, 1));
        Mat wanted, flipped;
        GpuMat got;
        filter2D(in_doubles(image), wanted, -1, in_doubles(taps), {0, 0}, 0, BORDER_CONSTANT);
        convolution->convolve(uploaded(image), uploaded(taps), got, true);
        EXPECT_NEAR(got, as_type(wanted(valid), CV_32F), 2e-5);
        flip(in_doubles(taps), flipped, -1);
        filter2D(in_doubles(image), wanted, -1, flipped, {window.width - 1, window.height - 1}, 0, BORDER_CONSTANT);
        convolution->convolve(uploaded(image), uploaded(taps), got);
        EXPECT_NEAR(got, as_type(wanted(valid), CV_32F), 2e-5);
    }
    GpuMat dst;
    EXPECT_THROWS(convolution->convolve(GpuMat(4, 4, CV_32FC1), GpuMat(5, 2, CV_32FC1), dst));
    EXPECT_THROWS(convolution->convolve(GpuMat(4, 4, CV_8UC1), GpuMat(2, 2, CV_32FC1), dst));
}

// OpenCV's own angles are too rough to compare with.
template <class Function>
static Mat of_each_pair(const Mat& first, const Mat& second, Function function) {
    Mat_<double> results = in_doubles(first).reshape(1), others = in_doubles(second).reshape(1);
    std::transform(results.begin(), results.end(), others.begin(), results.begin(), function);
    return as_type(results.reshape(first.channels()), first.type());
}

// cv::cuda takes several channels, and then gives one, from the start of each row.
TEST(to_polar_coordinates) {
    for (int type : {CV_32FC1, CV_32FC3})
        for (bool degrees : {false, true}) {
            CASE("type %d, degrees %d", type, degrees);
            const Mat x = noise(odd_size, type, -1, 1), y = noise(odd_size, type, -1, 1);
            const double unit = degrees ? 180 / CV_PI : 1;
            const Mat lengths = of_each_pair(x, y, [](double a, double b) { return std::hypot(a, b); });
            const Mat angles = of_each_pair(x, y, [&](double a, double b) { return (CV_PI + std::atan2(-b, -a)) * unit; });
            GpuMat length, square, angle, first, second;
            cuda::magnitude(uploaded(x), uploaded(y), length);
            cuda::magnitudeSqr(uploaded(x), uploaded(y), square);
            cuda::phase(uploaded(x), uploaded(y), angle, degrees);
            EXPECT_NEAR(length, lengths, 2e-7);
            EXPECT_NEAR(square, Mat(lengths.mul(lengths)), 5e-7);
            EXPECT_NEAR(angle, angles, 1.2e-6 * unit);
            cuda::cartToPolar(uploaded(x), uploaded(y), first, second, degrees);
            EXPECT_NEAR(first, length, 0);
            EXPECT_NEAR(second, angle, 0);
            if (type != CV_32FC1) continue;

            const GpuMat xy = uploaded(paired(x, y));
            GpuMat results[6];
            cuda::magnitude(xy, results[0]);
            cuda::magnitudeSqr(xy, results[1]);
            cuda::phase(xy, results[2], degrees);
            cuda::cartToPolar(xy, results[3], results[4], degrees);
            cuda::cartToPolar(xy, results[5], degrees);
            const GpuMat wanted[] = {length, square, angle, length, angle, GpuMat(paired(Mat(length), Mat(angle)))};
            for (int i = 0; i < 6; ++i) EXPECT_NEAR(results[i], wanted[i], 0);
            EXPECT_THROWS(cuda::magnitude(length, first));
            EXPECT_THROWS(cuda::magnitude(length, xy, first));
            EXPECT_THROWS(cuda::phase(length, length.colRange(0, 5), first));
        }
}

TEST(from_polar_coordinates) {
    for (int type : {CV_32FC1, CV_64FC1})
        for (bool degrees : {false, true}) {
            CASE("type %d, degrees %d", type, degrees);
            const Mat lengths = noise(odd_size, type, 0, 1), angles = noise(odd_size, type, -400, 400);
            const double unit = degrees ? CV_PI / 180 : 1, tolerance = type == CV_32FC1 ? 3e-7 : 2e-15;
            GpuMat x, y, xy;
            cuda::polarToCart(uploaded(lengths), uploaded(angles), x, y, degrees);
            EXPECT_NEAR(x, of_each_pair(lengths, angles, [&](double r, double a) { return r * std::cos(a * unit); }), tolerance);
            EXPECT_NEAR(y, of_each_pair(lengths, angles, [&](double r, double a) { return r * std::sin(a * unit); }), tolerance);
            cuda::polarToCart(uploaded(lengths), uploaded(angles), xy, degrees);
            EXPECT_NEAR(xy, paired(Mat(x), Mat(y)), 0);
            xy = uploaded(paired(lengths, angles));
            cuda::polarToCart(xy, xy, degrees);
            EXPECT_NEAR(xy, paired(Mat(x), Mat(y)), 0);
            cuda::polarToCart(GpuMat(), uploaded(angles), x, y, degrees);
            EXPECT_NEAR(x, of_each_pair(lengths, angles, [&](double, double a) { return std::cos(a * unit); }), tolerance);
            EXPECT_THROWS(cuda::polarToCart(xy, x, x, y));
            EXPECT_THROWS(cuda::polarToCart(noArray(), GpuMat(2, 2, CV_8UC1), x, y));
        }
}

TEST(a_transform_fills_a_temporary_roi) {
    for (Size size : {Size(36, 24), Size(1, 19)}) {
        const GpuMat given(noise(size, CV_32FC2, -1, 1));
        const Rect roi({3, 1}, size);
        Mat wanted = noise(size + Size(7, 4), CV_32FC2);
        GpuMat whole(wanted), spectrum;
        cuda::dft(given, spectrum, size);
        spectrum.download(wanted(roi));
        cuda::dft(given, whole(roi), size);
        EXPECT_NEAR(whole, wanted, 1e-4);
    }
}
