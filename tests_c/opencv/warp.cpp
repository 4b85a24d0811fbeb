// cudawarping, and cudaarithm's transposes, flips and borders.
#include <opencv2/cudaarithm/layout.hpp>
#include <opencv2/cudawarping.hpp>

#include "testing.hpp"

const int sampled_types[] = {CV_8UC1, CV_8UC2, CV_8UC3, CV_8UC4, CV_16UC1, CV_16UC2, CV_16SC2, CV_16SC3, CV_32FC1, CV_32FC2, CV_32FC4};
const int warp_filters[] = {INTER_NEAREST, INTER_LINEAR, INTER_CUBIC};
const Scalar colour(7, 250, 99, 31);

// A rounding, and the error of a sum in floats.
static double tolerance(int type) { return CV_MAT_DEPTH(type) == CV_32F ? 2e-3 : 0.502; }

// The value at each position of two maps, in doubles and not rounded.
static Mat sampled(const Mat& given, const Mat& xs, const Mat& ys, int filter, int border) {
    const auto weight = [&](double d) {
        if (filter != INTER_CUBIC) return filter == INTER_LINEAR ? 1 - d : 1;
        return d < 1 ? 1 + d * d * (1.5 * d - 2.5) : -0.5 * (d - 1) * (d - 2) * (d - 2);
    };
    const int channels = given.channels(), taps = 1 << filter;
    Mat src, values = Mat::zeros(xs.size(), CV_64FC(channels));
    given.convertTo(src, CV_64F);
    for (int y = 0; y < xs.rows; ++y)
        for (int x = 0; x < xs.cols; ++x) {
            const double u = xs.at<float>(y, x), v = ys.at<float>(y, x);
            const auto first = [&](double at) { return filter == INTER_NEAREST ? int(at) : cvFloor(at) - (taps - 1) / 2; };
            for (int j = first(v); j < first(v) + taps; ++j)
                for (int i = first(u), row = borderInterpolate(j, src.rows, border); i < first(u) + taps; ++i) {
                    const int column = borderInterpolate(i, src.cols, border);
                    const double* pixel = row < 0 || column < 0 ? colour.val : src.ptr<double>(row, column);
                    for (int c = 0; c < channels; ++c) values.ptr<double>(y, x)[c] += weight(std::abs(i - u)) * weight(std::abs(j - v)) * pixel[c];
                }
        }
    if (given.depth() == CV_8U || given.depth() == CV_16U) {
        Mat flat = values.reshape(1);
        flat = min(max(flat, 0), given.depth() == CV_8U ? 255 : 65535);
    }
    return values;
}

static Mat in_doubles(const GpuMat& mat) {
    Mat values;
    Mat(mat).convertTo(values, CV_64F);
    return values;
}

static std::pair<Mat, Mat> maps_of(Size size, const Matx33d& backward) {
    Mat xs(size, CV_32F), ys(size, CV_32F);
    for (int y = 0; y < size.height; ++y)
        for (int x = 0; x < size.width; ++x) {
            const Vec3d at = backward * Vec3d(x, y, 1);
            xs.at<float>(y, x) = float(at[0] / at[2]), ys.at<float>(y, x) = float(at[1] / at[2]);
        }
    return {xs, ys};
}

TEST(resize_samples_from_the_corner) {
    for (int type : sampled_types)
        for (Vec2d factor : {Vec2d(0.3, 0.5), Vec2d(1.7, 1.25), Vec2d(0.5, 0.5)})
            for (int filter : warp_filters) {
                CASE("%s by %g, filter %d", typeToString(type).c_str(), factor[0], filter);
                const Mat src = noise({141, 19}, type);
                const Size size(cvRound(src.cols * factor[0]), cvRound(src.rows * factor[1]));
                const auto [xs, ys] = maps_of(size, Matx33d::diag({float(1 / factor[0]), float(1 / factor[1]), 1}));
                GpuMat dst = uploaded(noise(size, type));
                cuda::resize(uploaded(src), dst, {}, factor[0], factor[1], filter);
                EXPECT_NEAR(in_doubles(dst), sampled(src, xs, ys, filter, BORDER_REPLICATE), tolerance(type));
            }
}

TEST(area_and_lanczos_are_the_cpu_s) {
    for (int type : sampled_types)
        for (Size size : {Size(139, 23), Size(50, 9), Size(401, 60)})
            for (int filter : {INTER_AREA, INTER_LANCZOS4}) {
                CASE("%s to %d, filter %d", typeToString(type).c_str(), size.width, filter);
                const Mat src = noise({278, 46}, type);
                GpuMat dst;
                cuda::resize(uploaded(src), dst, size, 0, 0, filter);
                Mat wanted;
                if (filter == INTER_AREA && size.width > src.cols) cuda::resize(src, wanted, size);
                else resize(src, wanted, size, 0, 0, filter);
                EXPECT_NEAR(dst, wanted, CV_MAT_DEPTH(type) == CV_32F ? 0.02 : 1);
            }
}

// cv::cuda's area filter darkens the last outputs here.
TEST(a_flat_image_stays_flat_where_the_size_is_rounded_up) {
    for (int filter : {INTER_NEAREST, INTER_LINEAR, INTER_CUBIC, INTER_AREA, INTER_LANCZOS4}) {
        GpuMat dst;
        cuda::resize(uploaded(Mat(7, 11, CV_8UC3, colour)), dst, {}, 0.5, 0.5, filter);
        EXPECT_NEAR(dst, Mat(4, 6, CV_8UC3, colour), 0);
    }
}

TEST(remap_has_every_border) {
    const auto [xs, ys] = maps_of({150, 21}, {0.83, -0.4, -17.3, 0.21, 1.9, -14.6, 0, 0, 1});
    for (int type : sampled_types)
        for (int border : all_borders)
            for (int filter : warp_filters)
                for (Size size : {Size(77, 35), Size(2, 1)}) {
                    if (size.width == 2 && type != CV_8UC3) continue;
                    CASE("%s of %d, border %d, filter %d", typeToString(type).c_str(), size.width, border, filter);
                    const Mat src = noise(size, type);
                    GpuMat dst = uploaded(noise(xs.size(), type));
                    cuda::remap(uploaded(src), dst, uploaded(xs), uploaded(ys), filter, border, colour);
                    EXPECT_NEAR(in_doubles(dst), sampled(src, xs, ys, filter, border), tolerance(type));
                }
}

TEST(maps_may_be_relative_or_wild) {
    const Mat src = noise(odd_size, CV_8UC3), dx = noise(odd_size, CV_32F, -9, 9), dy = noise(odd_size, CV_32F, -9, 9);
    const auto [xs, ys] = maps_of(odd_size, Matx33d::eye());
    const int relative_map = 32;
    GpuMat dst, absolute;
    cuda::remap(src, dst, dx, dy, INTER_LINEAR | relative_map, BORDER_REFLECT);
    cuda::remap(src, absolute, xs + dx, ys + dy, INTER_LINEAR, BORDER_REFLECT);
    EXPECT_NEAR(dst, absolute, 0);

    const Mat wild = (Mat_<float>(1, 5) << NAN, INFINITY, -INFINITY, 3e38f, -3e9f), flat(3, 3, CV_8UC3, colour);
    for (int border : all_borders)
        for (int filter : warp_filters) {
            cuda::remap(border == BORDER_CONSTANT ? src : flat, dst, wild, wild, filter, border, colour);
            EXPECT_NEAR(dst, Mat(1, 5, CV_8UC3, colour), 0);
        }
}

// Also where cv::cuda would hand the call to NPP, which does not blend the edge.
TEST(warps_are_remaps_by_their_maps) {
    const Matx33d forward(0.9, 0.3, -20, -0.25, 1.1, 30, 0.0004, -0.001, 1);
    for (int rows : {2, 3})
        for (bool inverse : {false, true}) {
            CASE("%d rows, inverse %d", rows, inverse);
            const Mat matrix = Mat(forward).rowRange(0, rows), src = noise(odd_size, CV_8UC3);
            Matx33d whole = forward;
            if (rows == 2) whole(2, 0) = whole(2, 1) = 0;
            const Size size(203, 61);
            const auto [xs, ys] = maps_of(size, inverse ? whole : whole.inv());
            GpuMat x, y = uploaded(noise(size, CV_32F)), dst, wanted;
            if (rows == 2) cuda::buildWarpAffineMaps(matrix, inverse, size, x, y);
            else cuda::buildWarpPerspectiveMaps(matrix.getUMat(ACCESS_READ), inverse, size, x, y);
            EXPECT_NEAR(x, xs, 1e-4);
            EXPECT_NEAR(y, ys, 1e-4);
            for (int border : all_borders)
                for (int filter : warp_filters) {
                    const int flags = filter | (inverse ? WARP_INVERSE_MAP : 0);
                    if (rows == 2) cuda::warpAffine(GpuMat(src), dst, matrix, size, flags, border, colour);
                    else cuda::warpPerspective(GpuMat(src), dst, forward, size, flags, border, colour);
                    cuda::remap(uploaded(src), wanted, x, y, filter, border, colour);
                    EXPECT_NEAR(dst, wanted, 0);
                }
        }
}

TEST(a_quarter_turn_moves_pixels_onto_zeros) {
    for (int type : sampled_types)
        for (int filter : warp_filters) {
            const Mat src = noise({61, 45}, type);
            Mat wanted = Mat::zeros(70, 50, type);
            rotate(src, wanted({2, 0, 45, 61}), ROTATE_90_COUNTERCLOCKWISE);
            GpuMat dst = uploaded(noise(wanted.size(), type));
            cuda::rotate(uploaded(src), dst, wanted.size(), 90, 2, 60, filter);
            EXPECT_NEAR(dst, wanted, 0);
        }
}

TEST(pyramids_are_the_cpu_s) {
    for (int depth : {CV_8U, CV_16U, CV_16S, CV_32S, CV_32F})
        for (int channels = 1; channels <= 4; ++channels)
            for (Size size : {odd_size, Size(4, 6)}) {
                CASE("depth %d, %d channels, %d wide", depth, channels, size.width);
                const Mat src = noise(size, CV_MAKETYPE(depth, channels), -70000, 70000);
                Mat wide, smaller, larger;
                src.convertTo(wide, CV_64F);
                pyrDown(wide, smaller), pyrUp(wide, larger);
                GpuMat down, up = uploaded(noise(larger.size(), src.type()));
                // A source that is no ROI has aligned rows.
                for (const GpuMat& from : {uploaded(src), GpuMat(src)}) {
                    cuda::pyrDown(from, down), cuda::pyrUp(from, up);
                    EXPECT(down.type() == src.type() && up.type() == src.type());
                    EXPECT_NEAR(in_doubles(down), smaller, depth == CV_32F ? 0.02 : 0.5);
                    EXPECT_NEAR(in_doubles(up), larger, depth == CV_32F ? 0.02 : 0.5);
                }
            }
}

TEST(pixels_move_as_on_the_cpu) {
    for (int type : {CV_8UC1, CV_8UC2, CV_8SC3, CV_16SC2, CV_16UC3, CV_32FC1, CV_32FC2, CV_32SC3, CV_64FC1, CV_64FC2, CV_8UC(6)}) {
        CASE("%s", typeToString(type).c_str());
        const Mat src = noise(odd_size, type);
        Mat wanted;
        GpuMat dst;
        cuda::transpose(uploaded(src), dst), transpose(src, wanted);
        EXPECT_NEAR(dst, wanted, 0);
        for (int code : {0, 2, -1}) {
            cuda::flip(uploaded(src), dst, code), flip(src, wanted, code);
            EXPECT_NEAR(dst, wanted, 0);
            cuda::flip(dst, dst, code);
            EXPECT_NEAR(dst, src, 0);
        }
        if (src.depth() == CV_64F || src.channels() > 4) continue;
        // The borders are wider than the second source.
        for (const Mat& from : {src, src({0, 0, 3, 2}).clone()})
            for (int border : all_borders) {
                const Scalar value(-3.5, 300.2, 7.5, 1);
                cuda::copyMakeBorder(uploaded(from), dst, 5, 0, 70, 9, border, value);
                copyMakeBorder(from, wanted, 5, 0, 70, 9, border, value);
                EXPECT_NEAR(dst, wanted, 0);
            }
    }
}

TEST(a_constant_border_saturates_beyond_the_range_of_int) {
    const auto expect_border = [](int depth, double lowest, double highest) {
        GpuMat dst;
        cuda::copyMakeBorder(GpuMat(1, 1, CV_MAKETYPE(depth, 4), Scalar()), dst, 1, 0, 0, 0, BORDER_CONSTANT,
                             Scalar(1e10, -1e10, HUGE_VAL, -HUGE_VAL));
        EXPECT_NEAR(dst.row(0), Mat(1, 1, dst.type(), Scalar(highest, lowest, highest, lowest)), 0);
    };
    expect_border(CV_8U, 0, 255);
    expect_border(CV_8S, -128, 127);
    expect_border(CV_16U, 0, 65535);
    expect_border(CV_16S, -32768, 32767);
    expect_border(CV_32S, INT_MIN, INT_MAX);
}

// cv::cuda refuses some of these, and races in the others.
TEST(a_destination_may_be_the_source) {
    const Mat src = noise({77, 77}, CV_8UC3);
    const auto [xs, ys] = maps_of(src.size(), {0, 1, 0.5, 1, 0, -2, 0, 0, 1});
    const auto check = [&](auto call) {
        GpuMat both = uploaded(src), apart;
        call(both, apart), call(both, both);
        EXPECT_NEAR(both, apart, 0);
    };
    check([](GpuMat& from, GpuMat& to) { cuda::warpAffine(from, to, Matx23d(0, 1, 3, -1, 0, 70), from.size()); });
    check([xs = xs, ys = ys](GpuMat& from, GpuMat& to) { cuda::remap(from, to, xs, ys, INTER_LINEAR); });
    check([](GpuMat& from, GpuMat& to) { cuda::rotate(from, to, from.size(), 20); });
    check([](GpuMat& from, GpuMat& to) { cuda::resize(from, to, {31, 90}); });
    check([](GpuMat& from, GpuMat& to) { cuda::resize(from, to, from.size()); });
    check([](GpuMat& from, GpuMat& to) { cuda::transpose(from, to); });
    check([](GpuMat& from, GpuMat& to) { cuda::pyrDown(from, to); });
}

TEST(bad_input_throws) {
    const GpuMat src(noise(odd_size, CV_8UC3)), map(noise(odd_size, CV_32FC1));
    GpuMat dst;
    EXPECT_THROWS(cuda::resize(GpuMat(), dst, {5, 5}));
    EXPECT_THROWS(cuda::resize(src, dst, {}));
    EXPECT_THROWS(cuda::resize(src, dst, {5, -5}));
    EXPECT_THROWS(cuda::resize(src, dst, {5, 5}, 0, 0, INTER_LINEAR_EXACT));
    EXPECT_THROWS(cuda::resize(noise(odd_size, CV_8SC1), dst, {5, 5}));
    EXPECT_THROWS(cuda::remap(src, dst, map, src, INTER_LINEAR));
    EXPECT_THROWS(cuda::remap(src, dst, map, map, INTER_AREA));
    EXPECT_THROWS(cuda::remap(src, dst, map, map, INTER_LINEAR, BORDER_TRANSPARENT));
    EXPECT_THROWS(cuda::warpAffine(src, dst, Matx33d::eye(), odd_size));
    EXPECT_THROWS(cuda::warpPerspective(src, dst, Matx33d::eye(), {}));
    EXPECT_THROWS(cuda::buildWarpAffineMaps(Matx23d::eye(), false, odd_size, dst, dst));
    EXPECT_THROWS(cuda::pyrUp(noise(odd_size, CV_64FC1), dst));
    EXPECT_THROWS(cuda::transpose(noise(odd_size, CV_8UC(5)), dst));
    EXPECT_THROWS(cuda::copyMakeBorder(src, dst, 0, 0, INT_MAX, 0, BORDER_WRAP));
}
