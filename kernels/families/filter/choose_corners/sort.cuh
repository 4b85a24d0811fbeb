// Sorts the candidates' keys, greatest first. No two are equal.
#pragma once

#include "candidates.cuh"

DEVICE u32 run_length(u32 merges) { return SORTED_RUN << merges * (__ffs(MERGED_RUNS) - 1); }

DEVICE const u64* sorted_keys(const ChoiceParams& params, u32 count) {
    u32 merges = 0;
    while (merges < params.merges && run_length(merges) < count) ++merges;
    return key_list(params, merges);
}

// A bitonic network for each run.
struct SortRuns {
    static DEVICE void run(const ChoiceParams& params) {
        __shared__ u64 keys[SORTED_RUN];
        await_previous_kernel();
        const u32 count = *candidate_count(params), own = threadIdx.x;
        for (u32 first = blockIdx.x * SORTED_RUN; first < count; first += gridDim.x * SORTED_RUN) {
            u64* list = key_list(params, 0) + first;
            const u32 length = min(count - first, SORTED_RUN);
            for (u32 i = own; i < SORTED_RUN; i += SORTED_RUN / 2) keys[i] = i < length ? list[i] : 0;
            __syncthreads();
#pragma unroll
            for (u32 size = 2; size <= SORTED_RUN; size *= 2) {
                if (size / 2 >= length) break;
#pragma unroll
                for (u32 gap = size / 2; gap > 0; gap /= 2) {
                    const u32 i = 2 * own - own % gap;
                    const u64 a = keys[i], b = keys[i + gap];
                    if ((a < b) == !(i & size)) keys[i] = b, keys[i + gap] = a;
                    // Short gaps keep a warp within its own keys.
                    if (gap > WARP || (gap == 1 && size > WARP)) __syncthreads();
                    else __syncwarp();
                }
            }
            __syncthreads();
            for (u32 i = own; i < length; i += SORTED_RUN / 2) list[i] = keys[i];
        }
    }
};

// A key's place among some runs is the number of greater keys in them. The searches overlap their waits.
struct MergeRuns {
    static DEVICE void run(const ChoiceParams& params) {
        await_previous_kernel();
        const u32 count = *candidate_count(params), length = run_length(params.merges);
        if (count <= length) return;
        // Unless corners must be kept apart, those beyond the capacity can never be chosen.
        const u32 wanted = params.terms.cells ? count : params.terms.capacity, useful = min(length, wanted);
        const u64* from = key_list(params, params.merges);
        for (u32 i = blockIdx.x * CHOICE_THREADS + threadIdx.x; i < count; i += gridDim.x * CHOICE_THREADS) {
            if ((i & (length - 1)) >= useful) continue;
            const u32 first = i & -(u64(length) * MERGED_RUNS);
            const auto start = [&](int r) { return u32(min(first + u64(length) * r, u64(count))); };
            const auto ends = many<MERGED_RUNS>([&](int r) { return start(r) + min(useful, count - start(r)); });
            auto places = many<MERGED_RUNS>(start);
            const u64 key = from[i];
            for (u32 step = 1u << (31 - __clz(useful)); step > 0; step /= 2) {
                const auto probes = many<MERGED_RUNS>([&](int r) { return step <= ends[r] - places[r] ? from[places[r] + step - 1] : 0; });
                places = many<MERGED_RUNS>([&](int r) { return places[r] + (probes[r] > key ? step : 0); });
            }
            u32 rank = 0;
#pragma unroll
            for (int r = 0; r < MERGED_RUNS; ++r) rank += places[r] - start(r);
            if (rank < wanted) key_list(params, params.merges + 1)[first + rank] = key;
        }
    }
};
