// The warp loop, for every filter and every kind of position.
#pragma once

#include "sampler.cuh"

template <class T, int C>
struct Warp {
    using Any = Sampler<T, C>;

    static DEVICE void run(const WarpParams& params) {
        const Tile tile(params.grid, blockIdx.x);
        const auto [x, top] = first_pixel(params, tile);
        Picture src, dst;
        await_previous_kernel();
        if (!find_pair<T>(params.pairs, tile.pair, C, src, dst) || u32(x) >= u32(dst.width)) return;
#pragma unroll 1
        for (i32 below = 0; below < min(params.pixels * params.row_stride, dst.height - top); below += WARP_RUN * params.row_stride) {
            Run run{params, dst, x, top + below};
            run.find_any(tile.pair);
            if (params.filter <= Interpolation::Linear) Any::template write_run<true>(params, src, dst, run);
            else write_each(params, src, dst, run);
        }
    }

    static DEVICE void write_each(const WarpParams& params, const Picture& src, const Picture& dst, Run& run) {
#pragma unroll 1
        for (i32 below = 0; below < min(WARP_RUN * params.row_stride, dst.height - run.top); below += params.row_stride) {
            Position at{run.at[0].x, run.at[0].y};
            // Indexing would put the positions in local memory.
#pragma unroll
            for (int i = 1; i < WARP_RUN; ++i) run.at[i - 1] = run.at[i];
            if (!admit<true>(params.positions, at)) continue;
            Any::store(dst.row<T>(run.top + below) + run.x * C, Any::wide(src, at, params.filter, params.linear_at_edges), dst.aligned(Any::ALIGNMENT), params.pairs.keeps_alpha);
        }
    }
};
