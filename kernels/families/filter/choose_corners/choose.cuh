// Takes corners from the sorted candidates. Twin of choose_corners/cpu.rs.
#pragma once

#include "sort.cuh"

DEVICE int2 place_of(const ChoiceTerms& terms, u32 index) {
    const u32 y = quotient(index, terms.width);
    return {i32(index - y * terms.width.value), i32(y)};
}

DEVICE void store_corner(const ChoiceParams& params, u32 i, u64 key) {
    const int2 place = place_of(params.terms, u32(key));
    f32* point = global(reinterpret_cast<f32*>(params.points)) + 2 * u64(i);
    point[0] = place.x, point[1] = place.y;
    if (params.strengths) global(reinterpret_cast<u32*>(params.strengths))[i] = key >> 32;
}

DEVICE void store_count(const ChoiceParams& params, u32 count) {
    if (blockIdx.x == 0 && threadIdx.x == 0) *global(reinterpret_cast<u32*>(params.count)) = min(count, params.terms.capacity);
}

struct ListCorners {
    static DEVICE void run(const ChoiceParams& params) {
        await_previous_kernel();
        const u32 count = *candidate_count(params);
        const u64* keys = sorted_keys(params, count);
        for (u32 i = blockIdx.x * CHOICE_THREADS + threadIdx.x; i < min(count, params.terms.capacity); i += gridDim.x * CHOICE_THREADS)
            store_corner(params, i, keys[i]);
        store_count(params, count);
    }
};

// A batch of candidates is tested against the grid at once. The warps that hold the survivors then take turns, and each
// drops those that are near what the earlier ones have chosen.
struct SpaceCorners {
    static constexpr int WARPS = SPACING_THREADS / WARP;

    static DEVICE bool is_near(const ChoiceTerms& terms, int2 a, int2 b) {
        return u64(i64(a.x - b.x) * (a.x - b.x) + i64(a.y - b.y) * (a.y - b.y)) < terms.least_square;
    }

    static DEVICE uint4* cell_of(const ChoiceParams& params, int2 place) {
        const ChoiceTerms& terms = params.terms;
        return grid_of(params) + (quotient(place.y, terms.cell) + 1) * terms.cells_across + quotient(place.x, terms.cell) + 1;
    }

    static DEVICE bool is_crowded(const ChoiceParams& params, int2 place) {
        const uint4* own = cell_of(params, place);
        const auto cells = many<9>([&](int i) { return __ldcg(own + (i / 3 - 1) * i64(params.terms.cells_across) + i % 3 - 1); });
        const auto meets = [&](u32 index) { return is_near(params.terms, place, place_of(params.terms, index)); };
        bool crowded = false;
#pragma unroll
        for (int i = 0; i < 9; ++i) {
            crowded |= (cells[i].x > 0) & meets(cells[i].y);
            if (cells[i].x > 1) crowded |= meets(cells[i].z) | ((cells[i].x > 2) & meets(cells[i].w));
        }
        return crowded;
    }

    // Moves the keys that are not 0 to the first threads, in order, and gives their number.
    static DEVICE u32 close_up(u64& key) {
        __shared__ u64 survivors[SPACING_THREADS];
        __shared__ u32 of_warps[WARPS];
        const u32 lanes = __ballot_sync(ALL_LANES, key != 0);
        if (lane_id() == 0) of_warps[threadIdx.x / WARP] = __popc(lanes);
        __syncthreads();
        u32 before = __popc(lanes & ((1u << lane_id()) - 1)), all = 0;
#pragma unroll
        for (u32 warp = 0; warp < WARPS; ++warp) all += of_warps[warp], before += warp < threadIdx.x / WARP ? of_warps[warp] : 0;
        if (key != 0) survivors[before] = key;
        __syncthreads();
        key = threadIdx.x < all ? survivors[threadIdx.x] : 0;
        return all;
    }

    // The earlier lanes that are near.
    static DEVICE u32 rivals_of(const ChoiceTerms& terms, int2 place) {
        u32 rivals = 0;
#pragma unroll
        for (int lane = 0; lane < WARP - 1; ++lane)
            rivals |= u32(is_near(terms, place, {__shfl_sync(ALL_LANES, place.x, lane), __shfl_sync(ALL_LANES, place.y, lane)})) << lane;
        return rivals & ((1u << lane_id()) - 1);
    }

    // The lanes that are chosen. One is, once all its rivals have fallen.
    static DEVICE u32 settle(u32 rivals, bool stands) {
        u32 standing = __ballot_sync(ALL_LANES, stands), chosen = 0;
        while (standing != chosen) {
            chosen = standing & __ballot_sync(ALL_LANES, !(rivals & standing));
            standing &= __ballot_sync(ALL_LANES, !(rivals & chosen));
        }
        return chosen;
    }

    static DEVICE void run(const ChoiceParams& params) {
        __shared__ int2 fresh[SPACING_THREADS];
        __shared__ u32 ends[WARPS];
        const ChoiceTerms& terms = params.terms;
        const int warp = warp_id();
        await_previous_kernel();
        const u32 count = *candidate_count(params);
        const u64* keys = sorted_keys(params, count);
        const auto key_at = [&](u32 first) { return first + threadIdx.x < count ? keys[first + threadIdx.x] : 0; };
        u32 taken = 0;
        u64 coming = key_at(0);
        for (u32 first = 0; first < count && taken < terms.capacity; first += SPACING_THREADS) {
            u64 key = coming;
            coming = key_at(first + SPACING_THREADS);
            if (first > 0 && key != 0 && is_crowded(params, place_of(terms, u32(key)))) key = 0;
            const int turns = (close_up(key) + WARP - 1) / WARP;
            const int2 place = place_of(terms, u32(key));
            const u32 rivals = warp < turns ? rivals_of(terms, place) : 0;
            bool stands = key != 0;
            // A key whose turn never comes keeps a slot that is beyond the capacity.
            u32 seen = 0, slot = terms.capacity;
            for (int turn = 0; turn < turns && taken + seen < terms.capacity; ++turn) {
                if (warp == turn) {
                    const u32 chosen = settle(rivals, stands);
                    stands = chosen >> lane_id() & 1, slot = seen + __popc(chosen & ((1u << lane_id()) - 1));
                    if (stands) fresh[slot] = place;
                    if (lane_id() == 0) ends[turn] = seen + __popc(chosen);
                }
                __syncthreads();
                const u32 end = ends[turn];
                if (warp > turn && stands) {
#pragma unroll 4
                    for (u32 i = seen; i < end; ++i) stands &= !is_near(terms, place, fresh[i]);
                }
                seen = end;
            }
            if (stands && taken + slot < terms.capacity) {
                store_corner(params, taken + slot, key);
                u32* cell = reinterpret_cast<u32*>(cell_of(params, place));
                cell[1 + atomicAdd(cell, 1)] = u32(key);
            }
            taken += seen;
            __syncthreads();
        }
        store_count(params, taken);
    }
};
