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

// Sets a tile to `formula` of each pixel. Bytes go through the terms' scales, and each result through `to_byte`, of
// whose word only the lowest byte counts.
template <class T>
DEVICE void apply_formula(auto& tile, const PerceptualTerms& terms, auto formula, auto to_byte) {
    if constexpr (sizeof(T) == 1) {
#pragma unroll
        for (int w = 0; w < sizeof tile.in / 16; ++w) {
            Triple results[4];
#pragma unroll
            for (int i = 0; i < 4; ++i) {
                const auto scaled = [&](int c) { return fmaf(tile.number(c, 4 * w + i), terms.scales[c], terms.offsets[c]); };
                results[i] = formula(terms, Triple{{scaled(0), scaled(1), scaled(2)}});
            }
#pragma unroll
            for (int c = 0; c < 3; ++c) tile.out.word(c, w) = Chunk<u8, 4>::of_scalars([&](int i) { return to_byte(c, results[i][c]); }).words[0];
        }
    } else {
        tile.convert([&](Numbers x) { return formula(terms, Triple{{x[0], x[1], x[2]}}); });
    }
}
