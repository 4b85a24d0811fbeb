// Sums and means. Twin of sum.rs.
#pragma once

#include <declared/statistics/sum.cuh>
#include <loops/reduce/reduce.cuh>

#include "terms.cuh"

template <class T>
struct ReduceSum : Reducer<ReduceSum<T>, T, 1, Reach::CHANNELS> {
    Linear<T> sum = 0;

    DEVICE void add(T a, T, u32, u32) { sum += a; }
    DEVICE Sums<Summed<T>, 1> total() const { return {{sum}}; }
};

template <class Field>
struct ReportSum {
    static DEVICE void run(const WithSettings<BlockTotals, SumReport>& params) {
        const SumReport& report = params.settings;
        with_sums<Field, 1>(params, [&](const auto& total) {
            if (report.is_exact) write_result(report.results, i64(total.fields[0]));
            else write_result(report.results, f64(total.fields[0]) / report.divisor);
        });
    }
};
