// Twin of matrix.rs.
#pragma once

#include <declared/colour/matrix.cuh>
#include <loops/frame/frame.cuh>

using Triple = Vec<f32, 3>;

// The order of steps that both back ends keep.
DEVICE f32 weigh(const auto& weights, const auto& x) { return fmaf(weights[2], x[2], fmaf(weights[0], x[0], weights[1] * x[1])); }

DEVICE f32 affine(const AffineRow& row, const auto& x) { return weigh(row.weights, x) + row.constant; }

DEVICE f32 rounding_bias(bool truncates) { return truncates ? 0 : 0.5f; }

// Moves an integer result away from zero by a `rounding_bias`.
template <class T>
DEVICE f32 rounded(f32 x, f32 bias) {
    if constexpr (std::is_integral_v<T>) return x + (std::is_signed_v<T> ? copysignf(bias, x) : bias);
    else return x;
}
