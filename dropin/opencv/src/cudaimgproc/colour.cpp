#include <array>
#include <cmath>
#include <opencv2/cudaimgproc/colour.hpp>

#include "colour_conversion.hpp"

namespace cv::cuda {

using namespace bridge;

void cvtColor(InputArray src, OutputArray dst, int code, int dcn, Stream& stream) {
    using namespace colour;
    constexpr auto from_rgb = Direction::from_rgb, to_rgb = Direction::to_rgb;
    constexpr auto rgb565 = OXPP_PACKED_RGB_RGB565, rgb555 = OXPP_PACKED_RGB_RGB555;
    constexpr auto hsv = OXPP_PERCEPTUAL_SPACE_HSV, hls = OXPP_PERCEPTUAL_SPACE_HLS;
    constexpr auto lab = OXPP_PERCEPTUAL_SPACE_LAB, luv = OXPP_PERCEPTUAL_SPACE_LUV;
    constexpr auto bilinear = OXPP_MOSAIC_FILTER_BILINEAR;

    colour::Conversion conversion(src, dst, dcn, stream);
    switch (code) {
        case COLOR_BGR2BGRA: return conversion.reorder(4, false);
        case COLOR_BGRA2BGR: return conversion.reorder(3, false);
        case COLOR_BGR2RGBA: return conversion.reorder(4, true);
        case COLOR_RGBA2BGR:
        case COLOR_BGR2RGB: return conversion.reorder(3, true);
        case COLOR_BGRA2RGBA: return conversion.reorder(4, true);
        case COLOR_BGR2GRAY:
        case COLOR_BGRA2GRAY: return conversion.to_grey(bgr);
        case COLOR_RGB2GRAY:
        case COLOR_RGBA2GRAY: return conversion.to_grey(rgb);
        case COLOR_GRAY2BGR: return conversion.from_grey(3);
        case COLOR_GRAY2BGRA: return conversion.from_grey(4);
        case COLOR_RGBA2mRGBA: return conversion.premultiply();

        case COLOR_BGR2BGR565:
        case COLOR_BGRA2BGR565: return conversion.pack(rgb565, bgr);
        case COLOR_RGB2BGR565:
        case COLOR_RGBA2BGR565: return conversion.pack(rgb565, rgb);
        case COLOR_GRAY2BGR565: return conversion.pack(rgb565, rgb, true);
        case COLOR_BGR5652BGR: return conversion.unpack(rgb565, bgr, 3);
        case COLOR_BGR5652BGRA: return conversion.unpack(rgb565, bgr, 4);
        case COLOR_BGR5652RGB: return conversion.unpack(rgb565, rgb, 3);
        case COLOR_BGR5652RGBA: return conversion.unpack(rgb565, rgb, 4);
        case COLOR_BGR5652GRAY: return conversion.unpack(rgb565, rgb, 1);

        case COLOR_BGR2BGR555:
        case COLOR_BGRA2BGR555: return conversion.pack(rgb555, bgr);
        case COLOR_RGB2BGR555:
        case COLOR_RGBA2BGR555: return conversion.pack(rgb555, rgb);
        case COLOR_GRAY2BGR555: return conversion.pack(rgb555, rgb, true);
        case COLOR_BGR5552BGR: return conversion.unpack(rgb555, bgr, 3);
        case COLOR_BGR5552BGRA: return conversion.unpack(rgb555, bgr, 4);
        case COLOR_BGR5552RGB: return conversion.unpack(rgb555, rgb, 3);
        case COLOR_BGR5552RGBA: return conversion.unpack(rgb555, rgb, 4);
        case COLOR_BGR5552GRAY: return conversion.unpack(rgb555, rgb, 1);

        case COLOR_BGR2XYZ: return conversion.multiply(to_xyz, from_rgb, bgr);
        case COLOR_RGB2XYZ: return conversion.multiply(to_xyz, from_rgb, rgb);
        case COLOR_XYZ2BGR: return conversion.multiply(from_xyz, to_rgb, bgr);
        case COLOR_XYZ2RGB: return conversion.multiply(from_xyz, to_rgb, rgb);
        case COLOR_BGR2YCrCb: return conversion.multiply(to_ycrcb, from_rgb, bgr);
        case COLOR_RGB2YCrCb: return conversion.multiply(to_ycrcb, from_rgb, rgb);
        case COLOR_YCrCb2BGR: return conversion.multiply(from_ycrcb, to_rgb, bgr);
        case COLOR_YCrCb2RGB: return conversion.multiply(from_ycrcb, to_rgb, rgb);
        case COLOR_BGR2YUV: return conversion.multiply(to_yuv, from_rgb, bgr);
        case COLOR_RGB2YUV: return conversion.multiply(to_yuv, from_rgb, rgb);
        case COLOR_YUV2BGR: return conversion.multiply(from_yuv, to_rgb, bgr);
        case COLOR_YUV2RGB: return conversion.multiply(from_yuv, to_rgb, rgb);

        case COLOR_BGR2HSV: return conversion.by_hue(hsv, from_rgb, bgr);
        case COLOR_RGB2HSV: return conversion.by_hue(hsv, from_rgb, rgb);
        case COLOR_HSV2BGR: return conversion.by_hue(hsv, to_rgb, bgr);
        case COLOR_HSV2RGB: return conversion.by_hue(hsv, to_rgb, rgb);
        case COLOR_BGR2HSV_FULL: return conversion.by_hue(hsv, from_rgb, bgr, true);
        case COLOR_RGB2HSV_FULL: return conversion.by_hue(hsv, from_rgb, rgb, true);
        case COLOR_HSV2BGR_FULL: return conversion.by_hue(hsv, to_rgb, bgr, true);
        case COLOR_HSV2RGB_FULL: return conversion.by_hue(hsv, to_rgb, rgb, true);
        case COLOR_BGR2HLS: return conversion.by_hue(hls, from_rgb, bgr);
        case COLOR_RGB2HLS: return conversion.by_hue(hls, from_rgb, rgb);
        case COLOR_HLS2BGR: return conversion.by_hue(hls, to_rgb, bgr);
        case COLOR_HLS2RGB: return conversion.by_hue(hls, to_rgb, rgb);
        case COLOR_BGR2HLS_FULL: return conversion.by_hue(hls, from_rgb, bgr, true);
        case COLOR_RGB2HLS_FULL: return conversion.by_hue(hls, from_rgb, rgb, true);
        case COLOR_HLS2BGR_FULL: return conversion.by_hue(hls, to_rgb, bgr, true);
        case COLOR_HLS2RGB_FULL: return conversion.by_hue(hls, to_rgb, rgb, true);

        case COLOR_BGR2Lab: return conversion.by_lightness(lab, from_rgb, bgr);
        case COLOR_RGB2Lab: return conversion.by_lightness(lab, from_rgb, rgb);
        case COLOR_Lab2BGR: return conversion.by_lightness(lab, to_rgb, bgr);
        case COLOR_Lab2RGB: return conversion.by_lightness(lab, to_rgb, rgb);
        case COLOR_LBGR2Lab: return conversion.by_lightness(lab, from_rgb, bgr, true);
        case COLOR_LRGB2Lab: return conversion.by_lightness(lab, from_rgb, rgb, true);
        case COLOR_Lab2LBGR: return conversion.by_lightness(lab, to_rgb, bgr, true);
        case COLOR_Lab2LRGB: return conversion.by_lightness(lab, to_rgb, rgb, true);
        case COLOR_BGR2Luv: return conversion.by_lightness(luv, from_rgb, bgr);
        case COLOR_RGB2Luv: return conversion.by_lightness(luv, from_rgb, rgb);
        case COLOR_Luv2BGR: return conversion.by_lightness(luv, to_rgb, bgr);
        case COLOR_Luv2RGB: return conversion.by_lightness(luv, to_rgb, rgb);
        case COLOR_LBGR2Luv: return conversion.by_lightness(luv, from_rgb, bgr, true);
        case COLOR_LRGB2Luv: return conversion.by_lightness(luv, from_rgb, rgb, true);
        case COLOR_Luv2LBGR: return conversion.by_lightness(luv, to_rgb, bgr, true);
        case COLOR_Luv2LRGB: return conversion.by_lightness(luv, to_rgb, rgb, true);

        // These letters are the second and third colours of the second row.
        case COLOR_BayerBG2BGR: return conversion.demosaic(OXPP_BAYER_RGGB, bilinear, false);
        case COLOR_BayerGB2BGR: return conversion.demosaic(OXPP_BAYER_GRBG, bilinear, false);
        case COLOR_BayerRG2BGR: return conversion.demosaic(OXPP_BAYER_BGGR, bilinear, false);
        case COLOR_BayerGR2BGR: return conversion.demosaic(OXPP_BAYER_GBRG, bilinear, false);
        case COLOR_BayerBG2GRAY: return conversion.demosaic(OXPP_BAYER_RGGB, bilinear, true);
        case COLOR_BayerGB2GRAY: return conversion.demosaic(OXPP_BAYER_GRBG, bilinear, true);
        case COLOR_BayerRG2GRAY: return conversion.demosaic(OXPP_BAYER_BGGR, bilinear, true);
        case COLOR_BayerGR2GRAY: return conversion.demosaic(OXPP_BAYER_GBRG, bilinear, true);

        case COLOR_YUV2BGR_NV12: return conversion.decode(OXPP_FRAME_SEMIPLANAR_420, cb_first, bgr, 3);
        case COLOR_YUV2RGB_NV12: return conversion.decode(OXPP_FRAME_SEMIPLANAR_420, cb_first, rgb, 3);
        case COLOR_YUV2BGRA_NV12: return conversion.decode(OXPP_FRAME_SEMIPLANAR_420, cb_first, bgr, 4);
        case COLOR_YUV2RGBA_NV12: return conversion.decode(OXPP_FRAME_SEMIPLANAR_420, cb_first, rgb, 4);
        case COLOR_YUV2BGR_NV21: return conversion.decode(OXPP_FRAME_SEMIPLANAR_420, cr_first, bgr, 3);
        case COLOR_YUV2RGB_NV21: return conversion.decode(OXPP_FRAME_SEMIPLANAR_420, cr_first, rgb, 3);
        case COLOR_YUV2BGRA_NV21: return conversion.decode(OXPP_FRAME_SEMIPLANAR_420, cr_first, bgr, 4);
        case COLOR_YUV2RGBA_NV21: return conversion.decode(OXPP_FRAME_SEMIPLANAR_420, cr_first, rgb, 4);
        case COLOR_YUV2BGR_I420: return conversion.decode(OXPP_FRAME_PLANAR_420, cb_first, bgr, 3);
        case COLOR_YUV2RGB_I420: return conversion.decode(OXPP_FRAME_PLANAR_420, cb_first, rgb, 3);
        case COLOR_YUV2BGRA_I420: return conversion.decode(OXPP_FRAME_PLANAR_420, cb_first, bgr, 4);
        case COLOR_YUV2RGBA_I420: return conversion.decode(OXPP_FRAME_PLANAR_420, cb_first, rgb, 4);
        case COLOR_YUV2BGR_YV12: return conversion.decode(OXPP_FRAME_PLANAR_420, cr_first, bgr, 3);
        case COLOR_YUV2RGB_YV12: return conversion.decode(OXPP_FRAME_PLANAR_420, cr_first, rgb, 3);
        case COLOR_YUV2BGRA_YV12: return conversion.decode(OXPP_FRAME_PLANAR_420, cr_first, bgr, 4);
        case COLOR_YUV2RGBA_YV12: return conversion.decode(OXPP_FRAME_PLANAR_420, cr_first, rgb, 4);
        case COLOR_YUV2BGR_UYVY: return conversion.decode(OXPP_FRAME_UYVY, cb_first, bgr, 3);
        case COLOR_YUV2RGB_UYVY: return conversion.decode(OXPP_FRAME_UYVY, cb_first, rgb, 3);
        case COLOR_YUV2BGRA_UYVY: return conversion.decode(OXPP_FRAME_UYVY, cb_first, bgr, 4);
        case COLOR_YUV2RGBA_UYVY: return conversion.decode(OXPP_FRAME_UYVY, cb_first, rgb, 4);
        case COLOR_YUV2BGR_YUY2: return conversion.decode(OXPP_FRAME_YUYV, cb_first, bgr, 3);
        case COLOR_YUV2RGB_YUY2: return conversion.decode(OXPP_FRAME_YUYV, cb_first, rgb, 3);
        case COLOR_YUV2BGRA_YUY2: return conversion.decode(OXPP_FRAME_YUYV, cb_first, bgr, 4);
        case COLOR_YUV2RGBA_YUY2: return conversion.decode(OXPP_FRAME_YUYV, cb_first, rgb, 4);
        case COLOR_YUV2BGR_YVYU: return conversion.decode(OXPP_FRAME_YUYV, cr_first, bgr, 3);
        case COLOR_YUV2RGB_YVYU: return conversion.decode(OXPP_FRAME_YUYV, cr_first, rgb, 3);
        case COLOR_YUV2BGRA_YVYU: return conversion.decode(OXPP_FRAME_YUYV, cr_first, bgr, 4);
        case COLOR_YUV2RGBA_YVYU: return conversion.decode(OXPP_FRAME_YUYV, cr_first, rgb, 4);
        case COLOR_YUV2GRAY_420: return conversion.luma_of_420();
        case COLOR_YUV2GRAY_YUY2: return conversion.luma_of_422(0);
        case COLOR_YUV2GRAY_UYVY: return conversion.luma_of_422(1);
        case COLOR_BGR2YUV_I420:
        case COLOR_BGRA2YUV_I420: return conversion.encode_420(cb_first, bgr);
        case COLOR_RGB2YUV_I420:
        case COLOR_RGBA2YUV_I420: return conversion.encode_420(cb_first, rgb);
        case COLOR_BGR2YUV_YV12:
        case COLOR_BGRA2YUV_YV12: return conversion.encode_420(cr_first, bgr);
        case COLOR_RGB2YUV_YV12:
        case COLOR_RGBA2YUV_YV12: return conversion.encode_420(cr_first, rgb);
    }
    CV_Error(Error::StsBadFlag, format("cv::cuda::cvtColor does not take the colour code %d", code));
}

void demosaicing(InputArray src, OutputArray dst, int code, int dcn, Stream& stream) {
    // Each kind of code has its four grids in this order.
    constexpr OxppBayer grids[] = {OXPP_BAYER_BGGR, OXPP_BAYER_GBRG, OXPP_BAYER_RGGB, OXPP_BAYER_GRBG};
    constexpr struct {
        int first_code;
        OxppMosaicFilter filter;
        bool is_grey;
    } kinds[] = {{COLOR_BayerBG2BGR, OXPP_MOSAIC_FILTER_BILINEAR, false},
                 {COLOR_BayerBG2GRAY, OXPP_MOSAIC_FILTER_BILINEAR, true},
                 {COLOR_BayerBG2BGR_MHT, OXPP_MOSAIC_FILTER_MALVAR, false},
                 {COLOR_BayerBG2GRAY_MHT, OXPP_MOSAIC_FILTER_MALVAR, true}};
    for (const auto& [first_code, filter, is_grey] : kinds)
        if (code >= first_code && code < first_code + 4)
            return colour::Conversion(src, dst, dcn, stream).demosaic(grids[code - first_code], filter, is_grey);
    CV_Error(Error::StsBadFlag, format("cv::cuda::demosaicing does not take the code %d", code));
}

void swapChannels(InputOutputArray image, const int dstOrder[4], Stream& stream) {
    if (image.empty() || image.channels() != 4) CV_Error(Error::StsBadArg, "swapChannels takes an image of four channels");
    if (!dstOrder) CV_Error(Error::StsNullPtr, "swapChannels has no order");
    OxppSwapChannelsSettings settings;
    for (int c = 0; c < 4; ++c) {
        CV_Check(dstOrder[c], dstOrder[c] >= 0 && dstOrder[c] < 4, "a channel is from 0 to 3");
        settings.order[c] = dstOrder[c];
    }
    Call call(stream);
    const Image pixels = call.partial_output(image, image.size(), image.type());
    call.finish(oxppSwapChannels(pixels, pixels, &settings, call.stream()));
}

// cv::cuda leaves this to NPP, which truncates, and shortens the inverse's constants.
static std::array<Npp8u, 256> gamma_correction_table(bool forward) {
    std::array<Npp8u, 256> table;
    for (int level = 0; level < 256; ++level) {
        const double x = level / 255.0;
        const double curved = forward ? (x < 0.018 ? 4.5 * x : 1.099 * std::pow(x, 0.45) - 0.099)
                                      : (x < 0.0812 ? 0.2222 * x : std::pow((x + 0.099) / 1.099, 2.22));
        // White must not fall just short of 255.
        table[level] = Npp8u(255 * curved + 1e-9);
    }
    return table;
}

void gammaCorrection(InputArray src, OutputArray dst, bool forward, Stream& stream) {
    static const std::array<Npp8u, 256> tables[] = {gamma_correction_table(false), gamma_correction_table(true)};
    Call call(stream);
    const Image from = call.input(src);
    CV_CheckType(from.type(), from.type() == CV_8UC3 || from.type() == CV_8UC4, "gammaCorrection takes colours of bytes");
    const Image to = call.output(dst, from.size(), from.type());
    const OxppFrame source = oxppFrameOf(from), result = oxppFrameOf(to);
    call.finish(oxppLookupBytes(&source, &result, tables[forward].data(), call.stream()));
}

}  // namespace cv::cuda
