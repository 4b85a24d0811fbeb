// Norms of images and of their differences. Twin of norm.rs.
#pragma once

#include <declared/statistics/norm.cuh>
#include <loops/reduce/reduce.cuh>

#include "terms.cuh"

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

    DEVICE auto total() const {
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

// Gives `report` each channel's N norms.
template <class Field, int NORM, int N, class Report>
DEVICE void with_norms(const BlockTotals& params, Report report) {
    const auto finish = [&](const auto& total) {
        f64 norms[N];
#pragma unroll
        for (int i = 0; i < N; ++i) norms[i] = NORM == NORM_L2 ? sqrt(f64(total.fields[i])) : f64(total.fields[i]);
        report(norms);
    };
    if constexpr (NORM == NORM_INF) with_total<Peaks<Field, N>>(params, finish);
    else with_sums<Field, N>(params, finish);
}

template <class Field, int NORM>
struct ReportNorm {
    static DEVICE void run(const WithSettings<BlockTotals, NormReport>& params) {
        with_norms<Field, NORM, 1>(params, [&](const f64* norms) { write_result(params.settings.norms, norms[0]); });
    }
};

DEVICE f64 ratio(f64 dividend, f64 divisor, f64 over_zero) {
    return divisor != 0 || isnan(dividend) ? dividend / divisor : dividend == 0 ? 0 : over_zero;
}

template <class Field, int NORM>
struct ReportRatio {
    static DEVICE void run(const WithSettings<BlockTotals, RatioReport>& params) {
        const RatioReport& report = params.settings;
        with_norms<Field, NORM, 2>(params, [&](const f64* norms) { write_result(report.ratios, ratio(norms[0], norms[1], report.over_zero)); });
    }
};
