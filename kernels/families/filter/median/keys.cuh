// What the medians share.
#pragma once

#include <loops/window/tile.cuh>
#include <declared/filter/median.cuh>

using MedianParams = WindowParamsWith<MedianTerms>;

// A word's scalars as unsigned keys of the same order. 32-bit scalars are floats.
template <class T>
DEVICE u32 keys_of(const MedianParams& params, u32 word) {
    if constexpr (sizeof(T) == 4) return word ^ (u32(i32(word) >> 31) | 0x80000000);
    else return sizeof(T) == 2 ? word ^ params.settings.flip : word;
}

template <class T>
DEVICE u32 scalars_of(const MedianParams& params, u32 keys) {
    if constexpr (sizeof(T) == 4) return keys ^ (u32(i32(~keys) >> 31) | 0x80000000);
    else return keys_of<T>(params, keys);
}

// The result of an even window, from the keys of its two middle scalars.
template <class T>
DEVICE T between(const MedianParams& params, T low_key, T high_key) {
    const T low = scalars_of<T>(params, low_key), high = scalars_of<T>(params, high_key);
    if constexpr (sizeof(T) == 4) {
        return low == high ? low : __float_as_uint(0.5f * __uint_as_float(low) + 0.5f * __uint_as_float(high));
    } else {
        const bool is_signed = sizeof(T) == 2 && params.settings.flip;
        const i32 a = is_signed ? i16(low) : low, b = is_signed ? i16(high) : high;
        return a / 2 + b / 2 + (a % 2 + b % 2) / 2;
    }
}
