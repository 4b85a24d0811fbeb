// The frame loop for small frames, whose time is that of one thread's instructions. A thread takes four pixels, and
// reads and writes single samples, which needs no stage and no choice of format.
#pragma once

#include "tile.cuh"

// A thread's pixels of one row.
struct Quad {
    u32 x, pitch, y;

    DEVICE u32 column(int i) const { return x + i * pitch; }
};

// Pixels outside the frame are those at its edge.
template <class T, u32 FRAMES>
DEVICE Components<T, FRAME_SAMPLES> read_samples(const FrameParams& params, const Quad& quad) {
    using Bits = std::conditional_t<sizeof(T) == 1, u8, std::conditional_t<sizeof(T) == 2, u16, u32>>;
    u32 samples[4][FRAME_SAMPLES];
#pragma unroll
    for (int c = 3; c >= 0; --c) {  // the one that is always there comes last, so that no wait stands between the loads
        const Component& from = params.components[0][c];
        const bool is_chroma = (FRAMES & FRAMES_SUBSAMPLED) && c % 3;
#pragma unroll
        for (u32& sample : samples[c]) sample = is_chroma ? 0x8080 : 0;
        if (c && !from.data) continue;
        const u8* row = global(kept(from.data + i64(min(i32(is_chroma ? quad.y >> from.shift[1] : quad.y), from.last[1])) * from.step));
#pragma unroll
        for (int i = 0; i < FRAME_SAMPLES; ++i) {
            const u32 column = min(is_chroma ? quad.column(i) >> from.shift[0] : quad.column(i), u32(from.last[0]));
            samples[c][i] = *reinterpret_cast<const Bits*>(row + u64(column) * from.stride);
        }
    }
    return bit_cast<Components<T, FRAME_SAMPLES>>(Chunk<Bits, 4 * FRAME_SAMPLES>::of_scalars([&](int i) { return Bits(samples[i / FRAME_SAMPLES][i % FRAME_SAMPLES]); }));
}

// Of the first COUNT components. A group's chroma is that of its first pixel.
template <u32 FRAMES, int COUNT, class T>
DEVICE void write_samples(const FrameParams& params, const Quad& quad, const Components<T, FRAME_SAMPLES>& pixels) {
#pragma unroll
    for (int c = 0; c < COUNT; ++c) {
        const Component& to = params.components[1][c];
        const bool is_chroma = (FRAMES & FRAMES_SUBSAMPLED) && c % 3;
        const u32 across = is_chroma ? to.shift[0] : 0, down = is_chroma ? to.shift[1] : 0;
        if ((c && !to.data) || quad.y & down || quad.y >> down > to.last[1]) continue;
        u8* row = global(kept(to.data + i64(i32(quad.y >> down)) * to.step));
#pragma unroll
        for (int i = 0; i < FRAME_SAMPLES; ++i) {
            const u32 column = quad.column(i) >> across;
            if (i >> across << across == i && column <= to.last[0]) *reinterpret_cast<T*>(row + u64(column) * to.stride) = pixels.all.scalar(c * FRAME_SAMPLES + i);
        }
    }
}

template <class In, class Out, u32 FROM, u32 TO>
DEVICE void convert_samples(const FrameParams& params, u32 block, auto operation) {
    constexpr int N = FRAME_SAMPLES, WRITTEN = TO & FRAMES_COLOUR ? 4 : TO & FRAMES_SUBSAMPLED ? 3 : 1;
    const u32 band = quotient(block, params.segments), segment = block - band * params.segments.value;
    const u32 warp = band * (blockDim.x / WARP) + threadIdx.x / WARP;
    // Pixels that share their chroma are one thread's, or in the two halves of a warp. Otherwise neighbouring lanes take
    // neighbouring pixels, so that a store touches few sectors.
    const bool is_halved = (TO & FRAMES_SUBSAMPLED) && params.dst.shift[0];
    Quad quad{segment * (WARP * N) + lane_id(), WARP, warp};
    if constexpr (FROM & FRAMES_PAIRED) quad = {(segment * WARP + lane_id()) * N, 1, warp << params.dst.shift[1]};
    else if (is_halved) quad = {(segment * (WARP / 2) + lane_id() % (WARP / 2)) * N, 1, 2 * warp + lane_id() / (WARP / 2)};
    if ((is_halved && !(FROM & FRAMES_PAIRED) ? 2 * warp : quad.y) >= params.size[1]) return;
    if constexpr (!(FROM & FRAMES_TABULATED)) await_previous_kernel();

    Tile<In, Out, N> tile{{}, quad.y, read_samples<In, FROM>(params, quad)};
    if constexpr (FROM & FRAMES_PAIRED) {
        const Quad below{quad.x, 1, min(quad.y + params.dst.shift[1], params.size[1] - 1)};
        Tile<In, Out, N> lower{{}, below.y, read_samples<In, FROM>(params, below)};
        operation(tile, lower);
        if (below.y != quad.y) write_samples<TO, 1>(params, below, lower.out);
    } else {
        tile.template run<TO>(params, operation);
        if constexpr (TO & FRAMES_SUBSAMPLED) {
            if (is_halved) {
                ChromaSums<Out, N> chroma;
                chroma.add(tile.out, params.chroma.masks[quad.y % 2], true);
                if (params.dst.shift[1]) chroma.join_halves();
                chroma.finish(tile.out, params);
            }
        }
    }
    write_samples<TO, WRITTEN>(params, quad, tile.out);
}
