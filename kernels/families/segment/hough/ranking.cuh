// Ranks the peaks of a grid of votes, and finds places for what they yield. Twin of hough/ranking.rs.
//
// Only the GPU knows how many peaks there are, so a fixed number of blocks take turns at them.
#pragma once

#include "../runs/prefix_sum.cuh"
#include "ranked.cuh"
#include "sort.cuh"

struct ListPeaks : Ranked {
    static DEVICE bool is_peak(const Ranking& ranking, u32 cell, u32 own) {
        const uint2 place = place_of(ranking, cell);
        const i32 columns = ranking.columns.value;
        const auto at = [&](i32 right, i32 down) {
            return place.x + right < columns && place.y + down < ranking.rows ? cells(ranking)[cell + down * columns + right] : 0;
        };
        u32 earlier = max(at(0, -1), at(-1, 0)), later = max(at(1, 0), at(0, 1));
        if (ranking.diagonal) earlier = max(earlier, max(at(-1, -1), at(1, -1))), later = max(later, max(at(-1, 1), at(1, 1)));
        return own > earlier && own >= later;
    }

    static DEVICE void run(const Ranking& ranking) {
        const u32 count = ranking.columns.value * ranking.rows;
        await_previous_kernel();
        for (u32 cell = blockIdx.x * HOUGH_SMALL_THREADS + threadIdx.x; cell < count; cell += gridDim.x * HOUGH_SMALL_THREADS) {
            const u32 own = cells(ranking)[cell];
            if (own >= ranking.threshold && is_peak(ranking, cell, own)) keys(ranking)[atomicAdd(&peak_count(ranking), 1)] = u64(~own) << 32 | cell;
        }
    }
};

struct SortRunsOfPeaks : Ranked {
    static DEVICE void run(const Ranking& ranking) {
        __shared__ u64 run[SORTED_RUN];
        await_previous_kernel();
        for (u32 first = blockIdx.x * SORTED_RUN, all = peak_count(ranking); first < all; first += gridDim.x * SORTED_RUN) {
            const u32 count = min(all - first, SORTED_RUN);
            for (u32 i = threadIdx.x; i < count; i += HOUGH_THREADS) run[i] = keys(ranking)[first + i];
            __syncthreads();
            sort_in_block(run, count);
            for (u32 i = threadIdx.x; i < count; i += HOUGH_THREADS) keys(ranking)[first + i] = run[i];
        }
    }
};

// A warp has a key, and its lanes share the runs.
struct MergeRunsOfPeaks : Ranked {
    static DEVICE void run(const Ranking& ranking) {
        await_previous_kernel();
        for (u32 i = blockIdx.x * WARPS + warp_id(), all = peak_count(ranking); i < all; i += gridDim.x * WARPS) {
            const u64 key = keys(ranking)[i];
            u32 below = 0;
            for (u32 first = lane_id() * SORTED_RUN; first < all; first += WARP * SORTED_RUN)
                below += i - first < SORTED_RUN ? i - first : keys_below(key, keys(ranking) + first, min(all - first, SORTED_RUN));
            below = sum_over_warp(below);
            if (lane_id() == 0) sorted(ranking)[below] = key;
        }
    }
};

// One block turns the peaks' counts of results into places, until the list is full.
struct PlaceResults : Ranked {
    // Peaks that a thread takes in a turn. Each yields at most 2^20 results, so the sums fit.
    static constexpr u32 EACH = 2;

    static DEVICE void run(const Ranking& ranking) {
        await_previous_kernel();
        const u32 all = peak_count(ranking);
        u32 first = 0, total = 0, next[EACH];
        const auto load = [&](u32 start) {
#pragma unroll
            for (u32 i = 0; i < EACH; ++i) next[i] = start + i < all ? places(ranking)[start + i] : 0;
        };
        load(EACH * threadIdx.x);
        for (; first < all && total < ranking.capacity; first += EACH * HOUGH_THREADS) {
            const u32 start = first + EACH * threadIdx.x;
            u32 counts[EACH], own = 0;
#pragma unroll
            for (u32 i = 0; i < EACH; ++i) own += counts[i] = next[i];
            load(start + EACH * HOUGH_THREADS);
            const PrefixSum sum = prefix_sum<HOUGH_THREADS>(own);
            u32 place = total + sum.before;
#pragma unroll
            for (u32 i = 0; i < EACH; place += counts[i++])
                if (start + i < all) places(ranking)[start + i] = counts[i] && place < ranking.capacity ? place : NO_PLACE;
            total += sum.total;
            __syncthreads();
        }
        __syncthreads();
        if (threadIdx.x == 0) peak_count(ranking) = min(first, all), *global(reinterpret_cast<u32*>(ranking.count)) = min(total, ranking.capacity);
    }
};
