// Adaptive smoothing of noise. Twin of wiener/cpu.rs.
#pragma once

#include <declared/filter/wiener.cuh>
#include "adaptive.cuh"

using WienerParams = WindowParamsWith<WienerTerms>;

template <class T>
struct WienerSum : AdaptiveOperation<WienerTerms, T> {
    using Sums = typename AdaptiveOperation<WienerTerms, T>::Sums;

    static DEVICE f32 tap(const WienerParams&, int, int) { return 1; }
    static DEVICE bool counts(f32) { return true; }

    static DEVICE void add(const WienerParams&, Sums& sums, f32 value, f32) {
        const f32 difference = value - sums.centre;
        sums.first += difference;
        sums.second = fmaf(difference, difference, sums.second);
    }

    static DEVICE auto finish(const WienerParams& params, const Many<Sums, PACK<T>>& sums, i32 x) {
        const f32 scale = params.settings.reciprocal_area;
        return pack<T>(many<PACK<T>>([&](int i) {
            const f32 noise = params.settings.noise[channel_of(params, max(x + i, 0))];
            const f32 mean = sums[i].first * scale, variance = fmaxf(sums[i].second * scale - mean * mean, 0);
            return rounded<T>(noise == 0 ? variance : fmaf(mean, noise / fmaxf(variance, noise), sums[i].centre), params.settings.rounder);
        }));
    }
};

template <class T>
using Wiener = WindowLoop<WienerSum<T>>;
