// Adding products to a sum of the same precision.
#pragma once

#include "wide.cuh"

template <class T, class Sum>
struct MulAdd {
    static DEVICE void run(const PowerOfTwo& power, auto& apply) {
        if constexpr (is_integer<T>) apply_in_i64<Sum>(power.scale, Rounding::NearestEven, apply, [](i64 a, i64 b, i64 sum) { return a * b + sum; });
        else if constexpr (lanes_v<T> == 1) apply([](T a, T b, T sum) { return fma(a, b, sum); });
        else apply([](T a, T b, T sum) { return T{{fma(a[0], b[0], fma(a[1], -b[1], sum[0])), fma(a[1], b[0], fma(a[0], b[1], sum[1]))}}; });
    }
};
