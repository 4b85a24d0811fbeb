// The linear resize of wide pixels. A thread loads each tap whole, so sums that are shared would save it nothing.
// It takes the same steps as a tile.
#pragma once

#include <loops/sample/pixels.cuh>

#include "axis.cuh"

template <class T, int C>
struct ResizeWide {
    using S = Samples<T>;
    using Real = typename S::Real;
    using Any = Pixels<T, C>;
    using Pixel = typename Any::Pixel;
    // A thread's rows, and those whose loads overlap.
    static constexpr int ROWS = 4, TOGETHER = sizeof(Pixel) <= 8 ? ROWS : 2;
    static constexpr int ACROSS = RESIZE_THREADS * ROWS / RESIZE_ROWS;

    // An output's two source columns or rows. One that lies on the first takes nothing of the second.
    struct Taps {
        i32 at[2];
        f32 fraction;

        Taps() = default;

        DEVICE Taps(const Axis& axis, i32 size, i32 output) {
            const Span span(axis, size, output);
            at[0] = clamp_index(span.first, size), at[1] = clamp_index(span.first + span.count - 1, size);
            fraction = span.position - floorf(span.position);
        }

        DEVICE Real sum(f32 unit, Real first, Real second) const {
            const Real part = Real((1 - fraction) * unit) * first;
            return fraction == 0 ? part : fma(Real(fraction * unit), second, part);
        }
    };

    template <bool ALIGNED>
    static DEVICE Pixel sample(const Picture& src, const Taps& columns, const Taps& rows) {
        Pixel taps[2][2], pixel;
#pragma unroll
        for (int i = 0; i < 4; ++i) taps[i / 2][i % 2] = Any::load(advanced(src.row<const T>(0) + columns.at[i / 2] * C, rows.at[i % 2], src.step), ALIGNED);
#pragma unroll
        for (int c = 0; c < C; ++c) {
            const auto down = [&](int i) { return rows.sum(S::first_weight(1), Any::channel(taps[i][0], c), Any::channel(taps[i][1], c)); };
            pixel.channels[c] = S::finish(columns.sum(1, down(0), down(1)));
        }
        return pixel;
    }

    template <bool ALIGNED>
    static DEVICE void write_column(const ResizeParams& params, const ResizePair& pair, i32 x, i32 y, const Taps (&rows)[ROWS]) {
        const Taps columns(pair.across, pair.src.width, x);
        T* const top = pair.dst.row<T>(y) + x * C;
#pragma unroll
        for (int first = 0; first < ROWS; first += TOGETHER) {
            Pixel pixels[TOGETHER];
#pragma unroll
            for (int i = 0; i < TOGETHER; ++i) pixels[i] = sample<ALIGNED>(pair.src, columns, rows[first + i]);
#pragma unroll
            for (int i = 0; i < TOGETHER; ++i)
                if (first + i < pair.dst.height - y) Any::store(advanced(top, first + i, pair.dst.step), pixels[i], ALIGNED, params.pairs.keeps_alpha);
        }
    }

    static DEVICE void run(const ResizeParams& params) {
        const Tile tile(params.grid, blockIdx.x);
        ResizePair pair{{}, {}, known<SAMPLE_LINEAR>(params, 0), known<SAMPLE_LINEAR>(params, 1)};
        await_previous_kernel();
        if (!pair.find<T>(params, tile.pair, C)) return;
        const i32 left = tile.column * params.tile_width, width = min(params.tile_width, pair.dst.width - left);
        const i32 y = tile.row * RESIZE_ROWS + threadIdx.x / ACROSS * ROWS;
        if (y >= pair.dst.height) return;
        Taps rows[ROWS];
#pragma unroll
        for (int i = 0; i < ROWS; ++i) rows[i] = Taps(pair.down, pair.src.height, y + min(i, pair.dst.height - 1 - y));
        const bool aligned = C < 4 || (pair.src.aligned(Any::ALIGNMENT) && pair.dst.aligned(Any::ALIGNMENT));
#pragma unroll 1
        for (i32 i = threadIdx.x % ACROSS; i < width; i += ACROSS) {
            if (aligned) write_column<true>(params, pair, left + i, y, rows);
            else write_column<false>(params, pair, left + i, y, rows);
        }
    }
};
