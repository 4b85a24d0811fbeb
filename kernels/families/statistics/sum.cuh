// Sums and means. Twin of sum.rs.
#pragma once

#include "report.cuh"
#include "terms.cuh"

template <class T>
struct ReduceSum : Reducer<ReduceSum<T>, T, 1, Reach::MASKED> {
    using Report = ReportSums<Summed<T>, 1, 1>;
    Linear<T> sum = 0;

    DEVICE void add(T a, T, u32, u32) { sum += a; }
    static DEVICE Terms<1> terms(T a, T, const auto&) requires std::is_same_v<T, f32> { return {{{{a}}}}; }
    DEVICE void take(const auto& slot) { sum = slot[0]; }
    DEVICE Sums<Summed<T>, 1> total() const { return {{sum}}; }
};
