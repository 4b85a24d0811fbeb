// Canny's detector, which marks the candidates.
#pragma once

#include "hysteresis.cuh"
#include "../operator.cuh"

using CannyParams = WindowParamsWith<CannyTerms>;

// A candidate is at least `low`, and at least as strong as its two neighbours along the gradient. A strong one is at
// least `high` too.
template <int SIDE, int THREADS>
struct Canny {
    static DEVICE void run(const CannyParams& params) {
        constexpr f32 TANGENT = 0.41421357f;  // of 22.5 degrees
        const Gradients<u8, SIDE, THREADS> gradients(params, params.settings.weights);
        // The magnitude, and below it the distance in the tile to a neighbour.
        const u32* cells = share<u32>(params, gradients, [&](float2 gradient) {
            const f32 x = fabsf(gradient.x), y = fabsf(gradient.y);
            const u32 diagonal = gradient.x * gradient.y > 0 ? GRADIENT_WIDTH - 1 : GRADIENT_WIDTH + 1;
            return __float_as_uint(__fadd_rz(magnitude(params.settings.norm, gradient), 0x1p23f)) * 256 + (y <= TANGENT * x ? 1 : x <= TANGENT * y ? GRADIENT_WIDTH : diagonal);
        });
        __shared__ TileMarks<THREADS> marks;
        const i32 x = gradients.place.x + gradients.column, rows = min(params.y.tile, params.y.outputs - gradients.place.y);
        const int own_rows = gradients.column < params.x.tile && x < params.x.outputs ? rows - gradients.top : 0;
        const i32 high = params.settings.high;
        u32 candidates = 0, strong = 0;
#pragma unroll
        for (int r = 0; r < gradients.RUN; ++r) {
            i32 peak = 0;
            if (r < own_rows) {
                const u32* centre = cells + (r + 1) * GRADIENT_WIDTH + 1;
                const int distance = *centre & 255;
                peak = (*centre | 255) >= max(centre[distance], centre[-distance]) ? *centre >> 8 : 0;
            }
            const u32 above_low = __ballot_sync(ALL_LANES, peak >= params.settings.low), above_high = __ballot_sync(ALL_LANES, peak >= high);
            if (lane_id() == r) candidates = above_low, strong = above_high;
        }
        if (lane_id() < gradients.RUN) {
            const int row = gradients.top + lane_id(), half = gradients.column / WARP;
            reinterpret_cast<u32*>(marks.candidates + row)[half] = candidates, reinterpret_cast<u32*>(marks.strong + row)[half] = strong;
        }
        __syncthreads();
        const RunNodes nodes{{reinterpret_cast<u32*>(global(params.settings.parents))}, params.settings.slots};
        const u32 across = params.tiles_across.value;
        marks.settle(reinterpret_cast<Marks*>(global(params.settings.marks)), nodes, gradients.place.y / 2 * across + gradients.place.x / MARK_PIXELS, across, rows);
    }
};
