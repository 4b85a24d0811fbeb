// The saturated difference that ends a hat or a morphological gradient. Twin of morph.rs.
#pragma once

#include <loops/map/map.cuh>

template <class T>
struct MorphDifference {
    static DEVICE void run(NoSettings, auto& apply) {
        if constexpr (std::is_same_v<T, u8>) apply.packed([](u32 a, u32 b) { return __vsubus4(a, b); });
        else if constexpr (std::is_same_v<T, u16>) apply.packed([](u32 a, u32 b) { return __vsubus2(a, b); });
        else if constexpr (std::is_same_v<T, i16>) apply.packed([](u32 a, u32 b) { return __vsubss2(a, b); });
        else apply([](T a, T b) { return a - b; });
    }
};
