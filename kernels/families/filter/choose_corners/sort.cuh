// Sorts the candidates' keys, greatest first. No two are equal.
#pragma once

#include "candidates.cuh"

DEVICE u32 run_length(u32 merges) { return SORTED_RUN << merges * (__ffs(MERGED_RUNS) - 1); }

DEVICE const u64* sorted_keys(const ChoiceParams& params, u32 count) {
    u32 merges = 0;
    while (merges < params.merges && run_length(merges) < count) ++merges;
    return key_list(params, merges);
}

// A key's place is the number of greater keys. These lanes count them together.
DEVICE u32 rank_from_parts(u32 part) {
#pragma unroll
    for (int lanes = RANKING_LANES / 2; lanes > 0; lanes /= 2) part += __shfl_xor_sync(ALL_LANES, part, lanes);
    return part;
}

// Counting takes more comparisons than a network does, but it spreads a few runs over many multiprocessors.
struct SortRuns {
    static DEVICE void run(const ChoiceParams& params) {
        __shared__ ulonglong2 pairs[SORTED_RUN / 2];
        await_previous_kernel();
        const u32 count = *candidate_count(params);
        const auto key_at = [&](u32 i) { return i < count ? gathered_keys(params)[i] : 0; };
        for (u32 piece = blockIdx.x * RANKED_KEYS; piece < count; piece += gridDim.x * RANKED_KEYS) {
            const u32 first = piece - piece % SORTED_RUN;
            const u64 key = key_at(piece + threadIdx.x / RANKING_LANES);
            for (u32 i = threadIdx.x; i < SORTED_RUN / 2; i += CHOICE_THREADS) pairs[i] = {key_at(first + 2 * i), key_at(first + 2 * i + 1)};
            __syncthreads();
            u32 greater = 0;
#pragma unroll 8
            for (u32 i = 0; i < SORTED_RUN / 2; i += RANKING_LANES) {
                const ulonglong2 pair = pairs[i + threadIdx.x % RANKING_LANES];
                greater += (pair.x > key) + (pair.y > key);
            }
            const u32 rank = rank_from_parts(greater);
            if (key != 0 && threadIdx.x % RANKING_LANES == 0) key_list(params, 0)[first + rank] = key;
            __syncthreads();
        }
    }
};

// Each lane searches a few of the runs, and the searches overlap their waits.
struct MergeRuns {
    static constexpr int RUNS = MERGED_RUNS / RANKING_LANES;

    static DEVICE void run(const ChoiceParams& params) {
        await_previous_kernel();
        const u32 count = *candidate_count(params), length = run_length(params.merges), part = threadIdx.x % RANKING_LANES;
        if (count <= length) return;
        // Unless corners must be kept apart, those beyond the capacity can never be chosen.
        const u32 wanted = params.terms.cells ? count : params.terms.capacity, useful = min(length, wanted);
        const u64* from = key_list(params, params.merges);
        for (u32 piece = blockIdx.x * RANKED_KEYS; piece < count; piece += gridDim.x * RANKED_KEYS) {
            if ((piece & (length - 1)) >= useful) continue;
            const u32 i = piece + threadIdx.x / RANKING_LANES, first = piece & -(u64(length) * MERGED_RUNS);
            const bool is_useful = i < count && (i & (length - 1)) < useful;
            const auto starts = many<RUNS>([&](int r) { return u32(min(first + u64(length) * (r * RANKING_LANES + part), u64(count))); });
            const auto lengths = many<RUNS>([&](int r) { return min(useful, count - starts[r]); });
            const u64 key = is_useful ? from[i] : 0;
            Many<u32, RUNS> greater{};
            for (u32 step = 1u << (31 - __clz(useful)); step > 0; step /= 2) {
                const auto probes = many<RUNS>([&](int r) { return greater[r] + step <= lengths[r] ? from[starts[r] + greater[r] + step - 1] : 0; });
                greater = many<RUNS>([&](int r) { return greater[r] + (probes[r] > key ? step : 0); });
            }
            u32 own = 0;
#pragma unroll
            for (int r = 0; r < RUNS; ++r) own += greater[r];
            const u32 rank = rank_from_parts(own);
            if (is_useful && part == 0 && rank < wanted) key_list(params, params.merges + 1)[first + rank] = key;
        }
    }
};
