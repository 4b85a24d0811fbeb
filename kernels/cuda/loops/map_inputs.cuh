// The map loop's kinds of input. Each loads the N units from `x` of row `y`, and the whole warp calls it.
#pragma once

#include "../border.cuh"
#include "chunk.cuh"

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
        // Apart, so that constants in the parameters cost no load.
        if (input.plane.data) return from<N>(reinterpret_cast<const U*>(global(input.plane.data)), input, x);
        return from<N>(reinterpret_cast<const U*>(input.values), input, x);
    }

    template <int N>
    static DEVICE Chunk<U, N> from(const U* values, const MapInput& input, i32 x) {
        U units[N];
        if (lanes_v<U> > 2 || input.period == 1) {
            const U value = *values;
#pragma unroll
            for (U& unit : units) unit = value;
            return Chunk<U, N>::of(units);
        }
        return input.period == 3 ? repeat<N, 3>(values, input, x) : repeat<N, 4>(values, input, x);
    }

    template <int N, u32 PERIOD>
    static DEVICE Chunk<U, N> repeat(const U* values, const MapInput& input, i32 x) {
        const u32 phase = (u32(x) + 3 * MAP_ALIGNMENT) % PERIOD;  // x may be negative
        U units[N];
#pragma unroll
        for (int i = 0; i < N; ++i) {
            const u32 channel = PERIOD == 3 ? (phase + i) - (phase + i >= 3 ? 3 : 0) : (phase + i) & (input.period - 1);
            units[i] = i < PERIOD ? values[min(channel, input.count - 1)] : units[i % PERIOD];
        }
        return Chunk<U, N>::of(units);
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

// An image that lies at some place in the output's frame, with a border around it.
template <class U>
struct Padded {
    using Unit = U;

    template <int N>
    static DEVICE Chunk<U, N> load(const MapInput& input, u32 y, i32 x) {
        const Placement& place = input.placement;
        const i32 row = y - place.top;
        const bool blank = place.border == BORDER_CONSTANT && !is_inside(row, place.height);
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
            const bool outside = place.border == BORDER_CONSTANT && !is_inside(column, width);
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
