// Finds the pixels that may be corners, in no order.
#pragma once

#include <base/numeric.cuh>
#include <declared/filter/choose_corners.cuh>
#include <loops/window/words.cuh>

DEVICE u32* candidate_count(const ChoiceParams& params) { return global(reinterpret_cast<u32*>(params.totals)); }
DEVICE f32* surveyed(const ChoiceParams& params) { return global(reinterpret_cast<f32*>(params.totals)) + 1; }
DEVICE u64* key_list(const ChoiceParams& params, u32 merges) { return global(reinterpret_cast<u64*>(params.keys[merges % 2])); }
DEVICE u64* gathered_keys(const ChoiceParams& params) { return key_list(params, 1); }
DEVICE uint4* grid_of(const ChoiceParams& params) { return global(reinterpret_cast<uint4*>(params.grid)); }

// Every thread calls it, once.
DEVICE f32 greatest_in_block(f32 value) {
    __shared__ f32 of_warps[CHOICE_THREADS / WARP];
#pragma unroll
    for (int lanes = WARP / 2; lanes > 0; lanes /= 2) value = fmaxf(value, __shfl_xor_sync(ALL_LANES, value, lanes));
    if (lane_id() == 0) of_warps[threadIdx.x / WARP] = value;
    __syncthreads();
#pragma unroll
    for (int warp = 0; warp < CHOICE_THREADS / WARP; ++warp) value = fmaxf(value, of_warps[warp]);
    return value;
}

// Clears the working memory, and notes each block's greatest response.
template <class T>
struct SurveyResponse {
    static DEVICE void run(const ChoiceParams& params) {
        const u32 thread = blockIdx.x * CHOICE_THREADS + threadIdx.x, threads = gridDim.x * CHOICE_THREADS;
        await_previous_kernel();
        if (thread == 0) *candidate_count(params) = 0;
        for (u32 cell = thread; cell < params.terms.cells; cell += threads) grid_of(params)[cell] = {};
        if (params.terms.quality == 0) return;
        f32 greatest = 0;
        for (u32 piece = thread / WARP; piece < params.across.value * params.terms.height; piece += threads / WARP) {
            const u32 y = quotient(piece, params.across), x = (piece - y * params.across.value) * SURVEY_PIXELS + lane_id();
            const T* row = reinterpret_cast<const T*>(row_of(params.src, y));
#pragma unroll
            for (int i = 0; i < SURVEY_PIXELS; i += WARP) greatest = fmaxf(greatest, to_f32(row[min(x + i, params.src.scalars - 1)]));
        }
        greatest = greatest_in_block(greatest);
        if (threadIdx.x == 0) surveyed(params)[blockIdx.x] = greatest;
    }
};

// A lane holds a column of a strip. The first and the last hold only neighbours.
template <class T>
struct GatherCandidates {
    static constexpr int ROWS = GATHER_ROWS;

    static DEVICE f32 threshold_of(const ChoiceParams& params) {
        if (params.terms.quality == 0) return params.terms.threshold;
        f32 greatest = 0;
        for (u32 i = threadIdx.x; i < params.surveyors; i += CHOICE_THREADS) greatest = fmaxf(greatest, surveyed(params)[i]);
        return fmaxf(params.terms.threshold, greatest_in_block(greatest) * params.terms.quality);
    }

    // The first of `count` places in the list that are this thread's.
    static DEVICE u32 reserve(const ChoiceParams& params, u32 count) {
        __shared__ u32 in_block, start;
        if (threadIdx.x == 0) in_block = 0;
        __syncthreads();
        const u32 offset = count ? atomicAdd(&in_block, count) : 0;
        __syncthreads();
        if (threadIdx.x == 0) start = in_block ? atomicAdd(candidate_count(params), in_block) : 0;
        __syncthreads();
        return start + offset;
    }

    static DEVICE void run(const ChoiceParams& params) {
        const ChoiceTerms& terms = params.terms;
        const u32 strip = blockIdx.x * (CHOICE_THREADS / WARP) + warp_id(), down = quotient(strip, params.across);
        const i32 x = (strip - down * params.across.value) * GATHER_COLUMNS + lane_id() - 1, top = down * ROWS - 1;
        const i32 width = terms.width.value, column = min(max(x, 0), width - 1);
        const auto row = [&](int r) { return min(max(top + r, 0), terms.height - 1); };
        // A bit for each of the column's rows that is that far inside the image.
        const auto within = [&](i32 margin) {
            const auto before = [&](i32 y) { return (1u << min(max(y - top, 0), ROWS + 2)) - 1; };
            return x >= margin && x < width - margin ? before(terms.height - margin) & ~before(margin) : 0;
        };
        await_previous_kernel();
        auto values = many<ROWS + 2>([&](int r) { return to_f32(reinterpret_cast<const T*>(row_of(params.src, row(r)))[column]); });
        u32 allowed = within(terms.margin);
        if (params.mask.data) {
#pragma unroll
            for (int r = 0; r < ROWS + 2; ++r) allowed &= ~(u32(row_of(params.mask, row(r))[column] == 0) << r);
        }
        const f32 threshold = threshold_of(params);
        const u32 rivals = terms.excluded_suppress ? within(0) : allowed;
        values = many<ROWS + 2>([&](int r) { return rivals >> r & 1 && values[r] > threshold ? values[r] : 0.0f; });

        u32 found = 0;
#pragma unroll
        for (int r = 1; r <= ROWS; ++r) {
            const f32 ends = fmaxf(values[r - 1], values[r + 1]), three = fmaxf(ends, values[r]);
            const f32 rival = fmaxf(ends, fmaxf(__shfl_up_sync(ALL_LANES, three, 1), __shfl_down_sync(ALL_LANES, three, 1)));
            const bool stands = terms.suppression == Suppression::Off || values[r] > rival || (terms.suppression == Suppression::Stronger && values[r] == rival);
            found |= u32(stands && values[r] > 0) << r;
        }
        found &= lane_id() == 0 || lane_id() > GATHER_COLUMNS ? 0 : allowed;
        u64* key = gathered_keys(params) + reserve(params, __popc(found));
#pragma unroll
        for (int r = 1; r <= ROWS; ++r)
            if (found >> r & 1) *key++ = u64(__float_as_uint(values[r])) << 32 | u32((top + r) * width + x);
    }
};
