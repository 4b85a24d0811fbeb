// Interpolates one pixel anywhere in an image, whose edge repeats.
#pragma once

#include <loops/sample/pixels.cuh>
#include <loops/sample/weights.cuh>

#include "positions.cuh"

template <class T, int C>
struct Sampler : Pixels<T, C> {
    using S = Samples<T>;
    using Real = typename S::Real;
    using Pixel = typename Pixels<T, C>::Pixel;
    using Pixels<T, C>::ALIGNMENT, Pixels<T, C>::channel, Pixels<T, C>::load, Pixels<T, C>::store;

    static DEVICE Pixel nearest(const Picture& src, const Position& at) {
        const i32 x = clamp_index(__float2int_rd(at.x + 0.5f), src.width), y = clamp_index(__float2int_rd(at.y + 0.5f), src.height);
        return load(src.row<const T>(y) + x * C, src.aligned(ALIGNMENT));
    }

    // Sums along each row, then down. `weigh(t, weights)` fills the weights for a fraction `t`.
    template <int TAPS, class Weigh>
    static DEVICE Pixel filtered(const Picture& src, const Position& at, bool aligned, Weigh weigh) {
        const f32 floor_x = floorf(at.x), floor_y = floorf(at.y);
        const i32 left = i32(floor_x) - (TAPS - 1) / 2, top = i32(floor_y) - (TAPS - 1) / 2;
        f32 across[TAPS], down[TAPS];
        weigh(TAPS == 2 ? at.x - floor_x + at.rest_x : at.x - floor_x, across);
        weigh(TAPS == 2 ? at.y - floor_y + at.rest_y : at.y - floor_y, down);
        // Weights in f32 add up to one only to 24 bits, which wider sums would show.
        [[maybe_unused]] Real across_total = 0, down_total = 0;
#pragma unroll
        for (int i = 0; i < TAPS; ++i) across_total += across[i], down_total += down[i];
        Real totals[C];
#pragma unroll
        for (Real& total : totals) total = S::NOTHING;
#pragma unroll(TAPS == 2 ? 2 : TAPS == 4 && C == 1 ? 4 : 1)
        for (int j = 0; j < TAPS; ++j) {
            const T* row = src.row<const T>(clamp_index(top + j, src.height));
            Real sums[C];
#pragma unroll
            for (int i = 0; i < TAPS; ++i) {
                const Pixel pixel = load(row + clamp_index(left + i, src.width) * C, aligned);
#pragma unroll
                for (int c = 0; c < C; ++c) sums[c] = fma(Real(S::first_weight(across[i])), channel(pixel, c), i ? sums[c] : S::NOTHING);
            }
#pragma unroll
            for (int c = 0; c < C; ++c) totals[c] = fma(Real(down[0]), sums[c], totals[c]);
            // Indexing by `j` would put the weights in local memory.
#pragma unroll
            for (int i = 1; i < TAPS; ++i) down[i - 1] = down[i];
        }
        if constexpr (sizeof(Real) == 8) {
            if (const Real weight = across_total * down_total; weight != 1) {
                const Real norm = 1 / weight;
#pragma unroll
                for (Real& total : totals) total *= norm;
            }
        }
        Pixel pixel;
#pragma unroll
        for (int c = 0; c < C; ++c) pixel.channels[c] = S::finish(totals[c]);
        return pixel;
    }

    static DEVICE Pixel linear(const Picture& src, const Position& at, bool aligned) {
        return filtered<2>(src, at, aligned, [](f32 t, f32* weights) { weights[0] = 1 - t, weights[1] = t; });
    }

    // A run of nearest or linear samples. Pixels that are left out are sampled too, so that no load waits for a branch.
    template <bool EDGES>
    static DEVICE void write_run(const WarpParams& params, const Picture& src, const Picture& dst, Run& run) {
        constexpr int TOGETHER = sizeof(Pixel) <= 8 ? WARP_RUN : sizeof(Pixel) <= 16 ? 2 : 1;
        T* const top = dst.row<T>(run.top) + run.x * C;
#pragma unroll
        for (int first = 0; first < WARP_RUN; first += TOGETHER) {
            Position* const at = run.at + first;
            bool wanted[TOGETHER], any = false;
#pragma unroll
            for (int i = 0; i < TOGETHER; ++i) {
                any |= wanted[i] = admit<EDGES>(params.positions, at[i]) & ((first + i) * params.row_stride < dst.height - run.top);
                if (!wanted[i]) at[i] = {};
            }
            if (!any) continue;
            Pixel pixels[TOGETHER];
            const auto sample = [&](auto filter) {
#pragma unroll
                for (int i = 0; i < TOGETHER; ++i) pixels[i] = filter(at[i]);
            };
            if (params.filter == Interpolation::Nearest) sample([&](const Position& at) { return nearest(src, at); });
            else if (C < 4 || src.aligned(ALIGNMENT)) sample([&](const Position& at) { return linear(src, at, true); });
            else sample([&](const Position& at) { return linear(src, at, false); });
#pragma unroll
            for (int i = 0; i < TOGETHER; ++i)
                if (wanted[i]) store(advanced(top, (first + i) * params.row_stride, dst.step), pixels[i], dst.aligned(ALIGNMENT), params.pairs.keeps_alpha);
        }
    }

    // For the filters with more than two taps.
    static DEVICE Pixel wide(const Picture& src, const Position& at, Interpolation filter, bool linear_at_edges) {
        const bool aligned = src.aligned(ALIGNMENT);
        if (filter == Interpolation::Lanczos) {
            return filtered<6>(src, at, aligned, [](f32 t, f32* weights) {
                f32 total = 0;
#pragma unroll
                for (int k = 0; k < 6; ++k) total += weights[k] = lanczos(f32(k - 2) - t);
                const f32 norm = 1 / total;
#pragma unroll
                for (int k = 0; k < 6; ++k) weights[k] *= norm;
            });
        }
        const bool fits = at.x >= 1 && at.y >= 1 && at.x < f32(src.width - 2) && at.y < f32(src.height - 2);
        if (filter != Interpolation::Cubic && linear_at_edges && !fits) return linear(src, at, aligned);
        return filtered<4>(src, at, aligned, [&](f32 t, f32* weights) {
            if (filter == Interpolation::Cubic) {
#pragma unroll
                for (int k = 0; k < 4; ++k) weights[k] = lagrange(t, k);
            } else {
#pragma unroll
                for (int k = 0; k < 4; ++k) weights[k] = two_parameter_cubic(filter, t, k);
            }
        });
    }
};

// A thread's other pixels are below it, `row_stride` apart.
DEVICE int2 first_pixel(const WarpParams& params, const Tile& tile) {
    const i32 row = threadIdx.x >> params.width_shift;
    return make_int2(((tile.column - row) << params.width_shift) + threadIdx.x - params.skew, tile.row * (params.pixels * params.row_stride) + row);
}
