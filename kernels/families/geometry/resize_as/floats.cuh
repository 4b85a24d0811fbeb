// Resizes a tile in floats, with any number of taps. A warp makes part of a row. It sums a group of source columns, a lane
// for each, and adds those sums to the outputs that take them.
#pragma once

#include "channels.cuh"
#include "tables.cuh"

static_assert(FLOATS_WIDTH == WARP && FLOATS_HEIGHT == RESAMPLE_THREADS / WARP);

template <class T, int C>
DEVICE void resample_in_floats(const Resampling& how, const ResampleWork& work, u32 table, const i32 (&corner)[2], const auto& source, const auto& sink) {
    using S = Samples<T>;
    using Real = typename S::Real;
    using Sums = Channels<Real, C>;
    __shared__ Real shared[FLOATS_HEIGHT][C][WARP];
    await_previous_kernel();
    const i32 lane = lane_id(), warp = warp_id();
    if (warp >= work.size[1] - corner[1]) return;
    const FloatTaps& across = *table_entry<const FloatTaps>(work.tables[0], table, corner[0] + min(lane, work.size[0] - 1 - corner[0]));
    const FloatTaps& down = *table_entry<const FloatTaps>(work.tables[1], table, corner[1] + warp);
    const i32 first = across.first, top = down.first, rows = down.count, count = rows ? across.count : 0;

    Sums totals = Sums::of([](int) { return S::NOTHING; });
    for (i32 done = 0;;) {
        const u32 waiting = __ballot_sync(ALL_LANES, done < count);
        if (!waiting) break;
        const i64 start = __shfl_sync(ALL_LANES, i64(first) + done, __ffs(waiting) - 1);
        const auto column = source.column(i32(max(min(start + lane, how.axes[0].sources - 1ll), 0ll)));
        Sums sums = Sums::of([](int) { return S::NOTHING; });
#pragma unroll 4
        for (i32 k = 0; k < rows; ++k) {
            const auto pixel = source.pixel(source.row(max(min(top, how.axes[1].sources - 1 - k) + k, 0)), column);
            sums = Sums::of([&](int c) { return fma(Real(S::first_weight(down.weight(k))), S::load(pixel[c]), sums[c]); });
        }
        __syncwarp();
#pragma unroll
        for (int c = 0; c < C; ++c) shared[warp][c][lane] = sums[c];
        __syncwarp();
        for (u32 at = first - start + done; at < WARP && done < count; ++at, ++done)
            totals = Sums::of([&](int c) { return fma(Real(across.weight(done)), shared[warp][c][at], totals[c]); });
    }
    if (lane >= work.size[0] - corner[0]) return;
    sink.put(corner[0] + lane, corner[1] + warp, Channels<T, C>::of([&](int c) { return S::finish(totals[c]); }), count > 0);
}
