// Exact quotients of integer sums. Twin of division.rs.
#pragma once

#include <base/common.cuh>
#include <declared/filter/division.cuh>

// A sum over the divisor's magnitude, toward zero. `bias` is added to the sum's magnitude.
template <bool SIGNED>
DEVICE i32 divided(i32 sum, i32 bias, const Divisor& divisor) {
    if constexpr (!SIGNED) return quotient(max(sum + bias, 0), divisor);
    const i32 magnitude = quotient(abs(sum) + bias, divisor);
    return sum < 0 ? -magnitude : magnitude;
}

// The bits of a number below 2^23 are also a subnormal float, so one product, rounded toward zero, divides
// it exactly.
DEVICE i32 divided_as_float(f32 sum, const Quotient& by) { return __float_as_int(__fmul_rz(sum, by.reciprocal_above)); }

// An integer that is added to these bits makes a float that is 2^23 more, or one below 2^23 if it is negative.
constexpr i32 RAISED_ZERO = 0x4b000000;

// What truncates to the quotient of such a sum, or is negative with it.
DEVICE f32 divided_from_raised(i32 sum, const Quotient& by) { return __fmaf_rz(__int_as_float(sum), by.reciprocal_above, -0x1p23f * by.reciprocal_above); }

DEVICE i32 sign_of(const Quotient& by) { return __double2hiint(by.reciprocal) < 0 ? -1 : 1; }

// For sums beyond 31 bits, and results of at most 16. The nearest integer to a rough quotient is the whole one or one more,
// which the remainder's low word shows. Most GPUs are slow in f64.
DEVICE i32 divided_wide(i64 sum, const Quotient& by) {
    const u64 magnitude = max(abs(sum) + by.bias, 0LL);
    const f32 rough = fmaf(f32(u32(magnitude >> 32)), 0x1p32f, f32(u32(magnitude))) * by.reciprocal_above;
    const u32 near = __float2uint_rn(fminf(rough, 0x1p17f));
    const i32 whole = near + (i32(u32(magnitude) - near * by.divisor.value) >> 31);
    return (sum < 0) == (sign_of(by) < 0) ? whole : -whole;
}
