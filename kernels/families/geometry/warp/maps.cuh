// Fills the maps that hold a matrix's positions.
#pragma once

#include "positions.cuh"

struct WarpMaps {
    static DEVICE void run(const WarpMapsParams& params) {
        const Tile tile(params.grid, blockIdx.x);
        const u32 x = tile.column * WARP_THREADS + threadIdx.x, top = tile.row * MAP_ROWS;
        await_previous_kernel();
        if (x >= params.maps[0].scalars) return;
#pragma unroll 4
        for (u32 y = top; y < min(top + MAP_ROWS, u32(params.height)); ++y) {
#pragma unroll
            for (int axis = 0; axis < 2; ++axis) {
                const f32 flat = dot(params.matrix[axis], f32(x), f32(y));
                reinterpret_cast<f32*>(row_of(params.maps[axis], y))[x] = params.divides ? flat / dot(params.matrix[2], f32(x), f32(y)) : flat;
            }
        }
    }
};
