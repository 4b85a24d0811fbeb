// Norms of images and of their differences. Twin of norm.rs.
#pragma once

#include <declared/statistics/norm.cuh>

#include "distance.cuh"
#include "report.cuh"

DEVICE f64 ratio(f64 dividend, f64 divisor, f64 over_zero) {
    return divisor != 0 || isnan(dividend) ? dividend / divisor : dividend == 0 ? 0 : over_zero;
}

// NORM_L1 serves any sums.
template <class Field, int NORM>
struct ReportRatio {
    static DEVICE void run(const WithSettings<BlockTotals, RatioReport>& params) {
        const RatioReport& report = params.settings;
        const auto finish = [&](const auto& total) {
            const auto norm = [&](int i) { return report.takes_roots ? sqrt(f64(total.fields[i])) : f64(total.fields[i]); };
            write_result(report.ratios, ratio(norm(0), norm(1), report.over_zero));
        };
        if constexpr (NORM == NORM_INF) with_total<Peaks<Field, 2>>(params, finish);
        else with_sums<Field, 2>(params, finish);
    }
};

// N norms of kind NORM, of terms of type Term. Two are reported as their ratio.
template <class Term, class Square, int NORM, int N>
struct Norms {
    using Field = std::conditional_t<NORM == NORM_L2, Square, Term>;
    using Stored = std::conditional_t<NORM == NORM_INF, Field, Summed<Field>>;
    using Report = std::conditional_t<N == 2, ReportRatio<Stored, NORM>,
                                      std::conditional_t<NORM == NORM_INF, ReportPeak<Stored>, ReportSums<Stored, 1, 1>>>;
    Field fields[N] = {};

    DEVICE void include(int i, Term term) {
        if constexpr (NORM == NORM_L2) add_product(fields[i], term, term);
        else if constexpr (NORM == NORM_L1) fields[i] += abs(term);
        else fields[i] = abs(term) > fields[i] ? abs(term) : fields[i];
    }

    DEVICE auto total() const {
        std::conditional_t<NORM == NORM_INF, Peaks<Stored, N>, Sums<Stored, N>> total;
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

// For one channel of the wide and the complex types. The greatest of `has_squares` is left squared.
template <class T, int NORM, int OF>
struct ReduceDistance : Reducer<ReduceDistance<T, NORM, OF>, T, OF == NORM_OF_IMAGE ? 1 : 2, Reach::FLAT>,
                        Norms<decltype(distance(T{}, T{})), void, NORM, 1> {
    DEVICE void add(T a, T b, u32, u32) {
        if constexpr (OF == NORM_OF_IMAGE) b = {};
        if constexpr (has_squares<T> && NORM == NORM_INF) this->include(0, squared_distance(a, b));
        else this->include(0, distance(a, b));
    }
};
