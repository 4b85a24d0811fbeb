// Products.
#pragma once

#include "complex.cuh"
#include "exact.cuh"
#include "packed.cuh"

template <class T>
struct Mul {
    static DEVICE void run(const PowerOfTwo& power, auto& apply) {
        if constexpr (std::is_same_v<T, u16>) {
            // The product needs all 32 bits.
            const auto with = [&](auto scale) { apply([&](u16 a, u16 b) { return saturate_cast<u16>(scale(u32(a) * b)); }); };
            if (power.scale > 0) with(ScaleDown<u32>(power.scale, Rounding::NearestEven));
            else with(ScaleUp<u32>(power.scale));
        } else if constexpr (std::is_same_v<T, f16>) {
            apply.packed(mul_halves);
        } else {
            apply_exactly<T>(power, apply, [](auto a, auto b) { return a * b; });
        }
    }
};

template <class T>
using MulF32 = WithF32<T, '*'>;

template <class T>
struct Mul<Vec<T, 2>> {
    using C = Vec<T, 2>;

    static DEVICE void run(const PowerOfTwo& power, auto& apply) {
        const auto exactly = [&](auto scale) {
            apply([&](C a, C b) {
                const ProductSum re(i64(a[0]) * b[0], -(i64(a[1]) * b[1])), im(i64(a[0]) * b[1], i64(a[1]) * b[0]);
                return C{{from_magnitude<T>(re.negative, scale(re.magnitude)), from_magnitude<T>(im.negative, scale(im.magnitude))}};
            });
        };
        if constexpr (!is_integer<T>) {
            apply([](C a, C b) { return C{{fma(a[0], b[0], -(a[1] * b[1])), fma(a[1], b[0], a[0] * b[1])}}; });
        } else if constexpr (std::is_same_v<T, i16>) {
            if (power.scale == 0) {
                // Only (-32768 - 32768i) squared overflows, and 2^31 - 1 saturates just as well.
                return apply([](C a, C b) { return saturate_cast<i16>(ci32{{a[0] * b[0] - a[1] * b[1], min(a[0] * b[1], (1 << 30) - 1 + (a[1] * b[0] < 0)) + a[1] * b[0]}}); });
            }
            const auto with = [&](auto scale) {
                // A sum of two products has a magnitude of at most 2^31.
                const auto part = [&](i32 first, i32 second) {
                    const bool negative = first < -second;
                    const u32 sum = u32(first) + u32(second);
                    return from_magnitude<T>(negative, scale(negative ? -sum : sum));
                };
                apply([&](C a, C b) { return C{{part(a[0] * b[0], -(a[1] * b[1])), part(a[0] * b[1], a[1] * b[0])}}; });
            };
            if (power.scale > 0) with(ScaleDown<u32>(power.scale, Rounding::NearestEven));
            else with(ScaleUp<u32>(power.scale));
        } else if (power.scale > 0) {
            exactly(ScaleDown<u64>(power.scale, Rounding::NearestEven));
        } else {
            exactly(ScaleUp<u64>(power.scale));
        }
    }
};
