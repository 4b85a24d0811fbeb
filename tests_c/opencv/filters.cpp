// cudafilters, and cudaimgproc's smoothing and template matching.
#include <opencv2/cudafilters.hpp>
#include <opencv2/cudaimgproc.hpp>
#include <thread>

#include "testing.hpp"

const Point middle(-1, -1);
const Scalar outside(7, 200, 31, 90);

static GpuMat applied(const Ptr<cuda::Filter>& filter, const Mat& src) {
    GpuMat dst;
    filter->apply(uploaded(src), dst);
    return dst;
}

static Mat converted(const Mat& mat, int depth) {
    Mat result;
    mat.convertTo(result, depth);
    return result;
}

// OpenCV's CPU filters lack some borders. This gives `filter` the source with its border in place.
template <class Run>
static Mat with_border(const Mat& src, Size window, int border, const Scalar& value, Run filter) {
    Mat whole, result;
    copyMakeBorder(src, whole, window.height, window.height, window.width, window.width, border, value);
    filter(whole, result);
    return result(Rect(Point(window), src.size())).clone();
}

static Mat correlated(const Mat& src, const Mat& taps, Point anchor, int border, const Scalar& value = {}) {
    return with_border(converted(src, CV_64F), taps.size(), border, value,
                       [&](const Mat& from, Mat& to) { filter2D(from, to, -1, converted(taps, CV_64F), anchor); });
}

static Mat separated(const Mat& src, const Mat& across, const Mat& down, Point anchor, int row_border, int column_border) {
    const Mat rows = correlated(src, across.reshape(1, 1), {anchor.x, 0}, row_border);
    return correlated(rows, down.reshape(1, int(down.total())), {0, anchor.y}, column_border);
}

// The result must be the nearest value of its depth to the exact one, but for the rounding of floats.
static void expect_rounded(const GpuMat& got, const Mat& exact, int depth, double float_error = 2e-3) {
    EXPECT(got.depth() == depth);
    const auto limit = [&](double far) { return converted(converted(Mat(1, 1, CV_64F, Scalar(far)), depth), CV_64F).at<double>(0); };
    const Mat flat = exact.reshape(1), within = min(max(flat, limit(-1e9)), limit(1e9));
    EXPECT_NEAR(converted(Mat(got), CV_64F).reshape(1), within, float_error + (depth < CV_32F ? 0.5 : 0));
}

TEST(separable_filters_change_depth) {
    const int depths[] = {CV_8U, CV_16U, CV_16S, CV_32S, CV_32F};
    int turn = 0;
    for (int from : depths)
        for (int to : depths)
            // The last has more taps than cv::cuda takes, and more than one pass does.
            for (Size window : {Size(3, 2), Size(5, 5), Size(9, 27), Size(140, 33)}) {
                const int channels = 1 + ++turn % 7 % 4, border = all_borders[turn % 5];
                CASE("depth %d to %d, %d channels, width %d, border %d", from, to, channels, window.width, border);
                const Mat src = noise(window.width > 9 ? Size(37, 5) : Size(277, 19), CV_MAKETYPE(from, channels));
                const auto taps = [](int count) { return noise({count, 1}, CV_32F, -4.0 / count, 5.0 / count); };
                const Mat across = taps(window.width), down = taps(window.height);
                const Point anchor(turn % window.width, turn / 3 % window.height);
                const auto filter = cuda::createSeparableLinearFilter(src.type(), to, across, down, anchor, border);
                expect_rounded(applied(filter, src), separated(src, across, down, anchor, border, border), to);
            }
}

TEST(each_axis_has_its_own_border_and_may_lack_taps) {
    const Mat src = noise({41, 23}, CV_8UC3), across = noise({7, 1}, CV_32F, 0, 0.4), down = noise({4, 1}, CV_32F, 0, 0.4);
    for (int rows : all_borders)
        for (int columns : all_borders) {
            CASE("borders %d and %d", rows, columns);
            const auto filter = cuda::createSeparableLinearFilter(CV_8UC3, -1, across, down, {1, 3}, rows, columns);
            expect_rounded(applied(filter, src), separated(src, across, down, {1, 3}, rows, columns), CV_8U);
        }
    const Mat one = Mat::ones(1, 1, CV_32F);
    const auto of = [&](InputArray x, InputArray y) { return applied(cuda::createSeparableLinearFilter(CV_8UC3, CV_32F, x, y), src); };
    EXPECT_NEAR(of(across, noArray()), of(across, one), 0);
    EXPECT_NEAR(of(noArray(), GpuMat(down)), of(one, down), 0);
    EXPECT_NEAR(of(noArray(), noArray()), converted(src, CV_32F), 0);
}

TEST(derivatives_are_exact) {
    for (int type : {CV_8UC1, CV_8UC3, CV_16SC4, CV_32FC1})
        for (int depth : {-1, CV_16S, CV_32F})
            for (int side : {int(FILTER_SCHARR), 1, 3, 5, 7})
                for (int dx : {0, 1}) {
                    CASE("type %d to depth %d, side %d, dx %d", type, depth, side, dx);
                    const Mat src = converted(noise({131, 21}, CV_8UC(CV_MAT_CN(type))), type);
                    const double scale = side == 5 && dx ? 0.25 : 1;
                    Mat wanted;
                    Sobel(converted(src, CV_32F), wanted, -1, dx, 1 - dx, side, scale);
                    const auto filter = side < 0 ? cuda::createScharrFilter(type, depth, dx, 1 - dx)
                                                 : cuda::createSobelFilter(type, depth, dx, 1 - dx, side, scale);
                    EXPECT_NEAR(applied(filter, src), converted(wanted, depth < 0 ? type : depth), 0);
                }
    const Mat src = noise(odd_size, CV_8UC4);
    for (int side : {1, 3})
        for (int depth : {CV_8U, CV_16S}) {
            Mat wanted;
            Laplacian(src, wanted, depth, side, 2);
            EXPECT_NEAR(applied(cuda::createLaplacianFilter(CV_8UC4, depth, side, 2), src), wanted, 0);
        }
}

TEST(gaussians_follow_their_sigmas) {
    const auto check = [](int type, Size given, double sigma, double sigma_y, Size window) {
        CASE("type %d, width %d, sigma %g", type, given.width, sigma);
        const Mat src = noise(odd_size, type);
        const Mat across = getGaussianKernel(window.width, sigma), down = getGaussianKernel(window.height, sigma_y ? sigma_y : sigma);
        const GpuMat got = applied(cuda::createGaussianFilter(type, -1, given, sigma, sigma_y), src);
        expect_rounded(got, separated(src, across, down, middle, BORDER_DEFAULT, BORDER_DEFAULT), src.depth());
    };
    for (int type : {CV_8UC1, CV_8UC3, CV_32FC1})
        for (int side : {1, 3, 5, 7, 45}) check(type, {side, side}, side % 3 ? 0 : 1.5, 0, {side, side});
    check(CV_8UC1, {}, 1, 2, {7, 13});
    check(CV_32FC4, {}, 1, 0, {9, 9});
}

TEST(linear_filters_correlate) {
    int turn = 0;
    for (int type : {CV_8UC1, CV_8UC4, CV_16UC1, CV_16SC2, CV_32FC1, CV_32FC4})
        for (Size window : {Size(3, 3), Size(2, 5), Size(7, 6)})
            for (bool is_whole : {false, true}) {
                const int border = all_borders[++turn % 5];
                CASE("type %d, width %d, border %d, whole %d", type, window.width, border, is_whole);
                const Mat src = noise({131, 21}, type);
                const Mat taps = is_whole ? noise(window, CV_32S, -2, 3) : noise(window, CV_32F, -0.1, 0.2);
                const Point anchor(turn % window.width, turn / 2 % window.height);
                const GpuMat got = applied(cuda::createLinearFilter(type, -1, taps, anchor, border, outside), src);
                expect_rounded(got, correlated(src, taps, anchor, border, outside), src.depth());
            }
}

TEST(rectangles_give_means_sums_and_extremes) {
    for (int border : all_borders)
        for (int type : {CV_8UC1, CV_8UC4, CV_32FC1}) {
            CASE("type %d, border %d", type, border);
            const Mat src = noise({131, 21}, type), ones = Mat::ones(3, 4, CV_8U);
            const Point anchor(3, 0);
            const Mat means = correlated(src, ones, anchor, border, outside) / 12;
            // Less just under a half, rounding truncates.
            const Mat wanted = converted(means - Scalar::all(src.depth() == CV_8U ? 0.49 : 0), type);
            EXPECT_NEAR(applied(cuda::createBoxFilter(type, -1, ones.size(), anchor, border, outside), src), wanted, 1e-3);
            const auto extreme = [&](int op) {
                return with_border(src, ones.size(), border, outside, [&](const Mat& from, Mat& to) { morphologyEx(from, to, op, ones, anchor); });
            };
            EXPECT_NEAR(applied(cuda::createBoxMaxFilter(type, ones.size(), anchor, border, outside), src), extreme(MORPH_DILATE), 0);
            EXPECT_NEAR(applied(cuda::createBoxMinFilter(type, ones.size(), anchor, border, outside), src), extreme(MORPH_ERODE), 0);
            if (src.depth() != CV_8U) continue;
            const Mat line = Mat::ones(1, 9, CV_8U);
            expect_rounded(applied(cuda::createRowSumFilter(type, CV_32F, 9, 2, border, outside), src),
                           correlated(src, line, {2, 0}, border, outside), CV_32F);
            expect_rounded(applied(cuda::createColumnSumFilter(type, CV_32F, 9, -1, border, outside), src),
                           correlated(src, line.t(), middle, border, outside), CV_32F);
        }
}

// Every pass has the same border, and takes the one before's result. In cv::cuda later passes see zeros outside, and those of
// floats start again from the source.
TEST(morphology_repeats_its_passes) {
    const Mat kernels[] = {Mat(), Mat::ones(2, 5, CV_8U), getStructuringElement(MORPH_CROSS, {3, 3}),
                           getStructuringElement(MORPH_ELLIPSE, {7, 5})};
    const int types[] = {CV_8UC1, CV_32FC4, CV_8UC4, CV_16SC2, CV_32FC1};
    int turn = 0;
    for (int op = MORPH_ERODE; op <= MORPH_BLACKHAT; ++op)
        for (const Mat& kernel : kernels)
            for (int iterations : {0, 1, 2, 3}) {
                const Mat src = noise({70, 21}, types[++turn % 5]);
                CASE("operation %d, width %d, %d iterations, type %d", op, kernel.cols, iterations, src.type());
                // A rectangle's passes are one, so its anchor must be central for them to see the same border.
                const Point anchor = kernel.rows == 2 && iterations < 2 ? Point(4, 0) : kernel.rows == 5 ? Point(1, 2) : middle;
                const Mat used = kernel.rows == 2 && iterations >= 2 ? kernel.row(0) : kernel;
                const auto passes = [&](int step, const Mat& from) {
                    Mat to = from.clone();
                    for (int i = 0; i < iterations; ++i) morphologyEx(to.clone(), to, step, used, anchor, 1, BORDER_REFLECT_101);
                    return to;
                };
                const Mat eroded = passes(MORPH_ERODE, src), dilated = passes(MORPH_DILATE, src);
                const Mat opened = passes(MORPH_DILATE, eroded), closed = passes(MORPH_ERODE, dilated);
                const Mat wanted[] = {eroded, dilated, opened, closed, dilated - eroded, src - opened, closed - src};
                const auto filter = cuda::createMorphologyFilter(op, src.type(), used, anchor, iterations);
                EXPECT_NEAR(applied(filter, src), wanted[op], 0);
                GpuMat in_place = uploaded(src);
                filter->apply(in_place, in_place);
                EXPECT_NEAR(in_place, wanted[op], 0);
            }
}

TEST(medians_reach_the_edges) {
    for (int type : {CV_8UC1, CV_8UC3, CV_16UC4, CV_32FC1})
        for (int side : {3, 4, 11}) {
            if (side > 5 && CV_MAT_DEPTH(type) != CV_8U) continue;
            CASE("type %d, side %d", type, side);
            const Mat src = noise({131, 21}, type);
            Mat wanted;
            medianBlur(src, wanted, side | 1);
            EXPECT_NEAR(applied(cuda::createMedianFilter(type, side), src), wanted, 0);
        }
}

// In cv::cuda they would share taps and buffers.
TEST(threads_share_filters) {
    const Ptr<cuda::Filter> filters[] = {cuda::createGaussianFilter(CV_8UC1, -1, {31, 31}, 4), cuda::createGaussianFilter(CV_8UC1, -1, {9, 9}, 1),
                                         cuda::createMorphologyFilter(MORPH_TOPHAT, CV_8UC1, getStructuringElement(MORPH_ELLIPSE, {5, 5}))};
    struct Work {
        Mat src = noise(odd_size, CV_8UC1);
        GpuMat results[30];
        std::thread thread;
    } works[3];
    for (Work& work : works)
        work.thread = std::thread([&filters, &work] {
            cuda::Stream stream;
            const GpuMat src(work.src);
            for (int i = 0; i < 30; ++i) filters[i % 3]->apply(src, work.results[i], stream);
            stream.waitForCompletion();
        });
    for (Work& work : works) work.thread.join();
    for (const Work& work : works)
        for (int i = 0; i < 30; ++i) EXPECT_NEAR(work.results[i], applied(filters[i % 3], work.src), 0);
}

static Mat bilateral_means(const Mat& src, int radius, double sigma_colour, double sigma_space, int border) {
    Mat whole, means(src.size(), CV_64FC(src.channels()));
    copyMakeBorder(converted(src, CV_64F), whole, radius, radius, radius, radius, border);
    for (int y = 0; y < src.rows; ++y)
        for (int x = 0; x < src.cols; ++x) {
            Scalar sums;
            double weights = 0;
            for (int v = -radius; v <= radius; ++v)
                for (int u = -radius; u <= radius; ++u) {
                    if (u * u + v * v > radius * radius) continue;
                    const double *own = whole.ptr<double>(y + radius, x + radius), *other = whole.ptr<double>(y + radius + v, x + radius + u);
                    double apart = 0;
                    for (int c = 0; c < src.channels(); ++c) apart += std::abs(other[c] - own[c]);
                    const double weight = std::exp(-0.5 * (std::pow(apart / sigma_colour, 2) + (u * u + v * v) / std::pow(sigma_space, 2)));
                    for (int c = 0; c < src.channels(); ++c) sums[c] += weight * other[c];
                    weights += weight;
                }
            for (int c = 0; c < src.channels(); ++c) means.ptr<double>(y, x)[c] = sums[c] / weights;
        }
    return means;
}

TEST(bilateral_filters_weigh_colours) {
    int turn = 0;
    for (int depth : {CV_8U, CV_16U, CV_16S, CV_32F})
        for (int channels : {1, 3, 4}) {
            const int border = all_borders[++turn % 5], diameter = turn % 4 == 0 ? 21 : turn % 4 == 1 ? 0 : 4;
            CASE("depth %d, %d channels, border %d, diameter %d", depth, channels, border, diameter);
            const Mat src = noise(diameter > 9 ? Size(35, 9) : Size(101, 75), CV_MAKETYPE(depth, channels));
            GpuMat in_place = uploaded(src);
            cuda::bilateralFilter(in_place, in_place, diameter, 90, 2, border);
            expect_rounded(in_place, bilateral_means(src, diameter ? diameter / 2 : 3, 90, 2, border), depth);
        }
}

TEST(mean_shifts_flatten_regions) {
    // Two flat halves, and a speck that is near enough to its half's colour.
    Mat src(40, 60, CV_8UC4, Scalar(100, 41, 255, 9));
    src.colRange(30, 60) = Scalar(10, 200, 77, 5);
    const Mat wanted = src.clone();
    src.at<Vec4b>(20, 10)[0] = 110;
    GpuMat colours = uploaded(src), places, alone;
    cuda::meanShiftFiltering(colours, alone, 3, 20);
    cuda::meanShiftProc(colours, colours, places, 3, 20, TermCriteria(TermCriteria::MAX_ITER, 1, 0));
    EXPECT_NEAR(alone, wanted, 0);
    EXPECT_NEAR(colours, wanted, 0);
    Mat_<Vec2s> ends(src.size());
    // Beside the edge, a window's mean lies within its own half.
    const auto end_of = [](int x) { return x < 30 ? (x - 3 + std::min(x + 3, 29)) / 2 : (std::max(x - 3, 30) + x + 3) / 2; };
    for (int y = 0; y < ends.rows; ++y)
        for (int x = 0; x < ends.cols; ++x) ends(y, x) = Vec2s(short(end_of(x)), short(y));
    EXPECT_NEAR(places, ends, 0);
}

TEST(templates_are_scored_over_all_channels) {
    for (int type : {CV_8UC1, CV_8UC2, CV_8UC3, CV_8UC4, CV_32FC1, CV_32FC3})
        for (Size size : {Size(5, 4), Size(33, 30), Size(131, 9)})
            for (int method = TM_SQDIFF; method <= TM_CCOEFF_NORMED; ++method) {
                const bool is_normed = method % 2;
                if (type == CV_32FC3 && is_normed) continue;
                CASE("type %d, width %d, method %d", type, size.width, method);
                // The dark part has normed distances above 1.
                Mat src = noise({150, 41}, type), wanted;
                src.colRange(0, 8) /= 8;
                const Mat part = src(Rect({11, 6}, size)).clone();
                GpuMat scores;
                cuda::createTemplateMatching(type, method)->match(uploaded(src), uploaded(part), scores);
                matchTemplate(src, part, wanted, method);
                EXPECT_NEAR(scores, wanted, is_normed ? 2e-3 : 1e-5 * norm(part, NORM_L2SQR));
                if (is_normed && src.depth() == CV_8U) EXPECT(Mat(scores).at<float>(6, 11) == (method == TM_SQDIFF_NORMED ? 0 : 1));
            }
}

TEST(one_pixel_is_an_image) {
    const Mat src = noise({1, 1}, CV_8UC4);
    for (const auto& filter : {cuda::createGaussianFilter(CV_8UC4, -1, {7, 7}, 2), cuda::createBoxFilter(CV_8UC4, -1, {5, 5}),
                               cuda::createMedianFilter(CV_8UC4, 9), cuda::createMorphologyFilter(MORPH_OPEN, CV_8UC4, noArray())})
        EXPECT_NEAR(applied(filter, src), src, 0);
    Mat smoothed, shifted, score;
    cuda::bilateralFilter(src, smoothed, 9, 30, 3);
    cuda::meanShiftFiltering(src, shifted, 5, 10);
    cuda::createTemplateMatching(CV_8UC4, TM_SQDIFF)->match(src, src, score);
    EXPECT_NEAR(smoothed, src, 0);
    EXPECT_NEAR(shifted, src, 0);
    EXPECT_NEAR(score, Mat::zeros(1, 1, CV_32F), 0);
}

TEST(bad_arguments_throw) {
    const GpuMat grey(noise({9, 9}, CV_8UC1)), floats(noise({9, 9}, CV_32FC3));
    GpuMat dst;
    EXPECT_THROWS(cuda::createGaussianFilter(CV_8UC1, -1, {4, 3}, 1));
    EXPECT_THROWS(cuda::createGaussianFilter(CV_8UC1, -1, {}, 0));
    EXPECT_THROWS(cuda::createGaussianFilter(CV_64FC1, -1, {3, 3}, 1));
    EXPECT_THROWS(cuda::createGaussianFilter(CV_8UC1, -1, {3, 3}, 1, 1, BORDER_TRANSPARENT));
    EXPECT_THROWS(cuda::createGaussianFilter(CV_8UC3, -1, {3, 3}, 1)->apply(grey, dst));
    EXPECT_THROWS(cuda::createGaussianFilter(CV_8UC1, -1, {3, 3}, 1)->apply(GpuMat(), dst));
    EXPECT_THROWS(cuda::createBoxFilter(CV_8UC1, CV_32F, {3, 3}));
    EXPECT_THROWS(cuda::createBoxFilter(CV_8UC1, -1, {3, 3}, {3, 0}));
    EXPECT_THROWS(cuda::createLinearFilter(CV_8UC1, -1, noArray()));
    EXPECT_THROWS(cuda::createLinearFilter(CV_8UC1, -1, Mat::ones(3, 3, CV_32FC2)));
    EXPECT_THROWS(cuda::createLaplacianFilter(CV_8UC1, -1, 5));
    EXPECT_THROWS(cuda::createMorphologyFilter(MORPH_HITMISS, CV_8UC1, noArray()));
    EXPECT_THROWS(cuda::createMorphologyFilter(MORPH_ERODE, CV_8UC1, noArray(), middle, INT_MAX)->apply(grey, dst));
    EXPECT_THROWS(cuda::createRowSumFilter(CV_8UC1, CV_8UC1, 3));
    EXPECT_THROWS(cuda::createMedianFilter(CV_8UC1, 1));
    EXPECT_THROWS(cuda::bilateralFilter(grey, dst, 5, NAN, 1));
    EXPECT_THROWS(cuda::meanShiftFiltering(grey, dst, 5, 5));
    EXPECT_THROWS(cuda::createTemplateMatching(CV_8UC1, 6));
    EXPECT_THROWS(cuda::createTemplateMatching(CV_8UC1, TM_CCORR)->match(grey.rowRange(0, 3), grey, dst));
    EXPECT_THROWS(cuda::createTemplateMatching(CV_32FC3, TM_CCORR_NORMED)->match(floats, floats, dst));
}
