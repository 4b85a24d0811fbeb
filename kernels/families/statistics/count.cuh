// Counts of the values within bounds. Twin of count.rs.
#pragma once

#include <declared/statistics/count.cuh>
#include <loops/reduce/reduce.cuh>

template <class T>
struct ReduceCount : Reducer<ReduceCount<T>, T, 1, Reach::CHANNELS> {
    std::conditional_t<std::is_integral_v<T>, i32, T> low, high;
    i32 count = 0;

    DEVICE void start(const WithSettings<ReduceParams, CountBounds>& params, u32 channel) {
        low = params.settings.lower[channel], high = params.settings.upper[channel];
    }

    DEVICE void add(T a, T, u32, u32) { count += a >= low && a <= high; }
    DEVICE Sums<i64, 1> total() const { return {{count}}; }
};

struct ReportCount {
    static DEVICE void run(const WithSettings<BlockTotals, CountReport>& params) {
        with_sums<i64, 1>(params, [&](const auto& total) { write_result(params.settings.counts, __double2int_rz(f64(total.fields[0]))); });
    }
};
