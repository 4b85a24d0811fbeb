// UYVP: each two pixels' Cb, Y, Cr and Y are ten bits each of five bytes. Twin of ten_bits.rs.
//
// Big-endian bytes, taken backwards, are the little-endian ones of the samples backwards.
#pragma once

#include <base/rearranged.cuh>
#include "place.cuh"

// A thread's eight pixels, packed and as UYVY.
using TenBits = Chunk<u8, 4 * GROUP_BYTES>;
using TenBitSamples = Chunk<u16, 16>;

template <class C>
DEVICE C backwards(const C& chunk) {
    return rearranged<C>(chunk, [](int i) { return C::SCALARS - 1 - i; });
}

DEVICE TenBitSamples unpack_ten_bits(TenBits packed, bool is_big_endian) {
    if (is_big_endian) packed = backwards(packed);
    TenBitSamples samples;
#pragma unroll
    for (int w = 0; w < samples.WORDS; ++w) {
        const int first = 20 * w / 32;
        const u32 both = __funnelshift_r(packed.words[first], packed.words[min(first + 1, packed.WORDS - 1)], 20 * w % 32);
        samples.words[w] = (both & 0x3ff) | (both << 6 & 0x3ff0000);
    }
    return is_big_endian ? backwards(samples) : samples;
}

// The samples must have ten bits.
DEVICE TenBits pack_ten_bits(TenBitSamples samples, bool is_big_endian) {
    if (is_big_endian) samples = backwards(samples);
    TenBits packed = {};
#pragma unroll
    for (int w = 0; w < samples.WORDS; ++w) {
        const int first = 20 * w / 32, shift = 20 * w % 32;
        const u32 both = (samples.words[w] & 0x3ff) | (samples.words[w] >> 6 & ~0x3ff);
        packed.words[first] |= both << shift;
        if (shift > 12) packed.words[min(first + 1, packed.WORDS - 1)] |= both >> (32 - shift) % 32;
    }
    return is_big_endian ? backwards(packed) : packed;
}
