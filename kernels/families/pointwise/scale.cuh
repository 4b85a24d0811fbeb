// Multiplying by a power of two, and rounding.
#pragma once

#include <base/numeric.cuh>
#include <declared/pointwise/scale.cuh>
#include <loops/map/map.cuh>

// Applies an f32 function to the inputs. An integer result is scaled by `power` first. Doubles stay doubles.
template <class T, class Apply, class Function>
DEVICE void apply_in_f32(const PowerOfTwo& power, Apply& apply, Function function) {
    if constexpr (is_integer<T>) apply([&](auto... x) { return saturate_cast<T>(function(to_f32(x)...) * power.factor); });
    else if constexpr (std::is_same_v<T, f16>) apply.halved([&](auto... x) { return function(to_f32(x)...); });
    else if constexpr (std::is_same_v<T, f64>) apply(function);
    else apply([&](auto... x) { return function(to_f32(x)...); });
}

// `apply_in_f32` for an integer result that is rounded as asked.
template <class T, class Apply, class Function>
DEVICE void apply_rounded(const RoundedScale& scaling, Apply& apply, Function function) {
    if (scaling.rounding == Rounding::NearestEven) return apply_in_f32<T>(scaling.power, apply, function);
    if (scaling.rounding == Rounding::NearestAway) return apply([&](auto... x) { return round_away<T>(function(to_f32(x)...) * scaling.power.factor); });
    apply([&](auto... x) { return truncate<T>(function(to_f32(x)...) * scaling.power.factor); });
}

// The same for one result, where a function gives several.
template <class T>
DEVICE T from_f32_rounded(f32 value, const RoundedScale& scaling) {
    const f32 scaled = value * scaling.power.factor;
    if (scaling.rounding == Rounding::NearestEven) return saturate_cast<T>(scaled);
    return truncate<T>(scaling.rounding == Rounding::NearestAway ? raised_by_half(scaled) : scaled);
}

// Calls `use(scale)`, with `scale(x)` being x * 2^-exponent, ties to even, and yet to saturate to a T.
// A W holds twice x.
template <class T, class W, class Use>
DEVICE void with_scale(int exponent, Use use) {
    constexpr int BITS = 8 * sizeof(T);
    if (exponent == 0) return use([](W x) { return x; });
    if (exponent < 0) {
        const int count = min(-exponent, BITS);
        const W limit = W(1) << (BITS + 1 - count);
        return use([=](W x) { return min(max(x, -limit), limit) << count; });
    }
    const int count = min(exponent, int(8 * sizeof(W) - 1));
    const W bias = (W(1) << (count - 1)) - 1;
    use([=](W x) { return (x + bias + (x >> count & 1)) >> count; });
}

template <class T, class W>
DEVICE T saturate_wide(W x) {
    return T(min(max(x, W(lowest<T>)), W(highest<T>)));
}

// Exact `magnitude * 2^-scale` for scale > 0, rounded.
template <class U>
struct ScaleDown {
    static constexpr int BITS = 8 * sizeof(U);
    int less_one;
    U mask, half, away;

    DEVICE ScaleDown(int scale, Rounding rounding)
        : less_one(min(scale, BITS) - 1),
          mask(~U(0) >> (BITS - 1 - less_one)),
          half(scale > BITS || rounding == Rounding::TowardZero ? ~U(0) : U(1) << less_one),
          away(rounding == Rounding::NearestAway) {
        if (half == ~U(0)) mask = 0;
    }

    // If the magnitude has lost a fraction, it is no tie.
    DEVICE U operator()(U magnitude, bool has_fraction = false) const {
        const U quotient = magnitude >> 1 >> less_one;
        return quotient + ((magnitude & mask) > half - ((quotient | away | has_fraction) & 1));
    }
};

// Saturating `magnitude * 2^-scale` for scale <= 0.
template <class U>
struct ScaleUp {
    int count;
    U limit;

    DEVICE explicit ScaleUp(int scale) : count(-max(scale, 1 - int(8 * sizeof(U)))), limit(count == -scale ? ~U(0) >> count : 0) {}

    DEVICE U operator()(U magnitude) const { return magnitude > limit ? ~U(0) : magnitude << count; }
};

template <class T, class U>
DEVICE T from_magnitude(bool negative, U magnitude) {
    return negative ? T(0 - min(magnitude, U(-lowest<T>))) : T(min(magnitude, U(highest<T>)));
}
