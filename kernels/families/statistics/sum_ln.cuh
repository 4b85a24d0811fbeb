// Sums of logarithms, as the logarithm of a product whose exponent is kept apart. Twin of sum_ln.rs.
#pragma once

#include "report.cuh"

template <class T>
struct ReduceSumLn : Reducer<ReduceSumLn<T>, T, 1, Reach::FLAT> {
    using Report = ReportSums<f64, 1, 1>;
    using Real = std::conditional_t<sizeof(T) == 8, f64, f32>;
    // `shrunk` is finite if the factors are.
    f64 mantissa = 1, shrunk = 0;
    Real least = 1;
    i64 exponent = 0;

    DEVICE void add(T x, T, u32, u32) {
        constexpr int HALF_ROOT = 0x3fe6a09e;
        const int shift = sizeof(T) < 8 ? 0 : x < 1 ? -64 : 64;
        const f64 factor = f64(x) * __hiloint2double((1023 - shift) << 20, 0), product = mantissa * factor;
        const int own = (__double2hiint(product) - HALF_ROOT) >> 20;
        mantissa = __hiloint2double(__double2hiint(product) - (own << 20), __double2loint(product));
        exponent += own + shift;
        least = fmin(least, Real(x));
        if constexpr (std::is_floating_point_v<T>) shrunk += factor;
    }

    DEVICE Sums<f64, 1> total() const {
        const bool is_finite = least > 0 && isfinite(shrunk);
        return {{log(is_finite ? mantissa : f64(least)) + (is_finite ? exponent * 0.6931471805599453 : shrunk)}};
    }
};
