// The mirror loop. A warp takes a segment of an output row, and each thread reverses a chunk in its
// registers. In place, the warp exchanges its segment with that segment's image.
#pragma once

#include <base/rearranged.cuh>
#include <base/segment.cuh>
#include <declared/geometry/mirror.cuh>
#include <loops/sample/pairs.cuh>

template <class T, int C>
struct Mirror {
    static constexpr i32 PIXEL = C * sizeof(T), N = MIRROR_BYTES / PIXEL;
    using Piece = Chunk<T, N * C>;

    // This thread's part of what takes the place of `old`.
    static DEVICE Piece image_of(const Staged& source, const Staged& old, bool reversed, bool keeps_alpha) {
        Piece piece = source.chunk<Piece>(reversed ? WARP - 1 - lane_id() : lane_id());
        if (reversed) piece = rearranged<Piece>(piece, [](int i) { return (N - 1 - i / C) * C + i % C; });
        if (keeps_alpha) restore_alpha<sizeof(T)>(piece.words, old.chunk<Piece>().words);
        return piece;
    }

    static DEVICE void run(const MirrorParams& params) {
        __shared__ __align__(LINE) u8 stages[MIRROR_THREADS / WARP][2][stage_bytes(Piece::BYTES)];
        const u32 own_warp = warp_id(), warp = blockIdx.x * (MIRROR_THREADS / WARP) + own_warp;
        const Tile tile(params.grid, warp);
        const bool reversed = params.reversal.columns, keeps_alpha = C == 4 && params.pairs.keeps_alpha;
        Picture src, dst;
        await_previous_kernel();
        if (warp >= params.warps || !find_pair<T>(params.pairs, tile.pair, C, src, dst, params.reversal.in_place)) return;

        const i32 x = tile.column * (WARP * N) - params.skew, y = tile.row, other_y = params.reversal.rows ? dst.height - 1 - y : y;
        // The host cannot see that a listed pair is one image, so gives its every row a warp.
        const bool in_place = src.data == dst.data && src.step == dst.step;
        if (in_place && other_y < y) return;
        // A row that is its own image has its left half exchanged with its right.
        const i32 width = in_place && other_y == y ? dst.width / 2 : dst.width;
        if (x >= width) return;
        const auto span = [&](u8* row, i32 from) { return Row{row, u32(width * PIXEL)}.span_around(u32(from) * PIXEL, WARP * MIRROR_BYTES); };
        const Span near = span(dst.row<u8>(y), x);
        const Span far = reversed ? span(src.row<u8>(other_y) + (dst.width - width) * PIXEL, width - x - WARP * N) : span(src.row<u8>(other_y), x);
        Staged both[2] = {{Stage::at(stages[own_warp][0])}, {Stage::at(stages[own_warp][1])}};
        auto& [from_near, from_far] = both;
        from_far.request<MIRROR_BYTES>(far);
        if (in_place || keeps_alpha) from_near.request<MIRROR_BYTES>(near);
        arrive(both);
        const Piece near_piece = image_of(from_far, from_near, reversed, keeps_alpha);
        if (in_place) store_segment(far, image_of(from_near, from_far, reversed, keeps_alpha), from_far.stage);
        store_segment(near, near_piece, from_near.stage);
    }
};
