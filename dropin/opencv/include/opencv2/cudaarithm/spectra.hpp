// Matrix products, Fourier transforms and convolutions.
#pragma once

#include <oxpp_cv_core.hpp>

namespace cv {
namespace cuda {

// alpha * src1 * src2 + beta * src3, in CV_32F or CV_64F. Two channels are complex numbers, src3 may be empty, and the
// GEMM_ flags transpose the operands. On a GPU it loads cuBLAS.
CV_EXPORTS void gemm(InputArray src1, InputArray src2, double alpha, InputArray src3, double beta, OutputArray dst,
                     int flags = 0, Stream& stream = Stream::Null());

// The complex products of two CV_32FC2 matrices' elements. No flag changes them.
CV_EXPORTS void mulSpectrums(InputArray src1, InputArray src2, OutputArray dst, int flags, bool conjB = false,
                             Stream& stream = Stream::Null());

// The same, times `scale`.
CV_EXPORTS void mulAndScaleSpectrums(InputArray src1, InputArray src2, OutputArray dst, int flags, float scale,
                                     bool conjB = false, Stream& stream = Stream::Null());

// The Fourier transform of dft_size samples, as a continuous matrix. On a GPU it loads cuFFT.
//
// CV_32FC2 goes either way. CV_32FC1 always goes forward, to the spectrum's first width / 2 + 1 columns, or to as many rows
// of a single column. DFT_REAL_OUTPUT always goes back from those. DFT_SCALE divides by the area, with DFT_ROWS too.
CV_EXPORTS void dft(InputArray src, OutputArray dst, Size dft_size, int flags = 0, Stream& stream = Stream::Null());

// A transform of one size and kind.
class CV_EXPORTS DFT : public Algorithm {
public:
    virtual void compute(InputArray image, OutputArray result, Stream& stream = Stream::Null()) = 0;
};

// The flags are dft's, and a source of two channels needs DFT_COMPLEX_INPUT.
CV_EXPORTS Ptr<DFT> createDFT(Size dft_size, int flags);

// Sums of products with a CV_32FC1 template of any size.
class CV_EXPORTS Convolution : public Algorithm {
public:
    // The result is smaller than the image by the template's size, less one. With `ccorr` it is the correlation wherever the
    // template lies within the image. Otherwise it is the top left of the full convolution, with zeros outside the image.
    virtual void convolve(InputArray image, InputArray templ, OutputArray result, bool ccorr = false,
                          Stream& stream = Stream::Null()) = 0;
};

// The block size is a hint that oxpp has no need of.
CV_EXPORTS Ptr<Convolution> createConvolution(Size user_block_size = Size());

}  // namespace cuda
}  // namespace cv
