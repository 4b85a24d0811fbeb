// One error for all channels of two images. Twin of image_error.rs.
#pragma once

#include <declared/statistics/image_error.cuh>
#include <loops/reduce/reduce.cuh>

#include "norm.cuh"

template <class T>
DEVICE Linear<T> error_between(T a, T b) {
    if constexpr (lanes_v<T> == 1) {
        return Linear<T>(a) - b;
    } else {
        const f64 re = f64(a[0]) - b[0], im = f64(a[1]) - b[1];
        return sqrt(re * re + im * im);
    }
}

template <class T, int NORM>
struct ReduceError : Reducer<ReduceError<T, NORM>, T, 2, Reach::FLAT>, Norms<Linear<T>, void, NORM, 1> {
    DEVICE void add(T a, T b, u32, u32) { this->include(0, error_between(a, b)); }
};

template <class T, int NORM>
struct ReduceRelativeError : Reducer<ReduceRelativeError<T, NORM>, T, 2, Reach::FLAT>, Norms<f64, void, NORM, 1> {
    DEVICE void add(T a, T b, u32, u32) {
        // Dividing zero takes the slow path of a division, and equal elements are common.
        if constexpr (lanes_v<T> == 1) {
            const Linear<T> error = error_between(a, b);
            if (error != 0) this->include(0, f64(error) / f64(max(abs(Linear<T>(a)), abs(Linear<T>(b)))));
        } else {
            const auto square = [](f64 re, f64 im) { return re * re + im * im; };
            const f64 error = square(f64(a[0]) - b[0], f64(a[1]) - b[1]);
            if (error != 0) this->include(0, sqrt(error / max(square(a[0], a[1]), square(b[0], b[1]))));
        }
    }
};

template <class Field, int NORM>
struct ReportError {
    static DEVICE void run(const WithSettings<BlockTotals, ErrorReport>& params) {
        with_norms<Field, NORM, 1>(params, [&](const f64* norms) { write_result(params.settings.error, norms[0] / params.settings.divisor); });
    }
};
