// Interpolates 32-bit integers without f64, which most cards are slow at. These sums settle how f64 would round
// all but those that are very near a tie. `row(j)` gives a row of taps, and the functions return false when in doubt.
#pragma once

#include <base/compensated.cuh>

#include "taps.cuh"

// How far f64's own roundings may move a sum.
[[maybe_unused]] constexpr f32 WIDE_ERROR = 0x1p-17f;
// Weights that are multiples of 2 to minus this give sums that are not rounded, here or in f64.
[[maybe_unused]] constexpr int SHORT_BITS = 10;

// Linearly, at the fractions of a position of at least 1, which are multiples of 2^-23.
template <int C>
DEVICE bool blend_integers(f32 x, f32 y, auto row, i32 (&results)[C]) {
    // Weights and sums have 32 bits after the point, and taps are raised to be unsigned.
    constexpr u32 RAISE = 1u << 31, MARGIN = WIDE_ERROR * 0x1p32f;
    const u32 right = __float_as_uint(x + 1) << 9, down = __float_as_uint(y + 1) << 9;
    const auto upper = row(0), lower = row(1);
    bool near_tie = false;
#pragma unroll
    for (int c = 0; c < C; ++c) {
        const auto along = [&](const auto& taps) {
            const u32 first = taps.scalar(0, c) ^ RAISE, second = taps.scalar(1, c) ^ RAISE;
            return u64(second) * right + (u64(first) << 32) - u64(first) * right;
        };
        const auto share = [&](u64 sum) { return (sum >> 32) * down + __umulhi(u32(sum), down); };
        const u64 above = along(upper), total = above - share(above) + share(along(lower));
        // Ties go away from zero.
        results[c] = u32((total + (RAISE - 1) + (total >> 63)) >> 32) ^ RAISE;
        near_tie |= u32(total) - (RAISE - MARGIN) <= 2 * MARGIN;
    }
    return !near_tie || (right | down) << SHORT_BITS == 0;
}

// The weights of one axis.
template <int TAPS>
struct FixedWeights {
    // It is `whole + rest` over 2^30, and `real`.
    struct Weight {
        i32 whole;
        f32 rest, real;
    };
    Weight at[TAPS];
    // By how much they add up to more than one.
    f32 excess;
    bool are_short;

    DEVICE explicit FixedWeights(const f32 (&weights)[TAPS]) {
        u32 total = 0, bits = 0, rest_bits = 0;
        f32 rests = 0;
#pragma unroll
        for (int i = 0; i < TAPS; ++i) {
            const i32 whole = __float2int_rn(weights[i] * 0x1p30f);
            at[i] = {whole, fmaf(weights[i], 0x1p30f, -f32(whole)), weights[i]};
            total += whole, bits |= whole, rests += at[i].rest, rest_bits |= __float_as_uint(at[i].rest);
        }
        are_short = (total == 1 << 30) & ((bits << (2 + SHORT_BITS) | rest_bits << 1) == 0);
        excess = (f32(i32(total - (1 << 30))) + rests) * 0x1p-30f;
    }
};

// By any weights. Whole products are summed exactly, and what they leave in f32.
template <int TOGETHER, int TAPS, int C>
DEVICE bool sum_integers(const Weights<TAPS>& weights, auto row, i32 (&results)[C]) {
    const FixedWeights across(weights.across), down(weights.down);
    // A total is `wholes` over 2^29, plus `rests` over 2^30.
    i64 wholes[C] = {};
    f32 rests[C] = {};
    each_row<TOGETHER>(down.at, [&](int j, auto weight) {
        const auto taps = row(j);
#pragma unroll
        for (int c = 0; c < C; ++c) {
            i64 whole = 0;
            f32 rest = 0;
#pragma unroll
            for (int i = 0; i < TAPS; ++i) whole += i64(taps.scalar(i, c)) * across.at[i].whole, rest = fmaf(f32(taps.scalar(i, c)), across.at[i].rest, rest);
            // A row's sum may overshoot 32 bits, but its half cannot.
            const i32 half = i32(whole >> 31);
            wholes[c] += i64(half) * weight.whole;
            rests[c] = fmaf(f32(half), 2 * weight.rest, fmaf(f32(i32(whole & 0x7fffffff)) + rest, weight.real, rests[c]));
        }
    });
    // Dividing by the weights' sums takes this share off a total.
    const f32 excess = across.excess + down.excess, surplus = excess + fmaf(-excess, excess, across.excess * down.excess);
    const f32 doubt = (fabsf(across.excess) + fabsf(down.excess)) * 0x1p-21f;
    bool near_tie = false;
#pragma unroll
    for (int c = 0; c < C; ++c) {
        const f32 rough = f32(i32(wholes[c] >> 31)) * 4, fraction = fmaf(rests[c], 0x1p-30f, f32(i32(wholes[c] & 0x1fffffff)) * 0x1p-29f);
        const f32 rest = fmaf(-surplus, rough, fraction), carry = floorf(rest), beyond_tie = rest - carry - 0.5f;
        const i64 below = (wholes[c] >> 29) + i32(carry);
        results[c] = min(max(below + (beyond_tie > 0 || (beyond_tie == 0 && below >= 0)), lowest<i32>), highest<i32>);
        // `rough` is within 16 of the total.
        near_tie |= fabsf(beyond_tie) <= fmaf(doubt, fabsf(rough) + 0x1p25f, 2 * WIDE_ERROR);
    }
    return !near_tie || (across.are_short && down.are_short);
}
