// Multiplying by a power of two and rounding, as the `Sfs` functions do. Twin of core's ops/scale.rs.
#pragma once

#include "../loops/map.cuh"

template <class T>
constexpr bool is_integer = std::is_integral_v<T>;

template <class T>
DEVICE f32 to_f32(T value) {
    return saturate_cast<f32>(value);
}

// Applies an f32 function to the inputs. An integer result is scaled by `args.factor` first.
template <class T, class Apply, class Function>
DEVICE void apply_in_f32(const MapArgs& args, Apply& apply, Function function) {
    if constexpr (is_integer<T>) apply([&](auto... x) { return saturate_cast<T>(function(to_f32(x)...) * args.factor); });
    else apply([&](auto... x) { return saturate_cast<T>(function(to_f32(x)...)); });
}

// Exact `magnitude * 2^-scale` for scale > 0, rounded by a ROUND_ mode.
template <class U>
struct ShiftRight {
    static constexpr int BITS = 8 * sizeof(U);
    int less_one;
    U mask, half, away;

    DEVICE ShiftRight(int scale, u32 mode)
        : less_one(min(scale, BITS) - 1),
          mask(~U(0) >> (BITS - 1 - less_one)),
          half(scale > BITS || mode == ROUND_ZERO ? ~U(0) : U(1) << less_one),
          away(mode == ROUND_AWAY) {
        if (half == ~U(0)) mask = 0;
    }

    DEVICE U operator()(U magnitude) const {
        const U quotient = magnitude >> 1 >> less_one;
        return quotient + ((magnitude & mask) > half - ((quotient | away) & 1));
    }
};

// Saturating `magnitude * 2^-scale` for scale <= 0.
template <class U>
struct ShiftLeft {
    int count;
    U limit;

    DEVICE explicit ShiftLeft(int scale) : count(-max(scale, 1 - int(8 * sizeof(U)))), limit(count == -scale ? ~U(0) >> count : 0) {}

    DEVICE U operator()(U magnitude) const { return magnitude > limit ? ~U(0) : magnitude << count; }
};

template <class T, class U>
DEVICE T from_magnitude(bool negative, U magnitude) {
    return negative ? T(0 - min(magnitude, U(-lowest<T>))) : T(min(magnitude, U(highest<T>)));
}
