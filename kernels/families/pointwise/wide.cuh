// Arithmetic in 64 bits, for the types that do not fit the narrower kind. Twin of wide.rs.
#pragma once

#include <base/compensated.cuh>
#include <climits>

#include "scale.cuh"

template <class D>
DEVICE D nearest(f64 x) {
    if constexpr (std::is_same_v<D, i64>) return x == x ? __double2ll_rn(x) : 0;
    else return saturate_cast<D>(x);
}

template <class D>
DEVICE D saturated(i64 x) {
    if constexpr (std::is_same_v<D, i64>) return x;
    else return saturate_wide<D>(x);
}

template <class D>
DEVICE D from_f64_rounded(f64 value, const RoundedScale& scaling) {
    f64 scaled = value * scaling.power.wide_factor;
    if (is_integer<D> && scaling.rounding != Rounding::NearestEven)
        scaled = trunc(scaled + copysign(scaling.rounding == Rounding::NearestAway ? 0x1.fffffffffffffp-2 : 0.0, scaled));
    return nearest<D>(scaled);
}

// Applies a function that takes and gives f64. Its result is scaled and rounded.
template <class D>
DEVICE void apply_in_f64(const RoundedScale& scaling, auto& apply, auto function) {
    apply([&](auto... x) { return from_f64_rounded<D>(function(f64(x)...), scaling); });
}

// As a call it stays a branch, and only the elements that need it pay for it.
template <class D>
__device__ __noinline__ D seldom_in_f64(RoundedScale scaling, auto function, i32 x) {
    return from_f64_rounded<D>(function(f64(x)), scaling);
}

// A value in f32, which is within 2^-21 of the true one.
struct Estimate {
    f32 value;
    bool is_exact = false;
};

// The same results for a function of an i32 that has an `estimate`. That settles all but those near a step, unless they
// are scaled up so far that most are.
template <class D>
DEVICE void apply_estimated(const RoundedScale& scaling, auto& apply, auto estimate, auto function) {
    if (HAS_FAST_F64 || scaling.power.scale < -8) return apply_in_f64<D>(scaling, apply, function);
    apply([&](i32 x) {
        const Estimate near = estimate(x);
        const f32 doubt = near.is_exact ? 0 : 0x1p-20f;
        const D least = from_f32_rounded<D>(near.value * (1 - doubt), scaling);
        return least == from_f32_rounded<D>(near.value * (1 + doubt), scaling) ? least : seldom_in_f64<D>(scaling, function, x);
    });
}

// Saturating `x * 2^-scale` for scale <= 0.
DEVICE i64 scaled_up(i64 x, int scale) {
    const int count = min(-scale, 63);
    return x > LLONG_MAX >> count ? LLONG_MAX : max(x, LLONG_MIN >> count) << count;
}

// Calls `use(scale)`, with `scale(x)` being x * 2^-exponent, rounded and saturated.
DEVICE void with_exact_scale(int exponent, Rounding rounding, auto use) {
    if (exponent == 0) return use([](i64 x) { return x; });
    if (exponent < 0) return use([&](i64 x) { return scaled_up(x, exponent); });
    const ScaleDown<u64> down(exponent, rounding);
    use([&](i64 x) {
        const i64 magnitude = down(x < 0 ? 0 - u64(x) : u64(x));
        return x < 0 ? -magnitude : magnitude;
    });
}

// Applies a function whose result is an exact i64, which is then scaled, rounded and saturated.
template <class D>
DEVICE void apply_in_i64(int exponent, Rounding rounding, auto& apply, auto function) {
    with_exact_scale(exponent, rounding, [&](auto scale) { apply([&](auto... x) { return saturated<D>(scale(function(i64(x)...))); }); });
}
