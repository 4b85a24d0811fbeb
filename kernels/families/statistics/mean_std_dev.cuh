// Means and standard deviations. Twin of mean_std_dev.rs.
#pragma once

#include <declared/statistics/mean_std_dev.cuh>

#include "moments.cuh"
#include "report.cuh"

template <class Field>
DEVICE void report_spread(const SpreadReport& report, Field count, f64 pivot, Field sum, Field squares) {
    const bool rounds_first = report.deviations.rounds_first;
    const f64 n = count, mean = pivot + f64(sum) / n, excess = rounds_first ? f64(sum) - n * (rint(mean) - pivot) : 0;
    const f64 spread = scatter(count, sum, sum, squares) + excess * excess;
    const f64 deviation = report.is_of_sample ? sqrt(spread / (n * (n - 1))) : sqrt(spread) / n;
    write_number(report.means, result_index(), n == 0 ? 0 : mean);
    write_number(report.deviations, result_index(), n <= report.is_of_sample || spread <= 0 ? 0 : rounds_first ? floor(deviation) : deviation);
}

template <class Field>
struct ReportSpread {
    static DEVICE void run(const WithSettings<BlockTotals, SpreadReport>& params) {
        if constexpr (std::is_integral_v<Field>)
            with_sums<Field, 3>(params, [&](const auto& total) { report_spread(params.settings, total.fields[2], 0, total.fields[0], total.fields[1]); });
        else
            with_total<Moments<1>>(params, [&](const Moments<1>& total) { report_spread(params.settings, f64(total.count), total.pivots[0], total.sums[0], total.products[0]); });
    }
};

template <class T>
struct ReduceSpread : Reducer<ReduceSpread<T>, T, 1, Reach::MASKED> {
    using Report = ReportSpread<i64>;
    Quadratic<T> squares = 0;
    i32 sum = 0, count = 0;

    DEVICE void add(T a, T, u32, u32) { sum += a, add_product(squares, a, a), ++count; }
    DEVICE Sums<i64, 3> total() const { return {{sum, squares, count}}; }
};

template <class T>
    requires std::is_floating_point_v<T>
struct ReduceSpread<T> : ReduceMoments<ReduceSpread<T>, T, 1, Reach::MASKED> {
    using Report = ReportSpread<f64>;
};
