// The map loop's kinds of input. Each loads the N units from `x` of row `y`, and the whole warp calls it.
#pragma once

#include <base/border.cuh>
#include <base/chunk.cuh>
#include <declared/loops/map.cuh>

template <class U>
struct Image {
    using Unit = U;

    template <int N>
    static DEVICE Chunk<U, N> load(const MapInput& input, u32 y, i32 x) {
        return Chunk<U, N>::load(row_of(input.plane, y), input.plane.scalars, x);
    }
};

// One value for each channel, which lets C1, C3, C4 and AC4 share a kernel.
template <class U>
struct Constant {
    using Unit = U;

    template <int N>
    static DEVICE Chunk<U, N> load(const MapInput& input, u32, i32 x) {
        if constexpr (lanes_v<U> <= 2 && sizeof(U) <= 8) {
            if (input.period == 3) return repeat<N, 3>(first_four(input), x);
            if (input.period > 1) return repeat<N, 4>(first_four(input), x);
        }
        // Apart, so that a constant in the parameters costs no load.
        return input.plane.data ? everywhere<N>(*table(input)) : everywhere<N>(*reinterpret_cast<const U*>(input.values));
    }

    static DEVICE const U* table(const MapInput& input) { return reinterpret_cast<const U*>(global(input.plane.data)); }

    template <int N>
    static DEVICE Chunk<U, N> everywhere(U value) {
        return Chunk<U, N>::of_units([&](int) { return value; });
    }

    static DEVICE Chunk<U, 4> first_four(const MapInput& input) {
        if (input.plane.data) return Chunk<U, 4>::of_units([&](u32 i) { return table(input)[min(input.period == 2 ? i % 2 : i, input.count - 1)]; });
        Chunk<U, 4> four;
        memcpy(four.words, input.values, sizeof four);
        return four;
    }

    // Lanes differ in phase, and would read different parameters in turn. So they all read the same, and rotate them.
    template <int N, u32 PERIOD>
    static DEVICE Chunk<U, N> repeat(const Chunk<U, 4>& four, i32 x) {
        const u32 phase = (u32(x) + 3 * MAP_ALIGNMENT) % PERIOD;  // x may be negative
        constexpr int UNIT = sizeof(U) / 4;
        Chunk<U, N> chunk;
#pragma unroll
        for (int w = 0; w < chunk.WORDS; ++w) {
            if constexpr (sizeof(U) < 4) {
                chunk.words[w] = __byte_perm(four.words[0], four.words[four.WORDS - 1], selectors(PERIOD, w) >> 16 * phase);
            } else {
                const auto later = [&](int units) { return four.words[(w + units * UNIT) % (PERIOD * UNIT)]; };
                chunk.words[w] = phase & 2 ? (PERIOD == 4 && phase & 1 ? later(3) : later(2)) : (phase & 1 ? later(1) : later(0));
            }
        }
        return chunk;
    }

    // Which bytes of the constants make up a chunk's word: 16 bits for each phase.
    static DEVICE u64 selectors(u32 period, int word) {
        u64 all = 0;
#pragma unroll
        for (int i = 0; i < 16; ++i) all |= u64((i / 4 * sizeof(U) + 4 * word + i % 4) % (period * sizeof(U))) << 4 * i;
        return all;
    }
};

template <class U>
struct ImageOrConstant {
    using Unit = U;

    template <int N>
    static DEVICE Chunk<U, N> load(const MapInput& input, u32 y, i32 x) {
        return input.count ? Constant<U>::template load<N>(input, y, x) : Image<U>::template load<N>(input, y, x);
    }
};

// Blocks with a padded input that a multiprocessor holds. Its rare edges would take registers that the loads need more.
#if __CUDA_ARCH__ >= 800
constexpr int PADDED_BLOCKS = 6;
#else
constexpr int PADDED_BLOCKS = 4;
#endif

// An image that lies at some place in the output's frame, with a border around it.
template <class U>
struct Padded {
    using Unit = U;

    template <int N>
    static DEVICE Chunk<U, N> load(const MapInput& input, u32 y, i32 x) {
        const Placement& place = input.placement;
        const i32 row = y - place.top;
        const bool blank = place.border == Border::Constant && !is_inside(row, place.height);
        const u8* source = row_of(input.plane, border_index(row, place.height, place.border));
        const i64 first = x - i64(place.left) * input.period;
        const bool inner = !blank && first >= 0 && first + N <= input.plane.scalars;
        const Chunk<U, N> chunk = inner ? Chunk<U, N>::load(source, input.plane.scalars, first) : Chunk<U, N>{};
        const u32 edge_lanes = __ballot_sync(ALL_LANES, !inner && x < place.row_units && x + N > 0);
        if (!edge_lanes) return chunk;
        const Chunk<U, N> edge = at_edges<N>(input, reinterpret_cast<const U*>(source), blank ? 0 : place.width, x, edge_lanes);
        return inner ? chunk : edge;
    }

    // In each turn the warp's lanes take one unit each, for a few lanes' chunks.
    template <int N>
    static __device__ __noinline__ Chunk<U, N> at_edges(const MapInput& input, const U* row, i32 width, i32 x, u32 edge_lanes) {
        constexpr int SERVED = WARP / N, PER_WORD = 4 / sizeof(U);
        const Placement& place = input.placement;
        const u32 channels = input.period, lane = lane_id();
        Chunk<U, N> chunk{};
        while (edge_lanes) {
            const int turn = (__ffs(edge_lanes) - 1) / SERVED;
            edge_lanes &= ~(((1u << SERVED) - 1) << turn * SERVED);
            const u32 unit = max(x - i32(lane) * (N - 1) + turn * WARP, 0), pixel = channels == 3 ? unit / 3 : unit >> channels / 2;
            const i32 column = pixel - place.left;
            const bool outside = place.border == Border::Constant && !is_inside(column, width);
            const U* values = outside ? reinterpret_cast<const U*>(input.values) : row + border_index(column, width, place.border) * channels;
            u32 word = u32(values[unit - pixel * channels]) << 8 * sizeof(U) * (lane % PER_WORD);
#pragma unroll
            for (int distance = 1; distance < PER_WORD; distance *= 2) word |= __shfl_xor_sync(ALL_LANES, word, distance);
#pragma unroll
            for (int w = 0; w < chunk.WORDS; ++w) {
                const u32 own = __shfl_sync(ALL_LANES, word, lane % SERVED * N + w * PER_WORD);
                if (lane / SERVED == turn) chunk.words[w] = own;
            }
        }
        return chunk;
    }
};
