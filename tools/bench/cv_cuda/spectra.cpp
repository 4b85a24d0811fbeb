#include <opencv2/cudaarithm/polar.hpp>
#include <opencv2/cudaarithm/spectra.hpp>

#include "scene.hpp"

// Its work grows with the cube of a side, so the matrices are a quarter as high as the scene, and square.
static void product(Scene& s, int type, int flags) {
    const int side = s.size.height / 4;
    Mat values(side, side, type);
    randu(values, -1, 1);
    const Picture &a = s.input(values), &b = s.input(values.t()), &c = s.input(values);
    Picture& dst = s.output();
    s.compare([&] { cuda::gemm(a.gpu, b.gpu, 2, c.gpu, 3, dst.gpu, flags, s.stream); },
              [&] { gemm(a.cpu, b.cpu, 2, c.cpu, 3, dst.cpu, flags); });
}

BENCH("spectra: gemm 32FC1") { product(s, CV_32FC1, 0); }
BENCH("spectra: gemm 64FC1, all transposed") { product(s, CV_64FC1, GEMM_1_T | GEMM_2_T | GEMM_3_T); }
BENCH("spectra: gemm 32FC2") { product(s, CV_32FC2, 0); }

// OpenCV's real transforms take its own packed spectra, which are its fastest.
static void transform(Scene& s, const Picture& src, int flags) {
    Picture& dst = s.output();
    s.compare([&] { cuda::dft(src.gpu, dst.gpu, src.cpu.size(), flags, s.stream); }, [&] { dft(src.cpu, dst.cpu, flags); });
}

BENCH("spectra: dft 32FC2") { transform(s, s.input(CV_32FC2), 0); }
BENCH("spectra: dft 32FC2, inverse and scaled") { transform(s, s.input(CV_32FC2), DFT_INVERSE | DFT_SCALE); }
BENCH("spectra: dft 32FC2, rows") { transform(s, s.input(CV_32FC2), DFT_ROWS); }
BENCH("spectra: dft 32FC1") { transform(s, s.input(CV_32FC1), 0); }
BENCH("spectra: dft 32FC2 of 512x512") { transform(s, s.input(Mat(512, 512, CV_32FC2, Scalar(1, 2))), 0); }
BENCH("spectra: dft 32FC1 of 127x101") { transform(s, s.input(Mat(101, 127, CV_32FC1, Scalar(1))), 0); }

BENCH("spectra: dft to 32FC1") {
    const Mat packed = Mat::ones(s.size, CV_32FC1);
    const Picture& src = s.input(Mat(s.size.height, s.size.width / 2 + 1, CV_32FC2, Scalar(1, 0)));
    Picture& dst = s.output();
    const int flags = DFT_INVERSE | DFT_REAL_OUTPUT | DFT_SCALE;
    s.compare([&] { cuda::dft(src.gpu, dst.gpu, s.size, flags, s.stream); }, [&] { dft(packed, dst.cpu, flags); });
}

BENCH("spectra: mulSpectrums 32FC2") {
    const Picture &a = s.input(CV_32FC2), &b = s.input(CV_32FC2);
    Picture& dst = s.output();
    s.compare([&] { cuda::mulSpectrums(a.gpu, b.gpu, dst.gpu, 0, true, s.stream); },
              [&] { mulSpectrums(a.cpu, b.cpu, dst.cpu, 0, true); });
}

static void convolution(Scene& s, int side, bool correlates) {
    Mat values(side, side, CV_32FC1);
    randu(values, -1, 1);
    const Picture &src = s.input(CV_32FC1), &taps = s.input(values);
    Picture& dst = s.output();
    const Ptr<cuda::Convolution> object = cuda::createConvolution();
    s.compare([&] { object->convolve(src.gpu, taps.gpu, dst.gpu, correlates, s.stream); },
              [&] { filter2D(src.cpu, dst.cpu, -1, taps.cpu); });
}

BENCH("spectra: convolve 5x5") { convolution(s, 5, false); }
BENCH("spectra: convolve 5x5, correlation") { convolution(s, 5, true); }
BENCH("spectra: convolve 21x21") { convolution(s, 21, false); }
BENCH("spectra: convolve 21x21, correlation") { convolution(s, 21, true); }
BENCH("spectra: convolve 64x64") { convolution(s, 64, false); }
BENCH("spectra: convolve 64x64, correlation") { convolution(s, 64, true); }

BENCH("spectra: magnitude 32FC1") {
    const Picture &x = s.input(CV_32FC1), &y = s.input(CV_32FC1, -1);
    Picture& dst = s.output();
    s.compare([&] { cuda::magnitude(x.gpu, y.gpu, dst.gpu, s.stream); }, [&] { magnitude(x.cpu, y.cpu, dst.cpu); });
}

BENCH("spectra: magnitudeSqr 32FC2") {
    const Picture& xy = s.input(CV_32FC2);
    Picture& dst = s.output();
    s.compare([&] { cuda::magnitudeSqr(xy.gpu, dst.gpu, s.stream); }, nullptr);
}

BENCH("spectra: phase 32FC1") {
    const Picture &x = s.input(CV_32FC1), &y = s.input(CV_32FC1, -1);
    Picture& dst = s.output();
    s.compare([&] { cuda::phase(x.gpu, y.gpu, dst.gpu, true, s.stream); }, [&] { phase(x.cpu, y.cpu, dst.cpu, true); });
}

BENCH("spectra: cartToPolar 32FC1") {
    const Picture &x = s.input(CV_32FC1), &y = s.input(CV_32FC1, -1);
    Picture &lengths = s.output(), &angles = s.output();
    s.compare([&] { cuda::cartToPolar(x.gpu, y.gpu, lengths.gpu, angles.gpu, false, s.stream); },
              [&] { cartToPolar(x.cpu, y.cpu, lengths.cpu, angles.cpu); });
}

BENCH("spectra: cartToPolar 32FC2") {
    const Picture& xy = s.input(CV_32FC2);
    Picture& dst = s.output();
    s.compare([&] { cuda::cartToPolar(xy.gpu, dst.gpu, false, s.stream); }, nullptr);
}

static void from_polar(Scene& s, int type) {
    const Picture &lengths = s.input(type), &angles = s.input(type);
    Picture &x = s.output(), &y = s.output();
    s.compare([&] { cuda::polarToCart(lengths.gpu, angles.gpu, x.gpu, y.gpu, true, s.stream); },
              [&] { polarToCart(lengths.cpu, angles.cpu, x.cpu, y.cpu, true); });
}

BENCH("spectra: polarToCart 32FC1") { from_polar(s, CV_32FC1); }
BENCH("spectra: polarToCart 64FC1") { from_polar(s, CV_64FC1); }

BENCH("spectra: polarToCart 32FC2") {
    const Picture& src = s.input(CV_32FC2);
    Picture& dst = s.output();
    s.compare([&] { cuda::polarToCart(src.gpu, dst.gpu, false, s.stream); }, nullptr);
}
