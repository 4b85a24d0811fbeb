// Sums of products. Twin of dot.rs.
#pragma once

#include <declared/statistics/dot.cuh>
#include <loops/reduce/reduce.cuh>

#include "terms.cuh"

template <class T>
struct ReduceDot : Reducer<ReduceDot<T>, T, 2, Reach::CHANNELS> {
    // A product of 32-bit integers is summed in halves.
    static constexpr bool HALVES = std::is_integral_v<T> && sizeof(T) == 4;
    Sums<Quadratic<T>, 1 + HALVES> sums = {};

    DEVICE void add(T a, T b, u32, u32) {
        if constexpr (HALVES) {
            const auto product = std::conditional_t<std::is_signed_v<T>, i64, u64>(a) * b;
            sums.fields[0] += product >> 32, sums.fields[1] += u32(product);
        } else {
            add_product(sums.fields[0], a, b);
        }
    }

    DEVICE auto total() const {
        Sums<Summed<T>, 1 + HALVES> total = {};
        total.merge(sums);
        return total;
    }
};

// Two fields are the upper and the lower halves.
template <class Field, int N>
struct ReportDot {
    static DEVICE void run(const WithSettings<BlockTotals, DotReport>& params) {
        with_sums<Field, N>(params, [&](const auto& total) {
            if constexpr (N == 2) write_result(params.settings.sums, f64(total.fields[0] * (1LL << 32) + total.fields[1]));
            else write_result(params.settings.sums, f64(total.fields[0]));
        });
    }
};
