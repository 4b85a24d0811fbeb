#include <opencv2/cudaimgproc.hpp>

#include "scene.hpp"

// OpenCV's CPU functions take longer than a case may on more points, so the transforms get only the stronger edges.
static const Picture& strong_edges(Scene& s) {
    Mat edges;
    Canny(s.input(CV_8UC1).cpu, edges, 150, 300);
    return s.input(edges);
}

static void canny(Scene& s, double low, double high, int aperture, bool is_l2) {
    const Picture& src = s.input(CV_8UC1);
    Picture& dst = s.output();
    const auto detector = cuda::createCannyEdgeDetector(low, high, aperture, is_l2);
    s.compare([&] { detector->detect(src.gpu, dst.gpu, s.stream); }, [&] { Canny(src.cpu, dst.cpu, low, high, aperture, is_l2); });
}

BENCH("hough: Canny 3 L1") { canny(s, 50, 150, 3, false); }
BENCH("hough: Canny 3 L1, few edges") { canny(s, 200, 400, 3, false); }
BENCH("hough: Canny 3 L2") { canny(s, 50, 150, 3, true); }
BENCH("hough: Canny 5 L1") { canny(s, 600, 1800, 5, false); }
BENCH("hough: Canny 7 L2") { canny(s, 8000, 24000, 7, true); }

BENCH("hough: Canny of gradients") {
    Mat grey = s.input(CV_8UC1).cpu, dx, dy;
    spatialGradient(grey, dx, dy);
    const Picture &across = s.input(Mat_<int>(dx)), &down = s.input(Mat_<int>(dy));
    Picture& dst = s.output();
    const auto detector = cuda::createCannyEdgeDetector(50, 150);
    s.compare([&] { detector->detect(across.gpu, down.gpu, dst.gpu, s.stream); }, [&] { Canny(dx, dy, dst.cpu, 50, 150); });
}

BENCH("hough: lines") {
    const Picture& src = strong_edges(s);
    Picture& dst = s.output();
    const int votes = s.size.height / 4;
    const auto detector = cuda::createHoughLinesDetector(1, float(CV_PI / 180), votes);
    s.compare([&] { detector->detect(src.gpu, dst.gpu, s.stream); }, [&] { HoughLines(src.cpu, dst.cpu, 1, CV_PI / 180, votes); });
}

BENCH("hough: segments") {
    const Picture& src = strong_edges(s);
    Picture& dst = s.output();
    const auto detector = cuda::createHoughSegmentDetector(1, float(CV_PI / 180), 50, 5);
    s.compare([&] { detector->detect(src.gpu, dst.gpu, s.stream); }, [&] { HoughLinesP(src.cpu, dst.cpu, 1, CV_PI / 180, 50, 50, 5); });
}

static void circles(Scene& s, float step, float distance, int votes, int min_radius, int max_radius) {
    const Picture& src = s.input(CV_8UC1);
    Picture& dst = s.output();
    const auto detector = cuda::createHoughCirclesDetector(step, distance, 300, votes, min_radius, max_radius);
    s.compare([&] { detector->detect(src.gpu, dst.gpu, s.stream); },
              [&] { HoughCircles(src.cpu, dst.cpu, HOUGH_GRADIENT, step, distance, 300, votes, min_radius, max_radius); });
}

BENCH("hough: circles of 10 to 50") { circles(s, 1, 20, 30, 10, 50); }
BENCH("hough: circles of 30 to 150, dp 2") { circles(s, 2, 50, 150, 30, 150); }

static void components(Scene& s, const Picture& src, int connectivity) {
    Picture& dst = s.output();
    s.compare([&] { cuda::connectedComponents(src.gpu, dst.gpu, connectivity); },
              [&] { connectedComponents(src.cpu, dst.cpu, connectivity); });
}

BENCH("hough: connectedComponents 8") { components(s, s.input(s.input(CV_8UC1).cpu > 128), 8); }
BENCH("hough: connectedComponents 4") { components(s, s.input(s.input(CV_8UC1).cpu > 128), 4); }
BENCH("hough: connectedComponents 8 of edges") { components(s, strong_edges(s), 8); }
