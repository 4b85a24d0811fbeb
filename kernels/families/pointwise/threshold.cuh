// Replacing what lies beyond a level.
#pragma once

#include <declared/pointwise/threshold.cuh>
#include <loops/map/map.cuh>

#include "packed.cuh"

template <class T>
struct Threshold {
    static DEVICE void run(const ThresholdSettings& settings, auto& apply) {
        const bool above = settings.side != Side::Below;
        if constexpr (is_packable<T>) {
            if (above) apply.packed([](u32 x, u32 level, u32 value) { return packed_select(packed_less<T>(level, x), value, x); });
            else apply.packed([](u32 x, u32 level, u32 value) { return packed_select(packed_less<T>(x, level), value, x); });
        } else {
            apply([&](T x, T level, T value) { return (above ? x > level : x < level) ? value : x; });
        }
    }
};

template <class T>
struct ThresholdBoth {
    static DEVICE void run(NoSettings, auto& apply) {
        if constexpr (is_packable<T>) {
            apply.packed([](u32 x, u32 low, u32 below, u32 high, u32 above) {
                return packed_select(packed_less<T>(x, low), below, packed_select(packed_less<T>(high, x), above, x));
            });
        } else {
            apply([](T x, T low, T below, T high, T above) { return x < low ? below : x > high ? above : x; });
        }
    }
};
