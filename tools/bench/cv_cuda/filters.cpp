#include <opencv2/cudafilters.hpp>
#include <opencv2/cudaimgproc.hpp>

#include "scene.hpp"

static void filtering(Scene& s, int type, const Ptr<cuda::Filter>& filter, const std::function<void(const Mat&, Mat&)>& opencv) {
    const Picture& src = s.input(type);
    Picture& dst = s.output();
    s.compare([&] { filter->apply(src.gpu, dst.gpu, s.stream); }, [&] { opencv(src.cpu, dst.cpu); });
}

static void gaussian(Scene& s, int type, int side, double sigma) {
    filtering(s, type, cuda::createGaussianFilter(type, -1, {side, side}, sigma),
              [&](const Mat& src, Mat& dst) { GaussianBlur(src, dst, {side, side}, sigma); });
}

BENCH("filters: Gaussian 3x3 8UC1") { gaussian(s, CV_8UC1, 3, 0); }
BENCH("filters: Gaussian 5x5 8UC1") { gaussian(s, CV_8UC1, 5, 0); }
BENCH("filters: Gaussian 5x5 sigma 1.5 8UC3") { gaussian(s, CV_8UC3, 5, 1.5); }
BENCH("filters: Gaussian 7x7 8UC1") { gaussian(s, CV_8UC1, 7, 2); }
BENCH("filters: Gaussian 21x21 8UC4") { gaussian(s, CV_8UC4, 21, 4); }
BENCH("filters: Gaussian 3x3 32FC1") { gaussian(s, CV_32FC1, 3, 1); }
BENCH("filters: Gaussian 5x5 32FC1") { gaussian(s, CV_32FC1, 5, 1); }
BENCH("filters: Gaussian 15x15 32FC3") { gaussian(s, CV_32FC3, 15, 3); }
BENCH("filters: Gaussian 7x7 16UC1") { gaussian(s, CV_16UC1, 7, 2); }

static void sobel(Scene& s, int type, int depth, int side, double scale = 1) {
    filtering(s, type, cuda::createSobelFilter(type, depth, 1, 0, side, scale),
              [&](const Mat& src, Mat& dst) { Sobel(src, dst, depth, 1, 0, side, scale); });
}

BENCH("filters: Sobel 3x3 8UC1") { sobel(s, CV_8UC1, -1, 3); }
BENCH("filters: Sobel 3x3 8UC1 to 16S") { sobel(s, CV_8UC1, CV_16S, 3); }
BENCH("filters: Sobel 3x3 8UC1 to 16S scaled") { sobel(s, CV_8UC1, CV_16S, 3, 0.125); }
BENCH("filters: Sobel 3x3 8UC1 to 32F") { sobel(s, CV_8UC1, CV_32F, 3); }
BENCH("filters: Sobel 7x7 8UC1 to 32F") { sobel(s, CV_8UC1, CV_32F, 7); }
BENCH("filters: Sobel 3x3 32FC1") { sobel(s, CV_32FC1, -1, 3); }
BENCH("filters: Scharr 8UC3 to 16S") { sobel(s, CV_8UC3, CV_16S, FILTER_SCHARR); }

static void morphology(Scene& s, int type, int op, int shape, int side, int iterations = 1) {
    const Mat kernel = getStructuringElement(shape, {side, side});
    filtering(s, type, cuda::createMorphologyFilter(op, type, kernel, {-1, -1}, iterations),
              [&](const Mat& src, Mat& dst) { morphologyEx(src, dst, op, kernel, {-1, -1}, iterations); });
}

BENCH("filters: dilate 3x3 8UC1") { morphology(s, CV_8UC1, MORPH_DILATE, MORPH_RECT, 3); }
BENCH("filters: erode 3x3 4 times 8UC4") { morphology(s, CV_8UC4, MORPH_ERODE, MORPH_RECT, 3, 4); }
BENCH("filters: dilate disc 5 8UC1") { morphology(s, CV_8UC1, MORPH_DILATE, MORPH_ELLIPSE, 5); }
BENCH("filters: open 5x5 8UC1") { morphology(s, CV_8UC1, MORPH_OPEN, MORPH_RECT, 5); }
BENCH("filters: close disc 11 8UC1") { morphology(s, CV_8UC1, MORPH_CLOSE, MORPH_ELLIPSE, 11); }
BENCH("filters: top hat 15x15 8UC1") { morphology(s, CV_8UC1, MORPH_TOPHAT, MORPH_RECT, 15); }
BENCH("filters: erode 5x5 32FC1") { morphology(s, CV_32FC1, MORPH_ERODE, MORPH_RECT, 5); }

BENCH("filters: box 5x5 8UC4") {
    filtering(s, CV_8UC4, cuda::createBoxFilter(CV_8UC4, -1, {5, 5}), [](const Mat& src, Mat& dst) { blur(src, dst, {5, 5}); });
}

BENCH("filters: Laplacian 8UC1") {
    filtering(s, CV_8UC1, cuda::createLaplacianFilter(CV_8UC1, -1), [](const Mat& src, Mat& dst) { Laplacian(src, dst, -1); });
}

BENCH("filters: linear 5x5 8UC1") {
    const Mat taps(5, 5, CV_32F, Scalar(0.04));
    filtering(s, CV_8UC1, cuda::createLinearFilter(CV_8UC1, -1, taps), [&](const Mat& src, Mat& dst) { filter2D(src, dst, -1, taps); });
}

BENCH("filters: median 5x5 8UC1") {
    filtering(s, CV_8UC1, cuda::createMedianFilter(CV_8UC1, 5), [](const Mat& src, Mat& dst) { medianBlur(src, dst, 5); });
}

static void bilateral(Scene& s, int type, int diameter) {
    const Picture& src = s.input(type);
    Picture& dst = s.output();
    s.compare([&] { cuda::bilateralFilter(src.gpu, dst.gpu, diameter, 30, 3, BORDER_DEFAULT, s.stream); },
              [&] { bilateralFilter(src.cpu, dst.cpu, diameter, 30, 3); });
}

BENCH("filters: bilateralFilter 5 8UC1") { bilateral(s, CV_8UC1, 5); }
BENCH("filters: bilateralFilter 5 8UC3") { bilateral(s, CV_8UC3, 5); }
BENCH("filters: bilateralFilter 9 8UC3") { bilateral(s, CV_8UC3, 9); }
BENCH("filters: bilateralFilter 5 32FC1") { bilateral(s, CV_32FC1, 5); }

// OpenCV's CPU function takes three channels.
BENCH("filters: meanShiftFiltering 5 8UC4") {
    const Picture& src = s.input(CV_8UC4);
    Picture& dst = s.output();
    Mat colours, shifted;
    cvtColor(src.cpu, colours, COLOR_BGRA2BGR);
    const TermCriteria criteria(TermCriteria::MAX_ITER + TermCriteria::EPS, 5, 1);
    s.compare([&] { cuda::meanShiftFiltering(src.gpu, dst.gpu, 5, 20, criteria, s.stream); },
              [&] { pyrMeanShiftFiltering(colours, shifted, 5, 20, 0, criteria); });
}

static void matching(Scene& s, int type, int method, int side) {
    const Picture &src = s.input(type), &part = s.input(src.cpu(Rect(9, 9, side, side)).clone());
    Picture& scores = s.output();
    const auto matcher = cuda::createTemplateMatching(type, method);
    s.compare([&] { matcher->match(src.gpu, part.gpu, scores.gpu, s.stream); },
              [&] { matchTemplate(src.cpu, part.cpu, scores.cpu, method); });
}

BENCH("filters: match CCOEFF_NORMED 32 8UC1") { matching(s, CV_8UC1, TM_CCOEFF_NORMED, 32); }
BENCH("filters: match CCOEFF_NORMED 32 8UC3") { matching(s, CV_8UC3, TM_CCOEFF_NORMED, 32); }
BENCH("filters: match SQDIFF 16 8UC3") { matching(s, CV_8UC3, TM_SQDIFF, 16); }
BENCH("filters: match CCORR 32 32FC3") { matching(s, CV_32FC3, TM_CCORR, 32); }
