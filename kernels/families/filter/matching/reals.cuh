// Matches a small template of reals. A block has a tile of the source in shared memory, and a thread walks down each
// column of the template with the sums of several output rows in registers.
#pragma once

#include "direct.cuh"

template <class T>
struct MatchReals {
    using A = Real<T>;
    static constexpr int ROWS = REALS_TILE_ROWS * REALS_TILE_WIDTH / REALS_THREADS;

    struct Shared {
        Pattern<A> patterns[4];
        // The taps of each channel by columns, and then the tile.
        A cells[REALS_BYTES / sizeof(A)];
    };

    template <MatchMeasure MEASURE, bool NORMALIZES>
    static DEVICE Many<A, ROWS> scores(const MatchParams& params, const A* window, i32 pitch, const A* taps, const Pattern<A>& pattern) {
        const i32 width = params.x.window, height = params.y.window, channels = channel_count(params);
        auto sums = many<ROWS>([&](int r) {
            const auto at = [&](i32 i, i32 j) { return window[(r + j) * pitch + i * channels]; };
            return WindowSums<A>{median_of(at(0, 0), at(width / 2, height / 2), at(width - 1, height - 1)), 0, 0, 0};
        });
        for (i32 i = 0; i < width; ++i, window += channels) {
            auto values = many<ROWS>([&](int r) { return r < ROWS - 1 ? window[r * pitch] : 0; });
            const A* below = window + (ROWS - 1) * pitch;
            for (i32 left = height; left > 0; left -= ROWS) {
#pragma unroll
                for (int j = 0; j < ROWS; ++j, below += pitch) {
                    if (j >= left) break;
                    values[(j + ROWS - 1) % ROWS] = *below;
                    const A tap = *taps++ - (MEASURE == MatchMeasure::CentredCorrelation ? pattern.pivot : 0);
#pragma unroll
                    for (int r = 0; r < ROWS; ++r) sums[r].add(MEASURE, NORMALIZES, values[(j + r) % ROWS], tap);
                }
            }
        }
        const A share = 1 / A(width * height);
        return many<ROWS>([&](int r) { return sums[r].score(MEASURE, NORMALIZES && params.settings.normalizes, pattern, share); });
    }

    static DEVICE void run(const MatchParams& params) {
        __shared__ Shared shared;
        await_previous_kernel();
        const MatchTerms& terms = params.settings;
        const Place place(params);
        const i32 height = params.y.window, count = params.x.window * height, channels = channel_count(params);
        const i32 pitch = REALS_TILE_WIDTH + (params.x.window - 1) * channels, rows = REALS_TILE_ROWS + height - 1;
        const i32 column = threadIdx.x % REALS_TILE_WIDTH, half = threadIdx.x / REALS_TILE_WIDTH;
        A* tile = shared.cells + count * channels;
        for (i32 i = threadIdx.x; i < count * channels; i += REALS_THREADS) {
            TapPlane pixels = terms.pattern;
            pixels.data += i / count * sizeof(T);
            shared.cells[i] = tap_in<T>(pixels, i % count / height, i % height);
        }
        for (i32 x = column; x < pitch; x += REALS_TILE_WIDTH)
            load_column<T>(params, place.x + x, place.y, half, rows, REALS_THREADS / REALS_TILE_WIDTH, [&](i32 row, T value) { tile[row * pitch + x] = value; });
        __syncthreads();
        if (i32(threadIdx.x) < channels) {
            const A* pixels = shared.cells + threadIdx.x * count;
            shared.patterns[threadIdx.x] = Pattern<A>::of(terms.measure, pixels[0], count, [&](auto take) {
#pragma unroll 8
                for (i32 i = 0; i < count; ++i) take(pixels[i]);
            });
        }
        __syncthreads();

        const i32 x = place.x + column, y = place.y + half * ROWS, channel = channel_of(params, x);
        if (x >= i32(params.dst.scalars) || y >= params.y.outputs || (params.keep_alpha && channel == 3)) return;
        const A *window = tile + half * ROWS * pitch + column, *taps = shared.cells + channel * count;
        const Pattern<A> pattern = shared.patterns[channel];
        using enum MatchMeasure;
        const auto results = terms.measure == CentredCorrelation ? scores<CentredCorrelation, true>(params, window, pitch, taps, pattern)
                             : terms.measure == SquaredDistance  ? scores<SquaredDistance, true>(params, window, pitch, taps, pattern)
                             : terms.normalizes                  ? scores<Correlation, true>(params, window, pitch, taps, pattern)
                                                                 : scores<Correlation, false>(params, window, pitch, taps, pattern);
        const auto output = [&](int r) -> A& { return reinterpret_cast<A*>(row_of(params.dst, y + r))[x]; };
        u32 unsound = 0;
#pragma unroll
        for (int r = 0; r < ROWS; ++r)
            if (y + r < params.y.outputs) output(r) = results[r], unsound |= u32(isnan(results[r])) << r;
        if constexpr (sizeof(A) == 4) {
            for (int r = 0; unsound >> r; ++r)
                if (unsound >> r & 1) output(r) = score_alone<T>(params, terms, quotient(x, params.channels), y + r, channel);
        }
    }
};
