// OpenCV's linear colour conversions, in floats and in fixed point.
#pragma once

#include <algorithm>
#include <climits>

#include "../call.hpp"

namespace cv::cuda::colour {

// RGB is in that order. Luma and chroma are in the order of their name.
struct Matrix {
    // For each output, the weights of the three inputs and of the first output.
    double weights[3][4];
    // Where each input's and each output's zero lies, as a share of the range.
    double input_zeros[3], output_zeros[3];
    // Bits of fraction in the weights for integers.
    int shift;
};

constexpr Matrix to_yuv{{{0.299, 0.587, 0.114}, {0, 0, 0.492, -0.492}, {0.877, 0, 0, -0.877}}, {}, {0, 0.5, 0.5}, 14};
constexpr Matrix from_yuv{{{1, 0, 1.140}, {1, -0.395, -0.581}, {1, 2.032, 0}}, {0, 0.5, 0.5}, {}, 14};
constexpr Matrix to_ycrcb{{{0.299, 0.587, 0.114}, {0.713, 0, 0, -0.713}, {0, 0, 0.564, -0.564}}, {}, {0, 0.5, 0.5}, 14};
constexpr Matrix from_ycrcb{{{1, 1.403, 0}, {1, -0.714, -0.344}, {1, 0, 1.773}}, {0, 0.5, 0.5}, {}, 14};
constexpr Matrix to_xyz{
    {{0.412453, 0.357580, 0.180423}, {0.212671, 0.715160, 0.072169}, {0.019334, 0.119193, 0.950227}}, {}, {}, 12};
constexpr Matrix from_xyz{
    {{3.240479, -1.53715, -0.498535}, {-0.969256, 1.875991, 0.041556}, {0.055648, -0.204043, 1.057311}}, {}, {}, 12};
// BT.601 with a limited range, from Y, Cb and Cr.
constexpr Matrix from_video{{{1.164, 0, 1.596}, {1.164, -0.391, -0.813}, {1.164, 2.018, 0}}, {1.0 / 16, 0.5, 0.5}, {}, 14};

// Its weights add up to one, which rounding each would miss.
constexpr OxppFixedMatrix to_grey{{{9798, 19235, 3735, 0}}, {1 << 14}, {15}, 0};

// For integers below `range`. It rounds, and takes a luma below black as black.
inline OxppFixedMatrix in_fixed_point(const Matrix& matrix, int range) {
    OxppFixedMatrix fixed{};
    fixed.least_first = Npp16u(matrix.input_zeros[0] * range);
    for (int c = 0; c < 3; ++c) {
        const double* weights = matrix.weights[c];
        const bool fits = std::max({weights[0], weights[1], weights[2]}) * (1 << matrix.shift) <= SHRT_MAX;
        const int one = 1 << (fixed.shifts[c] = fits ? matrix.shift : matrix.shift - 1);
        double constant = (matrix.output_zeros[c] * range + 0.5) * one;
        for (int k = 0; k < 4; ++k) fixed.weights[c][k] = Npp16s(cvRound(weights[k] * one));
        for (int k = 0; k < 3; ++k) constant -= fixed.weights[c][k] * matrix.input_zeros[k] * range;
        fixed.constants[c] = int(constant);
    }
    return fixed;
}

inline OxppTwistMatrix in_floats(const Matrix& matrix) {
    OxppTwistMatrix floats{};
    for (int c = 0; c < 3; ++c) {
        double constant = matrix.output_zeros[c];
        for (int k = 0; k < 3; ++k) {
            const double weight = matrix.weights[c][k] + matrix.weights[c][3] * matrix.weights[0][k];
            floats.weights[c][k] = float(weight);
            constant -= weight * matrix.input_zeros[k];
        }
        floats.constants[c] = float(constant);
    }
    return floats;
}

}  // namespace cv::cuda::colour
