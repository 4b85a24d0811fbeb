// Twin of tables.rs.
#pragma once

#include <loops/frame/frame.cuh>

// `function(c, quad)` converts four elements of component c.
template <class T, u32 FROM, u32 TO>
DEVICE void convert_quads(const FrameParams& params, u32 components, auto function) {
    convert_frames<T, T, FROM, TO>(params, [&](auto& tile) {
        constexpr int QUAD_WORDS = sizeof(T), WORDS = FRAME_BYTES / 4;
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

// Sets each of `components` of bytes to `function(c, byte)`, which each block tabulates first.
template <u32 FROM, u32 TO>
DEVICE void translate(const FrameParams& params, u32 components, auto function) {
    __shared__ u8 results[4][FRAME_THREADS];
    static_assert(FRAME_THREADS == 256);
#pragma unroll 1
    for (u32 c = 0; c < components; ++c) results[c][threadIdx.x] = function(c, u8(threadIdx.x));
    convert_frames<u8, u8, FROM, TO>(params, [&](auto& tile) { tile.each_element(components, [&](int c, u8 x) { return results[c][x]; }); });
}
