// Canny's detector, which marks the candidates.
#pragma once

#include "hysteresis.cuh"
#include "../operator.cuh"

using CannyParams = WindowParamsWith<CannyTerms>;

// Each is 2^23 more, so that its last bits are the truncated magnitude.
template <int N>
DEVICE Many<f32, N> whole_magnitudes(GradientNorm norm, const float2 (&gradients)[N]) {
    const auto each = [&](auto measure) { return many<N>([&](int r) { return __fadd_rz(measure(gradients[r]), 0x1p23f); }); };
    if (norm == GradientNorm::Sum) return each([](float2 gradient) { return magnitude(GradientNorm::Sum, gradient); });
    if (norm == GradientNorm::Largest) return each([](float2 gradient) { return magnitude(GradientNorm::Largest, gradient); });
    // The steps of a correctly rounded root, without the branch for zero and the ends of f32's range.
    return each([](float2 gradient) {
        const f32 square = fmaxf(squared_length(gradient), 0.25f);
        f32 inverse;
        asm("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(inverse) : "f"(square));
        const f32 near = square * inverse;
        return fmaf(fmaf(-near, near, square), 0.5f * inverse, near);
    });
}

// A candidate is at least `low`, and at least as strong as its two neighbours along the gradient. A strong one is at
// least `high` too.
template <int SIDE, int THREADS>
struct Canny {
    static constexpr u32 CELL = sizeof(u32), ROW = GRADIENT_WIDTH * CELL, LEVEL = 2 * ROW;

    static DEVICE void run(const CannyParams& params) {
        constexpr f32 TANGENT = 0.41421357f;  // of 22.5 degrees
        const Gradients<u8, SIDE, THREADS> gradients(params, params.settings.weights);
        const auto magnitudes = whole_magnitudes(params.settings.norm, gradients.values);
        // The magnitude, and below it the bytes in the tile to a neighbour.
        const u32* cells = share<u32>(params, gradients, [&](int r) {
            const float2 gradient = gradients.values[r];
            const f32 x = fabsf(gradient.x), y = fabsf(gradient.y);
            const u32 diagonal = gradient.x * gradient.y > 0 ? ROW - CELL : ROW + CELL;
            return __float_as_uint(magnitudes[r]) * LEVEL + (y <= TANGENT * x ? CELL : x <= TANGENT * y ? ROW : diagonal);
        });
        __shared__ TileMarks<THREADS> marks;
        const i32 x = gradients.place.x + gradients.column, rows = min(params.y.tile, params.y.outputs - gradients.place.y);
        const u32 low = gradients.column < params.x.tile && x < params.x.outputs ? params.settings.low * LEVEL : ~0u, high = params.settings.high * LEVEL;
        // A bit for each row's candidate, and in the high half one for its being strong.
        u32 bits = 0;
#pragma unroll
        for (int r = 0; r < gradients.RUN; ++r) {
            const u32* centre = cells + (r + 1) * GRADIENT_WIDTH + 1;
            const auto at = [&](int bytes) { return *reinterpret_cast<const u32*>(reinterpret_cast<const u8*>(centre) + bytes); };
            const int distance = *centre & (LEVEL - CELL);
            if ((*centre | (LEVEL - 1)) >= max(max(at(distance), at(-distance)), low)) bits += (*centre >= high ? 0x10001 : 1) << r;
        }
        bits = transposed(bits);
        if (const int r = lane_id() % (WARP / 2), row = gradients.top + r; r < gradients.RUN)
            reinterpret_cast<u32*>((lane_id() < WARP / 2 ? marks.candidates : marks.strong) + row)[gradients.column / WARP] = row < rows ? bits : 0;
        __syncthreads();
        const RunNodes nodes{{reinterpret_cast<u32*>(global(params.settings.parents))}, params.settings.slots};
        const u32 across = params.tiles_across.value;
        marks.settle(reinterpret_cast<Marks*>(global(params.settings.marks)), nodes, gradients.place.y / 2 * across + gradients.place.x / MARK_PIXELS, across, rows);
    }
};
