#include <opencv2/cudaimgproc.hpp>

#include "scene.hpp"

static void measure(Scene& s, int type, int block, int aperture, bool harris) {
    const Picture& src = s.input(type);
    Picture& dst = s.output();
    const auto criteria = harris ? cuda::createHarrisCorner(type, block, aperture, 0.04) : cuda::createMinEigenValCorner(type, block, aperture);
    s.compare([&] { criteria->compute(src.gpu, dst.gpu, s.stream); },
              [&] { harris ? cornerHarris(src.cpu, dst.cpu, block, aperture, 0.04) : cornerMinEigenVal(src.cpu, dst.cpu, block, aperture); });
}

BENCH("corners: Harris 8UC1, block 2") { measure(s, CV_8UC1, 2, 3, true); }
BENCH("corners: Harris 32FC1, block 5, ksize 5") { measure(s, CV_32FC1, 5, 5, true); }
BENCH("corners: MinEigenVal 8UC1, block 3") { measure(s, CV_8UC1, 3, 3, false); }
BENCH("corners: MinEigenVal 32FC1, block 3") { measure(s, CV_32FC1, 3, 3, false); }
BENCH("corners: MinEigenVal 8UC1, block 7, Scharr") { measure(s, CV_8UC1, 7, -1, false); }
BENCH("corners: MinEigenVal 8UC1, block 15, ksize 7") { measure(s, CV_8UC1, 15, 7, false); }
