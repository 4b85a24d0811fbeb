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

// For sums beyond 31 bits. The reciprocal is a shade too large, so a fused rounding takes ties away from zero.
DEVICE i32 divided_wide(f64 sum, const Quotient& by) { return __double2int_rz(fma(sum, by.reciprocal, by.rounder) - by.rounder); }
