#include <opencv2/cudaarithm.hpp>
#include <opencv2/cudaimgproc.hpp>

#include "scene.hpp"

#if CV_VERSION_MAJOR >= 5
#include <opencv2/geometry.hpp>
#endif

// Patches, as a threshold gives them. The picture that they come from is another scene's, so its bytes are not counted.
static const Picture& mask_of(Scene& s) {
    Mat smooth;
    blur(Scene(s).input(CV_8UC1).cpu, smooth, {15, 15});
    return s.input(Mat(smooth > mean(smooth)[0]));
}

static void time_sum(Scene& s, int type) {
    const Picture& src = s.input(type);
    Picture& dst = s.output();
    s.compare([&] { cuda::calcSum(src.gpu, dst.gpu, noArray(), s.stream); }, [&] { sum(src.cpu); });
}

BENCH("reduce: calcSum 8UC3") { time_sum(s, CV_8UC3); }
BENCH("reduce: calcSum 32FC1") { time_sum(s, CV_32FC1); }

BENCH("reduce: calcSum 8UC1, masked") {
    const Picture &src = s.input(CV_8UC1), &mask = mask_of(s);
    Picture& dst = s.output();
    s.compare([&] { cuda::calcSum(src.gpu, dst.gpu, mask.gpu, s.stream); }, [&] { mean(src.cpu, mask.cpu); });
}

BENCH("reduce: calcNorm L2 32SC1") {
    const Picture& src = s.input(CV_32SC1);
    Picture& dst = s.output();
    s.compare([&] { cuda::calcNorm(src.gpu, dst.gpu, NORM_L2, noArray(), s.stream); }, [&] { norm(src.cpu, NORM_L2); });
}

BENCH("reduce: minMaxLoc 32FC1, waiting") {
    const Picture& src = s.input(CV_32FC1);
    double value;
    Point place;
    s.compare([&] { cuda::minMaxLoc(src.gpu, nullptr, &value, nullptr, &place); }, [&] { minMaxLoc(src.cpu, nullptr, &value, nullptr, &place); });
}

static void time_count(Scene& s, int type) {
    const Picture& src = s.input(type);
    Picture& dst = s.output();
    s.compare([&] { cuda::countNonZero(src.gpu, dst.gpu, s.stream); }, [&] { countNonZero(src.cpu); });
}

BENCH("reduce: countNonZero 8UC1") { time_count(s, CV_8UC1); }
BENCH("reduce: countNonZero 32FC1") { time_count(s, CV_32FC1); }

static void time_reduce(Scene& s, int type, int dim, int operation, int depth) {
    const Picture& src = s.input(type);
    Picture& dst = s.output();
    s.compare([&] { cuda::reduce(src.gpu, dst.gpu, dim, operation, depth, s.stream); }, [&] { reduce(src.cpu, dst.cpu, dim, operation, depth); });
}

BENCH("reduce: reduce to a row, sum 8UC1") { time_reduce(s, CV_8UC1, 0, REDUCE_SUM, CV_32S); }
BENCH("reduce: reduce to a row, mean 32FC1") { time_reduce(s, CV_32FC1, 0, REDUCE_AVG, CV_32F); }
BENCH("reduce: reduce to a row, max 16UC3") { time_reduce(s, CV_16UC3, 0, REDUCE_MAX, CV_16U); }
BENCH("reduce: reduce to a column, sum 8UC1") { time_reduce(s, CV_8UC1, 1, REDUCE_SUM, CV_32S); }
BENCH("reduce: reduce to a column, min 8UC3") { time_reduce(s, CV_8UC3, 1, REDUCE_MIN, CV_8U); }
BENCH("reduce: reduce to a column, sum 32FC1") { time_reduce(s, CV_32FC1, 1, REDUCE_SUM, CV_32F); }

static void time_normalize(Scene& s, int type, int norm, int depth) {
    const Picture& src = s.input(type, 0.7);
    Picture& dst = s.output();
    s.compare([&] { cuda::normalize(src.gpu, dst.gpu, 255, 0, norm, depth, noArray(), s.stream); },
              [&] { normalize(src.cpu, dst.cpu, 255, 0, norm, depth); });
}

BENCH("reduce: normalize range 8UC1") { time_normalize(s, CV_8UC1, NORM_MINMAX, CV_8U); }
BENCH("reduce: normalize range 32FC1 to 8U") { time_normalize(s, CV_32FC1, NORM_MINMAX, CV_8U); }
BENCH("reduce: normalize range 16UC1 to 8U") { time_normalize(s, CV_16UC1, NORM_MINMAX, CV_8U); }
BENCH("reduce: normalize L2 32FC1") { time_normalize(s, CV_32FC1, NORM_L2, CV_32F); }
BENCH("reduce: normalize L1 8UC1 to 32F") { time_normalize(s, CV_8UC1, NORM_L1, CV_32F); }

BENCH("reduce: calcHist 8UC1, masked") {
    const Picture &src = s.input(CV_8UC1), &mask = mask_of(s);
    Picture& dst = s.output();
    s.compare([&] { cuda::calcHist(src.gpu, mask.gpu, dst.gpu, s.stream); },
              [&] { calcHist(std::vector<Mat>{src.cpu}, {0}, mask.cpu, dst.cpu, {256}, {0, 256}); });
}

BENCH("reduce: equalizeHist 8UC1") {
    const Picture& src = s.input(CV_8UC1);
    Picture& dst = s.output();
    s.compare([&] { cuda::equalizeHist(src.gpu, dst.gpu, s.stream); }, [&] { equalizeHist(src.cpu, dst.cpu); });
}

static void time_clahe(Scene& s, int type, Size grid) {
    // Noise fills the lower byte of 16 bits.
    Mat pixels = Scene(s).input(type, type == CV_8UC1 ? 1 : 256).cpu, noise(s.size, type);
    randu(noise, 0, type == CV_8UC1 ? 1 : 256);
    const Picture& src = s.input(Mat(pixels + noise));
    Picture& dst = s.output();
    const auto ours = cuda::createCLAHE(3, grid);
    const auto theirs = createCLAHE(3, grid);
    s.compare([&] { ours->apply(src.gpu, dst.gpu, s.stream); }, [&] { theirs->apply(src.cpu, dst.cpu); });
}

BENCH("reduce: CLAHE 8UC1") { time_clahe(s, CV_8UC1, {8, 8}); }
BENCH("reduce: CLAHE 8UC1, 3x3 tiles") { time_clahe(s, CV_8UC1, {3, 3}); }
BENCH("reduce: CLAHE 16UC1") { time_clahe(s, CV_16UC1, {8, 8}); }

static void time_moments(Scene& s, int type, bool is_binary) {
    const Picture& src = s.input(type);
    Picture& dst = s.output();
    s.compare([&] { cuda::spatialMoments(src.gpu, dst.gpu, is_binary, cuda::THIRD_ORDER_MOMENTS, CV_64F, s.stream); },
              [&] { moments(src.cpu, is_binary); });
}

BENCH("reduce: spatialMoments 8UC1") { time_moments(s, CV_8UC1, false); }
BENCH("reduce: spatialMoments 16UC1, binary") { time_moments(s, CV_16UC1, true); }
BENCH("reduce: spatialMoments 32FC1") { time_moments(s, CV_32FC1, false); }
