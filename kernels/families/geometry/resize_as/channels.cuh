// A pixel's channels, apart or as the bytes of a word.
#pragma once

#include <loops/sample/pairs.cuh>
#include <loops/sample/samples.cuh>

template <class T, int C>
struct Channels {
    T values[C];

    DEVICE T& operator[](int c) { return values[c]; }
    DEVICE T operator[](int c) const { return values[c]; }

    static DEVICE Channels of(auto channel) {
        Channels all;
#pragma unroll
        for (int c = 0; c < C; ++c) all[c] = channel(c);
        return all;
    }
};

// Each value saturates. The first is the lowest byte.
DEVICE u32 saturated_bytes(i32 a, i32 b, i32 c, i32 d) {
    u32 upper, word;
    asm("cvt.pack.sat.u8.s32.b32 %0, %1, %2, 0;" : "=r"(upper) : "r"(d), "r"(c));
    asm("cvt.pack.sat.u8.s32.b32 %0, %1, %2, %3;" : "=r"(word) : "r"(b), "r"(a), "r"(upper));
    return word;
}

// Addition has a faster unit than conversion.
DEVICE f32 byte_as_f32(u32 word, u32 byte) { return __uint_as_float(__byte_perm(word, 0x4b000000, 0x7440 + byte)) - 0x1p23f; }
