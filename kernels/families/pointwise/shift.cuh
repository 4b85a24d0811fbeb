// Shifting bits.
#pragma once

#include <loops/map/map.cuh>

// The host limits counts to the type's width.
template <class T>
struct ShiftLeft {
    static DEVICE void run(NoSettings, auto& apply) {
        apply([](T x, T count) { return T(__funnelshift_lc(0, x, count)); });
    }
};

template <class T>
struct ShiftRight {
    static DEVICE void run(NoSettings, auto& apply) {
        if constexpr (std::is_same_v<T, u32>) apply([](T x, T count) { return __funnelshift_rc(x, 0, count); });
        else apply([](T x, T count) { return T(i32(x) >> (sizeof(T) < 4 ? count : min(count, 31))); });
    }
};
