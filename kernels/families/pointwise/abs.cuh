// Each element's magnitude.
#pragma once

#include <loops/map/map.cuh>

template <class T>
struct Abs {
    static DEVICE void run(NoSettings, auto& apply) {
        if constexpr (std::is_same_v<T, f16>) apply.packed([](u32 x) { return x & 0x7fff7fff; });
        else apply([](T x) { return oxpp::abs(x); });
    }
};
