// How far apart two elements are. Twin of distance.rs.
#pragma once

#include <base/compensated.cuh>

#include "terms.cuh"

// That of 64-bit integers is exact until it is rounded.
template <class T>
DEVICE auto difference(T a, T b) {
    if constexpr (std::is_same_v<T, i64>) return f64(u64(max(a, b)) - u64(min(a, b)));
    else return Linear<T>(a) - b;
}

// The squares of complex f64s could overflow or vanish, so only other complex numbers are compared by them.
template <class T>
constexpr bool has_squares = lanes_v<T> == 2 && !std::is_same_v<T, cf64>;

template <class T>
DEVICE f64 squared_distance(T a, T b) {
    const f64 re = to_f64(difference(a[0], b[0])), im = to_f64(difference(a[1], b[1]));
    return re * re + im * im;
}

// Its magnitude is the distance.
template <class T>
DEVICE auto distance(T a, T b) {
    if constexpr (lanes_v<T> == 1) {
        return difference(a, b);
    } else if constexpr (has_squares<T>) {
        return sqrt(squared_distance(a, b));
    } else {
        const f64 re = a[0] - b[0], im = a[1] - b[1], size = abs(re) + abs(im);
        const f64 down = size > 0x1p500 ? 0x1p-600 : size < 0x1p-500 ? 0x1p600 : 1;
        const f64 up = size > 0x1p500 ? 0x1p600 : size < 0x1p-500 ? 0x1p-600 : 1;
        return sqrt((re * down) * (re * down) + (im * down) * (im * down)) * up;
    }
}

// For integers of up to 16 bits, which are never near a tie, this gives a division's bits in far fewer steps.
DEVICE f64 short_quotient(f64 dividend, f64 divisor) {
    f64 reciprocal;
    asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(reciprocal) : "d"(divisor));
    reciprocal = fma(fma(-divisor, reciprocal, 1.0), reciprocal, reciprocal);
    const f64 rough = dividend * reciprocal;
    return fma(fma(-rough, divisor, dividend), reciprocal, rough);
}

// Its magnitude is the distance over the greater magnitude, or for `has_squares` the square of that.
template <class T>
DEVICE f64 relative_distance(T a, T b) {
    // Dividing zero takes the slow path of a division, and equal elements are common.
    if constexpr (has_squares<T>) {
        const f64 error = squared_distance(a, b);
        return error != 0 ? error / max(squared_distance(a, T{}), squared_distance(b, T{})) : 0;
    } else if constexpr (sizeof(T) <= 2) {
        return short_quotient(to_f64(a - b), to_f64(max(max(abs(i32(a)), abs(i32(b))), 1)));
    } else {
        const f64 error = distance(a, b);
        return error != 0 ? error / f64(max(abs(distance(a, T{})), abs(distance(b, T{})))) : 0;
    }
}

// Whether what follows takes the type.
template <class T>
constexpr bool has_narrow_parts = sizeof(element_t<T>) <= 4;

template <class T>
DEVICE u32 whole_gap(T a, T b) {
    if constexpr (std::is_signed_v<T>) return __sad(a, b, 0);
    else return __usad(a, b, 0);
}

// Squared, and so below 2^33.
DEVICE u64 whole_gap(ci16 a, ci16 b) {
    const u32 re = whole_gap(a[0], b[0]), im = whole_gap(a[1], b[1]);
    return u64(re * re) + im * im;
}

// The distance of two real numbers, exactly.
template <class T>
DEVICE Compensated compensated_gap(T a, T b) {
    if constexpr (std::is_same_v<T, f32>) return Compensated::sum(a, -b).magnitude();
    else if constexpr (sizeof(T) == 4) return Compensated::of(whole_gap(a, b));
    else return {as_f32(whole_gap(a, b))};
}

// NaN in place of a number whose `size` is so far from 1 that the last bits of its square might not fit an f32.
DEVICE Compensated if_moderate(Compensated number, f32 size) {
    return {size == 0 || (size > 0x1p-36f && size < 0x1p36f) ? number.high : NAN, number.low};
}

// That of two complex numbers, squared. It may be NaN where they are extreme.
template <class T>
DEVICE Compensated compensated_squared_gap(T a, T b) {
    const Compensated re = compensated_gap(a[0], b[0]), im = compensated_gap(a[1], b[1]);
    const Compensated square = (re * re + im * im).normalised();
    return std::is_same_v<T, cf32> ? if_moderate(square, re.high + im.high) : square;
}

// Like `relative_distance`. It too may be NaN.
template <class T>
DEVICE Compensated compensated_relative_gap(T a, T b) {
    const auto gap = [](T a, T b) {
        if constexpr (has_squares<T>) return compensated_squared_gap(a, b);
        else return compensated_gap(a, b);
    };
    if constexpr (std::is_same_v<T, f32>) {
        const f32 size = fmaxf(fabsf(a), fabsf(b));
        return if_moderate(gap(a, b) / Compensated{size == 0 ? 1 : size}, size);
    } else if constexpr (std::is_integral_v<T>) {
        return gap(a, b) / compensated_gap<std::make_unsigned_t<T>>(max(max(whole_gap(a, T{}), whole_gap(b, T{})), 1u), 0);
    } else {
        const Compensated of_a = gap(a, T{}), of_b = gap(b, T{}), size = of_a > of_b || isnan(of_a.high) ? of_a : of_b;
        const Compensated error = gap(a, b), ratio = error / Compensated{size.high == 0 ? 1 : size.high, size.low};
        return {ratio.high > 0x1p-72f || error.high == 0 ? ratio.high : NAN, ratio.low};
    }
}
