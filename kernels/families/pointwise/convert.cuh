// Changing the element type.
#pragma once

#include "wide.cuh"

template <class S, class D>
struct Convert {
    static DEVICE void run(const RoundedScale& scaling, auto& apply) {
        if constexpr (is_integer<S> && !is_integer<D>) apply([&](S x) { return to_f32(x) * scaling.power.factor; });
        else apply([](S x) { return saturate_cast<D>(x); });
    }
};

template <class S, class D>
struct ConvertWide {
    static DEVICE void run(const RoundedScale& scaling, auto& apply) {
        if constexpr (is_integer<S> && is_integer<D>) apply_in_i64<D>(scaling.power.scale, scaling.rounding, apply, [](i64 x) { return x; });
        else apply_in_f64<D>(scaling, apply, [](f64 x) { return x; });
    }
};

template <class S, class D>
struct ConvertRounded {
    static DEVICE void run(const RoundedScale& scaling, auto& apply) {
        const auto with = [&](auto shift) {
            apply([&](S x) {
                if constexpr (std::is_signed_v<S>) return from_magnitude<D>(x < 0, shift(x < 0 ? 0 - u32(x) : u32(x)));
                else return from_magnitude<D>(false, shift(u32(x)));
            });
        };
        if (scaling.power.scale > 0) with(ScaleDown<u32>(scaling.power.scale, scaling.rounding));
        else with(ScaleUp<u32>(scaling.power.scale));
    }
};

template <class D>
struct ConvertRounded<f32, D> {
    static DEVICE void run(const RoundedScale& scaling, auto& apply) {
        apply_rounded<D>(scaling, apply, [](f32 x) { return x; });
    }
};

template <>
struct ConvertRounded<f32, f16> {
    static DEVICE void run(const RoundedScale& scaling, auto& apply) {
        if (scaling.rounding == Rounding::NearestEven) return apply([](f32 x) { return saturate_cast<f16>(x); });
        // Setting the last bit tips a tie outwards, and moves nothing else across a boundary.
        if (scaling.rounding == Rounding::NearestAway) return apply([](f32 x) { return saturate_cast<f16>(isfinite(x) ? bit_cast<f32>(bit_cast<u32>(x) | 1) : x); });
        apply([](f32 x) {
            u32 bits;
            asm(OXPP_TO_HALF_BITS("rz", "f32") : "=r"(bits) : "f"(x));
            return f16{u16(bits)};
        });
    }
};
