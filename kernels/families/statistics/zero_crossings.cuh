// Counts changes of sign between an image and itself one pixel on. Twin of zero_crossings.rs.
#pragma once

#include <declared/statistics/zero_crossings.cuh>

#include "report.cuh"

template <class T, int RULE>
struct ReduceCrossings : Reducer<ReduceCrossings<T, RULE>, T, 2, Reach::FLAT> {
    using Report = ReportSums<i64, 1, 1>;
    i32 count = 0;

    DEVICE void add(T a, T b, u32, u32) {
        if constexpr (RULE == CROSSING_STRICT) count += (a < 0 && b > 0) || (a > 0 && b < 0);
        else if constexpr (RULE == CROSSING_NEGATIVE) count += (a < 0) != (b < 0);
        else count += ((a < 0) != (b < 0)) + ((a > 0) != (b > 0));
    }

    DEVICE Sums<i64, 1> total() const { return {{count}}; }
};
