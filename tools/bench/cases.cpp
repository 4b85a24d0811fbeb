#include "cases.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace bench {
namespace {

using enum Operation;
using enum Filter;

std::vector<Case> peer_cases() {
    constexpr Set set = Set::Peers;
    return {
        {set, "NV12 to RGB", Nv12ToRgb, U8C1, U8C3},
        {set, "I420 to RGB", I420ToRgb, U8C1, U8C3},
        {set, "RGB to I420", RgbToI420, U8C3, U8C1},
        {set, "RGB to grey", Grey, U8C3, U8C1},
        {set, "RGB to BGR", Swap, U8C3, U8C3},
        {set, "RGB to planes", Split, U8C3, U8C1},
        {set, "transpose C1", Transpose, U8C1, U8C1},
        {set, "resize linear x0.6 C1", ResizeAsOpenCv, U8C1, U8C1, 0, 0.6},
        {set, "resize linear x0.6 C3", ResizeAsOpenCv, U8C3, U8C3, 0, 0.6},
        {set, "resize linear x0.6 C4", ResizeAsOpenCv, U8C4, U8C4, 0, 0.6},
        {set, "resize linear x1.25 C3", ResizeAsOpenCv, U8C3, U8C3, 0, 1.25},
        {set, "resize cubic x0.6 C3", ResizeAsOpenCv, U8C3, U8C3, 0, 0.6, Cubic},
        {set, "resize area x0.25 C1", ResizeAsOpenCv, U8C1, U8C1, 0, 0.25, Area},
        {set, "resize area x0.25 C3", ResizeAsOpenCv, U8C3, U8C3, 0, 0.25, Area},
        {set, "resize antialiased linear x0.3 C3", ResizeAntialiased, U8C3, U8C3, 0, 0.3},
        {set, "resize antialiased cubic x0.3 C3", ResizeAntialiased, U8C3, U8C3, 0, 0.3, Cubic},
        {set, "resize antialiased lanczos x0.3 C3", ResizeAntialiased, U8C3, U8C3, 0, 0.3, Lanczos},
        {set, "resize antialiased cubic x0.3 C1", ResizeAntialiased, U8C1, U8C1, 0, 0.3, Cubic},
        {set, "resize antialiased cubic x0.3 C4", ResizeAntialiased, U8C4, U8C4, 0, 0.3, Cubic},
        {set, "warp affine linear C3", Warp, U8C3, U8C3},
        {set, "gauss 3x3 (1 2 1) C3", Binomial, U8C3, U8C3, 3},
        {set, "gauss 5 taps C3", Gauss, U8C3, U8C3, 5},
        {set, "gauss 15 taps C3", Gauss, U8C3, U8C3, 15},
        {set, "box 3 C1", Box, U8C1, U8C1, 3},
        {set, "box 21 C1", Box, U8C1, U8C1, 21},
        {set, "median 3 C1", Median, U8C1, U8C1, 3},
        {set, "median 5 C1", Median, U8C1, U8C1, 5},
        {set, "median 15 C1", Median, U8C1, U8C1, 15},
        {set, "max 3 C1", Max, U8C1, U8C1, 3},
        {set, "Sobel 3 8u16s", Sobel, U8C1, I16C1, 3},
        {set, "sum C1", Sum, U8C1, F64C1},
        {set, "mean and deviation C1", MeanStdDev, U8C1, F64C1},
        {set, "min and max C1", MinMax, U8C1, U8C1},
        {set, "L2 of difference C1", L2, U8C1, F64C1},
        {set, "histogram C1", Histogram, U8C1, I32C1},
        {set, "integral C1", Integral, U8C1, I32C1},
    };
}

std::vector<Case> workloads() {
    constexpr Set set = Set::Workloads;
    return {
        {set, "Sqrt_32f_C1R", Sqrt, F32C1, F32C1},
        {set, "Add_8u_C3RSfs", Add, U8C3, U8C3},
        {set, "Mul_16u_C1RSfs", Mul, U16C1, U16C1},
        {set, "Div_8u_C1RSfs", Div, U8C1, U8C1},
        {set, "Exp_32f_C1R", Exp, F32C1, F32C1},
        {set, "AbsDiff_8u_C3R", AbsDiff, U8C3, U8C3},
        {set, "Compare_32f_C1R", Compare, F32C1, U8C1},
        {set, "Convert_32f8u_C3R", Convert, F32C3, U8C3},
        {set, "Copy_8u_C3P3R", Split, U8C3, U8C1},
        {set, "SwapChannels_8u_C3R", Swap, U8C3, U8C3},
        {set, "Transpose_8u_C1R", Transpose, U8C1, U8C1},
        {set, "FilterRowBorder_32f_C1R 17 taps", RowFilter, F32C1, F32C1, 17},
        {set, "FilterGaussAdvancedBorder_32f_C1R 17 taps", Gauss, F32C1, F32C1, 17},
        {set, "FilterGaussBorder_8u_C3R 5x5", FixedGauss, U8C3, U8C3, 5},
        {set, "FilterBorder_32f_C1R 7x7", Convolve, F32C1, F32C1, 7},
        {set, "FilterBorder_8u_C3R 5x5", Convolve, U8C3, U8C3, 5},
        {set, "FilterBoxBorder_8u_C1R 21x21", Box, U8C1, U8C1, 21},
        {set, "FilterSobelHorizBorder_8u16s_C1R 3x3", Sobel, U8C1, I16C1, 3},
        {set, "FilterMedianBorder_8u_C1R 5x5", Median, U8C1, U8C1, 5},
        {set, "FilterMaxBorder_8u_C1R 15x15", Max, U8C1, U8C1, 15},
        {set, "NV12ToRGB_709CSC_8u_P2C3R", Nv12ToRgb, U8C1, U8C3},
        {set, "RGBToYUV420_8u_C3P3R", RgbToAnalogueYuv, U8C3, U8C1},
        {set, "RGBToGray_8u_C3C1R", Grey, U8C3, U8C1},
        {set, "RGBToHSV_8u_C3R", Hsv, U8C3, U8C3},
        {set, "Resize_8u_C3R cubic x2/3", Resize, U8C3, U8C3, 0, 2 / 3., Cubic},
        {set, "Resize_8u_C3R super x1/6", Resize, U8C3, U8C3, 0, 1 / 6., Area},
        {set, "Resize_32f_C1R linear x1.25", Resize, F32C1, F32C1, 0, 1.25},
        {set, "WarpAffine_8u_C3R linear", Warp, U8C3, U8C3},
        {set, "Remap_8u_C3R linear", Remap, U8C3, U8C3},
        {set, "Mean_StdDev_32f_C1R", MeanStdDev, F32C1, F64C1},
        {set, "MinMaxIndx_32f_C1R", MinMaxIndex, F32C1, F32C1},
        {set, "HistogramEven_8u_C1R 256 bins", Histogram, U8C1, I32C1},
        {set, "Integral_8u32s_C1R", Integral, U8C1, I32C1},
    };
}

// Each filter from its smallest window to a large one, and other calls whose cost can jump with their arguments.
std::vector<Case> window_cases() {
    constexpr Set set = Set::Windows;
    std::vector<Case> cases = {
        {set, "pyramid up 8u C3", PyramidUp, U8C3, U8C3, 5, 2},
        {set, "pyramid down 8u C3", PyramidDown, U8C3, U8C3, 5, 0.5},
        {set, "warp cubic 8u C3", Warp, U8C3, U8C3, 0, 1, Cubic},
        {set, "remap cubic 8u C3", Remap, U8C3, U8C3, 0, 1, Cubic},
        {set, "remap lanczos 8u C3", Remap, U8C3, U8C3, 0, 1, Lanczos},
    };
    auto add = [&](std::string name, Operation operation, Format format, std::vector<int> sides) {
        for (int side : sides)
            cases.push_back({set, name + " " + std::to_string(side), operation, format, format, side});
    };
    add("lookup 32f, levels", Lookup, F32C1, {4, 64, 1024});
    add("box 8u", Box, U8C1, {3, 9, 51, 255, 1001});
    add("box 32f", Box, F32C1, {3, 9, 51, 255, 1001});
    add("gauss 8u C3", Gauss, U8C3, {3, 9, 31, 61});
    add("gauss 32f", Gauss, F32C1, {3, 9, 31, 61});
    add("convolve 8u C3", Convolve, U8C3, {3, 9, 15, 31, 63});
    add("convolve 32f", Convolve, F32C1, {3, 9, 15, 31, 63});
    add("median 8u", Median, U8C1, {3, 5, 7, 9, 15, 51});
    add("median 32f", Median, F32C1, {3, 5});
    add("max 8u", Max, U8C1, {3, 9, 51, 255});
    add("erode disc 8u", ErodeDisc, U8C1, {3, 9, 31, 63});
    add("unsharp 8u", Unsharp, U8C1, {3, 11, 61});
    add("wiener 8u", Wiener, U8C1, {3, 11, 51});
    add("bilateral 8u C3", Bilateral, U8C3, {3, 7, 15});
    add("adaptive threshold 8u", AdaptiveThreshold, U8C1, {3, 15, 101});
    return cases;
}

}  // namespace

std::vector<Case> all_cases() {
    std::vector<Case> cases;
    for (auto set : {peer_cases(), workloads(), window_cases()}) cases.insert(cases.end(), set.begin(), set.end());
    return cases;
}

Size Case::source_size(Size picture) const {
    bool subsampled = operation == Nv12ToRgb || operation == I420ToRgb;
    return {picture.width, subsampled ? picture.height / 2 * 3 : picture.height};
}

Size Case::result_size(Size picture) const {
    auto [width, height] = picture;
    switch (operation) {
    case Split: return {width, 3 * height};
    case RgbToI420:
    case RgbToAnalogueYuv: return {width, height / 2 * 3};
    case Transpose: return {height, width};
    case Sum:
    case L2: return {1, 1};
    case MeanStdDev:
    case MinMax:
    case MinMaxIndex: return {2, 1};
    case Histogram: return {256, 1};
    case Integral: return {width + 1, height + 1};
    default: return {std::max(int(width * ratio + 1e-6), 1), std::max(int(height * ratio + 1e-6), 1)};
    }
}

std::vector<float> Job::gauss_taps() const {
    std::vector<float> taps(side);
    for (int i = 0; i < side; i++) taps[i] = float(std::exp(-std::pow((i - side / 2) / sigma(), 2) / 2));
    float sum = std::accumulate(taps.begin(), taps.end(), 0.f);
    for (float &tap : taps) tap /= sum;
    return taps;
}

std::vector<int> Job::whole_taps() const {
    if (operation == Binomial) return {1, 2, 1, 2, 4, 2, 1, 2, 1};
    std::vector<int> taps(side * side);
    for (int i = 0, last = side * side - 1; i <= last; i++) taps[i] = std::min(i, last - i) * 3 % 7 + 1;
    return taps;
}

int Job::divisor() const {
    auto taps = whole_taps();
    return std::accumulate(taps.begin(), taps.end(), 0);
}

std::vector<float> Job::real_taps() const {
    std::vector<float> taps;
    float sum = float(divisor());
    for (int tap : whole_taps()) taps.push_back(tap / sum);
    return taps;
}

std::vector<std::uint8_t> Job::disc() const {
    std::vector<std::uint8_t> mask;
    for (int y = -side / 2; y <= side / 2; y++)
        for (int x = -side / 2; x <= side / 2; x++) mask.push_back(std::hypot(x, y) <= side / 2);
    return mask;
}

std::array<double, 6> Job::turn() const {
    double cos = 0.966, sin = 0.259, x = size.width / 2., y = size.height / 2.;
    return {cos, sin, std::round((1 - cos) * x - sin * y), -sin, cos, std::round(sin * x + (1 - cos) * y)};
}

std::array<Image, 2> Job::barrel_maps() const {
    std::array maps{Image(size, F32C1), Image(size, F32C1)};
    for (int y = 0; y < size.height; y++)
        for (int x = 0; x < size.width; x++) {
            double across = double(x) / size.width - 0.5, down = double(y) / size.height - 0.5;
            double shrink = 1 - 0.05 * (across * across + down * down);
            maps[0].set(x, y, (across * shrink + 0.5) * size.width);
            maps[1].set(x, y, (down * shrink + 0.5) * size.height);
        }
    return maps;
}

}  // namespace bench
