// A pyramid's next layer, where an output has few terms and a tile's source fits in shared memory.
//
// A thread sums along each source row for one column of scalars. Then a warp sums down, a row of outputs at a time.
#pragma once

#include <loops/window/tile.cuh>
#include "terms.cuh"

using PyramidTileParams = WindowParamsWith<PyramidTiling>;

template <class T>
struct PyramidTiles {
    static constexpr int LINES = sizeof(T) == 1 ? PYRAMID_BYTE_LINES : PYRAMID_LINES;
    using Source = Tile<T, PYRAMID_SOURCE_WIDTH, LINES>;
    using Terms = TermsOf<PYRAMID_TILE_TERMS>;

    // The terms of a tile's columns or rows. At a whole rate they repeat, so few are worked out.
    struct Table {
        const PyramidTiling& tiling;
        Terms* entries;

        DEVICE void fill(const Layer& layer, i32 first, u32 count, u32 index) const {
            if (index < min(count, tiling.period.value)) layer.weigh(first + index, entries[index]);
        }

        // It sets `first` to the output's first source pixel.
        DEVICE const Terms& of(u32 output, i32& first) const {
            const u32 turns = quotient(output, tiling.period);
            const Terms& terms = entries[output - turns * tiling.period.value];
            first = terms.first + turns * tiling.advance;
            return terms;
        }
    };

    union Shared {
        Terms columns[TILE_WIDTH];
        alignas(16) f32 sums[LINES][TILE_WIDTH];
    };

    static DEVICE Shared& shared() {
        __shared__ Shared shared;
        return shared;
    }

    static DEVICE void run(const PyramidTileParams& params) {
        __shared__ Terms row_terms[PYRAMID_TILE_ROWS];
        const PyramidTiling& tiling = params.settings;
        const Place place(params);
        const int channels = channel_count(params), rows = min(params.y.tile, params.y.outputs - place.y);
        const i32 begin = max(place.x, 0), end = min(place.x + params.x.tile, i32(params.dst.scalars));
        if (end <= begin) return;
        const i32 first_pixel = quotient(begin, params.channels), last_pixel = quotient(end - 1, params.channels);
        // Four lanes find the sides of the tile's source. The axes have the same window.
        const Layer across{params.x, tiling.step}, down{params.y, tiling.step};
        const int lane = lane_id();
        const i32 side = across.end_of(lane == 0 ? first_pixel : lane == 1 ? last_pixel : lane == 2 ? place.y : place.y + rows - 1, lane % 2);
        const auto sides = many<4>([&](int i) { return __shfl_sync(ALL_LANES, side, i); });
        const int lines = sides[3] - sides[2] + 1;
        await_previous_kernel();
        const FetchedTap tap(params);
        const int shift = Source::start_loading(params, sides[0] * channels, sides[2], (sides[1] - sides[0] + 1) * channels, lines);
        tap.share();
        const Table columns{tiling, shared().columns}, rows_of{tiling, row_terms};
        columns.fill(across, first_pixel, last_pixel - first_pixel + 1, threadIdx.x);
        rows_of.fill(down, place.y, rows, TILE_THREADS - 1 - threadIdx.x);
        Source::finish_loading();

        const i32 scalar = min(max(place.x + i32(threadIdx.x), begin), end - 1), pixel = quotient(scalar, params.channels);
        i32 first;
        const Terms& terms = columns.of(pixel - first_pixel, first);
        const T* column = reinterpret_cast<const T*>(Source::bytes() + shift) + (first - params.x.start - sides[0] - pixel) * channels + scalar;
        const auto filter = [&]<int TERMS>() {
            sum_across<TERMS>(params, terms, column, warp_id() * WARP < params.x.tile ? lines : 0);
            const bool packs = sizeof(T) < 4 && !params.keep_alpha && params.dst.step % (4 * sizeof(T)) == 0;
            if (packs) sum_down<TERMS, sizeof(T) < 4 ? 4 : 1>(params, place, rows_of, rows, params.y.start + sides[2]);
            else sum_down<TERMS, 1>(params, place, rows_of, rows, params.y.start + sides[2]);
        };
        if (tiling.most_terms <= 3) filter.template operator()<3>();
        else if (tiling.most_terms <= 5) filter.template operator()<5>();
        else if (tiling.most_terms <= 8) filter.template operator()<8>();
        else filter.template operator()<PYRAMID_TILE_TERMS>();
    }

    // The whole block calls it. Its sums take the place of the columns' terms.
    template <int TERMS>
    static DEVICE void sum_across(const PyramidTileParams& params, const Terms& terms, const T* column, int lines) {
        const int count = terms.count;
        const auto weights = many<TERMS>([&](int i) { return i < count ? terms.weights[i] : 0; });
        const auto taps = many<TERMS>([&](int i) { return column + min(i, count - 1) * channel_count(params); });
        __syncthreads();
#pragma unroll
        for (int group = 0; group < LINES; group += 4) {
            if (group >= lines) break;
            // Lines beyond the last give sums that nothing uses.
            Many<f32, 4> sums{};
#pragma unroll
            for (int i = 0; i < 4 * TERMS; ++i) {
                const f32 value = to_f32(taps[i / 4][(group + i % 4) * Source::PITCH / int(sizeof(T))]);
                // A weight of zero does no harm to an integer.
                if (std::is_integral_v<T> || i / 4 < count) sums[i % 4] = fmaf(value, weights[i / 4], sums[i % 4]);
            }
#pragma unroll
            for (int j = 0; j < 4; ++j) shared().sums[group + j][threadIdx.x] = sums[j];
        }
        __syncthreads();
    }

    // A thread has four scalars of a row, N of them together. `top` is the source row of the first sums.
    template <int TERMS, int N>
    static DEVICE void sum_down(const PyramidTileParams& params, const Place& place, const Table& table, int rows, i32 top) {
        using Results = Bits<N * sizeof(T)>;
        struct alignas(4 * N) Sums : Many<f32, N> {};
        const PyramidTerms& step = params.settings.step;
        const i32 x = place.x + lane_id() * N, end = min(place.x + params.x.tile, i32(params.dst.scalars));
        const auto wanted = many<4 / N>([&](int k) { return x + k * WARP >= 0 && x + k * WARP + N <= end && !(params.keep_alpha && (x & 3) == 3); });
        const bool straddles = N > 1 && !wanted[0] && x + N > 0 && x < end;
        u8* to = row_of(params.dst, place.y + warp_id()) + x * i64(sizeof(T));
#pragma unroll 2
        for (int r = warp_id(); r < rows; r += TILE_THREADS / WARP, to += i64(params.dst.step) * (TILE_THREADS / WARP)) {
            i32 first;
            const Terms terms = table.of(r, first);
            const Sums* line = reinterpret_cast<const Sums*>(shared().sums[first - top]) + lane_id();
            Many<f32, 4> totals{};
#pragma unroll
            for (int i = 0; i < TERMS; ++i) {
                if (i > 0 && i >= terms.count) break;
                const auto sums = many<4 / N>([&](int k) { return line[i * (TILE_WIDTH / N) + k * WARP]; });
                totals = many<4>([&](int k) { return fmaf(sums[k / N][k % N], terms.weights[i], totals[k]); });
            }
            totals = many<4>([&](int k) { return rounded<T>(totals[k] * step.scale, step.rounder); });
            if constexpr (N > 1) {
                if (wanted[0]) *reinterpret_cast<Results*>(global(to)) = pack<T>(totals);
                if (straddles) store_some<Bits<sizeof(T)>, N>(to, pack<T>(totals), x, 0, end, false);
            } else {
#pragma unroll
                for (int k = 0; k < 4; ++k)
                    if (wanted[k]) reinterpret_cast<T*>(global(to))[k * WARP] = truncated<T>(totals[k]);
            }
        }
    }
};
