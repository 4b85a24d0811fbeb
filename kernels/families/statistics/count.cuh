// Counts of the values within bounds. Twin of count.rs.
#pragma once

#include <declared/statistics/count.cuh>

#include "report.cuh"

struct ReportCount {
    static DEVICE void run(const WithSettings<BlockTotals, CountReport>& params) {
        ReportSums<i64, 1, 1>::run({params, params.settings.counts});
    }
};

template <class T>
struct ReduceCount : Reducer<ReduceCount<T>, T, 1, Reach::CHANNELS> {
    using Report = ReportCount;
    std::conditional_t<std::is_integral_v<T>, i32, T> low, high;
    i32 count = 0;

    DEVICE void start(const WithSettings<ReduceParams, CountReport>& params, u32 channel) {
        low = params.settings.lower[channel], high = params.settings.upper[channel];
    }

    DEVICE void add(T a, T, u32, u32) { count += a >= low && a <= high; }
    DEVICE Sums<i64, 1> total() const { return {{count}}; }
};
