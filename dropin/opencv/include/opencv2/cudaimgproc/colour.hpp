// Colour conversions and compositing.
#pragma once

#include <oxpp_cv_core.hpp>
#include <opencv2/imgproc.hpp>

namespace cv {
namespace cuda {

// Converts between colour formats. `code` is a cv::ColorConversionCodes. Where it does not say how many channels the
// output has, `dcn` may ask for four.
void cvtColor(InputArray src, OutputArray dst, int code, int dcn = 0, Stream& stream = Stream::Null());

// Demosaicing by the filters of Malvar, He and Cutler.
enum DemosaicTypes {
    COLOR_BayerBG2BGR_MHT = 256,
    COLOR_BayerGB2BGR_MHT,
    COLOR_BayerRG2BGR_MHT,
    COLOR_BayerGR2BGR_MHT,
    COLOR_BayerBG2GRAY_MHT,
    COLOR_BayerGB2GRAY_MHT,
    COLOR_BayerRG2GRAY_MHT,
    COLOR_BayerGR2GRAY_MHT,

    COLOR_BayerBG2RGB_MHT = COLOR_BayerRG2BGR_MHT,
    COLOR_BayerGB2RGB_MHT = COLOR_BayerGR2BGR_MHT,
    COLOR_BayerRG2RGB_MHT = COLOR_BayerBG2BGR_MHT,
    COLOR_BayerGR2RGB_MHT = COLOR_BayerGB2BGR_MHT
};

// Converts a Bayer mosaic of CV_8U or CV_16U, by one of those codes or a bilinear one. Here a code's two letters are the
// first row's colours, so red and blue are the other way round from cvtColor's.
void demosaicing(InputArray src, OutputArray dst, int code, int dcn = -1, Stream& stream = Stream::Null());

// In place, sets each of four channels to the one that `dstOrder` names.
void swapChannels(InputOutputArray image, const int dstOrder[4], Stream& stream = Stream::Null());

// Applies BT.709's transfer curve to CV_8UC3 or CV_8UC4, or undoes it. Alpha passes through.
void gammaCorrection(InputArray src, OutputArray dst, bool forward = true, Stream& stream = Stream::Null());

// Porter and Duff's operators, for straight colours and for premultiplied ones. The last premultiplies the first image.
enum AlphaCompTypes {
    ALPHA_OVER,
    ALPHA_IN,
    ALPHA_OUT,
    ALPHA_ATOP,
    ALPHA_XOR,
    ALPHA_PLUS,
    ALPHA_OVER_PREMUL,
    ALPHA_IN_PREMUL,
    ALPHA_OUT_PREMUL,
    ALPHA_ATOP_PREMUL,
    ALPHA_XOR_PREMUL,
    ALPHA_PLUS_PREMUL,
    ALPHA_PREMUL
};

// Puts two images together by their fourth channels. They are CV_8U, CV_16U, CV_32S or CV_32F.
void alphaComp(InputArray img1, InputArray img2, OutputArray dst, int alpha_op, Stream& stream = Stream::Null());

}  // namespace cuda
}  // namespace cv
