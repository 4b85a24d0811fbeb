// The mirror loop. A warp takes a segment of an output row, and each thread reverses a chunk in its
// registers. In place, the warp exchanges its segment with that segment's image.
#pragma once

#include <base/chunk.cuh>
#include <declared/geometry/mirror.cuh>
#include <loops/sample/pairs.cuh>

template <class T, int C>
struct Mirror {
    // Pixels in a chunk, which is whole 16-byte accesses.
    static constexpr int N = 16 / (sizeof(T) * (C == 4 ? 4 : 1));
    using Piece = Chunk<std::conditional_t<C == 1, T, Vec<T, C == 1 ? 2 : C>>, N>;

    // This thread's part of the output segment that starts at pixel `x`, in rows of `width`.
    static DEVICE Piece fetch(const u8* row, i32 width, i32 x, bool reversed) {
        const i32 own = x + lane_id() * N;
        const Piece piece = Piece::load(row, width * C, reversed ? width - own - N : own);
        return reversed ? Piece::of_scalars([&](int i) { return piece.scalar((N - 1 - i / C) * C + i % C); }) : piece;
    }

    static DEVICE void put(u8* row, i32 width, i32 x, Piece piece, const Piece& old, bool keeps_alpha) {
        if (keeps_alpha) restore_alpha<sizeof(T)>(piece.words, old.words);
        store_warp(row, width * C, x, piece);
    }

    static DEVICE void run(const MirrorParams& params) {
        const u32 warp = blockIdx.x * (MIRROR_THREADS / WARP) + threadIdx.x / WARP;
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
        u8 *near = dst.row<u8>(y), *far = src.row<u8>(other_y) + (reversed ? (dst.width - width) * C * sizeof(T) : 0);
        const auto old = [&](const u8* row, i32 at) { return keeps_alpha ? fetch(row, width, at, false) : Piece{}; };
        const Piece near_old = old(near, x), piece = fetch(far, width, x, reversed);
        if (in_place) {
            const i32 other_x = reversed ? width - x - WARP * N : x;
            const Piece far_old = old(far, other_x), other = fetch(near, width, other_x, reversed);
            __syncwarp();
            put(far, width, other_x, other, far_old, keeps_alpha);
        }
        put(near, width, x, piece, near_old, keeps_alpha);
    }
};
