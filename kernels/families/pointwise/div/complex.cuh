// Quotients of complex elements.
#pragma once

#include "../complex.cuh"
#include "../real.cuh"
#include "real.cuh"

DEVICE cf32 divide(cf32 a, cf32 b) {
    const f32 norm = fmaf(b[0], b[0], b[1] * b[1]);
    const f32 re = fmaf(a[0], b[0], a[1] * b[1]), im = fmaf(a[1], b[0], -(a[0] * b[1]));
    // Zeros, NaNs and denormals can fill whole parts of images, and would take the division's slow branch.
    const Reciprocal reciprocal(norm);
    if (reciprocal.is_sound() & Reciprocal::takes(re) & Reciprocal::takes(im)) return {{copysignf(reciprocal.times(re), re), copysignf(reciprocal.times(im), im)}};
    // In f64 no operand is extreme. The correction matters only for ties, which denormal quotients have.
    const f64 inverse = 1 / f64(norm);
    const auto part = [&](f64 dividend) {
        const f64 rough = dividend * inverse, corrected = fma(fma(-f64(norm), rough, dividend), inverse, rough);
        return f32(fabs(corrected) > 0 ? corrected : rough);
    };
    return {{part(re), part(im)}};
}

DEVICE cf64 divide(cf64 a, cf64 b) {
    const f64 norm = fma(b[0], b[0], b[1] * b[1]);
    return {{fma(a[0], b[0], a[1] * b[1]) / norm, fma(a[1], b[0], -(a[0] * b[1])) / norm}};
}

// Both are brought near 1 by powers of two, so that no product overflows or vanishes unless the quotient does.
template <class T>
DEVICE Vec<T, 2> divide_balanced(Vec<T, 2> a, Vec<T, 2> b) {
    const Balance<T> of_a(greater(fabs(a[0]), fabs(a[1]))), of_b(greater(fabs(b[0]), fabs(b[1])));
    const auto twice = [](Vec<T, 2> z, T factor) { return Vec<T, 2>{{z[0] * factor * factor, z[1] * factor * factor}}; };
    return twice(divide(twice(a, of_a.down), twice(b, of_b.down)), of_a.up * of_b.down);
}

DEVICE ci16 scaled(cf32 value, f32 factor) { return saturate_cast<i16>(cf32{{value[0] * factor, value[1] * factor}}); }

// Divides by a norm and by 2^scale, and saturates. `f64` gives a quotient within one, and its remainder's sign
// settles it. That remainder is less than the norm, so 64 bits of it are enough.
struct WideDivisor {
    u64 norm, raise;
    int down;
    f64 inverse;

    DEVICE WideDivisor(u64 divisor, int scale) : norm(divisor | (divisor == 0)), down(min(max(scale, 0), 63)) {
        const int up = max(-scale, 0);
        const f64 real = f64(norm), power = scale < 64 ? bit_cast<f64>(u64(1023 + up) << 52) : 0;
        raise = abs(scale) < 64 ? u64(1) << up : 0;
        asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(inverse) : "d"(real));
        inverse = fma(inverse, fma(-real, inverse, 1.0), inverse) * power;
    }

    // Without ROUNDS it truncates, in fewer steps.
    template <bool ROUNDS>
    DEVICE i32 into(ProductSum sum, Rounding rounding) const {
        const u64 dividend = sum.magnitude >> down;
        const f64 raised = fma(f64(dividend), inverse, 0x1p52);
        const u32 nearest = __double2loint(raised);
        const u64 remainder = dividend * raise - nearest * norm;
        u32 quotient = nearest - (i64(remainder) < 0);
        if constexpr (ROUNDS) {
            // The bits that the scale dropped continue the remainder.
            const u64 dropped = sum.magnitude << 1 << (63 - down);
            const u64 twice = (i64(remainder) < 0 ? remainder + norm : remainder) << 1 | dropped >> 63;
            const bool tie_goes_up = rounding == Rounding::NearestAway || dropped << 1 != 0 || quotient & 1;
            quotient = min(quotient, 1u << 31) + (rounding != Rounding::TowardZero && twice > norm - tie_goes_up);
        }
        return from_magnitude<i32>(sum.negative, __double2hiint(raised) == __double2hiint(0x1p52) ? quotient : ~0u);
    }
};

template <class T>
struct Div<Vec<T, 2>> {
    using C = Vec<T, 2>;

    template <bool ROUNDS>
    static DEVICE void exactly(const RoundedScale& scaling, auto& apply) {
        apply([&](C a, C b) {
            const WideDivisor divisor(u64(i64(b[0]) * b[0]) + u64(i64(b[1]) * b[1]), scaling.power.scale);
            const ProductSum re(i64(a[0]) * b[0], i64(a[1]) * b[1]), im(i64(a[1]) * b[0], -(i64(a[0]) * b[1]));
            return C{{saturate_cast<T>(divisor.into<ROUNDS>(re, scaling.rounding)), saturate_cast<T>(divisor.into<ROUNDS>(im, scaling.rounding))}};
        });
    }

    static DEVICE void run(const DivTerms& terms, auto& apply) {
        const RoundedScale& scaling = terms.scaling;
        if constexpr (!is_integer<T>) {
            apply(divide_balanced<T>);
        } else if constexpr (std::is_same_v<T, i16>) {
            if (scaling.power.scale != 0 && scaling.rounding == Rounding::NearestEven)
                return apply([&](C a, C b) { return scaled(divide(saturate_cast<f32>(a), saturate_cast<f32>(b)), scaling.power.factor); });
            if (HAS_FAST_F64 && (scaling.power.scale != 0 || scaling.rounding != Rounding::TowardZero)) return exactly<true>(scaling, apply);
            with_quotient(scaling, [&](auto quotient) {
                apply([&](C a, C b) {
                    const u32 norm = u32(b[0] * b[0]) + u32(b[1] * b[1]);
                    const auto part = [&](ProductSum sum) { return from_magnitude<i16>(sum.negative, quotient(sum.magnitude, norm)); };
                    return C{{part({a[0] * b[0], a[1] * b[1]}), part({a[1] * b[0], -(a[0] * b[1])})}};
                });
            });
        } else if (scaling.rounding == Rounding::TowardZero) {
            exactly<false>(scaling, apply);
        } else {
            exactly<true>(scaling, apply);
        }
    }
};
