// Colour conversions, demosaicing, compositing, channels and lookups.
#include <nppi_color_conversion.h>

#include <opencv2/cudaarithm/channels.hpp>
#include <opencv2/cudaimgproc/blend.hpp>
#include <opencv2/cudaimgproc/colour.hpp>

#include "testing.hpp"

static const int colour_depths[] = {CV_8U, CV_16U, CV_32F};

static double white(int depth) { return depth == CV_8U ? 255 : depth == CV_16U ? 65535 : 1; }

static Mat colours(int depth, int channels, Size size = odd_size) {
    return noise(size, CV_MAKETYPE(depth, channels), 0, white(depth) + (depth != CV_32F));
}

static Mat on_cpu(const Mat& src, int code, int dcn = 0) {
    // Where OpenCV has IPP, that gives some codes other conventions.
    ipp::setUseIPP(false);
    Mat result;
    cv::cvtColor(src, result, code, dcn);
    return result;
}

static Mat converted(const Mat& src, int code, int dcn = 0) {
    CASE("code %d from %s, dcn %d", code, typeToString(src.type()).c_str(), dcn);
    GpuMat result;
    cuda::cvtColor(uploaded(src), result, code, dcn);
    return Mat(result);
}

static Mat with_alpha(const Mat& three, const Mat& alpha) {
    Mat four;
    cv::merge(std::vector<Mat>{three, alpha}, four);
    return four;
}

// A code that gives three channels from three, also with four on either side.
static void check_space(const Mat& src, int code, bool gives_rgb, double tolerance) {
    const Mat got = converted(src, code), alpha = colours(src.depth(), 1), four = with_alpha(src, alpha);
    const Mat opaque = with_alpha(got, Mat(src.size(), src.depth(), white(src.depth())));
    EXPECT_NEAR(got, on_cpu(src, code), tolerance);
    EXPECT_NEAR(converted(four, code), got, 0);
    EXPECT_NEAR(converted(src, code, 4), opaque, 0);
    EXPECT_NEAR(converted(four, code, 4), gives_rgb ? opaque : with_alpha(got, alpha), 0);
}

TEST(channel_orders_and_grey) {
    const int codes[][2] = {{COLOR_BGR2BGRA, 3}, {COLOR_BGRA2BGR, 4},  {COLOR_BGR2RGBA, 3},  {COLOR_RGBA2BGR, 4},
                            {COLOR_BGR2RGB, 3},  {COLOR_BGRA2RGBA, 4}, {COLOR_GRAY2BGR, 1},  {COLOR_GRAY2BGRA, 1},
                            {COLOR_BGR2GRAY, 3}, {COLOR_RGB2GRAY, 3},  {COLOR_BGRA2GRAY, 4}, {COLOR_RGBA2GRAY, 4}};
    for (int depth : colour_depths)
        for (const auto& [code, channels] : codes)
            for (Size size : {odd_size, Size(1, 1)}) {
                const Mat src = colours(depth, channels, size);
                EXPECT_NEAR(converted(src, code), on_cpu(src, code), depth == CV_32F ? 1e-6 : 0);
            }
}

// cv::cuda gives every pixel of 555 an alpha of 0.
TEST(sixteen_bits) {
    const int channels[] = {3, 3, 2, 2, 4, 4, 2, 2, 1, 2};
    for (int code = COLOR_BGR2BGR565; code <= COLOR_BGR5552GRAY; ++code) {
        Mat src = colours(CV_8U, channels[(code - COLOR_BGR2BGR565) % 10]);
        src.row(0) = 0;
        EXPECT_NEAR(converted(src, code), on_cpu(src, code), 0);
    }
}

TEST(matrices) {
    for (int depth : colour_depths)
        for (int first : {COLOR_BGR2XYZ, COLOR_BGR2YCrCb, COLOR_BGR2YUV})
            for (int i = 0; i < 4; ++i) {
                // OpenCV's own sum wraps in the brightest blues of 16 bits.
                const Mat src = i < 2 ? colours(depth, 3) : on_cpu(colours(depth, 3), first + i - 2);
                check_space(src, first + i, i >= 2, depth == CV_32F ? 2e-6 : 0);
            }
}

TEST(hues) {
    const int codes[][2] = {{COLOR_BGR2HSV, COLOR_HSV2BGR}, {COLOR_BGR2HSV_FULL, COLOR_HSV2BGR_FULL},
                            {COLOR_BGR2HLS, COLOR_HLS2BGR}, {COLOR_BGR2HLS_FULL, COLOR_HLS2BGR_FULL}};
    for (int depth : {CV_8U, CV_32F})
        for (const auto& [forward, back] : codes)
            for (int is_rgb : {0, 1}) {
                const Mat src = colours(depth, 3);
                const bool is_hsv = forward == COLOR_BGR2HSV || forward == COLOR_BGR2HSV_FULL;
                check_space(src, forward + is_rgb, false, depth == CV_32F ? 1e-2 : is_hsv ? 0 : 1);
                check_space(on_cpu(src, forward), back + is_rgb, true, depth == CV_32F ? 1e-5 : 1);
            }
}

// OpenCV's CPU functions interpolate in tables, some of them coarse.
TEST(lab_and_luv) {
    const struct {
        int forward, back;
        double tolerance;
    } codes[] = {{COLOR_BGR2Lab, COLOR_Lab2BGR, 0.7}, {COLOR_LBGR2Lab, COLOR_Lab2LBGR, 0.05},
                 {COLOR_BGR2Luv, COLOR_Luv2BGR, 0.02}, {COLOR_LBGR2Luv, COLOR_Luv2LBGR, 0.02}};
    for (int depth : {CV_8U, CV_32F})
        for (const auto& [forward, back, tolerance] : codes)
            for (int is_rgb : {0, 1}) {
                const Mat src = colours(depth, 3);
                check_space(src, forward + is_rgb, false, depth == CV_32F ? tolerance : 1);
                check_space(on_cpu(src, forward), back + is_rgb, true, depth == CV_32F ? 2e-4 : 2);
            }
}

TEST(video) {
    for (Size size : {Size(278, 46), Size(64, 8), Size(2, 2)}) {
        for (int code = COLOR_YUV2RGB_NV12; code <= COLOR_YUV2GRAY_YUY2; ++code) {
            // These numbers have no code.
            if (code == 109 || code == 110 || code == 113 || code == 114) continue;
            const bool is_420 = code <= COLOR_YUV2GRAY_420;
            const Mat src = is_420 ? colours(CV_8U, 1, {size.width, size.height / 2 * 3}) : colours(CV_8U, 2, size);
            EXPECT_NEAR(converted(src, code), on_cpu(src, code), 1);
        }
        for (int code = COLOR_RGB2YUV_I420; code <= COLOR_BGRA2YUV_YV12; ++code) {
            const Mat src = colours(CV_8U, 3 + (code - COLOR_RGB2YUV_I420) / 2 % 2, size);
            GpuMat padded = uploaded(on_cpu(src, code) * 0);
            cuda::cvtColor(GpuMat(src), padded, code);
            EXPECT_NEAR(converted(src, code), on_cpu(src, code), 1);
            EXPECT_NEAR(padded, on_cpu(src, code), 1);
        }
    }
}

// A GPU has other code for small frames. The parts of a large one must be what they are alone.
TEST(large_frames_with_four_channels) {
    const Rect part(1000, 290, 101, 30);
    for (int depth : {CV_8U, CV_32F}) {
        const Mat src = colours(depth, 4, {1101, 320});
        for (int code : {COLOR_BGRA2GRAY, COLOR_BGR2YCrCb, COLOR_BGR2HSV, COLOR_HSV2BGR, COLOR_BGR2Lab, COLOR_Lab2BGR})
            EXPECT_NEAR(converted(src, code, 4)(part), converted(src(part), code, 4), 0);
    }
}

TEST(in_place_and_on_the_host) {
    for (int code : {COLOR_BGR2RGB, COLOR_BGR2HSV, COLOR_BGR2YCrCb, COLOR_BGR2GRAY, COLOR_BGR2Lab}) {
        const Mat src = colours(CV_8U, 3), wanted = converted(src, code);
        GpuMat image = uploaded(src);
        Mat on_host;
        cuda::cvtColor(image, image, code);
        cuda::cvtColor(src, on_host, code);
        EXPECT_NEAR(image, wanted, 0);
        EXPECT_NEAR(on_host, wanted, 0);
    }
}

static Mat demosaiced(const Mat& mosaic, int code, int dcn = -1) {
    CASE("demosaicing %d of %s", code, typeToString(mosaic.type()).c_str());
    GpuMat result;
    cuda::demosaicing(uploaded(mosaic), result, code, dcn);
    return Mat(result);
}

TEST(bilinear_mosaics) {
    for (int depth : {CV_8U, CV_16U})
        for (int grid = 0; grid < 4; ++grid) {
            Mat mosaic = colours(depth, 1), mirrored;
            cv::copyMakeBorder(mosaic, mirrored, 2, 2, 2, 2, BORDER_REFLECT_101);
            const Mat wanted = on_cpu(mirrored, COLOR_BayerBG2BGR + grid)(Rect({2, 2}, odd_size));
            EXPECT_NEAR(converted(mosaic, COLOR_BayerBG2BGR + grid), wanted, 0);
            EXPECT_NEAR(converted(mosaic, COLOR_BayerBG2BGR + grid, 4), on_cpu(wanted, COLOR_BGR2BGRA), 0);
            EXPECT_NEAR(converted(mosaic, COLOR_BayerBG2GRAY + grid), on_cpu(wanted, COLOR_BGR2GRAY), 0);
            EXPECT_NEAR(demosaiced(mosaic, COLOR_BayerBG2BGR + grid), on_cpu(wanted, COLOR_BGR2RGB), 0);
            EXPECT_NEAR(demosaiced(mosaic, COLOR_BayerBG2GRAY + grid), on_cpu(wanted, COLOR_RGB2GRAY), 0);
        }
}

// cv::cuda blackens the outermost pixels, and takes every grey code for BG.
TEST(corrected_mosaics) {
    const Scalar colour(40, 90, 200);
    const int cells[][4] = {{0, 1, 1, 2}, {1, 0, 2, 1}, {2, 1, 1, 0}, {1, 2, 0, 1}};
    for (int depth : {CV_8U, CV_16U})
        for (int grid = 0; grid < 4; ++grid) {
            const int code = cuda::COLOR_BayerBG2BGR_MHT + grid, green_column = cells[grid][0] == 1 ? 8 : 9;
            Mat_<double> samples(odd_size);
            samples.forEach([&](double& sample, const int* at) { sample = colour[cells[grid][at[0] % 2 * 2 + at[1] % 2]]; });
            Mat mosaic;
            samples.convertTo(mosaic, depth);
            EXPECT_NEAR(demosaiced(mosaic, code), Mat(odd_size, CV_MAKETYPE(depth, 3), colour), 0);

            // A brighter green lifts the other two colours by five eighths as much.
            samples(8, green_column) += 16;
            samples.convertTo(mosaic, depth);
            EXPECT(mean(demosaiced(mosaic, code)(Rect(green_column, 8, 1, 1))) == colour + Scalar(10, 16, 10));
            EXPECT_NEAR(demosaiced(mosaic, code + 4), on_cpu(demosaiced(mosaic, code), COLOR_BGR2GRAY), 0);
        }
}

TEST(swapping_and_gamma) {
    const Mat src = colours(CV_8U, 4);
    const int order[] = {2, 1, 0, 3};
    GpuMat image = uploaded(src), result;
    cuda::swapChannels(image, order);
    EXPECT_NEAR(image, on_cpu(src, COLOR_BGRA2RGBA), 0);
    for (bool forward : {true, false}) {
        Mat wanted = src.clone();
        const auto npp = forward ? nppiGammaFwd_8u_AC4IR_Ctx : nppiGammaInv_8u_AC4IR_Ctx;
        EXPECT(npp(wanted.data, int(wanted.step), {src.cols, src.rows}, {}) == NPP_SUCCESS);
        cuda::gammaCorrection(uploaded(src), result, forward);
        EXPECT_NEAR(result, wanted, 0);
        cuda::gammaCorrection(uploaded(on_cpu(src, COLOR_BGRA2BGR)), result, forward);
        EXPECT_NEAR(result, on_cpu(wanted, COLOR_BGRA2BGR), 0);
    }
}

TEST(compositing) {
    const Mat bytes = colours(CV_8U, 4);
    EXPECT_NEAR(converted(bytes, COLOR_RGBA2mRGBA), on_cpu(bytes, COLOR_RGBA2mRGBA), 1);
    for (int depth : {CV_8U, CV_16U, CV_32S, CV_32F})
        for (int op = cuda::ALPHA_OVER; op <= cuda::ALPHA_PREMUL; ++op) {
            CASE("operator %d, depth %d", op, depth);
            const double one = depth == CV_32S ? INT_MAX : white(depth), p = 0.25, q = 0.625;
            const Scalar a(0.125, 0.2, 0.05, p), b(0.5, 0.1, 0.3, q);
            const double shares[][2] = {{1, 1 - p}, {q, 0}, {1 - q, 0}, {q, 1 - p}, {1 - q, 1 - p}, {1, 1}, {1, 0}};
            const auto [of_a, of_b] = shares[op == cuda::ALPHA_PREMUL ? 6 : op % 6];
            Scalar wanted = op / 6 == 1 ? a * of_a + b * of_b : a * p * of_a + b * q * of_b;
            wanted[3] = p * of_a + q * of_b;
            const auto filled = [&](Scalar pixel) { return Mat(3, 70, CV_MAKETYPE(depth, 4), pixel * one); };
            GpuMat result;
            cuda::alphaComp(uploaded(filled(a)), uploaded(filled(b)), result, op);
            EXPECT_NEAR(result, filled(wanted), depth == CV_32F ? 1e-6 : 2);
        }
}

TEST(blending) {
    for (int depth : {CV_8U, CV_32F})
        for (int channels = 1; channels <= 4; ++channels) {
            CASE("depth %d, %d channels", depth, channels);
            Mat a = colours(depth, channels), b = colours(depth, channels), p = colours(CV_32F, 1), q = colours(CV_32F, 1);
            p.row(0) = q.row(0) = 0;
            GpuMat result;
            cuda::blendLinear(uploaded(a), uploaded(b), uploaded(p), uploaded(q), result);
            Mat wanted, got;
            a.convertTo(a, CV_32F);
            b.convertTo(b, CV_32F);
            cv::blendLinear(a, b, p, q, wanted);
            EXPECT(result.depth() == depth);
            Mat(result).convertTo(got, CV_32F, 1, depth == CV_8U ? 0.5 : 0);
            EXPECT_NEAR(got, wanted, depth == CV_8U ? 0.501 : 1e-6);
        }
}

TEST(splitting_and_merging) {
    for (int depth : all_depths)
        for (int channels = 1; channels <= 4; ++channels) {
            CASE("depth %d, %d channels", depth, channels);
            const Mat src = noise(odd_size, CV_MAKETYPE(depth, channels), -100, 100);
            std::vector<Mat> wanted;
            cv::split(src, wanted);
            std::vector<GpuMat> planes;
            GpuMat merged;
            cuda::split(uploaded(src), planes);
            EXPECT(planes.size() == wanted.size());
            for (int c = 0; c < channels; ++c) EXPECT_NEAR(planes[c], wanted[c], 0);
            cuda::merge(planes, merged);
            EXPECT_NEAR(merged, src, 0);

            // Headers over one block of memory, as a network's input is.
            const GpuMat block(1, channels * odd_size.area(), depth);
            GpuMat headers[4];
            for (int c = 0; c < channels; ++c)
                headers[c] = {odd_size, depth, block.data + c * odd_size.area() * block.elemSize()};
            cuda::split(merged, headers);
            Mat stacked;
            vconcat(wanted, stacked);
            EXPECT_NEAR(block, stacked.reshape(1, 1), 0);
            cuda::merge(headers, channels, headers[0]);
            EXPECT_NEAR(headers[0], src, 0);
        }
}

TEST(lookups) {
    for (int channels = 1; channels <= 4; ++channels)
        for (int table_channels : {1, channels}) {
            CASE("%d channels, %d in the table", channels, table_channels);
            const Mat src = colours(CV_8U, channels), table = colours(CV_8U, table_channels, {256, 1});
            Mat wanted;
            LUT(src, table, wanted);
            for (const auto& lookup : {cuda::createLookUpTable(table), cuda::createLookUpTable(uploaded(table))}) {
                GpuMat result;
                lookup->transform(uploaded(src), result);
                EXPECT_NEAR(result, wanted, 0);
            }
        }
}

TEST(bad_input_throws) {
    const GpuMat grey(colours(CV_8U, 1)), three(colours(CV_8U, 3)), four(colours(CV_8U, 4)), weights(colours(CV_32F, 1));
    GpuMat result, image = four.clone();
    const int order[] = {0, 1, 2, 4};
    for (int code : {-1, int(COLOR_GRAY2BGR), int(COLOR_BayerBG2BGR_VNG), 1000})
        EXPECT_THROWS(cuda::cvtColor(three, result, code));
    EXPECT_THROWS(cuda::cvtColor(GpuMat(), result, COLOR_BGR2GRAY));
    EXPECT_THROWS(cuda::cvtColor(three, result, COLOR_BGR2HSV, 2));
    EXPECT_THROWS(cuda::cvtColor(GpuMat(colours(CV_16U, 3)), result, COLOR_BGR2HSV));
    EXPECT_THROWS(cuda::cvtColor(grey, result, COLOR_YUV2BGR_NV12));
    EXPECT_THROWS(cuda::demosaicing(grey, result, COLOR_BGR2GRAY));
    EXPECT_THROWS(cuda::demosaicing(grey.row(0), result, COLOR_BayerBG2BGR));
    EXPECT_THROWS(cuda::swapChannels(image, order));
    EXPECT_THROWS(cuda::gammaCorrection(grey, result));
    EXPECT_THROWS(cuda::alphaComp(four, four, result, 13));
    EXPECT_THROWS(cuda::alphaComp(three, three, result, cuda::ALPHA_OVER));
    EXPECT_THROWS(cuda::blendLinear(three, three, weights, grey, result));
    EXPECT_THROWS(cuda::blendLinear(three, three, weights, weights.row(0), result));
    EXPECT_THROWS(cuda::merge(std::vector<GpuMat>{grey, weights}, result));
    EXPECT_THROWS(cuda::merge(std::vector<GpuMat>(5, grey), result));
    EXPECT_THROWS(cuda::createLookUpTable(grey));
    EXPECT_THROWS(cuda::createLookUpTable(colours(CV_8U, 3, {256, 1}))->transform(grey, result));
}
