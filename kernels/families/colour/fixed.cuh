// Twin of fixed.rs.
#pragma once

#include <declared/colour/fixed.cuh>
#include <loops/frame/frame.cuh>

// Adds two signed weights times the low two bytes of a word, or its high two.
DEVICE i32 add_pair(i32 sum, const i16* weights, u32 bytes, bool takes_high) {
    const u32 both = u16(weights[0]) | u32(weights[1]) << 16;
    if (takes_high) asm("dp2a.hi.s32.u32 %0, %1, %2, %0;" : "+r"(sum) : "r"(both), "r"(bytes));
    else asm("dp2a.lo.s32.u32 %0, %1, %2, %0;" : "+r"(sum) : "r"(both), "r"(bytes));
    return sum;
}

// Output `c` of the pixels in a word of each input.
template <class T>
DEVICE u32 fixed_output(const FixedMatrix& matrix, int c, const u32 (&inputs)[4]) {
    constexpr int PER_WORD = 4 / sizeof(T);
    Vec<i32, PER_WORD> results;
#pragma unroll
    for (int i = 0; i < PER_WORD; ++i) {
        u32 sum = matrix.constants[c];
#pragma unroll
        for (int k = 0; k < 4; k += sizeof(T) == 1 ? 2 : 1) {
            if constexpr (sizeof(T) == 1) sum = add_pair(sum, matrix.weights[c] + k, __byte_perm(inputs[k], inputs[k + 1], i < 2 ? 0x5140 : 0x7362), i % 2);
            else sum += u32(matrix.weights[c][k]) * u16(inputs[k] >> 16 * i);
        }
        results[i] = i32(sum) >> matrix.shifts[c];
    }
    return bit_cast<u32>(saturate_cast<T>(results));
}

// Sets the first of three components to their `luma`.
template <class T, int N>
DEVICE void reduce_to_luma(Components<T, N>& pixels) {
    constexpr FixedMatrix LUMA{{{9798, 19235, 3735}}, {1 << 14}, {15}};
#pragma unroll
    for (int w = 0; w < Chunk<T, N>::WORDS; ++w) pixels.word(0, w) = fixed_output<T>(LUMA, 0, {pixels.word(0, w), pixels.word(1, w), pixels.word(2, w), 0});
}

template <class T, u32 FROM, u32 TO>
struct TwistFixed {
    static DEVICE void run(const FrameParamsWith<FixedMatrix>& params) {
        const FixedMatrix& matrix = params.settings;
        convert_frames<T, T, FROM, TO>(params, [&](auto& tile) {
            constexpr int WORDS = sizeof tile.in / 16;
            if (matrix.least_first) {
#pragma unroll
                for (int w = 0; w < WORDS; ++w) {
                    u32& word = tile.in.word(0, w);
                    word = sizeof(T) == 1 ? __vmaxu4(word, matrix.least_first * 0x01010101u) : __vmaxu2(word, matrix.least_first * 0x00010001u);
                }
            }
#pragma unroll
            for (int w = 0; w < WORDS; ++w) {
                u32 inputs[4] = {tile.in.word(0, w), tile.in.word(1, w), tile.in.word(2, w), 0};
                tile.out.word(0, w) = inputs[3] = fixed_output<T>(matrix, 0, inputs);
#pragma unroll
                for (int c = 1; c < (TO == FRAMES_GREY ? 1 : 3); ++c) tile.out.word(c, w) = fixed_output<T>(matrix, c, inputs);
            }
        });
    }
};
