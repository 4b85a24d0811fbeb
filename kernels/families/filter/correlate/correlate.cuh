// Correlates one channel by Fourier transforms. A grid holds two tiles of the source, one above the other, as its real
// and imaginary parts.
#pragma once

#include "fft.cuh"
#include "sums.cuh"

using FftParams = WindowParamsWith<FftTerms>;

DEVICE f64 any_tap(const TapPlane& taps, i32 column, i32 row) {
    switch (taps.element) {
    case ElementType::U8: return tap_in<u8>(taps, column, row);
    case ElementType::I8: return tap_in<i8>(taps, column, row);
    case ElementType::U16: return tap_in<u16>(taps, column, row);
    case ElementType::I32: return tap_in<i32>(taps, column, row);
    case ElementType::F32: return tap_in<f32>(taps, column, row);
    default: return tap_in<f64>(taps, column, row);
    }
}

// One block sums the taps, and clears the grids' reaches.
struct SummarizeTaps {
    static DEVICE f64 total(f64 value) {
        __shared__ f64 of_warps[WARP];
        const auto of_warp = [](f64 sum) {
            for (int distance = 1; distance < WARP; distance *= 2) sum += __shfl_xor_sync(ALL_LANES, sum, distance);
            return sum;
        };
        value = of_warp(value);
        __syncthreads();
        if (lane_id() == 0) of_warps[threadIdx.x / WARP] = value;
        __syncthreads();
        return of_warp(of_warps[lane_id()]);
    }

    static DEVICE void each_tap(const FftParams& params, auto take) {
        for (i32 row = warp_id(); row < params.y.window; row += WARP) {
#pragma unroll 4
            for (i32 column = lane_id(); column < params.x.window; column += WARP) take(any_tap(params.settings.taps, column, row));
        }
    }

    static DEVICE void run(const FftParams& params) {
        static_assert(SUMMARY_THREADS == WARP * WARP);
        await_previous_kernel();
        const FftTerms& fft = params.settings;
        for (u32 grid = threadIdx.x; grid < fft.grid_count; grid += SUMMARY_THREADS) array_at<Reach>(fft.reaches)[grid] = {~0u, 0};
        f64 pivot = 0, sum = 0, squares = 0, magnitude = 0;
        if (fft.centres) {
            const f64 first = any_tap(fft.taps, 0, 0);
            each_tap(params, [&](f64 tap) { pivot += tap - first; });
            pivot = first + total(pivot) / (params.x.window * params.y.window);
        }
        each_tap(params, [&](f64 tap) { tap -= pivot, sum += tap, squares = fma(tap, tap, squares), magnitude += fabs(tap); });
        const TapSummary summary = {pivot, total(sum), total(squares), total(magnitude)};
        if (threadIdx.x == 0) *array_at<TapSummary>(fft.summary) = summary;
    }
};

// The points that a block takes from the grids: whole rows, or whole columns.
struct Share {
    const FftTerms& fft;
    // Its grid, and its place among that grid's blocks.
    u32 grid, block;

    DEVICE explicit Share(const FftTerms& fft) : fft(fft) {
        const int blocks_bits = fft.bits[0] + fft.bits[1] - (31 - __clz(FFT_POINTS));
        grid = blockIdx.x >> blocks_bits, block = blockIdx.x - (grid << blocks_bits);
    }

    // The thread's `i`th point, when neighbouring threads take neighbouring points.
    static DEVICE int point(int i) { return i * FFT_THREADS + threadIdx.x; }

    DEVICE double2* points(u8* grids) const { return array_at<double2>(grids) + (usize(grid) << (fft.bits[0] + fft.bits[1])); }

    // Of the block's rows.
    DEVICE int2 place(int i) const { return {point(i) & ((1 << fft.bits[0]) - 1), i32(block * FFT_POINTS + point(i)) >> fft.bits[0]}; }

    // The first output of the grid's upper tile.
    DEVICE int2 origin() const {
        const u32 row = quotient(grid, fft.across);
        return {i32((grid - row * fft.across.value) * fft.tile[0].value), i32(2 * row * fft.tile[1].value)};
    }

    // The order of a row's spectrum is the same in every row, and is the one that stores fastest.
    DEVICE void transform_rows(Lines& lines, u8* grids) const {
        lines.put(lines.forward(fft.bits[0]));
#pragma unroll
        for (int i = 0; i < RADIX; ++i) points(grids)[block * FFT_POINTS + point(i)] = lines[point(i)];
    }

    // Calls `move` with a point of the block's columns in the lines, and the same in the grid.
    DEVICE void each_of_columns(Lines& lines, u8* grids, auto move) const {
        const int columns_bits = 31 - __clz(FFT_POINTS) - fft.bits[1];
#pragma unroll
        for (int i = 0; i < RADIX; ++i) {
            const int column = point(i) & ((1 << columns_bits) - 1), row = point(i) >> columns_bits;
            move(lines[(column << fft.bits[1]) + row], points(grids)[(row << fft.bits[0]) + (block << columns_bits) + column]);
        }
    }

    DEVICE Points transform_columns(Lines& lines, u8* grids) const {
        each_of_columns(lines, grids, [](double2& in_lines, const double2& in_grid) { copy_to_shared<16>(&in_grid, &in_lines); });
        finish_copies();
        return lines.forward(fft.bits[1]);
    }

    DEVICE double2& factor(int i) const { return array_at<double2>(fft.spectrum)[block * FFT_POINTS + point(i)]; }
};

// The taps' rows go by way of the first grid, before the source is there.
struct TransformTapRows {
    static DEVICE void run(const FftParams& params) {
        __shared__ Lines lines;
        lines.prepare();
        await_previous_kernel();
        const FftTerms& fft = params.settings;
        const Share share(fft);
        const f64 pivot = array_at<TapSummary>(fft.summary)->pivot;
#pragma unroll
        for (int i = 0; i < RADIX; ++i) {
            const auto [x, y] = share.place(i);
            const bool is_tap = x < fft.part_size[0] && y < fft.part_size[1];
            lines[share.point(i)] = {is_tap ? any_tap(fft.taps, fft.part[0] + x, fft.part[1] + y) - pivot : 0, 0};
        }
        share.transform_rows(lines, fft.grids);
    }
};

struct TransformTapColumns {
    static DEVICE void run(const FftParams& params) {
        __shared__ Lines lines;
        lines.prepare();
        await_previous_kernel();
        const FftTerms& fft = params.settings;
        const Share share(fft);
        const Points points = share.transform_columns(lines, fft.grids);
        const f64 scale = scalbn(1.0, -(fft.bits[0] + fft.bits[1]));
#pragma unroll
        for (int i = 0; i < RADIX; ++i) share.factor(i) = {points[i].x * scale, -points[i].y * scale};
    }
};

template <class T>
struct TransformSourceRows {
    static DEVICE void run(const FftParams& params) {
        __shared__ Lines lines;
        lines.prepare();
        await_previous_kernel();
        const FftTerms& fft = params.settings;
        const Share share(fft);
        const int2 origin = share.origin();
        const auto elements = many<RADIX>([&](int i) {
            const auto [x, y] = share.place(i);
            const i32 pixel = min(origin.x + fft.part[0] + x, params.x.last - params.x.start);
            const SourceColumn<T> column(params, pixel * channel_count(params) + fft.channel);
            return many<2>([&](int half) { return element_in(params, column, origin.y + fft.part[1] + y + half * fft.tile[1].value); });
        });
        Reach reach = {~0u, 0};
        const auto taken = [&](T element) {
            const f64 value = to_f64(element);
            const u32 level = __double2hiint(value) & 0x7fffffff;
            const bool is_finite = level < 0x7ff00000;
            reach = {min(reach.least, is_finite ? level - 1 : 0), max(reach.greatest, is_finite ? level : 0)};
            return is_finite ? value : 0;
        };
#pragma unroll
        for (int i = 0; i < RADIX; ++i) lines[share.point(i)] = {taken(elements[i][0]), taken(elements[i][1])};
        for (int distance = 1; distance < WARP; distance *= 2) {
            reach.least = min(reach.least, __shfl_xor_sync(ALL_LANES, reach.least, distance));
            reach.greatest = max(reach.greatest, __shfl_xor_sync(ALL_LANES, reach.greatest, distance));
        }
        Reach& whole = array_at<Reach>(fft.reaches)[share.grid];
        if (lane_id() == 0) atomicMin(&whole.least, reach.least), atomicMax(&whole.greatest, reach.greatest);
        share.transform_rows(lines, fft.grids);
    }
};

struct MultiplyColumns {
    static DEVICE void run(const FftParams& params) {
        __shared__ Lines lines;
        lines.prepare();
        await_previous_kernel();
        const FftTerms& fft = params.settings;
        const Share share(fft);
        const Points points = share.transform_columns(lines, fft.grids);
        lines.backward(many<RADIX>([&](int i) { return times(points[i], share.factor(i)); }), fft.bits[1]);
        share.each_of_columns(lines, fft.grids, [](const double2& in_lines, double2& in_grid) { in_grid = in_lines; });
    }
};

// The first part of the taps sets the sums, and the others add to them.
struct RestoreRows {
    static DEVICE void run(const FftParams& params) {
        __shared__ Lines lines;
        lines.prepare();
        await_previous_kernel();
        const FftTerms& fft = params.settings;
        const Share share(fft);
        const int2 origin = share.origin(), tile = {i32(fft.tile[0].value), i32(fft.tile[1].value)};
        if (i32(share.block * FFT_POINTS >> fft.bits[0]) >= min(tile.y, params.y.outputs - origin.y)) return;
#pragma unroll
        for (int i = 0; i < RADIX; ++i) copy_to_shared<16>(&share.points(fft.grids)[share.block * FFT_POINTS + share.point(i)], &lines[share.point(i)]);
        finish_copies();
        __syncthreads();
        lines.backward(many<RADIX>([&](int i) { return lines[RADIX * threadIdx.x + i]; }), fft.bits[0]);
        const auto store = [&](i32 x, i32 y, f64 value) {
            if (x >= params.x.outputs || y >= params.y.outputs) return;
            f64& sum = array_at<f64>(fft.sums)[usize(y) * params.x.outputs + x];
            sum = fft.part[0] | fft.part[1] ? sum + value : value;
        };
#pragma unroll
        for (int i = 0; i < RADIX; ++i) {
            const auto [x, y] = share.place(i);
            const double2 sums = lines[share.point(i)];
            if (x < tile.x && y < tile.y) store(origin.x + x, origin.y + y, sums.x), store(origin.x + x, origin.y + tile.y + y, sums.y);
        }
    }
};
