// What a reduction knows of some pixels of one channel. `merge` adds what is known of others.
#pragma once

#include <base/common.cuh>

using i128 = __int128;

template <class Value>
DEVICE Value shuffle_down(const Value& value, int distance) {
    u32 words[(sizeof(Value) + 3) / 4] = {};
    memcpy(words, &value, sizeof value);
#pragma unroll
    for (u32& word : words) word = __shfl_down_sync(ALL_LANES, word, distance);
    Value other;
    memcpy(&other, words, sizeof other);
    return other;
}

// The first lane gets the warp's total. The order is fixed, so float sums repeat.
template <class Total>
DEVICE Total merge_warp(Total total) {
#pragma unroll
    for (int distance = WARP / 2; distance; distance /= 2) total.merge(shuffle_down(total, distance));
    return total;
}

template <class Field, int N>
struct Sums {
    Field fields[N];

    static DEVICE Sums none() { return {}; }

    template <class Other>
    DEVICE void merge(const Sums<Other, N>& other) {
#pragma unroll
        for (int i = 0; i < N; ++i) fields[i] += other.fields[i];
    }
};

// Largest magnitudes. NaN is passed over.
template <class Field, int N>
struct Peaks {
    Field fields[N];

    static DEVICE Peaks none() { return {}; }

    DEVICE void merge(const Peaks& other) {
#pragma unroll
        for (int i = 0; i < N; ++i) fields[i] = other.fields[i] > fields[i] ? other.fields[i] : fields[i];
    }
};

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

template <class T>
DEVICE T greatest_value() {
    if constexpr (std::is_integral_v<T>) return highest<T>;
    else return __int_as_float(0x7f800000);
}

template <class T>
DEVICE T least_value() {
    if constexpr (std::is_integral_v<T>) return lowest<T>;
    else return -greatest_value<T>();
}

// `low` is above `high` until a number has been seen.
template <class T>
struct Range {
    T low, high;

    static DEVICE Range none() { return {greatest_value<T>(), least_value<T>()}; }

    DEVICE void merge(const Range& other) { low = min(low, other.low), high = max(high, other.high); }
};

// An extreme, and the first pixel in reading order that holds it.
template <bool GREATEST>
struct Place {
    static constexpr u32 NOWHERE = ~0u;

    f32 value;
    u32 x, y;

    static DEVICE Place none() { return {GREATEST ? least_value<f32>() : greatest_value<f32>(), NOWHERE, NOWHERE}; }

    DEVICE void merge(const Place& other) {
        const bool is_earlier = (u64(other.y) << 32 | other.x) < (u64(y) << 32 | x);
        if ((GREATEST ? other.value > value : other.value < value) | ((other.value == value) & is_earlier)) *this = other;
    }
};

// Every element type that has places is exact in an f32.
struct Places {
    Place<false> low;
    Place<true> high;

    static DEVICE Places none() { return {Place<false>::none(), Place<true>::none()}; }

    DEVICE void merge(const Places& other) { low.merge(other.low), high.merge(other.high); }
};
