// Fills the region of a seed. The seed's set is node 0, so it needs no label.
#pragma once

#include <base/chunk.cuh>
#include <declared/segment/flood_fill.cuh>

#include "runs/runs.cuh"

DEVICE Picture picture_of(const FillParams& params) { return {params.image.data, params.image.step, params.image.width, params.image.height}; }
DEVICE FillTotals* totals_of(const FillParams& params) { return reinterpret_cast<FillTotals*>(global(params.totals)); }

// The word of pixels that pass the test, or none beyond the image.
DEVICE u32 members_at(const FillParams& params, const RunTile& tile, i32 x, i32 y) {
    const bool is_inside = u32(x) < u32(params.image.width) && u32(y) < u32(params.image.height);
    return is_inside ? reinterpret_cast<const u32*>(global(params.members))[tile.word_index(x, y)] : 0;
}

template <class T, int N>
struct FindFillRuns {
    static constexpr int PIECE = (N == 1 ? 32 : 16) / sizeof(T);

    static DEVICE void run(const FillParams& params) {
        // A row and a word of none come first.
        __shared__ u32 padded[TILE_WORDS + 1 + RUN_THREADS];
        u32* const words = padded + TILE_WORDS + 1;
        const RunTile tile(params.memory, blockIdx.x);
        const Picture image = picture_of(params);
        const i32 x = tile.word_x(), y = tile.word_y(), word = threadIdx.x;
        await_previous_kernel();

        u32 members = 0;
        if (x < image.width && y < image.height)
            reinterpret_cast<u32*>(global(params.members))[tile.word_index(x, y)] = members = passing(params, image, x, y);
        words[word] = members;
        if (word <= TILE_WORDS) padded[word] = 0;
        if (blockIdx.x == 0 && word == 0) {
            FillTotals totals{.pixels = 0, .left = ~0u, .top = ~0u, .right = 0, .bottom = 0, .seed = {}};
            for (int c = 0; c < N; ++c) totals.seed[c] = seed_value(params, c);
            *totals_of(params) = totals;
        }
        __syncthreads();

        const u32 above = words[word - TILE_WORDS];
        const u32 before = __funnelshift_l(words[word - 1], members, 1), before_above = __funnelshift_l(words[word - TILE_WORDS - 1], above, 1);
        const WordLinks links{members, members & before, members & above, members & before_above, before & above};
        const u32 seed_x = params.seed_x - tile.left, seed_y = params.seed_y - tile.top;
        const int seed = seed_x < RUN_TILE_WIDTH && seed_y < RUN_TILE_HEIGHT ? int(seed_y * RUN_TILE_WIDTH + seed_x) : NO_SEED;
        join_in_tile(tile, image, links, params.diagonal, seed, [](u32, int) {});
    }

    static DEVICE u32 seed_value(const FillParams& params, int channel) { return picture_of(params).row<T>(params.seed_y)[params.seed_x * N + channel]; }

    static DEVICE u32 passing(const FillParams& params, const Picture& image, i32 x, i32 y) {
        u32 low[N], span[N], passes = 0;
#pragma unroll
        for (int c = 0; c < N; ++c) {
            const u32 seed = params.is_relative ? seed_value(params, c) : 0;
            low[c] = params.is_relative ? seed - min(params.low[c], seed) : params.low[c];
            span[c] = seed + min(params.high[c], ~seed) - low[c];
        }
#pragma unroll(sizeof(T) * N <= 4 ? 4 : 1)
        for (int first = 0; first < WORD_PIXELS; first += PIECE) {
            const auto piece = Chunk<T, PIECE * N>::load(image.row<u8>(y), image.width * N, (x + first) * N);
            u32 bits = 0;
#pragma unroll
            for (int i = 0; i < PIECE; ++i) {
                bool is_within = true;
#pragma unroll
                for (int c = 0; c < N; ++c) is_within &= piece.scalar(i * N + c) - low[c] <= span[c];
                if (is_within) bits |= 1u << i;
            }
            passes |= bits << first;
        }
        return passes & first_bits(image.width - x);
    }
};

struct JoinFillTiles {
    static DEVICE void run(const FillParams& params) {
        const RunTile tile(params.memory, blockIdx.x);
        await_previous_kernel();
        const auto is_member = [&](i32 x, i32 y) { return members_at(params, tile, x, y) >> x % WORD_PIXELS & 1; };
        join_across_edges(tile, picture_of(params), params.diagonal, is_member, [](u32 a, u32 b) { return (a & b) != 0; });
    }
};

template <class T, int N>
struct PaintFill {
    static DEVICE void run(const FillParams& params) {
        __shared__ bool is_filled[EDGE_SLOTS + 1];
        const RunTile tile(params.memory, blockIdx.x);
        const i32 x = tile.word_x(), y = tile.word_y();
        await_previous_kernel();
        const u32 members = members_at(params, tile, x, y);
        const WordRuns runs = members ? tile.word(x, y) : WordRuns{};
        bool has_any = u32(params.seed_x - tile.left) < RUN_TILE_WIDTH && u32(params.seed_y - tile.top) < RUN_TILE_HEIGHT;
        for (u32 slot = threadIdx.x; slot < tile.slots(); slot += RUN_THREADS)
            has_any |= is_filled[slot] = tile.nodes().root(tile.node(slot)) == SEED_NODE;
        if (threadIdx.x == 0) is_filled[SEED_SLOT] = true;
        if (!__syncthreads_or(has_any)) return;

        u32 filled = 0;
        for (u32 left = members; left;) {
            const u32 code = tile.codes()[runs.run_at(left)], rest = left & (left + (left & -left));
            if (code >= OPEN_CODE && is_filled[code - OPEN_CODE]) filled |= left ^ rest;
            left = rest;
        }
        const u32 boundary = params.has_boundary && filled ? filled & near_others(params, tile, x, y) : 0;
        if (params.is_reported) report(params, filled, x, y);

        // The warp paints each of its words together.
        for (u32 lanes = __ballot_sync(ALL_LANES, filled); lanes; lanes &= lanes - 1) {
            const int lane = __ffs(lanes) - 1;
            const u32 painted = __shfl_sync(ALL_LANES, filled, lane), outlined = __shfl_sync(ALL_LANES, boundary, lane);
            T* const word = picture_of(params).row<T>(__shfl_sync(ALL_LANES, y, lane)) + __shfl_sync(ALL_LANES, x, lane) * N;
#pragma unroll
            for (int i = 0; i < N; ++i) {
                const u32 scalar = i * WARP + lane_id(), pixel = scalar / N, channel = scalar % N;
                const auto of = [&](const u32(&values)[3]) { return channel == 0 ? values[0] : channel == 1 ? values[1] : values[2]; };
                if (painted >> pixel & 1) word[scalar] = outlined >> pixel & 1 ? of(params.boundary_value) : of(params.value);
            }
        }
    }

    // Those with a neighbour that fails the test. If all eight pass, they are in the region, whichever the connectivity.
    static DEVICE u32 near_others(const FillParams& params, const RunTile& tile, i32 x, i32 y) {
        const auto failing = [&](i32 x) {
            if (x < 0 || x >= params.image.width) return 0u;
            const auto at = [&](i32 y) { return members_at(params, tile, x, clamp_index(y, params.image.height)); };
            return ~(at(y - 1) & at(y) & at(y + 1)) & first_bits(params.image.width - x);
        };
        const u32 own = failing(x);
        return own | __funnelshift_l(failing(x - WORD_PIXELS), own, 1) | __funnelshift_r(own, failing(x + WORD_PIXELS), 1);
    }

    // The whole block calls it.
    static DEVICE void report(const FillParams& params, u32 filled, i32 x, i32 y) {
        __shared__ u32 pixels, columns[TILE_WORDS], top, bottom;
        if (threadIdx.x < TILE_WORDS) columns[threadIdx.x] = 0;
        if (threadIdx.x == 0) pixels = 0, top = ~0u, bottom = 0;
        __syncthreads();
        if (filled) atomicAdd(&pixels, __popc(filled)), atomicOr(columns + threadIdx.x % TILE_WORDS, filled), atomicMin(&top, y), atomicMax(&bottom, y);
        __syncthreads();
        if (threadIdx.x != 0 || pixels == 0) return;
        u32 left = ~0u, right = 0;
        for (int word = 0; word < TILE_WORDS; ++word) {
            if (columns[word] == 0) continue;
            left = min(left, x + word * WORD_PIXELS + __ffs(columns[word]) - 1), right = x + word * WORD_PIXELS + 31 - __clz(columns[word]);
        }
        FillTotals* const totals = totals_of(params);
        atomicAdd(reinterpret_cast<unsigned long long*>(&totals->pixels), pixels);
        atomicMin(&totals->left, left), atomicMin(&totals->top, top), atomicMax(&totals->right, right), atomicMax(&totals->bottom, bottom);
    }
};
