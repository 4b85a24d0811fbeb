// Otsu's threshold, from a histogram. Twin of otsu.rs.
#pragma once

#include <declared/statistics/otsu.cuh>
#include <loops/reduce/totals.cuh>

#include "block_sums.cuh"

struct Split {
    f64 variance;
    u32 bin;

    DEVICE void merge(const Split& other) {
        if (other.variance > variance || (other.variance == variance && other.bin < bin)) *this = other;
    }
};

// Each thread takes a run of bins.
struct OtsuLevel {
    static DEVICE void run(const OtsuParams& params) {
        constexpr int WARPS = OTSU_THREADS / WARP;
        __shared__ Split of_warps[WARPS];
        const u32 run = (params.bins + OTSU_THREADS - 1) / OTSU_THREADS, first = threadIdx.x * run, end = min(first + run, params.bins);
        i64 pixels = 0, sum = 0;
        const auto include = [&](u32 bin) {
            const i64 count = max(reinterpret_cast<const i32*>(global(params.counts))[bin], 0);
            pixels += count, sum += count * bin;
        };
        await_previous_kernel();
        for (u32 bin = first; bin < end; ++bin) include(bin);
        const BlockSums<i64> all_pixels = sum_across_block(pixels), sums = sum_across_block(sum);
        pixels = all_pixels.before, sum = sums.before;
        Split best = {};
        for (u32 bin = first; bin < end; ++bin) {
            include(bin);
            const f64 below = pixels, above = all_pixels.all - pixels, gap = f64(sums.all - sum) * below - f64(sum) * above;
            if (below > 0 && above > 0) best.merge({gap * gap / (below * above), bin});
        }
        best = merge_warp(best);
        if (lane_id() == 0) of_warps[threadIdx.x / WARP] = best;
        __syncthreads();
        if (threadIdx.x != 0) return;
        for (const Split& other : of_warps) best.merge(other);
        *reinterpret_cast<i32*>(global(params.level)) = best.bin;
    }
};
