// The map loop's kinds of output. `Results` holds a thread's N results, and stores them.
#pragma once

#include <base/segment.cuh>
#include <declared/loops/map.cuh>

static_assert(MAP_THREADS <= STAGING_THREADS);

// Puts a warp's chunks side by side in shared memory, where neighbouring lanes can take neighbouring pieces.
template <int SLOT = 0>
DEVICE const u8* side_by_side(const auto& chunk) {
    u8* stage = room_of_warp<stage_bytes(sizeof chunk), SLOT>();
    __syncwarp();
    chunk.write_aligned(stage + lane_id() * sizeof chunk);
    __syncwarp();
    return stage;
}

// An output that is written whole, apart from alpha where the call keeps it.
template <class U>
struct Dense {
    using Unit = U;
    using Result = U;

    template <int N>
    struct Results {
        Chunk<U, N> chunk, old;

        DEVICE void prepare(const MapParams& params, u32 y, i32 x) {
            const DevicePlane& plane = params.outputs[0];
            if (params.keep_alpha) old = Chunk<U, N>::load(row_of(plane, y), plane.scalars, x);
        }

        DEVICE void set(const U (&units)[N]) { chunk = Chunk<U, N>::of(units); }

        DEVICE void store(const MapParams& params, u32 y, i32 warp_x, i32 x) {
            constexpr int CHANNEL = lanes_v<U> == 4 ? sizeof(U) / 4 : sizeof(U);
            if (params.keep_alpha) restore_alpha<CHANNEL>(chunk.words, old.words, lanes_v<U> == 4 ? 3 : ~x & 3);
            const DevicePlane& plane = params.outputs[0];
            store_warp(row_of(plane, y), plane.scalars, warp_x, chunk);
        }
    };
};

// An output whose pixels' channels go to separate planes.
template <class Pixel>
struct Planar {
    using Unit = element_t<Pixel>;
    using Result = Pixel;

    template <int N>
    struct Results {
        Chunk<Unit, N> chunks[lanes_v<Pixel>];

        DEVICE void prepare(const MapParams&, u32, i32) {}

        DEVICE void set(const Pixel (&pixels)[N]) {
#pragma unroll
            for (int c = 0; c < lanes_v<Pixel>; ++c)
                chunks[c] = Chunk<Unit, N>::of_scalars([&](int i) { return pixels[i][c]; });
        }

        DEVICE void store(const MapParams& params, u32 y, i32 warp_x, i32) {
#pragma unroll
            for (int c = 0; c < lanes_v<Pixel>; ++c) store_warp(row_of(params.outputs[c], y), params.outputs[c].scalars, warp_x, chunks[c]);
        }
    };
};

// An output of which only some pixels are written, and their alpha only if the call does not keep it. Nothing else is
// stored to, so that concurrent calls may fill it.
template <class Pixel>
struct Sparse {
    using Unit = Pixel;
    using Scalar = element_t<Pixel>;
    static constexpr int C = lanes_v<Pixel>;

    struct Result {
        Pixel value;
        u8 mask;
    };

    template <int N>
    struct Results {
        Chunk<Pixel, N> chunk;
        Chunk<u8, N> masks;

        DEVICE void prepare(const MapParams&, u32, i32) {}

        DEVICE void set(const Result (&results)[N]) {
            chunk = chunk.of_scalars([&](int i) { return results[i / C].value[i % C]; });
            masks = masks.of_scalars([&](int i) { return results[i].mask; });
        }

        DEVICE void store(const MapParams& params, u32 y, i32 warp_x, i32 x) {
            u8* row = row_of(params.outputs[0], y);
            const u32 scalars = params.outputs[0].scalars;
            const bool keeps_alpha = C == 4 && params.keep_alpha;
            u32 set = 0, clear = 0;
#pragma unroll
            for (u32 word : masks.words) set |= word, clear |= __vseteq4(word, 0);
            if (!__any_sync(ALL_LANES, set)) return;
            if (!keeps_alpha && !__any_sync(ALL_LANES, clear)) return store_warp(row, scalars, warp_x, chunk);
            // A store that skips alpha makes the cache read what it leaves, and whole lines come faster than those pieces.
            if (keeps_alpha && sizeof(Pixel) < 16 && masks[0]) prefetch(row + i64(x) * sizeof(Pixel));
            if constexpr (C == 4) {
                if (!keeps_alpha && u64(row) % sizeof(Pixel) == 0) return scatter<typename Chunk<Pixel, 1>::Access>(row, scalars / C, warp_x);
            }
            if (keeps_alpha) scatter<Scalar, true>(row, scalars, warp_x);
            else scatter<Scalar>(row, scalars, warp_x);
        }

        // Each lane stores one `Piece` at a time, of a row that has `pieces`.
        template <class Piece, bool KEEPS_ALPHA = false>
        DEVICE void scatter(u8* row, u32 pieces, i32 warp_x) const {
            constexpr u32 PER_PIXEL = sizeof(Pixel) / sizeof(Piece);
            const Piece* values = reinterpret_cast<const Piece*>(side_by_side(chunk));
            const u8* chosen = side_by_side<1>(masks);
            const u32 lane = lane_id(), first = u32(warp_x) * PER_PIXEL;
            if (KEEPS_ALPHA && lane % 4 == 3) return;
#pragma unroll 4
            for (u32 i = 0; i < N * PER_PIXEL; ++i) {
                const u32 at = i * WARP + lane;
                if (first + at < pieces && chosen[at / PER_PIXEL]) (reinterpret_cast<Piece*>(row) + i32(first))[at] = values[at];
            }
        }
    };
};

// An output of which only each pixel's first channel is stored to.
template <class Pixel>
struct Strided {
    using Unit = Pixel;
    using Result = element_t<Pixel>;

    template <int N>
    struct Results {
        Result values[N];

        DEVICE void prepare(const MapParams&, u32, i32) {}

        DEVICE void set(const Result (&results)[N]) { memcpy(values, results, sizeof values); }

        DEVICE void store(const MapParams& params, u32 y, i32 warp_x, i32) {
            const Result* stage = reinterpret_cast<const Result*>(side_by_side(Chunk<Result, N>::of(values)));
            const u32 first = (u32(warp_x) + lane_id()) * lanes_v<Pixel>;
            Result* address = reinterpret_cast<Result*>(row_of(params.outputs[0], y)) + i32(first);
#pragma unroll
            for (int i = 0; i < N; ++i)
                if (first + i * WARP * lanes_v<Pixel> < params.outputs[0].scalars) address[i * WARP * lanes_v<Pixel>] = stage[i * WARP + lane_id()];
        }
    };
};
