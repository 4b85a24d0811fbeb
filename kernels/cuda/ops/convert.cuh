// Twin of core's ops/convert.rs.
#pragma once

#include "scale.cuh"

template <class S, class D>
struct Convert {
    static DEVICE void run(const MapArgs&, auto& apply) {
        apply([](S x) { return saturate_cast<D>(x); });
    }
};

template <class S, class D>
struct ConvertRounded {
    static DEVICE void run(const MapArgs& args, auto& apply) {
        const auto with = [&](auto shift) {
            apply([&](S x) {
                if constexpr (std::is_signed_v<S>) return from_magnitude<D>(x < 0, shift(x < 0 ? 0 - u32(x) : u32(x)));
                else return from_magnitude<D>(false, shift(u32(x)));
            });
        };
        if (args.scale > 0) with(ShiftRight<u32>(args.scale, args.mode));
        else with(ShiftLeft<u32>(args.scale));
    }
};

template <class D>
struct ConvertRounded<f32, D> {
    static DEVICE void run(const MapArgs& args, auto& apply) {
        if (args.mode == ROUND_EVEN) apply([&](f32 x) { return saturate_cast<D>(x * args.factor); });
        else if (args.mode == ROUND_AWAY) apply([&](f32 x) { return away(x * args.factor); });
        else apply([&](f32 x) { return toward_zero(x * args.factor); });
    }

    static DEVICE D away(f32 x) {
        // Setting the last bit tips a tie outwards, and moves nothing else across a boundary.
        if constexpr (std::is_same_v<D, f16>) return saturate_cast<f16>(isfinite(x) ? bit_cast<f32>(bit_cast<u32>(x) | 1) : x);
        else return toward_zero(x + copysignf(0x1.fffffep-2f, x));
    }

    static DEVICE D toward_zero(f32 x) {
        if constexpr (std::is_same_v<D, f16>) {
            u32 bits;
            asm(OXPP_TO_HALF_BITS("rz", "f32") : "=r"(bits) : "f"(x));
            return {u16(bits)};
        } else if constexpr (std::is_signed_v<D>) {
            return saturate_cast<D>(__float2int_rz(x));
        } else {
            return saturate_cast<D>(__float2uint_rz(x));
        }
    }
};
