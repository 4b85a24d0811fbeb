// Twin of tables.rs.
#pragma once

#include <loops/frame/frame.cuh>

// `function(c, quad)` converts four elements of component c.
template <class T, u32 FROM, u32 TO>
DEVICE void convert_quads(const FrameParams& params, u32 components, auto function) {
    convert_frames<T, T, FROM, TO>(params, [&](auto& tile) {
        constexpr int QUAD_WORDS = sizeof(T), WORDS = sizeof tile.in / 16;
#pragma unroll
        for (int w = 0; w < (TO == FRAMES_GREY ? 1 : 4) * WORDS; w += QUAD_WORDS) {
            if (w / WORDS >= components) break;
            Vec<T, 4> quad;
            memcpy(&quad, tile.in.all.words + w, sizeof quad);
            quad = function(w / WORDS, quad);
            memcpy(tile.out.all.words + w, &quad, sizeof quad);
        }
    });
}

// This thread's entry of a table in the parameters. Lanes that read different places there take turns, so all
// read the warp's entries together and keep their own.
template <class T>
DEVICE T own_entry(const T (&table)[FRAME_THREADS]) {
    constexpr u32 PER_WORD = 4 / sizeof(T);
    const u32* words = reinterpret_cast<const u32*>(table) + warp_id() * (WARP / PER_WORD);
    u32 word = 0;
#pragma unroll
    for (u32 w = 0; w < WARP / PER_WORD; ++w) word = lane_id() / PER_WORD == w ? words[w] : word;
    if constexpr (PER_WORD == 1) return bit_cast<T>(word);
    else return word >> lane_id() % PER_WORD * (8 * sizeof(T));
}

// Sets each of `components` of bytes to `function(c, byte)`, which each block tabulates first.
template <u32 FROM, u32 TO>
DEVICE void translate(const FrameParams& params, u32 components, auto function) {
    __shared__ u8 results[4][FRAME_THREADS];
    static_assert(FRAME_THREADS == 256);
    expect_block<u8>(params, blockIdx.x);
#pragma unroll 1
    for (u32 c = 0; c < components; ++c) results[c][threadIdx.x] = function(c, u8(threadIdx.x));
    convert_frames<u8, u8, FROM, TO>(params, [&](auto& tile) { tile.each_element(components, [&](int c, u8 x) { return results[c][x]; }); });
}
