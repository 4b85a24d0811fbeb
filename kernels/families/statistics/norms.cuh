// Norms and errors. Twin of core's ops/statistics/norms.rs and errors.rs.
#pragma once

#include <loops/reduce/reduce.cuh>

// N norms of kind NORM, of terms of type Term.
template <class Term, class Square, int NORM, int N>
struct Norms {
    using Field = std::conditional_t<NORM == NORM_L2, Square, Term>;
    Field fields[N] = {};

    DEVICE void include(int i, Term term) {
        if constexpr (NORM == NORM_L2) add_product(fields[i], term, term);
        else if constexpr (NORM == NORM_L1) fields[i] += abs(term);
        else fields[i] = abs(term) > fields[i] ? abs(term) : fields[i];
    }

    DEVICE auto total(const ReduceParams&) const {
        std::conditional_t<NORM == NORM_INF, Peaks<Field, N>, Sums<Summed<Field>, N>> total;
#pragma unroll
        for (int i = 0; i < N; ++i) total.fields[i] = fields[i];
        return total;
    }
};

template <class T, int NORM, int OF>
struct ReduceNorm : Reducer<ReduceNorm<T, NORM, OF>, T, OF == NORM_OF_IMAGE ? 1 : 2, Reach::MASKED>,
                    Norms<Linear<T>, Quadratic<T>, NORM, OF == NORM_OF_BOTH ? 2 : 1> {
    DEVICE void add(Linear<T> a, Linear<T> b, u32, u32) {
        this->include(0, OF == NORM_OF_IMAGE ? a : a - b);
        if constexpr (OF == NORM_OF_BOTH) this->include(1, b);
    }
};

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
