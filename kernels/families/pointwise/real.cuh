// What is the same in f32 and f64. Twin of real.rs.
#pragma once

#include <base/common.cuh>

template <class T>
DEVICE T greater(T a, T b) {
    return a > b ? a : b;
}

// By Horner's rule, from the highest power's coefficient down.
template <class T>
DEVICE T polynomial(T x, auto highest, auto... lower) {
    T sum = highest;
    ((sum = fma(sum, x, T(lower))), ...);
    return sum;
}

// A power of two whose square brings a magnitude near 1, and its inverse.
template <class T>
struct Balance {
    T down, up;

    DEVICE explicit Balance(T magnitude) {
        using Bits = std::conditional_t<sizeof(T) == 4, u32, u64>;
        const Bits one = bit_cast<Bits>(T(1)), exponent = bit_cast<Bits>(T(INFINITY));
        const Bits root = ((bit_cast<Bits>(magnitude) & exponent) / 2 + one / 2) & exponent;
        down = bit_cast<T>(2 * one - root), up = bit_cast<T>(root);
    }
};

// sqrt takes a slow branch for zeros and negatives, which images are full of.
template <class T>
DEVICE T square_root(T x) {
    const T root = sqrt(x > 0 ? x : T(1));
    return x > 0 ? root : x == 0 ? x : T(NAN);
}

// So does a division for a dividend of zero. The divisor must be above zero.
template <class T>
DEVICE T over_positive(T dividend, T divisor) {
    const T quotient = (dividend == 0 ? T(1) : dividend) / divisor;
    return dividend == 0 && divisor == divisor ? dividend : quotient;
}
