// The resize in which a thread loads its outputs' taps and nothing else. It suits outputs that share few source pixels,
// and images too small to fill the GPU with tiles. It takes the same steps as a tile.
#pragma once

#include <loops/sample/pixels.cuh>

#include "axis.cuh"

template <class T, int FILTER>
struct ResizeSparse {
    using S = Samples<T>;
    using Real = typename S::Real;
    static constexpr int TAPS = TAPS_OF<FILTER>;

    // A linear filter's missing tap repeats the first, so that all loads start together.
    struct Taps {
        i32 at[TAPS];
        f32 weights[TAPS];
        i32 count;

        DEVICE Taps(const Axis& axis, i32 size, i32 output) {
            const Window window(axis, size, output);
            count = TAPS == 2 ? window.count : TAPS;
#pragma unroll
            for (int k = 0; k < TAPS; ++k) at[k] = clamp_index(window.first + (k < count ? k : 0), size), weights[k] = window.weight(axis, k);
        }

        // Adds tap k. A missing tap's weight of zero would not hide an infinity.
        DEVICE Real add(int k, f32 unit, Real value, Real sum) const {
            if (k == 0) return Real(weights[k] * unit) * value;
            return std::is_integral_v<T> || k < count ? fma(Real(weights[k] * unit), value, sum) : sum;
        }
    };

    template <int C, bool ALIGNED>
    static DEVICE auto sample(const Picture& src, const Taps& columns, const Taps& rows) {
        using Any = Pixels<T, C>;
        const auto tap = [&](int x, int y) { return Any::load(src.row<const T>(rows.at[y]) + u32(columns.at[x] * C), ALIGNED); };
        if constexpr (TAPS == 1) {
            return tap(0, 0);
        } else {
            Real totals[C] = {}, sums[C] = {};
#pragma unroll
            for (int x = 0; x < TAPS; ++x) {
#pragma unroll
                for (int y = 0; y < TAPS; ++y) {
                    const auto pixel = tap(x, y);
#pragma unroll
                    for (int c = 0; c < C; ++c) sums[c] = rows.add(y, S::first_weight(1), Any::channel(pixel, c), sums[c]);
                }
#pragma unroll
                for (int c = 0; c < C; ++c) totals[c] = columns.add(x, 1, sums[c], totals[c]);
            }
            typename Any::Pixel pixel;
#pragma unroll
            for (int c = 0; c < C; ++c) pixel.channels[c] = S::finish(totals[c]);
            return pixel;
        }
    }

    // The loads of TOGETHER rows overlap.
    template <int C, bool ALIGNED, int TOGETHER = ALIGNED ? 4 / TAPS : 1>
    static DEVICE void write_column(const ResizeParams& params, const ResizePair& pair, const Taps& columns, i32 x, i32 top, i32 height) {
        if constexpr (TOGETHER > 1)
            if (height == 1) return write_column<C, ALIGNED, 1>(params, pair, columns, x, top, height);
#pragma unroll 1
        for (i32 y = 0; y < height; y += TOGETHER) {
            typename Pixels<T, C>::Pixel pixels[TOGETHER];
#pragma unroll
            for (int i = 0; i < TOGETHER; ++i) pixels[i] = sample<C, ALIGNED>(pair.src, columns, Taps(pair.down, pair.src.height, top + min(y + i, height - 1)));
#pragma unroll
            for (int i = 0; i < TOGETHER; ++i)
                if (y + i < height) Pixels<T, C>::store(pair.dst.row<T>(top + y + i) + u32(x * C), pixels[i], ALIGNED, params.pairs.keeps_alpha);
        }
    }

    static DEVICE void run(const ResizeParams& params) {
        const Tile tile(params.grid, blockIdx.x);
        const i32 rows = params.thread_rows, channels = params.pairs.channels;
        const u32 x = u32(tile.column) * SPARSE_COLUMNS + threadIdx.x % SPARSE_COLUMNS;
        const u32 top = (u32(tile.row) * (RESIZE_THREADS / SPARSE_COLUMNS) + threadIdx.x / SPARSE_COLUMNS) * rows;
        if (x >= params.pairs.dst.width || top >= params.pairs.dst.height) return;
        ResizePair pair{{}, {}, known<FILTER>(params, 0), known<FILTER>(params, 1)};
        await_previous_kernel();
        if (!pair.find<T>(params, tile.pair, channels) || x >= pair.dst.width || top >= pair.dst.height) return;
        const Taps columns(pair.across, pair.src.width, x);
        const i32 height = min(rows, pair.dst.height - i32(top));
        if (channels == 1) write_column<1, true>(params, pair, columns, x, top, height);
        else if (channels == 2) write_column<2, true>(params, pair, columns, x, top, height);
        else if (channels == 3) write_column<3, true>(params, pair, columns, x, top, height);
        else if (pair.src.aligned(Pixels<T, 4>::ALIGNMENT) && pair.dst.aligned(Pixels<T, 4>::ALIGNMENT)) write_column<4, true>(params, pair, columns, x, top, height);
        else write_column<4, false>(params, pair, columns, x, top, height);
    }
};
