// Sums and means. Twin of sum.rs.
#pragma once

#include "report.cuh"
#include "terms.cuh"

template <class T>
struct ReduceSum : Reducer<ReduceSum<T>, T, 1, Reach::CHANNELS> {
    using Report = ReportSums<Summed<T>, 1, 1>;
    Linear<T> sum = 0;

    DEVICE void add(T a, T, u32, u32) { sum += a; }
    DEVICE Sums<Summed<T>, 1> total() const { return {{sum}}; }
};
