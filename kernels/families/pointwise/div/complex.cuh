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

// Both of these find `dividend * 2^up / divisor` within one, or give false if that is well beyond an i32.
struct RoughInF64 {
    f64 inverse;

    DEVICE RoughInF64(u64 divisor, int up) {
        const f64 real = f64(divisor);
        asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(inverse) : "d"(real));
        inverse = fma(inverse, fma(-real, inverse, 1.0), inverse) * bit_cast<f64>(u64(1023 + up) << 52);
    }

    DEVICE bool operator()(u64 dividend, u32& nearest) const {
        const f64 raised = fma(f64(dividend), inverse, 0x1p52);
        nearest = __double2loint(raised);
        return __double2hiint(raised) == __double2hiint(0x1p52);
    }
};

struct RoughInF32 {
    Compensated inverse;

    static DEVICE Compensated near(u64 whole) {
        const Compensated upper = Compensated::of(whole >> 32);
        return (Compensated{upper.high * 0x1p32f, upper.low * 0x1p32f} + Compensated::of(u32(whole))).normalised();
    }

    DEVICE RoughInF32(u64 divisor, int up) : inverse(Compensated{bit_cast<f32>((127 + min(up, 100)) << 23)} / near(divisor)) {}

    DEVICE bool operator()(u64 dividend, u32& nearest) const {
        const Compensated quotient = near(dividend) * inverse;
        nearest = __float2uint_rn(quotient.high) + __float2int_rn(quotient.high - rintf(quotient.high) + quotient.low);
        return quotient.high < 0x1.8p31f;
    }
};

// Divides by a norm and by 2^scale, and saturates. Floats give a quotient within one, and its remainder's sign
// settles it. That remainder is less than the norm, so 64 bits of it are enough.
template <class Rough>
struct WideDivisor {
    u64 norm, raise;
    int down;
    Rough rough;

    // A dividend is at most 2^63, so a scale above 63 leaves no whole part.
    DEVICE WideDivisor(u64 divisor, int scale)
        : norm(divisor | (divisor == 0)), raise(abs(scale) < 64 ? u64(1) << max(-scale, 0) : 0), down(min(max(scale, 0), 63)), rough(norm, scale < 64 ? max(-scale, 0) : -64) {}

    // Without ROUNDS it truncates, in fewer steps.
    template <bool ROUNDS>
    DEVICE i32 into(ProductSum sum, Rounding rounding) const {
        const u64 dividend = sum.magnitude >> down;
        u32 nearest;
        const bool fits = rough(dividend, nearest);
        const u64 remainder = dividend * raise - nearest * norm;
        u32 quotient = nearest - (i64(remainder) < 0);
        if constexpr (ROUNDS) {
            // The bits that the scale dropped continue the remainder.
            const u64 dropped = sum.magnitude << 1 << (63 - down);
            const u64 twice = (i64(remainder) < 0 ? remainder + norm : remainder) << 1 | dropped >> 63;
            const bool tie_goes_up = rounding == Rounding::NearestAway || dropped << 1 != 0 || quotient & 1;
            quotient = min(quotient, 1u << 31) + (rounding != Rounding::TowardZero && twice > norm - tie_goes_up);
        }
        return from_magnitude<i32>(sum.negative, fits ? quotient : ~0u);
    }
};

template <class T>
struct Div<Vec<T, 2>> {
    using C = Vec<T, 2>;

    template <bool ROUNDS>
    static DEVICE void exactly(const RoundedScale& scaling, auto& apply) {
        apply([&](C a, C b) {
            const WideDivisor<std::conditional_t<HAS_FAST_F64, RoughInF64, RoughInF32>> divisor(u64(i64(b[0]) * b[0]) + u64(i64(b[1]) * b[1]), scaling.power.scale);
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
            const auto with = [&](auto quotient) {
                apply([&](C a, C b) {
                    const u32 norm = u32(b[0] * b[0]) + u32(b[1] * b[1]);
                    const auto part = [&](ProductSum sum) { return from_magnitude<i16>(sum.negative, quotient(sum.magnitude, norm)); };
                    return C{{part({a[0] * b[0], a[1] * b[1]}), part({a[1] * b[0], -(a[0] * b[1])})}};
                });
            };
            if (!HAS_FAST_F64) with_quotient(scaling, with);
            else if (scaling.power.scale != 0 || scaling.rounding != Rounding::TowardZero) exactly<true>(scaling, apply);
            else with([](u32 dividend, u32 norm) { return dividend / max(norm, 1u); });
        } else if (scaling.rounding == Rounding::TowardZero) {
            exactly<false>(scaling, apply);
        } else {
            exactly<true>(scaling, apply);
        }
    }
};
