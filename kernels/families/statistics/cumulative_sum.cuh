// Running sums in one pass. Twin of cumulative_sum.rs.
//
// A block scans a tile and publishes its sum. It then adds the sums of the tiles before it, back to one that has
// published the sum of everything up to its end, and publishes that of its own.
#pragma once

#include <base/segment.cuh>
#include <declared/statistics/cumulative_sum.cuh>

// A tile's state is one of these above a sum, so that both arrive together. It starts as 0.
constexpr u64 OWN_SUM = 1ULL << 32, WHOLE_SUM = 2ULL << 32;

// The first word counts the tiles that have been taken, and the tiles' states follow.
DEVICE u64* words_of(const ScanParams& params) { return reinterpret_cast<u64*>(global(params.states)); }

struct ClearScan {
    static DEVICE void run(const ScanParams& params) {
        const u32 word = blockIdx.x * SCAN_THREADS + threadIdx.x;
        await_previous_kernel();
        if (word <= params.tiles) words_of(params)[word] = 0;
    }
};

struct Scan {
    static constexpr int N = 4, WARPS = SCAN_THREADS / WARP, CHUNKS = SCAN_TILE / (SCAN_THREADS * N);
    using Words = Chunk<u32, N>;

    static DEVICE u32 scan_warp(u32 sum) {
#pragma unroll
        for (int distance = 1; distance < WARP; distance *= 2) {
            const u32 earlier = __shfl_up_sync(ALL_LANES, sum, distance);
            if (lane_id() >= distance) sum += earlier;
        }
        return sum;
    }

    static DEVICE u32 last_of_warp(u32 value) { return __shfl_sync(ALL_LANES, value, WARP - 1); }

    // The sum of the tiles before this one. One warp calls it.
    static DEVICE u32 look_back(volatile u64* states, u32 tile, u32 own) {
        if (lane_id() == 0) states[tile] = OWN_SUM | own;
        u32 before = 0;
        for (i64 earlier = i64(tile) - 1 - lane_id();; earlier -= WARP) {
            u64 state;
            do state = earlier < 0 ? u64(WHOLE_SUM) : u64(states[earlier]);
            while (__any_sync(ALL_LANES, state == 0));
            const u32 whole = __ballot_sync(ALL_LANES, state >= WHOLE_SUM);
            before += __shfl_sync(ALL_LANES, scan_warp(u32(state)), whole ? __ffs(whole) - 1 : WARP - 1);
            if (whole) break;
        }
        if (lane_id() == 0) states[tile] = WHOLE_SUM | (before + own);
        return before;
    }

    static DEVICE void run(const ScanParams& params) {
        __shared__ u32 taken, warp_sums[WARPS];
        await_previous_kernel();
        // Tiles are taken in order, so those that a block waits for are running.
        if (threadIdx.x == 0) taken = params.tiles > 1 ? atomicAdd(words_of(params), 1) : 0;
        __syncthreads();
        const u32 tile = taken, warp = warp_id(), first = warp * CHUNKS * WARP * N;
        const u64 start = u64(tile) * SCAN_TILE;
        const u32 length = min(params.length - start, u64(SCAN_TILE));

        Words chunks[CHUNKS];
#pragma unroll
        for (int c = 0; c < CHUNKS; ++c)
            chunks[c] = Words::load(global(params.src) + 4 * start, length, first + (c * WARP + lane_id()) * N);
        u32 carried = 0;
#pragma unroll
        for (Words& chunk : chunks) {
            const u32 own = chunk.words[0] + chunk.words[1] + chunk.words[2] + chunk.words[3], through = scan_warp(own);
            u32 sum = carried + through - own;
#pragma unroll
            for (u32& word : chunk.words) {
                const u32 next = sum + word;
                word = params.is_exclusive ? sum : next, sum = next;
            }
            carried += last_of_warp(through);
        }

        if (lane_id() == 0) warp_sums[warp] = carried;
        __syncthreads();
        if (warp == 0) {
            const u32 own = lane_id() < WARPS ? warp_sums[lane_id()] : 0, through = scan_warp(own);
            const u32 before = params.tiles > 1 ? look_back(words_of(params) + 1, tile, last_of_warp(through)) : 0;
            if (lane_id() < WARPS) warp_sums[lane_id()] = before + through - own;
        }
        __syncthreads();
        const u32 before = warp_sums[warp];
#pragma unroll
        for (int c = 0; c < CHUNKS; ++c) {
#pragma unroll
            for (u32& word : chunks[c].words) word += before;
            if (first + c * WARP * N < length) store_warp(global(params.dst) + 4 * start, length, first + c * WARP * N, chunks[c]);
        }
    }
};
