// The universal quality index. Twin of quality_index.rs.
#pragma once

#include <declared/statistics/quality_index.cuh>
#include <loops/reduce/reduce.cuh>

#include "moments.cuh"

template <class Field>
DEVICE void report_quality(const QualityReport& report, const f64* pivots, const Field* sums, const Field* products) {
    const Field count = report.pixels;
    const f64 a = pivots[0] + f64(sums[0]) / f64(count), b = pivots[1] + f64(sums[1]) / f64(count);
    const f64 spreads = scatter(count, sums[0], sums[0], products[0]) + scatter(count, sums[1], sums[1], products[1]);
    const auto agreement = [](f64 product, f64 squares) { return squares == 0 ? 1 : 2 * product / squares; };
    write_result(report.indices, f32(agreement(scatter(count, sums[0], sums[1], products[2]), spreads) * agreement(a * b, a * a + b * b)));
}

template <class Field>
struct ReportQuality {
    static DEVICE void run(const WithSettings<BlockTotals, QualityReport>& params) {
        if constexpr (std::is_integral_v<Field>)
            with_sums<Field, 5>(params, [&](const auto& total) {
                const f64 pivots[2] = {};
                report_quality(params.settings, pivots, total.fields, total.fields + 2);
            });
        else
            with_total<Moments<2>>(params, [&](const Moments<2>& total) { report_quality(params.settings, total.pivots, total.sums, total.products); });
    }
};

template <class T>
struct ReduceQuality : Reducer<ReduceQuality<T>, T, 2, Reach::CHANNELS> {
    using Report = ReportQuality<i64>;
    Quadratic<T> products[3] = {};
    i32 sums[2] = {};

    DEVICE void add(T a, T b, u32, u32) {
        sums[0] += a, sums[1] += b;
        add_product(products[0], a, a), add_product(products[1], b, b), add_product(products[2], a, b);
    }

    DEVICE Sums<i64, 5> total() const { return {{sums[0], sums[1], products[0], products[1], products[2]}}; }
};

template <>
struct ReduceQuality<f32> : ReduceMoments<ReduceQuality<f32>, f32, 2, Reach::CHANNELS> {
    using Report = ReportQuality<f64>;
};
