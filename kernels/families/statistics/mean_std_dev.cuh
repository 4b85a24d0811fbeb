// Means and standard deviations. Twin of mean_std_dev.rs.
#pragma once

#include <declared/statistics/mean_std_dev.cuh>
#include <loops/reduce/reduce.cuh>

#include "moments.cuh"

template <class T>
struct ReduceSpread : Reducer<ReduceSpread<T>, T, 1, Reach::MASKED> {
    Quadratic<T> squares = 0;
    i32 sum = 0, count = 0;

    DEVICE void add(T a, T, u32, u32) { sum += a, add_product(squares, a, a), ++count; }
    DEVICE Sums<i64, 3> total() const { return {{sum, squares, count}}; }
};

template <>
struct ReduceSpread<f32> : ReduceMoments<ReduceSpread<f32>, 1, Reach::MASKED> {};

template <class Field>
DEVICE void report_spread(const SpreadReport& report, Field count, f64 pivot, Field sum, Field squares) {
    const f64 spread = scatter(count, sum, sum, squares);
    write_result(report.means, count == 0 ? 0 : pivot + f64(sum) / f64(count));
    write_result(report.deviations, count == 0 || spread < 0 ? 0 : sqrt(spread) / f64(count));
}

template <class Field>
struct ReportSpread {
    static DEVICE void run(const WithSettings<BlockTotals, SpreadReport>& params) {
        if constexpr (std::is_integral_v<Field>)
            with_sums<Field, 3>(params, [&](const auto& total) { report_spread(params.settings, total.fields[2], 0, total.fields[0], total.fields[1]); });
        else
            with_total<Moments<1>>(params, [&](const Moments<1>& total) { report_spread(params.settings, total.count, total.pivots[0], total.sums[0], total.products[0]); });
    }
};
