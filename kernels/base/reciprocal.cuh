// Quotients from a reciprocal, without the slow branch that `/` has.
#pragma once

#include "common.cuh"

DEVICE f32 rough_inverse(f32 divisor) {
    f32 inverse;
    asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(inverse) : "f"(divisor));
    return inverse;
}

// The product by `inverse`, corrected by its remainder.
DEVICE f32 corrected_quotient(f32 dividend, f32 divisor, f32 inverse) {
    const f32 near = dividend * inverse;
    return fmaf(fmaf(-divisor, near, dividend), inverse, near);
}

// It takes the steps of a correctly rounded division, without the branch for operands near the ends of f32's range.
struct Reciprocal {
    f32 divisor, inverse;

    DEVICE explicit Reciprocal(f32 divisor) : divisor(divisor), inverse(rough_inverse(divisor)) {
        inverse = fmaf(inverse, fmaf(-divisor, inverse, 1), inverse);
    }

    DEVICE bool is_sound() const { return (fabsf(divisor) > 0x1p-40f) & (fabsf(divisor) < 0x1p40f); }

    // Whether `times` gives its quotient, but for a zero's sign.
    static DEVICE bool takes(f32 dividend) { return !(fabsf(dividend) > 0x1p60f) & !((fabsf(dividend) < 0x1p-60f) & (dividend != 0)); }

    DEVICE f32 times(f32 dividend) const { return corrected_quotient(dividend, divisor, inverse); }
};
