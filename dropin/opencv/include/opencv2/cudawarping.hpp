// OpenCV's cudawarping module, on oxpp. Its functions take 8U, 16U, 16S and 32F in one to four channels.
#pragma once

#include <oxpp_cv_core.hpp>
#include <opencv2/imgproc.hpp>

namespace cv {
namespace cuda {

// Scales to dsize, or if that is empty by fx and fy. Output x is sampled at x / fx, without cv::resize's half pixel,
// except by INTER_LANCZOS4. INTER_CUBIC is Catmull-Rom, and INTER_AREA is linear unless both sides shrink.
void resize(InputArray src, OutputArray dst, Size dsize, double fx = 0, double fy = 0, int interpolation = INTER_LINEAR,
            Stream& stream = Stream::Null());

// Samples each output where two CV_32FC1 maps say, or with WARP_RELATIVE_MAP that far from its own place.
// INTER_NEAREST drops a position's fraction, and INTER_CUBIC is Catmull-Rom.
void remap(InputArray src, OutputArray dst, InputArray xmap, InputArray ymap, int interpolation,
           int borderMode = BORDER_CONSTANT, Scalar borderValue = Scalar(), Stream& stream = Stream::Null());

// Warps by a 2 x 3 matrix from source to destination, or with WARP_INVERSE_MAP the other way. It samples as remap does.
void warpAffine(InputArray src, OutputArray dst, InputArray M, Size dsize, int flags = INTER_LINEAR,
                int borderMode = BORDER_CONSTANT, Scalar borderValue = Scalar(), Stream& stream = Stream::Null());
inline void warpAffine(InputArray src, OutputArray dst, UMat M, Size dsize, int flags = INTER_LINEAR,
                       int borderMode = BORDER_CONSTANT, Scalar borderValue = Scalar(), Stream& stream = Stream::Null()) {
    warpAffine(src, dst, _InputArray(M), dsize, flags, borderMode, borderValue, stream);
}
inline void warpAffine(InputArray src, OutputArray dst, Mat M, Size dsize, int flags = INTER_LINEAR,
                       int borderMode = BORDER_CONSTANT, Scalar borderValue = Scalar(), Stream& stream = Stream::Null()) {
    warpAffine(src, dst, _InputArray(M), dsize, flags, borderMode, borderValue, stream);
}

// The same by a 3 x 3 matrix.
void warpPerspective(InputArray src, OutputArray dst, InputArray M, Size dsize, int flags = INTER_LINEAR,
                     int borderMode = BORDER_CONSTANT, Scalar borderValue = Scalar(), Stream& stream = Stream::Null());
inline void warpPerspective(InputArray src, OutputArray dst, UMat M, Size dsize, int flags = INTER_LINEAR,
                            int borderMode = BORDER_CONSTANT, Scalar borderValue = Scalar(), Stream& stream = Stream::Null()) {
    warpPerspective(src, dst, _InputArray(M), dsize, flags, borderMode, borderValue, stream);
}
inline void warpPerspective(InputArray src, OutputArray dst, Mat M, Size dsize, int flags = INTER_LINEAR,
                            int borderMode = BORDER_CONSTANT, Scalar borderValue = Scalar(), Stream& stream = Stream::Null()) {
    warpPerspective(src, dst, _InputArray(M), dsize, flags, borderMode, borderValue, stream);
}

// Makes the maps with which remap gives warpAffine's result. `inverse` stands for WARP_INVERSE_MAP.
void buildWarpAffineMaps(InputArray M, bool inverse, Size dsize, OutputArray xmap, OutputArray ymap,
                         Stream& stream = Stream::Null());
inline void buildWarpAffineMaps(UMat M, bool inverse, Size dsize, GpuMat& xmap, GpuMat& ymap, Stream& stream = Stream::Null()) {
    buildWarpAffineMaps(_InputArray(M), inverse, dsize, _OutputArray(xmap), _OutputArray(ymap), stream);
}
inline void buildWarpAffineMaps(Mat M, bool inverse, Size dsize, GpuMat& xmap, GpuMat& ymap, Stream& stream = Stream::Null()) {
    buildWarpAffineMaps(_InputArray(M), inverse, dsize, _OutputArray(xmap), _OutputArray(ymap), stream);
}

// The same for warpPerspective.
void buildWarpPerspectiveMaps(InputArray M, bool inverse, Size dsize, OutputArray xmap, OutputArray ymap,
                              Stream& stream = Stream::Null());
inline void buildWarpPerspectiveMaps(UMat M, bool inverse, Size dsize, GpuMat& xmap, GpuMat& ymap, Stream& stream = Stream::Null()) {
    buildWarpPerspectiveMaps(_InputArray(M), inverse, dsize, _OutputArray(xmap), _OutputArray(ymap), stream);
}
inline void buildWarpPerspectiveMaps(Mat M, bool inverse, Size dsize, GpuMat& xmap, GpuMat& ymap, Stream& stream = Stream::Null()) {
    buildWarpPerspectiveMaps(_InputArray(M), inverse, dsize, _OutputArray(xmap), _OutputArray(ymap), stream);
}

// Turns anticlockwise by `angle` degrees about the first pixel, then shifts. It samples as NPP's Rotate does, and
// outputs from beyond the source are zero.
void rotate(InputArray src, OutputArray dst, Size dsize, double angle, double xShift = 0, double yShift = 0,
            int interpolation = INTER_LINEAR, Stream& stream = Stream::Null());

// Blurs by the taps 1 4 6 4 1, and halves each side, rounding up. It takes 32S too.
void pyrDown(InputArray src, OutputArray dst, Stream& stream = Stream::Null());

// Doubles each side, and fills the gaps by the same taps.
void pyrUp(InputArray src, OutputArray dst, Stream& stream = Stream::Null());

}  // namespace cuda
}  // namespace cv
