// Sums, moments, counts and dot products. Twin of core's ops/statistics/sums.rs.
#pragma once

#include <loops/reduce/reduce.cuh>

template <class T>
struct ReduceSum : Reducer<ReduceSum<T>, T, 1, Reach::CHANNELS> {
    Linear<T> sum = 0;

    DEVICE void add(T a, T, u32, u32) { sum += a; }
    DEVICE Sums<Summed<T>, 1> total(const ReduceParams&) const { return {{sum}}; }
};

template <class T>
struct ReduceCount : Reducer<ReduceCount<T>, T, 1, Reach::CHANNELS> {
    std::conditional_t<std::is_integral_v<T>, i32, T> low, high;
    i32 count = 0;

    DEVICE void start(const ReduceParams& params, u32 channel) { low = params.bounds[channel][0], high = params.bounds[channel][1]; }
    DEVICE void add(T a, T, u32, u32) { count += a >= low && a <= high; }
    DEVICE Sums<i64, 1> total(const ReduceParams&) const { return {{count}}; }
};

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

    DEVICE auto total(const ReduceParams&) const {
        Sums<Summed<T>, 1 + HALVES> total = {};
        total.merge(sums);
        return total;
    }
};

template <class T>
struct ReduceSpread : Reducer<ReduceSpread<T>, T, 1, Reach::MASKED> {
    Quadratic<T> squares = 0;
    i32 sum = 0, count = 0;

    DEVICE void add(T a, T, u32, u32) { sum += a, add_product(squares, a, a), ++count; }
    DEVICE Sums<i64, 3> total(const ReduceParams&) const { return {{sum, squares, count}}; }
};

template <class T>
struct ReduceQuality : Reducer<ReduceQuality<T>, T, 2, Reach::CHANNELS> {
    Quadratic<T> products[3] = {};
    i32 sums[2] = {};

    DEVICE void add(T a, T b, u32, u32) {
        sums[0] += a, sums[1] += b;
        add_product(products[0], a, a), add_product(products[1], b, b), add_product(products[2], a, b);
    }

    DEVICE Sums<i64, 5> total(const ReduceParams&) const { return {{sums[0], sums[1], products[0], products[1], products[2]}}; }
};

// Floats are summed as distances from the slot's first values.
template <class Self, int N, Reach REACH>
struct ReduceMoments : Reducer<Self, f32, N, REACH> {
    f64 pivots[N] = {}, sums[N] = {}, products[2 * N - 1] = {};
    u32 count = 0;

    DEVICE void add(f32 a, f32 b, u32, u32) {
        f64 distances[N];
#pragma unroll
        for (int i = 0; i < N; ++i) {
            const f32 value = i ? b : a;
            if (count == 0 && isfinite(value)) pivots[i] = value;
            sums[i] += distances[i] = value - pivots[i];
        }
#pragma unroll
        for (int k = 0; k < 2 * N - 1; ++k) add_product(products[k], distances[k % N], distances[min(k, N - 1)]);
        ++count;
    }

    DEVICE Moments<N> total(const ReduceParams&) const {
        Moments<N> total = {f64(count), {}, {}, {}};
        memcpy(total.pivots, pivots, sizeof pivots);
        memcpy(total.sums, sums, sizeof sums);
        memcpy(total.products, products, sizeof products);
        return total;
    }
};

template <>
struct ReduceSpread<f32> : ReduceMoments<ReduceSpread<f32>, 1, Reach::MASKED> {};

template <>
struct ReduceQuality<f32> : ReduceMoments<ReduceQuality<f32>, 2, Reach::CHANNELS> {};
