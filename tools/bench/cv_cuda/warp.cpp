#include <opencv2/cudaarithm/layout.hpp>
#include <opencv2/cudawarping.hpp>

#include "scene.hpp"

static void resizing(Scene& s, int type, double factor, int filter) {
    const Picture& src = s.input(type);
    Picture& dst = s.output();
    s.compare([&] { cuda::resize(src.gpu, dst.gpu, {}, factor, factor, filter, s.stream); },
              [&] { resize(src.cpu, dst.cpu, {}, factor, factor, filter); });
}

// A lens's distortion, which takes the corners from beyond the source.
static void remapping(Scene& s, int type, int filter, int border) {
    Mat_<float> xs(s.size), ys(s.size);
    const Point2f centre = Point2f(Point(s.size)) / 2;
    for (int y = 0; y < xs.rows; ++y)
        for (int x = 0; x < xs.cols; ++x) {
            const Point2f from = Point2f(Point(x, y)) - centre, at = centre + from * (0.95f + 0.1f * from.dot(from) / centre.dot(centre));
            xs(y, x) = at.x, ys(y, x) = at.y;
        }
    const Picture &src = s.input(type), &x = s.input(xs), &y = s.input(ys);
    Picture& dst = s.output();
    s.compare([&] { cuda::remap(src.gpu, dst.gpu, x.gpu, y.gpu, filter, border, {}, s.stream); },
              [&] { remap(src.cpu, dst.cpu, x.cpu, y.cpu, filter, border); });
}

// By 15 degrees about the middle.
static Matx23d turn(Size size) {
    const double c = std::cos(CV_PI / 12), s = std::sin(CV_PI / 12), x = size.width / 2.0, y = size.height / 2.0;
    return {c, s, x - c * x - s * y, -s, c, y + s * x - c * y};
}

static void turning(Scene& s, int type, int filter, int border) {
    const Picture& src = s.input(type);
    Picture& dst = s.output();
    const Matx23d matrix = turn(s.size);
    s.compare([&] { cuda::warpAffine(src.gpu, dst.gpu, matrix, s.size, filter, border, {}, s.stream); },
              [&] { warpAffine(src.cpu, dst.cpu, matrix, s.size, filter, border); });
}

static void halving(Scene& s, int type) {
    const Picture& src = s.input(type);
    Picture& dst = s.output();
    s.compare([&] { cuda::pyrDown(src.gpu, dst.gpu, s.stream); }, [&] { pyrDown(src.cpu, dst.cpu); });
}

static void doubling(Scene& s, int type) {
    const Picture& src = s.input(type);
    Picture& dst = s.output();
    s.compare([&] { cuda::pyrUp(src.gpu, dst.gpu, s.stream); }, [&] { pyrUp(src.cpu, dst.cpu); });
}

static void padding(Scene& s, int type, int border) {
    const Picture& src = s.input(type);
    Picture& dst = s.output();
    s.compare([&] { cuda::copyMakeBorder(src.gpu, dst.gpu, 16, 16, 16, 16, border, {}, s.stream); },
              [&] { copyMakeBorder(src.cpu, dst.cpu, 16, 16, 16, 16, border); });
}

BENCH("warp: resize 8UC1 linear by 0.6") { resizing(s, CV_8UC1, 0.6, INTER_LINEAR); }
BENCH("warp: resize 8UC3 linear by 0.6") { resizing(s, CV_8UC3, 0.6, INTER_LINEAR); }
BENCH("warp: resize 8UC3 linear by 0.5") { resizing(s, CV_8UC3, 0.5, INTER_LINEAR); }
BENCH("warp: resize 8UC3 linear by 1.5") { resizing(s, CV_8UC3, 1.5, INTER_LINEAR); }
BENCH("warp: resize 8UC2 linear by 0.6") { resizing(s, CV_8UC2, 0.6, INTER_LINEAR); }
BENCH("warp: resize 32FC2 linear by 0.6") { resizing(s, CV_32FC2, 0.6, INTER_LINEAR); }
BENCH("warp: resize 8UC3 nearest by 0.6") { resizing(s, CV_8UC3, 0.6, INTER_NEAREST); }
BENCH("warp: resize 8UC3 cubic by 0.6") { resizing(s, CV_8UC3, 0.6, INTER_CUBIC); }
BENCH("warp: resize 8UC3 area by 0.3") { resizing(s, CV_8UC3, 0.3, INTER_AREA); }
BENCH("warp: resize 8UC3 lanczos4 by 0.6") { resizing(s, CV_8UC3, 0.6, INTER_LANCZOS4); }
BENCH("warp: resize 16UC1 lanczos4 by 1.5") { resizing(s, CV_16UC1, 1.5, INTER_LANCZOS4); }

BENCH("warp: remap 8UC1 linear constant") { remapping(s, CV_8UC1, INTER_LINEAR, BORDER_CONSTANT); }
BENCH("warp: remap 8UC3 linear constant") { remapping(s, CV_8UC3, INTER_LINEAR, BORDER_CONSTANT); }
BENCH("warp: remap 8UC3 linear reflect") { remapping(s, CV_8UC3, INTER_LINEAR, BORDER_REFLECT); }
BENCH("warp: remap 32FC2 linear replicate") { remapping(s, CV_32FC2, INTER_LINEAR, BORDER_REPLICATE); }
BENCH("warp: remap 8UC3 nearest constant") { remapping(s, CV_8UC3, INTER_NEAREST, BORDER_CONSTANT); }
BENCH("warp: warpAffine 8UC3 linear constant") { turning(s, CV_8UC3, INTER_LINEAR, BORDER_CONSTANT); }
BENCH("warp: warpAffine 8UC1 linear wrap") { turning(s, CV_8UC1, INTER_LINEAR, BORDER_WRAP); }
BENCH("warp: warpAffine 8UC4 cubic constant") { turning(s, CV_8UC4, INTER_CUBIC, BORDER_CONSTANT); }
BENCH("warp: warpAffine 16SC2 linear constant") { turning(s, CV_16SC2, INTER_LINEAR, BORDER_CONSTANT); }

BENCH("warp: warpPerspective 8UC3") {
    const Picture& src = s.input(CV_8UC3);
    Picture& dst = s.output();
    const Matx33d matrix(1.1, 0.05, -20, 0.02, 1.1, -10, 0.1 / s.size.width, 0.1 / s.size.height, 1);
    s.compare([&] { cuda::warpPerspective(src.gpu, dst.gpu, matrix, s.size, INTER_LINEAR, BORDER_CONSTANT, {}, s.stream); },
              [&] { warpPerspective(src.cpu, dst.cpu, matrix, s.size); });
}

BENCH("warp: rotate 8UC3") {
    const Picture& src = s.input(CV_8UC3);
    Picture& dst = s.output();
    const Matx23d matrix = turn(s.size);
    s.compare([&] { cuda::rotate(src.gpu, dst.gpu, s.size, 15, matrix(0, 2), matrix(1, 2), INTER_LINEAR, s.stream); },
              [&] { warpAffine(src.cpu, dst.cpu, matrix, s.size); });
}

BENCH("warp: buildWarpAffineMaps") {
    Picture &x = s.output(), &y = s.output();
    const Matx23d matrix = turn(s.size);
    s.compare([&] { cuda::buildWarpAffineMaps(matrix, false, s.size, x.gpu, y.gpu, s.stream); }, nullptr);
}

BENCH("warp: pyrDown 8UC1") { halving(s, CV_8UC1); }
BENCH("warp: pyrDown 8UC3") { halving(s, CV_8UC3); }
BENCH("warp: pyrDown 16SC3") { halving(s, CV_16SC3); }
BENCH("warp: pyrDown 32FC1") { halving(s, CV_32FC1); }
BENCH("warp: pyrUp 8UC1") { doubling(s, CV_8UC1); }
BENCH("warp: pyrUp 8UC3") { doubling(s, CV_8UC3); }
BENCH("warp: pyrUp 16SC3") { doubling(s, CV_16SC3); }
BENCH("warp: pyrUp 32FC1") { doubling(s, CV_32FC1); }

BENCH("warp: copyMakeBorder 8UC3 constant") { padding(s, CV_8UC3, BORDER_CONSTANT); }
BENCH("warp: copyMakeBorder 8UC3 reflect 101") { padding(s, CV_8UC3, BORDER_REFLECT_101); }

BENCH("warp: transpose 32FC2") {
    const Picture& src = s.input(CV_32FC2);
    Picture& dst = s.output();
    s.compare([&] { cuda::transpose(src.gpu, dst.gpu, s.stream); }, [&] { transpose(src.cpu, dst.cpu); });
}

BENCH("warp: flip 8UC3") {
    const Picture& src = s.input(CV_8UC3);
    Picture& dst = s.output();
    s.compare([&] { cuda::flip(src.gpu, dst.gpu, 1, s.stream); }, [&] { flip(src.cpu, dst.cpu, 1); });
}
