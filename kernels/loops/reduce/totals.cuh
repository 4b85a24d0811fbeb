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
