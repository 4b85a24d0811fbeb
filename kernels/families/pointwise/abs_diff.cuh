// The distance between two operands.
#pragma once

#include <base/numeric.cuh>
#include <loops/map/map.cuh>

template <class T>
DEVICE T distance(T a, auto b) {
    if constexpr (is_integer<T>) return saturate_cast<T>(abs(a - b));
    else return saturate_cast<T>(fabsf(to_f32(a) - to_f32(b)));
}

template <class T>
struct AbsDiff {
    static DEVICE void run(NoSettings, auto& apply) {
        if constexpr (std::is_same_v<T, u8>) apply.packed([](u32 a, u32 b) { return __vabsdiffu4(a, b); });
        else apply([](T a, auto b) { return distance(a, b); });
    }
};

template <class T>
using AbsDiffF32 = AbsDiff<T>;

template <class T>
struct AbsDiffThreshold {
    static DEVICE void run(NoSettings, auto& apply) {
        apply([](T a, T b, T threshold, T value) { return distance(a, b) > threshold ? value : distance(a, b); });
    }
};
