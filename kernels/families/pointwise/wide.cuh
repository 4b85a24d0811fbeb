// Arithmetic in 64 bits, for the types that do not fit the narrower kind. Twin of wide.rs.
#pragma once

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

// Applies a function that takes and gives f64. Its result is scaled and rounded.
template <class D>
DEVICE void apply_in_f64(const RoundedScale& scaling, auto& apply, auto function) {
    apply([&](auto... x) {
        f64 scaled = function(f64(x)...) * scaling.power.wide_factor;
        if (is_integer<D> && scaling.rounding != Rounding::NearestEven)
            scaled = trunc(scaled + copysign(scaling.rounding == Rounding::NearestAway ? 0x1.fffffffffffffp-2 : 0.0, scaled));
        return nearest<D>(scaled);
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
