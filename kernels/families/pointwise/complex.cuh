// Twin of core's ops/complex.rs.
#pragma once

#include "arithmetic.cuh"

template <class T>
DEVICE void apply_to_parts(const MapArgs& args, auto& apply, auto function) {
    using C = Vec<T, 2>;
    if constexpr (is_integer<T>) {
        using W = wide_t<T>;
        with_scale<T, W>(args.scale, [&](auto scale) {
            apply([&](C a, C b) { return C{{saturate_wide<T>(scale(function(W(a[0]), W(b[0])))), saturate_wide<T>(scale(function(W(a[1]), W(b[1]))))}}; });
        });
    } else {
        apply([&](C a, C b) { return C{{function(a[0], b[0]), function(a[1], b[1])}}; });
    }
}

template <class T>
struct Add<Vec<T, 2>> {
    static DEVICE void run(const MapArgs& args, auto& apply) {
        apply_to_parts<T>(args, apply, [](auto a, auto b) { return a + b; });
    }
};

template <class T>
struct Sub<Vec<T, 2>> {
    static DEVICE void run(const MapArgs& args, auto& apply) {
        apply_to_parts<T>(args, apply, [](auto a, auto b) { return a - b; });
    }
};

// A sum of two products of i32s. It reaches 2^63 but not -2^63, so its sign is kept apart.
struct ProductSum {
    bool negative;
    u64 magnitude;

    DEVICE ProductSum(i64 first, i64 second) {
        const u64 sum = u64(first) + u64(second);
        negative = sum > u64(1) << 63;
        magnitude = negative ? 0 - sum : sum;
    }
};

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

DEVICE ci16 scaled(cf32 value, f32 factor) { return saturate_cast<i16>(cf32{{value[0] * factor, value[1] * factor}}); }

template <class T>
struct Mul<Vec<T, 2>> {
    using C = Vec<T, 2>;

    static DEVICE void run(const MapArgs& args, auto& apply) {
        const auto exactly = [&](auto scale) {
            apply([&](C a, C b) {
                const ProductSum re(i64(a[0]) * b[0], -(i64(a[1]) * b[1])), im(i64(a[0]) * b[1], i64(a[1]) * b[0]);
                return C{{from_magnitude<T>(re.negative, scale(re.magnitude)), from_magnitude<T>(im.negative, scale(im.magnitude))}};
            });
        };
        if constexpr (std::is_same_v<T, f32>) {
            apply([](C a, C b) { return C{{fmaf(a[0], b[0], -(a[1] * b[1])), fmaf(a[1], b[0], a[0] * b[1])}}; });
        } else if constexpr (std::is_same_v<T, i16>) {
            if (args.scale == 0) {
                // Only (-32768 - 32768i) squared overflows, and 2^31 - 1 saturates just as well.
                return apply([](C a, C b) { return saturate_cast<i16>(ci32{{a[0] * b[0] - a[1] * b[1], min(a[0] * b[1], (1 << 30) - 1 + (a[1] * b[0] < 0)) + a[1] * b[0]}}); });
            }
            const auto with = [&](auto scale) {
                // A sum of two products has a magnitude of at most 2^31.
                const auto part = [&](i32 first, i32 second) {
                    const bool negative = first < -second;
                    const u32 sum = u32(first) + u32(second);
                    return from_magnitude<T>(negative, scale(negative ? -sum : sum));
                };
                apply([&](C a, C b) { return C{{part(a[0] * b[0], -(a[1] * b[1])), part(a[0] * b[1], a[1] * b[0])}}; });
            };
            if (args.scale > 0) with(ScaleDown<u32>(args.scale, Rounding::NearestEven));
            else with(ScaleUp<u32>(args.scale));
        } else if (args.scale > 0) {
            exactly(ScaleDown<u64>(args.scale, Rounding::NearestEven));
        } else {
            exactly(ScaleUp<u64>(args.scale));
        }
    }
};

// Divides by a norm and by 2^scale, truncates and saturates. `f64` gives a quotient within one, and its remainder's sign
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

    DEVICE i32 into(ProductSum sum) const {
        const u64 dividend = sum.magnitude >> down;
        const f64 raised = fma(f64(dividend), inverse, 0x1p52);
        const u32 nearest = __double2loint(raised), quotient = nearest - (i64(dividend * raise - nearest * norm) < 0);
        return from_magnitude<i32>(sum.negative, __double2hiint(raised) == __double2hiint(0x1p52) ? quotient : ~0u);
    }
};

template <class T>
struct Div<Vec<T, 2>> {
    using C = Vec<T, 2>;

    static DEVICE void run(const MapArgs& args, auto& apply) {
        if constexpr (std::is_same_v<T, f32>) {
            apply(divide);
        } else if constexpr (std::is_same_v<T, i16>) {
            if (args.scale != 0) return apply([&](C a, C b) { return scaled(divide(saturate_cast<f32>(a), saturate_cast<f32>(b)), args.factor); });
            apply([](C a, C b) {
                const u32 norm = max(u32(b[0] * b[0]) + u32(b[1] * b[1]), 1u);
                const auto part = [&](ProductSum sum) { return from_magnitude<i16>(sum.negative, u32(sum.magnitude) / norm); };
                return C{{part({a[0] * b[0], a[1] * b[1]}), part({a[1] * b[0], -(a[0] * b[1])})}};
            });
        } else {
            apply([&](C a, C b) {
                const WideDivisor divisor(u64(i64(b[0]) * b[0]) + u64(i64(b[1]) * b[1]), args.scale);
                const ProductSum re(i64(a[0]) * b[0], i64(a[1]) * b[1]), im(i64(a[1]) * b[0], -(i64(a[0]) * b[1]));
                return C{{divisor.into(re), divisor.into(im)}};
            });
        }
    }
};

template <class T>
struct MagnitudeSqr {
    static DEVICE void run(const MapArgs&, auto& apply) {
        apply([](cf32 z) { return fmaf(z[0], z[0], z[1] * z[1]); });
    }
};

template <class T>
struct Magnitude {
    static DEVICE void run(const MapArgs&, auto& apply) {
        apply([](cf32 z) { return sqrtf(fmaf(z[0], z[0], z[1] * z[1])); });
    }
};
