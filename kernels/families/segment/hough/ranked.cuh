// The lists of a ranking, as the kernels that fill and use them see them.
#pragma once

#include <base/common.cuh>
#include <declared/segment/hough.cuh>

struct Ranked {
    static constexpr u32 WARPS = HOUGH_SMALL_THREADS / WARP;

    static DEVICE u32* cells(const Ranking& ranking) { return global(reinterpret_cast<u32*>(ranking.votes)); }
    static DEVICE u64* keys(const Ranking& ranking) { return global(reinterpret_cast<u64*>(ranking.keys)); }
    static DEVICE u64* sorted(const Ranking& ranking) { return global(reinterpret_cast<u64*>(ranking.sorted)); }
    static DEVICE u32* places(const Ranking& ranking) { return global(reinterpret_cast<u32*>(ranking.places)); }
    static DEVICE u32& peak_count(const Ranking& ranking) { return *global(reinterpret_cast<u32*>(ranking.peaks)); }

    // A cell's column and row. A key's low half is its cell.
    static DEVICE uint2 place_of(const Ranking& ranking, u32 cell) {
        const u32 row = quotient(cell, ranking.columns);
        return {cell - row * ranking.columns.value, row};
    }

    // The place of a peak that yields nothing, or for whose results there is no room.
    static constexpr u32 NO_PLACE = ~0u;
};
