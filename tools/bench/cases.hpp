// What is timed, and the arguments that every library gets for it.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "image.hpp"

namespace bench {

enum class Operation {
    Sqrt,
    Add,
    Mul,
    Div,
    Exp,
    AbsDiff,
    Compare,
    Convert,
    Split,
    Swap,
    Transpose,
    Lookup,
    Nv12ToRgb,
    I420ToRgb,
    RgbToI420,
    RgbToAnalogueYuv,
    Grey,
    Hsv,
    RowFilter,
    Gauss,
    FixedGauss,
    Binomial,
    Convolve,
    Box,
    Sobel,
    Median,
    Max,
    ErodeDisc,
    Unsharp,
    Wiener,
    Bilateral,
    AdaptiveThreshold,
    PyramidUp,
    PyramidDown,
    // In NPP's convention, in OpenCV's and in Pillow's.
    Resize,
    ResizeAsOpenCv,
    ResizeAntialiased,
    Warp,
    Remap,
    Sum,
    MeanStdDev,
    MinMax,
    MinMaxIndex,
    L2,
    Histogram,
    Integral,
};

enum class Filter { Linear, Cubic, Lanczos, Area };

// Each set has its own peers: the fastest special libraries, or else OpenCV and IPP.
enum class Set { Peers, Workloads, Windows };

struct Case {
    Set set;
    std::string name;
    Operation operation;
    Format source, result;
    // Of a window.
    int side = 0;
    // Of the result's size to the source's.
    double ratio = 1;
    Filter filter = Filter::Linear;

    Size source_size(Size picture) const;
    Size result_size(Size picture) const;
};

std::vector<Case> all_cases();

// One library's share of a case. Statistics go into `dst` too.
struct Job : Case {
    Size size;
    Image src, other, dst;

    double sigma() const { return 0.3 * ((side - 1) * 0.5 - 1) + 0.8; }
    std::vector<float> gauss_taps() const;
    // Small whole numbers, or those over their sum. They are the same when reversed, so a correlation equals a
    // convolution.
    std::vector<int> whole_taps() const;
    int divisor() const;
    std::vector<float> real_taps() const;
    std::vector<std::uint8_t> disc() const;
    // 15 degrees about the centre, from source to destination.
    std::array<double, 6> turn() const;
    // The x and y of a lens's distortion.
    std::array<Image, 2> barrel_maps() const;
};

constexpr float BILATERAL_RANGE_SIGMA = 30, UNSHARP_WEIGHT = 0.5f, WIENER_NOISE = 0.002f, ADAPTIVE_DELTA = 3;

}  // namespace bench
