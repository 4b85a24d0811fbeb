// Twin of core's ops/arithmetic.rs.
#pragma once

#include <base/reciprocal.cuh>
#include "packed.cuh"
#include "scale.cuh"

template <class T>
using wide_t = std::conditional_t<sizeof(T) < 4, i32, i64>;

// Scales the exact result of `function`, or for floats computes it in f32.
template <class T>
DEVICE void apply_exactly(const MapArgs& args, auto& apply, auto function) {
    if constexpr (is_integer<T>) {
        using W = wide_t<T>;
        with_scale<T, W>(args.scale, [&](auto scale) {
            if constexpr (sizeof(T) < 4) apply.saturating([&](T a, T b) { return scale(function(W(a), W(b))); });
            else apply([&](T a, T b) { return saturate_wide<T>(scale(function(W(a), W(b)))); });
        });
    } else {
        apply_in_f32<T>(args, apply, function);
    }
}

template <class T>
struct Add {
    static DEVICE void run(const MapArgs& args, auto& apply) {
        if constexpr (is_packable<T>)
            if (args.scale == 0) return apply.packed(packed_add<T>);
        if constexpr (std::is_same_v<T, f16>) apply.packed(add_halves);
        else apply_exactly<T>(args, apply, [](auto a, auto b) { return a + b; });
    }
};

template <class T>
struct Sub {
    static DEVICE void run(const MapArgs& args, auto& apply) {
        if constexpr (is_packable<T>)
            if (args.scale == 0) return apply.packed(packed_sub<T>);
        if constexpr (std::is_same_v<T, f16>) apply.packed(sub_halves);
        else apply_exactly<T>(args, apply, [](auto a, auto b) { return a - b; });
    }
};

template <class T>
struct Mul {
    static DEVICE void run(const MapArgs& args, auto& apply) {
        if constexpr (std::is_same_v<T, u16>) {
            // The product needs all 32 bits.
            const auto with = [&](auto scale) { apply([&](u16 a, u16 b) { return saturate_cast<u16>(scale(u32(a) * b)); }); };
            if (args.scale > 0) with(ScaleDown<u32>(args.scale, Rounding::NearestEven));
            else with(ScaleUp<u32>(args.scale));
        } else if constexpr (std::is_same_v<T, f16>) {
            apply.packed(mul_halves);
        } else {
            apply_exactly<T>(args, apply, [](auto a, auto b) { return a * b; });
        }
    }
};

template <class T>
struct Div {
    static DEVICE void run(const MapArgs& args, auto& apply) {
        if constexpr (std::is_same_v<T, i32>) {
            apply([&](i32 a, i32 b) {
                // A dividend of zero would take the division's slow branch.
                const f64 quotient = f64(a ? a : 1) / b * args.precise;
                return saturate_cast<i32>(args.mode == Rounding::TowardZero ? trunc(quotient) : args.mode == Rounding::NearestAway ? round(quotient) : quotient) & -i32(a != 0);
            });
        } else if constexpr (is_integer<T>) {
            // One Newton step gives IEEE's quotient for 16-bit operands, without its slow branch for zeros.
            apply_rounded<T>(args, apply, [&](f32 a, f32 b) {
                const f32 inverse = rough_inverse(b);
                return b == 0 ? (a + args.offset) * inverse : corrected_quotient(a, b, inverse);
            });
        } else {
            apply_in_f32<T>(args, apply, [](f32 a, f32 b) { return a / b; });
        }
    }
};

// A 16f image with 32f constants.
template <class T, char OPERATOR>
struct WithF32 {
    static DEVICE void run(const MapArgs& args, auto& apply) {
        apply_in_f32<T>(args, apply, [](f32 a, f32 b) { return OPERATOR == '+' ? a + b : OPERATOR == '-' ? a - b : a * b; });
    }
};

template <class T>
using AddF32 = WithF32<T, '+'>;
template <class T>
using SubF32 = WithF32<T, '-'>;
template <class T>
using MulF32 = WithF32<T, '*'>;
template <class T>
using DivF32 = Div<T>;

template <class T>
struct MulScale {
    static DEVICE void run(const MapArgs&, auto& apply) {
        if constexpr (sizeof(T) == 1) {
            apply.packed([](u32 a, u32 b) {
                // A product over 255 is the third byte of 257 times one more than it.
                const auto at = [&](int i) { return __dp4a(a, b & 0xffu << 8 * i, 1u) * 257; };
                return __byte_perm(__byte_perm(at(0), at(1), 0x62), __byte_perm(at(2), at(3), 0x62), 0x5410);
            });
        } else {
            apply([](T a, T b) {
                const u32 product = u32(a) * b;
                return T((product + 1 + (product >> 16)) >> 16);
            });
        }
    }
};
