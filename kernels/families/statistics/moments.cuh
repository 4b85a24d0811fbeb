// What variances and covariances come from. Twin of moments.rs.
#pragma once

#include <loops/reduce/reduce.cuh>

#include "terms.cuh"

// Sums of N images' distances from a pivot, and of their products. The pivot is one of the values, so a
// large mean does not swamp a small spread.
template <int N>
struct Moments {
    f64 count, pivots[N], sums[N];
    // Each image's squares, and then the two images' products.
    f64 products[2 * N - 1];

    static DEVICE Moments none() { return {}; }

    DEVICE void merge(const Moments& other) {
        if (other.count == 0) return;
        f64 shifts[N];
#pragma unroll
        for (int i = 0; i < N; ++i) {
            if (count == 0) pivots[i] = other.pivots[i];
            shifts[i] = other.pivots[i] - pivots[i];
            sums[i] += other.sums[i] + other.count * shifts[i];
        }
#pragma unroll
        for (int k = 0; k < 2 * N - 1; ++k) {
            const int i = k % N, j = min(k, N - 1);
            products[k] += other.products[k] + shifts[i] * other.sums[j] + shifts[j] * (other.sums[i] + other.count * shifts[i]);
        }
        count += other.count;
    }
};

// Floats are summed as distances from the slot's first values.
template <class Self, class T, int N, Reach REACH>
struct ReduceMoments : Reducer<Self, T, N, REACH> {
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

    DEVICE Moments<N> total() const {
        Moments<N> total = {f64(count), {}, {}, {}};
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
