// A thread's pixels, as an operation sees them.
#pragma once

#include "packing.cuh"

using Numbers = Vec<f32, 4>;

// One thread's pixels.
template <class In, class Out, int PIXELS = FRAME_BYTES / (sizeof(In) > sizeof(Out) ? sizeof(In) : sizeof(Out))>
struct Tile {
    static constexpr int N = PIXELS;
    Place place;
    u32 y;
    Components<In, N> in;
    Components<Out, N> out;

    // 2^23 plus an unsigned element. Setting it into the mantissa spares the slow conversion unit.
    DEVICE f32 raised(int c, int i) const {
        const int at = (c * N + i) * sizeof(In);
        return bit_cast<f32>(__byte_perm(in.all.words[at / 4], 0x4b000000, sizeof(In) == 1 ? 0x7440 + at % 4 : 0x7410 + at % 4 * 0x11));
    }

    // `less` is a whole number.
    DEVICE f32 number(int c, int i, f32 less = 0) const {
        if constexpr (std::is_unsigned_v<In>) return raised(c, i) - (0x1p23f + less);
        else return saturate_cast<f32>(in.all.scalar(c * N + i)) - less;
    }

    DEVICE Numbers numbers(int i) const { return {{number(0, i), number(1, i), number(2, i), number(3, i)}}; }

    // `result(i)` gives pixel i's leading components. Floats are truncated and saturated to an integer `Out`.
    template <class Result>
    DEVICE void set(Result result) {
        using Pixel = decltype(result(0));
        constexpr int PER_WORD = 4 / sizeof(Out);
#pragma unroll
        for (int w = 0; w < N / PER_WORD; ++w) {
            Pixel pixels[PER_WORD];
#pragma unroll
            for (int i = 0; i < PER_WORD; ++i) pixels[i] = result(w * PER_WORD + i);
#pragma unroll
            for (int c = 0; c < int(sizeof(Pixel) / sizeof(pixels[0][0])); ++c) out.word(c, w) = word_of(pixels, c);
        }
    }

    template <class Function>
    DEVICE void convert(Function function) {
        set([&](int i) { return function(numbers(i)); });
    }

    // Sets each of the first `count` components to `function(c, element)`.
    template <class Function>
    DEVICE void each_element(u32 count, Function function) {
#pragma unroll
        for (int c = 0; c < 4; ++c)
            if (c < count) out.set(c, Chunk<Out, N>::of_scalars([&](int i) { return Out(function(c, in.all.scalar(c * N + i))); }));
    }

    // Sets the output from the source. What the operation leaves alone passes through.
    template <u32 TO>
    DEVICE void run(const FrameParams& params, auto operation) {
        if constexpr (std::is_same_v<In, Out>) out = in;
        operation(*this);
        if ((TO & FRAMES_YUV) && params.alpha == AlphaRule::Filled) {
#pragma unroll
            for (int w = 0; w < Chunk<Out, N>::WORDS; ++w) out.word(3, w) = params.fill;
        }
    }

    template <class Value, int K, int COUNT>
    static DEVICE u32 word_of(const Vec<Value, K> (&pixels)[COUNT], int c) {
        if constexpr (std::is_same_v<Value, Out>) {
            return Chunk<Out, COUNT>::of_scalars([&](int i) { return pixels[i][c]; }).words[0];
        } else {
            Vec<std::conditional_t<std::is_integral_v<Out>, i32, f32>, COUNT> wide;
#pragma unroll
            for (int i = 0; i < COUNT; ++i) {
                if constexpr (std::is_integral_v<Out>) wide[i] = __float2int_rz(pixels[i][c]);
                else wide[i] = pixels[i][c];
            }
            return bit_cast<u32>(saturate_cast<Out>(wide));
        }
    }
};

// Gathers the chroma of a group of pixels into its first. Wider types take the first pixel's as it is.
template <class T, int N>
struct ChromaSums {
    static constexpr int WORDS = Chunk<T, N>::WORDS;
    static constexpr u32 EVEN_BYTES = 0x00ff00ff;
    u32 sums[2][WORDS] = {};

    DEVICE void add(Components<T, N>& pixels, u32 mask, bool is_first_row) {
#pragma unroll
        for (int i = 0; i < 2 * WORDS; ++i) {
            const u32 word = pixels.word(1 + i / WORDS, i % WORDS);
            u32& sum = sums[i / WORDS][i % WORDS];
            if constexpr (sizeof(T) == 1) sum += (word & mask & EVEN_BYTES) + __byte_perm(word & mask, 0, 0x4341);
            else if (is_first_row) sum = word;
        }
    }

    // The block's second warp hands its sums to the first. Both call this.
    DEVICE void join(bool is_second) {
        __shared__ u32 handed[2 * WORDS][WARP];
#pragma unroll
        for (int i = 0; i < 2 * WORDS; ++i)
            if (is_second) handed[i][lane_id()] = sums[i / WORDS][i % WORDS];
        __syncthreads();
#pragma unroll
        for (int i = 0; i < 2 * WORDS; ++i) sums[i / WORDS][i % WORDS] += handed[i][lane_id()];
    }

    // The same between the halves of a warp.
    DEVICE void join_halves() {
#pragma unroll
        for (int i = 0; i < 2 * WORDS; ++i) sums[i / WORDS][i % WORDS] += __shfl_xor_sync(ALL_LANES, sums[i / WORDS][i % WORDS], WARP / 2);
    }

    DEVICE void finish(Components<T, N>& pixels, const FrameParams& params) {
#pragma unroll
        for (int i = 0; i < 2 * WORDS; ++i) {
            u32 sum = sums[i / WORDS][i % WORDS];
            if constexpr (sizeof(T) == 1) sum = (sum + (params.dst.shift[0] == 2 ? sum >> 16 : 0) + params.chroma.bias) >> params.chroma.shift;
            pixels.word(1 + i / WORDS, i % WORDS) = sum;
        }
    }
};
