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
        for (i32 below = 0; below < min(params.pixels * params.row_stride, dst.height - top); below += params.row_stride) {
            Position at = any_position(params, tile.pair, x, top + below);
            if (!admit(params.positions, at)) continue;
            Any::store(dst.row<T>(top + below) + x * C, Any::any(src, at, params.filter), dst.aligned(Any::ALIGNMENT), params.pairs.keeps_alpha);
        }
    }
};
