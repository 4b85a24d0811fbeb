// Cauchy's robust error function, and its derivatives.
#pragma once

#include <declared/pointwise/cauchy.cuh>

#include "exponential.cuh"

template <class T>
struct Cauchy {
    static DEVICE void run(const CauchySettings& settings, auto& apply) {
        apply([&](T x) {
            // Beyond this, 1 adds nothing to the square, which might overflow.
            constexpr T LARGE = 1e9f;
            const T ratio = over_positive(fabs(x), fabs(settings.width)), square = ratio * ratio, sum = 1 + square;
            const T log = natural_log(ratio > LARGE ? ratio : sum), dropped = sum < 2 ? (square - (sum - 1)) * (2 - sum) : 0;
            return ratio > LARGE ? log : 0.5f * (log + dropped);
        });
    }
};

DEVICE Vec<f32, 2> cauchy_derivatives(f32 error, f32 full_width) {
    const f32 down = Balance<f32>(greater(fabsf(error), fabsf(full_width))).down;
    const f32 x = error * down * down, width = full_width * down * down, inverse = 1 / fmaf(x, x, width * width) * down * down;
    return {{x * inverse, (width - x) * (width + x) * inverse * inverse}};
}

template <class T>
struct CauchySlope {
    static DEVICE void run(const CauchySettings& settings, auto& apply) {
        apply([&](T x) { return cauchy_derivatives(x, settings.width)[0]; });
    }
};

template <class T>
struct CauchyDerivatives {
    static DEVICE void run(const CauchySettings& settings, auto& apply) {
        apply([&](T x) { return cauchy_derivatives(x, settings.width); });
    }
};
