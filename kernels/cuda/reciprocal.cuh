// Several quotients from one reciprocal.
#pragma once

#include "common.cuh"

// It takes the steps of a correctly rounded division, without the branch for operands near the ends of f32's range.
struct Reciprocal {
    f32 divisor, inverse;

    DEVICE explicit Reciprocal(f32 divisor) : divisor(divisor) {
        asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(inverse) : "f"(divisor));
        inverse = fmaf(inverse, fmaf(-divisor, inverse, 1), inverse);
    }

    DEVICE bool is_sound() const { return (fabsf(divisor) > 0x1p-40f) & (fabsf(divisor) < 0x1p40f); }

    // Whether `times` gives its quotient, but for a zero's sign.
    static DEVICE bool takes(f32 dividend) { return !(fabsf(dividend) > 0x1p60f) & !((fabsf(dividend) < 0x1p-60f) & (dividend != 0)); }

    DEVICE f32 times(f32 dividend) const { return fmaf(fmaf(-divisor, dividend * inverse, dividend), inverse, dividend * inverse); }
};
