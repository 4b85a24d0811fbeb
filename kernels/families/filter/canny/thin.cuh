// Marks the candidates of thin edges. Twin of canny/thin/.
#pragma once

#include "hysteresis.cuh"
#include "../operator.cuh"

// Whether this row of the tile that starts at `top` may have candidates.
DEVICE bool is_marked_row(const ThinCannyTerms& terms, i32 top, int row) {
    return row < MARK_ROWS && top + row >= terms.frame && row < terms.size[1] - terms.frame - top;
}

DEVICE void settle_tile(auto& marks, const ThinCannyTerms& terms, i32 left, i32 top, u32 tiles_across) {
    const RunNodes nodes{{reinterpret_cast<u32*>(global(terms.parents))}, terms.slots};
    marks.settle(reinterpret_cast<Marks*>(global(terms.marks)), nodes, top / 2 * tiles_across + left / MARK_PIXELS, tiles_across, min(terms.size[1] - top, i32(MARK_ROWS)));
}

// The whole block calls it, each thread with a column's run of the tile's gradients. Those have a margin of one around the
// outputs, which start at (`left`, `top`).
template <int RUN>
DEVICE void mark_thin_edges(const ThinCannyTerms& terms, const float2 (&gradients)[RUN], i32 left, i32 top, u32 tiles_across) {
    constexpr f32 TANGENT = THIN_TANGENT / 65536.0f;
    // The margin's threads read beyond the tile, and their marks are dropped.
    __shared__ f32 tile[(GRADIENT_ROWS + 4) * GRADIENT_WIDTH];
    __shared__ TileMarks<THIN_THREADS> marks;
    const int column = threadIdx.x % GRADIENT_WIDTH, first_row = threadIdx.x / GRADIENT_WIDTH * RUN;
    const i32 x = left + column - 1, width = terms.size[0], height = terms.size[1];
    f32* const cells = tile + (first_row + 2) * GRADIENT_WIDTH + column;

    const auto each = [&](auto measure) { return many<RUN>([&](int r) { return measure(gradients[r]); }); };
    auto magnitudes = terms.norm == GradientNorm::Length ? each([](float2 gradient) { return gradient.x * gradient.x + gradient.y * gradient.y; })
                      : terms.norm == GradientNorm::Sum  ? each([](float2 gradient) { return magnitude(GradientNorm::Sum, gradient); })
                                                         : each([](float2 gradient) { return magnitude(GradientNorm::Largest, gradient); });
    if (!terms.frame && (left == 0 || top == 0 || width - left <= MARK_PIXELS || height - top <= MARK_ROWS)) {
#pragma unroll
        for (int r = 0; r < RUN; ++r)
            if (u32(x) >= width || u32(top + first_row + r - 1) >= height) magnitudes.at[r] = 0;
    }
#pragma unroll
    for (int r = 0; r < RUN; ++r) cells[r * GRADIENT_WIDTH] = magnitudes[r];
    __syncthreads();

    // A bit for each row's candidate, and in the high half one for its being strong.
    u32 bits = 0;
#pragma unroll
    for (int r = 0; r < RUN; ++r) {
        const f32 across = fabsf(gradients[r].x), down = fabsf(gradients[r].y), own = magnitudes[r];
        const int diagonal = gradients[r].x * gradients[r].y < 0 ? GRADIENT_WIDTH - 1 : GRADIENT_WIDTH + 1;
        const int apart = fmaf(across, TANGENT, -down) >= 0 ? 1 : fmaf(across, TANGENT + 2, -down) < 0 ? GRADIENT_WIDTH : diagonal;
        const f32 earlier = cells[r * GRADIENT_WIDTH - apart], later = cells[r * GRADIENT_WIDTH + apart];
        if (own > fmaxf(earlier, terms.low) & own >= later) bits += (own > terms.high ? 0x10001 : 1) << r;
    }
    bits = transposed(u32(column - 1) < MARK_PIXELS && x >= terms.frame && x < width - terms.frame ? bits : 0);
    if (const int r = lane_id() % (WARP / 2), row = u32(first_row + r - 1) % GRADIENT_ROWS; r < RUN)
        reinterpret_cast<u32*>((lane_id() < WARP / 2 ? marks.candidates : marks.strong) + row)[column / WARP] = is_marked_row(terms, top, row) ? bits : 0;
    __syncthreads();
    // Only this warp reads the marks before the next barrier.
    if (warp_id() == 0) {
        marks.candidates[lane_id()] >>= 1, marks.strong[lane_id()] >>= 1;
        __syncwarp();
    }
    settle_tile(marks, terms, left, top, tiles_across);
}

template <int SIDE>
struct CannyThin {
    static DEVICE void run(const WindowParamsWith<ThinCannyTerms>& params) {
        const Gradients<u8, SIDE, THIN_THREADS> gradients(params, params.settings.weights);
        mark_thin_edges(params.settings, gradients.values, gradients.place.x, gradients.place.y, params.tiles_across.value);
    }
};

struct CannyOfGradients {
    static constexpr int RUN = GRADIENT_ROWS * GRADIENT_WIDTH / THIN_THREADS;

    static DEVICE void run(const GivenGradientParams& params) {
        const u32 tile_row = quotient(blockIdx.x, params.tiles_across);
        const i32 left = (blockIdx.x - tile_row * params.tiles_across.value) * MARK_PIXELS, top = tile_row * MARK_ROWS;
        // Any pixel may stand for one outside, whose magnitude counts for nothing.
        const u32 x = min(left + threadIdx.x % GRADIENT_WIDTH - 1, u32(params.terms.size[0] - 1));
        float2 gradients[RUN];
        const auto load = [&]<class T>(T) {
#pragma unroll
            for (int r = 0; r < RUN; ++r) {
                const i32 y = min(top + threadIdx.x / GRADIENT_WIDTH * RUN + r - 1, u32(params.terms.size[1] - 1));
                const auto of = [&](const DevicePlane& plane) { return f32(reinterpret_cast<const T*>(row_of(plane, y))[x]); };
                gradients[r] = {of(params.gradients[0]), of(params.gradients[1])};
            }
        };
        await_previous_kernel();
        if (params.is_short) load(i16{});
        else load(i32{});
        mark_thin_edges(params.terms, gradients, left, top, params.tiles_across.value);
    }
};
