// What variances and covariances come from. Twin of moments.rs.
#pragma once

#include <loops/reduce/reduce.cuh>

#include "terms.cuh"

// Sums of N images' distances from a pivot, and of their products. The pivot is one of the values, so a
// large mean does not swamp a small spread.
template <int N>
struct Moments {
    u64 count;
    f64 pivots[N], sums[N];
    // Each image's squares, and then the two images' products.
    f64 products[2 * N - 1];

    static DEVICE Moments none() { return {}; }

    // The same values, about other pivots.
    DEVICE void move_to(const f64 (&others)[N]) {
        f64 shifts[N], before[N];
#pragma unroll
        for (int i = 0; i < N; ++i) {
            shifts[i] = pivots[i] - others[i], before[i] = sums[i], pivots[i] = others[i];
            sums[i] = fma(f64(count), shifts[i], sums[i]);
        }
#pragma unroll
        for (int k = 0; k < 2 * N - 1; ++k) {
            const int i = k % N, j = min(k, N - 1);
            products[k] = fma(shifts[i], before[j], fma(shifts[j], sums[i], products[k]));
        }
    }

    // For one with the same pivots.
    DEVICE void add(const Moments& other) {
#pragma unroll
        for (int i = 0; i < N; ++i) sums[i] += other.sums[i];
#pragma unroll
        for (int k = 0; k < 2 * N - 1; ++k) products[k] += other.products[k];
        count += other.count;
    }

    DEVICE void merge(Moments other) {
        if (count == 0) *this = other;
        else if (other.count) other.move_to(pivots), add(other);
    }
};

// Agreeing on the pivots first takes far fewer steps than moving them in each round.
template <int N>
DEVICE Moments<N> merge_warp(Moments<N> total) {
    const int first = __ffs(__ballot_sync(ALL_LANES, total.count != 0)) - 1;
    f64 pivots[N];
#pragma unroll
    for (int i = 0; i < N; ++i) pivots[i] = __shfl_sync(ALL_LANES, total.pivots[i], first);
    if (total.count) total.move_to(pivots);
#pragma unroll
    for (int distance = WARP / 2; distance; distance /= 2) total.add(shuffle_down(total, distance));
    memcpy(total.pivots, pivots, sizeof pivots);
    return total;
}

// Floats are summed as distances from the slot's first values.
template <class Self, class T, int N, Reach REACH>
struct ReduceMoments : Reducer<Self, T, N, REACH> {
    static constexpr bool HAS_PIVOTS = true;
    f64 pivots[N] = {}, sums[N] = {}, products[2 * N - 1] = {};
    u32 count = 0;

    DEVICE void add(T a, T b, u32, u32) {
        f64 distances[N];
#pragma unroll
        for (int i = 0; i < N; ++i) {
            const T value = i ? b : a;
            if (count == 0 && isfinite(value)) pivots[i] = value;
            sums[i] += distances[i] = value - pivots[i];
        }
#pragma unroll
        for (int k = 0; k < 2 * N - 1; ++k) add_product(products[k], distances[k % N], distances[min(k, N - 1)]);
        ++count;
    }

    static DEVICE Terms<3 * N - 1> terms(T a, T b, const auto& origins) requires std::is_same_v<T, f32> {
        const Compensated first = Compensated::sum(a, -origins.a), second = Compensated::sum(b, -origins.b);
        if constexpr (N == 1) return {{{first}, Term::square(first)}};
        else return {{{first}, {second}, Term::square(first), Term::square(second), {first * second}}};
    }

    DEVICE void take(const auto& slot) {
#pragma unroll
        for (int i = 0; i < N; ++i) pivots[i] = i ? slot.origins.b : slot.origins.a, sums[i] = slot[i];
#pragma unroll
        for (int k = 0; k < 2 * N - 1; ++k) products[k] = slot[N + k];
        count = slot.count;
    }

    DEVICE Moments<N> total() const {
        Moments<N> total = {count, {}, {}, {}};
        memcpy(total.pivots, pivots, sizeof pivots);
        memcpy(total.sums, sums, sizeof sums);
        memcpy(total.products, products, sizeof products);
        return total;
    }
};

// The count squared times the covariance. For integers it is exact until it is rounded.
template <class Field>
DEVICE f64 scatter(Field count, Field a, Field b, Field products) {
    return f64(count * products - a * b);
}
