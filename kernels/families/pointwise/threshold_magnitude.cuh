// Limiting the magnitudes of complex elements.
#pragma once

#include <base/numeric.cuh>
#include <declared/pointwise/threshold_magnitude.cuh>
#include <loops/map/map.cuh>

#include "real.cuh"

template <class T>
DEVICE Vec<T, 2> with_magnitude(T re, T im, T level) {
    const T inverse = 1 / sqrt(greater(fma(re, re, im * im), T(1e-35)));
    return {{re * inverse * level, im * inverse * level}};
}

template <class T>
struct ThresholdMagnitude {
    using C = Vec<T, 2>;

    static DEVICE void run(const MagnitudeTerms& terms, auto& apply) {
        apply([&](C z, C value) {
            if constexpr (is_integer<T>) {
                const u32 norm = u32(z[0] * z[0]) + u32(z[1] * z[1]);
                if (!terms.replaces) value = saturate_cast<T>(with_magnitude(to_f32(z[0]), to_f32(z[1]), terms.narrow_level));
                return (terms.above ? norm > terms.squared_level : norm < terms.squared_level) ? value : z;
            } else {
                const T level = sizeof(T) == 4 ? T(terms.narrow_level) : T(terms.level), down = Balance<T>(greater(fabs(z[0]), fabs(z[1]))).down;
                const T re = z[0] * down * down, im = z[1] * down * down, norm = fma(re, re, im * im), bound = level * down * down;
                if (!terms.replaces) value = with_magnitude(re, im, level);
                return (terms.above ? norm > bound * bound : norm < bound * bound) ? value : z;
            }
        });
    }
};
