// Between Cartesian and polar coordinates. Twin of the folder polar.
#pragma once

#include <base/angle.cuh>
#include <declared/pointwise/polar.cuh>
#include <loops/map/map.cuh>

#include "real.cuh"

// Applies a function of two numbers to two planes, or to one image of pairs.
template <class T, bool OF_PAIRS>
DEVICE void apply_to_two(auto& apply, auto function) {
    if constexpr (OF_PAIRS) apply([&](Vec<T, 2> pair) { return function(pair[0], pair[1]); });
    else apply(function);
}

DEVICE f32 polar_magnitude(f32 x, f32 y, const PolarTerms& terms) {
    const f32 square = fmaf(x, x, y * y);
    return terms.squares_magnitudes ? square : square_root(square);
}

DEVICE f32 polar_angle(f32 x, f32 y, const PolarTerms& terms) {
    return fmaf(angle({x, y}), terms.unit, y != y ? y : y < 0 ? terms.turn : 0);
}

template <class T, bool OF_PAIRS>
struct ToPolarPart {
    static DEVICE void run(const PolarTerms& terms, auto& apply) {
        if (terms.is_angle) apply_to_two<T, OF_PAIRS>(apply, [&](T x, T y) { return polar_angle(x, y, terms); });
        else apply_to_two<T, OF_PAIRS>(apply, [&](T x, T y) { return polar_magnitude(x, y, terms); });
    }
};

template <class T, bool OF_PAIRS>
struct ToPolar {
    static DEVICE void run(const PolarTerms& terms, auto& apply) {
        apply_to_two<T, OF_PAIRS>(apply, [&](T x, T y) { return Vec<T, 2>{{polar_magnitude(x, y, terms), polar_angle(x, y, terms)}}; });
    }
};

// The terms of Taylor's series from that power on, over that power.
template <class T, int POWER, long long FACTORIAL, int COUNT = sizeof(T)>
DEVICE T taylor_tail(T square) {
    constexpr T COEFFICIENT = T(1.0 / FACTORIAL);
    if constexpr (COUNT == 1) return COEFFICIENT;
    else return fma(taylor_tail<T, POWER + 2, -FACTORIAL * (POWER + 1) * (POWER + 2), COUNT - 1>(square), square, COEFFICIENT);
}

template <class T, bool OF_PAIRS>
struct ToCart {
    static DEVICE void run(const PolarToCartSettings& settings, auto& apply) {
        constexpr f64 PI = 3.141592653589793;
        constexpr T REST_OF_QUARTER = sizeof(T) == 4 ? PI / 2 - f32(PI / 2) : 6.123233995736766e-17;
        const bool degrees = settings.degrees;
        const T per_unit = degrees ? T(1.0 / 90) : T(0.6366197723675814), radians = degrees ? T(PI / 180) : T(1);
        const T high = degrees ? T(90) : T(PI / 2), low = degrees ? T(0) : REST_OF_QUARTER;
        apply_to_two<T, OF_PAIRS>(apply, [&](T length, T angle) {
            const T quarters = rint(angle * per_unit), left = fma(-quarters, low, fma(-quarters, high, angle)) * radians;
            const T rest = fabs(left) > 1 ? copysign(T(1), left) : left, square = rest * rest;
            const T sine = fma(rest * square, taylor_tail<T, 3, -6>(square), rest), cosine = fma(square, taylor_tail<T, 2, -2>(square), T(1));
            const T quadrant = fma(rint(quarters * T(0.25)), T(-4), quarters), reach = quadrant < 0 || quadrant > 1 ? -length : length;
            const bool is_odd = fabs(quadrant) == 1;
            return Vec<T, 2>{{(is_odd ? -sine : cosine) * reach, (is_odd ? cosine : sine) * reach}};
        });
    }
};

// The loop tells planar outputs from pairs.
template <class T> using PlanesToPolarPart = ToPolarPart<T, false>;
template <class T> using PlanesToPolarPlanes = ToPolar<T, false>;
template <class T> using PlanesToPolarPairs = ToPolar<T, false>;
template <class T> using PairsToPolarPart = ToPolarPart<T, true>;
template <class T> using PairsToPolarPlanes = ToPolar<T, true>;
template <class T> using PairsToPolarPairs = ToPolar<T, true>;
template <class T> using PlanesToCartPlanes = ToCart<T, false>;
template <class T> using PlanesToCartPairs = ToCart<T, false>;
template <class T> using PairsToCartPlanes = ToCart<T, true>;
template <class T> using PairsToCartPairs = ToCart<T, true>;
