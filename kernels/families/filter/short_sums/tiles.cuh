// The separable loop's sums, for narrow integers and few taps.
//
// A thread sums four neighbouring columns of eight rows, out of the tile. For the row filter those sums
// then move along the warp, a pixel for each tap, so the last lanes have columns and no outputs.
#pragma once

#include <loops/window/window.cuh>
#include <declared/filter/short_sums.cuh>

using ShortSumParams = WindowParamsWith<ShortSumTerms>;

template <class T, int ROWS = 8>
struct ShortSeparable {
    static constexpr int COLUMNS = TILE_WIDTH / WARP;
    using Source = Tile<T, TILE_WIDTH, 2 * TILE_ROWS + SHORT_SEPARABLE_TAPS - 1>;
    using Quad = Many<f32, COLUMNS>;

    static DEVICE void run(const ShortSumParams& params) {
        if constexpr (ROWS > LOW_TILE_RUN) {
            if (has_low_tiles(params)) return ShortSeparable<T, LOW_TILE_RUN>::run(params);
        }
        __shared__ f32 taps[2][SHORT_SEPARABLE_TAPS];
        const Place place(params);
        const int warp = warp_id(), column = lane_id() * COLUMNS;
        await_previous_kernel();
        const int shift = Source::start_loading(params, place.x, place.y, TILE_WIDTH, params.y.tile + params.y.window - 1);
        if (warp == 0 && lane_id() < params.x.window) taps[0][lane_id()] = tap_at<f32>(params.taps[0], lane_id(), params.x.window);
        if (warp == 1 && lane_id() < params.y.window) taps[1][lane_id()] = tap_at<f32>(params.taps[1], lane_id(), params.y.window);
        Source::finish_loading();
#pragma unroll 1
        for (int row = warp * ROWS; row < params.y.tile; row += TILE_THREADS / WARP * ROWS) {
            Quad columns[ROWS] = {}, sums[ROWS] = {};
            add_columns(columns, typename Source::Reader(row * Source::PITCH + shift + column * sizeof(T)), taps[1], params.y.window);
            switch (channel_count(params)) {
            case 1: add_rows<1>(sums, columns, taps[0], params.x.window); break;
            case 2: add_rows<2>(sums, columns, taps[0], params.x.window); break;
            case 3: add_rows<3>(sums, columns, taps[0], params.x.window); break;
            default: add_rows<4>(sums, columns, taps[0], params.x.window);
            }
            if (params.settings.scale != 1) {
#pragma unroll
                for (Quad& quad : sums) quad = many<COLUMNS>([&](int i) { return quad[i] * params.settings.scale; });
            }
            const auto rounded = [&](int r) { return pack<T>(many<COLUMNS>([&](int i) { return __float2int_rn(sums[r][i]); })); };
            const auto results = params.settings.rounder != 0 ? many<ROWS>(rounded) : many<ROWS>([&](int r) { return pack<T>(sums[r]); });
            if (column < params.x.tile) store_rows<T, COLUMNS>(params, place.x + column, place.y + row, results);
        }
    }

    static DEVICE void add_terms(Quad& sums, const Quad& values, f32 tap) {
#pragma unroll
        for (int i = 0; i < COLUMNS; ++i) sums[i] = fmaf(values[i], tap, sums[i]);
    }

    static DEVICE void add_columns(Quad (&sums)[ROWS], typename Source::Reader reader, const f32* taps, int count) {
        // Tile row j is at j % ROWS.
        Quad window[ROWS];
        const auto read = [&](int row) {
            window[row % ROWS] = many<COLUMNS>([&](int i) { return real_at<T>(reader.word(row, i / PACK<T>), i % PACK<T>); });
        };
#pragma unroll
        for (int row = 0; row < ROWS - 1; ++row) read(row);
#pragma unroll 1
        for (;; count -= ROWS, taps += ROWS, reader.aligned += ROWS * Source::PITCH) {
#pragma unroll
            for (int k = 0; k < ROWS; ++k) {
                read(ROWS - 1 + k);
#pragma unroll
                for (int r = 0; r < ROWS; ++r) add_terms(sums[r], window[(r + k) % ROWS], taps[k]);
                if (k + 1 == count) return;
            }
        }
    }

    template <int CHANNELS>
    static DEVICE void add_rows(Quad (&sums)[ROWS], Quad (&columns)[ROWS], const f32* taps, int count) {
#pragma unroll 1
        for (;; count -= COLUMNS, taps += COLUMNS) {
            // After this many steps each value is back in its register.
#pragma unroll
            for (int k = 0; k < COLUMNS; ++k) {
#pragma unroll
                for (int r = 0; r < ROWS; ++r) add_terms(sums[r], columns[r], taps[k]);
                if (k + 1 == count) return;
#pragma unroll
                for (Quad& quad : columns)
                    quad = many<COLUMNS>([&](int i) { return i + CHANNELS < COLUMNS ? quad[i + CHANNELS] : __shfl_down_sync(ALL_LANES, quad[i + CHANNELS - COLUMNS], 1); });
            }
        }
    }
};
