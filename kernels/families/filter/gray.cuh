// Dilation and erosion by a mask of levels. Twin of gray.rs.
#pragma once

#include <loops/window/window.cuh>
#include <declared/filter/gray.cuh>

using GrayParams = WindowParamsWith<GrayTerms>;

template <class T>
struct LargestSum : WindowOperation<GrayTerms, T> {
    using Tap = f32;

    static DEVICE f32 tap(const GrayParams& params, int column, int row) {
        return params.settings.entry_sign * f32(tap_at<std::conditional_t<std::is_integral_v<T>, i32, f32>>(params, column, row));
    }

    static DEVICE bool counts(f32) { return true; }
    static DEVICE f32 start(const GrayParams&, f32) { return -INFINITY; }
    static DEVICE void add(const GrayParams& params, f32& most, f32 value, f32 tap) { most = fmaxf(most, fmaf(value, params.settings.sign, tap)); }

    // Adding zero gives both zeros one sign, whichever won.
    static DEVICE auto finish(const GrayParams& params, const Many<f32, PACK<T>>& most, i32) {
        return pack<T>(many<PACK<T>>([&](int i) { return fmaf(most[i], params.settings.sign, 0.0f); }));
    }
};

template <class T>
using GrayMaximum = WindowLoop<LargestSum<T>>;
