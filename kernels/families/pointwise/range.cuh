// Mapping one range of values linearly onto another.
#pragma once

#include <declared/pointwise/range.cuh>
#include <loops/map/map.cuh>

template <class S, class D>
struct ScaleRange {
    static DEVICE void run(const ScaleRangeSettings& settings, auto& apply) {
        if constexpr (std::is_same_v<S, u8>) {
            apply([](u8 x) { return D(x * u32((highest<D> - lowest<D>) / 255) + u32(lowest<D>)); });
        } else {
            constexpr u32 STRIDE = (highest<S> - lowest<S>) / 255, HALF = STRIDE / 2;
            if (settings.truncates) apply([](S x) { return u8((u32(x) - u32(lowest<S>)) / STRIDE); });
            else apply([](S x) { return u8((min(u32(x) - u32(lowest<S>), u32(~HALF)) + HALF) / STRIDE); });
        }
    }
};

template <>
struct ScaleRange<u8, f32> {
    static DEVICE void run(const FloatRange& range, auto& apply) {
        apply([&](u8 x) { return fminf(fmaf(x, range.per_level, range.settings.low), range.settings.high); });
    }
};

template <>
struct ScaleRange<f32, u8> {
    static DEVICE void run(const FloatRange& range, auto& apply) {
        const auto level = [&](f32 x) { return fmax((f64(x) - range.settings.low) * range.levels_per_unit, 0.0); };
        if (range.settings.truncates) apply([&](f32 x) { return saturate_cast<u8>(__double2int_rz(level(x))); });
        else apply([&](f32 x) { return saturate_cast<u8>(__double2int_rn(level(x))); });
    }
};
