// Exact quotients of 32-bit magnitudes, in integers.
#pragma once

#include <base/reciprocal.cuh>

#include "../scale.cuh"

// The most bits of a quotient's fraction that one step in f32 finds.
constexpr int FRACTION_BITS = 20;

// Calls `use(divide)`, with `divide(a, b)` being a / b * 2^-scale, rounded and saturated. Neither may be above 2^31, and
// 0 / 0 is 0. With a scale below -FRACTION_BITS, results above 2^20 are not to be relied on.
DEVICE void with_quotient(const RoundedScale& scaling, auto use) {
    const int scale = scaling.power.scale;
    const auto guarded = [&](auto divide) { use([&](u32 a, u32 b) { return divide(a, max(b, 1u)) | -u32((b == 0) & (a != 0)); }); };
    if (scale > 0) {
        const ScaleDown<u32> down(scale, scaling.rounding);
        return guarded([&](u32 a, u32 b) { return down(a / b, a % b != 0); });
    }
    if (scale == 0 && scaling.rounding == Rounding::TowardZero) return guarded([](u32 a, u32 b) { return a / b; });
    const u32 away = scaling.rounding == Rounding::NearestAway, twice = scaling.rounding == Rounding::TowardZero ? 0 : 2;
    const auto carry = [&](u32 quotient, u32 remainder, u32 b) { return twice * remainder + ((quotient | away) & 1) > b; };
    if (scale == 0) return guarded([&](u32 a, u32 b) { return a / b + carry(a / b, a % b, b); });

    const int bits = min(-scale, FRACTION_BITS);
    const ScaleUp<u32> raise(scale + bits);
    // Slightly small, so that the estimate is right or one short.
    const f32 factor = f32(1 << bits) * (1 - 0x1p-21f);
    guarded([&](u32 unraised, u32 b) {
        const u32 a = raise(unraised), whole = a / b, left = a % b;
        const u32 estimate = __float2uint_rz(f32(left) * factor * rough_inverse(b)), rest = (left << bits) - estimate * b;
        const u32 fraction = estimate + (rest >= b);
        return whole >> (31 - bits) ? ~0u : (whole << bits) + fraction + carry(fraction, min(rest, rest - b), b);
    });
}

// Applies that to two signed integers.
template <class D>
DEVICE void apply_quotient(const RoundedScale& scaling, auto& apply) {
    with_quotient(scaling, [&](auto divide) {
        apply([&](i32 a, i32 b) { return from_magnitude<D>((a ^ b) < 0, divide(__sad(a, 0, 0), __sad(b, 0, 0))); });
    });
}
