// A mean that keeps edges, in the window loop. Twin of bilateral/windows.rs.
#pragma once

#include "weights.cuh"

using BilateralParams = WindowParamsWith<BilateralTerms>;

DEVICE bool is_sampled(const BilateralParams& params, int column, int row) { return column % params.settings.step == 0 && row % params.settings.step == 0; }

template <class T>
struct BilateralSum : AdaptiveOperation<BilateralTerms, T> {
    using Sums = typename AdaptiveOperation<BilateralTerms, T>::Sums;

    static DEVICE f32 tap(const BilateralParams& params, int column, int row) {
        return is_sampled(params, column, row) ? params.settings.distance_falloff * squared_distance(params, column, row) : 1;
    }

    static DEVICE bool counts(f32 power) { return power <= 0; }

    static DEVICE void add(const BilateralParams& params, Sums& sums, f32 value, f32 power) {
        const f32 difference = value - sums.centre, weight = decay(fmaf(difference * difference, params.settings.value_falloff, power));
        sums.first = fmaf(weight, difference, sums.first);
        sums.second += weight;
    }

    static DEVICE auto finish(const BilateralParams& params, const Many<Sums, PACK<T>>& sums, i32) {
        return pack<T>(many<PACK<T>>([&](int i) { return rounded<T>(sums[i].centre + sums[i].first / sums[i].second, params.settings.rounder); }));
    }
};

// Bytes look their weights up. A pixel is kept as its offset in that table, whose bits are also a subnormal float. The
// taps are scaled up to match, which is exact.
template <>
struct BilateralSum<u8> : AdaptiveOperation<BilateralTerms, u8> {
    static DEVICE f32 tap(const BilateralParams& params, int column, int row) {
        return is_sampled(params, column, row) ? 0x1p100f * decay(params.settings.distance_falloff * squared_distance(params, column, row), ByteWeights::FLOOR) : 0;
    }

    static DEVICE auto expand(const BilateralParams&, u32 word) {
        return many<4>([&](int i) { return __uint_as_float(__dp4a(word, ByteWeights::STRIDE << 8 * i, 0u)); });
    }

    static DEVICE void add(const BilateralParams&, Sums& sums, f32 value, f32 tap) {
        const f32 weight = tap * ByteWeights::between(__float_as_uint(value), __float_as_uint(sums.centre));
        sums.first = fmaf(weight, value, sums.first);
        sums.second += weight;
    }

    static DEVICE auto finish(const BilateralParams& params, const Many<Sums, 4>& sums, i32) {
        return pack<u8>(many<4>([&](int i) {
            return rounded<u8>(sums[i].first * 0x1p42f / (sums[i].second * 0x1p-100f) + params.settings.lift, params.settings.rounder);
        }));
    }
};

template <class T>
struct Bilateral {
    static DEVICE void run(const BilateralParams& params) {
        if constexpr (std::is_same_v<T, u8>) ByteWeights::fill(params.settings.value_falloff, 1);
        WindowLoop<BilateralSum<T>>::run(params);
    }
};
