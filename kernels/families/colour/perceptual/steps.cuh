// The steps that the formulas share. Twin of perceptual/vectors.rs.
#pragma once

#include <base/reciprocal.cuh>
#include <declared/colour/perceptual.cuh>
#include "../matrix.cuh"

constexpr f32 EPSILON = 0x1p-23f, SHIFTER = 1.5f / EPSILON;

// Unlike `fmaxf`, it treats NaN and the signs of zero as the CPU does.
DEVICE f32 larger(f32 a, f32 b) { return a > b ? a : b; }

DEVICE f32 smaller(f32 a, f32 b) { return a < b ? a : b; }

// What comes from bytes is moderate.
template <bool BYTES>
DEVICE f32 over(f32 dividend, f32 divisor) {
    return BYTES ? Reciprocal(divisor).times(dividend) : dividend / divisor;
}

// Sets a tile to `formula` of each pixel. Bytes go through the terms' scales, and then each result through `to_byte`.
template <class T>
DEVICE void apply_formula(auto& tile, const PerceptualTerms& terms, auto formula, auto to_byte) {
    tile.convert([&](Numbers x) {
        if constexpr (sizeof(T) == 1) {
            const auto scaled = [&](int c) { return fmaf(x[c], terms.scales[c], terms.offsets[c]); };
            const Triple results = formula(terms, Triple{{scaled(0), scaled(1), scaled(2)}});
            return Vec<u8, 3>{{to_byte(0, results[0]), to_byte(1, results[1]), to_byte(2, results[2])}};
        } else {
            return formula(terms, Triple{{x[0], x[1], x[2]}});
        }
    });
}
