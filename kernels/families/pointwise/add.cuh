// Sums and differences.
#pragma once

#include "exact.cuh"
#include "packed.cuh"
#include "wide.cuh"

template <class T>
struct Add {
    static DEVICE void run(const PowerOfTwo& power, auto& apply) {
        if constexpr (is_packable<T>)
            if (power.scale == 0) return apply.packed(packed_add<T>);
        if constexpr (std::is_same_v<T, f16>) apply.packed(add_halves);
        else apply_exactly<T>(power, apply, [](auto a, auto b) { return a + b; });
    }
};

// The sum has 65 bits. All but its last are the mean, rounded down.
template <>
struct Add<i64> {
    static DEVICE void run(const PowerOfTwo& power, auto& apply) {
        if (power.scale <= 0) {
            return apply([&](i64 a, i64 b) {
                const i64 sum = u64(a) + u64(b);
                return scaled_up(((a ^ sum) & (b ^ sum)) < 0 ? (a < 0 ? LLONG_MIN : LLONG_MAX) : sum, power.scale);
            });
        }
        const int count = min(power.scale, 64) - 1;
        apply([&](i64 a, i64 b) {
            const i64 floor = ((a & b) + ((a ^ b) >> 1)) >> count;
            return power.scale > 64 ? 0 : floor + ((u64(a) + u64(b)) << (63 - count) > (u64(1) << 63) - (floor & 1));
        });
    }
};

template <class T>
struct Sub {
    static DEVICE void run(const PowerOfTwo& power, auto& apply) {
        if constexpr (is_packable<T>)
            if (power.scale == 0) return apply.packed(packed_sub<T>);
        if constexpr (std::is_same_v<T, f16>) apply.packed(sub_halves);
        else apply_exactly<T>(power, apply, [](auto a, auto b) { return a - b; });
    }
};

template <class T>
using AddF32 = WithF32<T, '+'>;
template <class T>
using SubF32 = WithF32<T, '-'>;

template <class T>
DEVICE void apply_to_parts(const PowerOfTwo& power, auto& apply, auto function) {
    using C = Vec<T, 2>;
    if constexpr (is_integer<T>) {
        using W = wide_t<T>;
        with_scale<T, W>(power.scale, [&](auto scale) {
            apply([&](C a, C b) { return C{{saturate_wide<T>(scale(function(W(a[0]), W(b[0])))), saturate_wide<T>(scale(function(W(a[1]), W(b[1]))))}}; });
        });
    } else {
        apply([&](C a, C b) { return C{{function(a[0], b[0]), function(a[1], b[1])}}; });
    }
}

template <class T>
struct Add<Vec<T, 2>> {
    static DEVICE void run(const PowerOfTwo& power, auto& apply) {
        apply_to_parts<T>(power, apply, [](auto a, auto b) { return a + b; });
    }
};

template <class T>
struct Sub<Vec<T, 2>> {
    static DEVICE void run(const PowerOfTwo& power, auto& apply) {
        apply_to_parts<T>(power, apply, [](auto a, auto b) { return a - b; });
    }
};

template <class T>
using SubReversed = Sub<T>;
