// One tile of a resize. For each of its rows, a warp sums source columns into shared memory. Each thread
// then sums along those rows for one output scalar. Channels are a flat run of scalars throughout.
#pragma once

#include <loops/sample/samples.cuh>

#include "axis.cuh"

// Four neighbouring scalars, which stay packed until they are used.
template <class T>
struct alignas(sizeof(T) < 4 ? 4 * sizeof(T) : 16) Quad {
    u32 words[sizeof(T)];

    static DEVICE Quad gather(const T* from) {
        if constexpr (std::is_same_v<T, u8>) {
            return {{u32(from[0] | from[1] << 8 | from[2] << 16 | from[3] << 24)}};
        } else {
            const T scalars[4] = {from[0], from[1], from[2], from[3]};
            return bit_cast<Quad>(scalars);
        }
    }

    DEVICE typename Samples<T>::Real operator[](int i) const {
        if constexpr (std::is_same_v<T, u8>) return __uint_as_float(__byte_perm(words[0], 0, 0x4440 + i));
        else if constexpr (sizeof(T) == 1) return Samples<T>::load(bit_cast<T>(u8(words[0] >> i * 8)));
        else if constexpr (sizeof(T) == 2) return Samples<T>::load(bit_cast<T>(u16(words[i / 2] >> i % 2 * 16)));
        else if constexpr (sizeof(T) == 4) return __uint_as_float(words[i]);
        else return __hiloint2double(words[2 * i + 1], words[2 * i]);
    }
};

// A source row and its weight.
struct alignas(8) RowTap {
    i32 row;
    f32 weight;
};

// `TAPS` is the filter's, or 0 if only the axes know.
template <class T, int TAPS>
struct ResizeTile : ResizePair {
    using S = Samples<T>;
    using Real = typename S::Real;
    static constexpr int PITCH = RESIZE_PITCH / sizeof(Real), QUADS = PITCH / (4 * WARP);

    struct alignas(16) Sums {
        Real values[4];
    };

    struct Shared {
        alignas(16) Real sums[RESIZE_ROWS][PITCH];
        // A row of -1 is the second tap of a linear filter that needs only its first.
        RowTap rows[RESIZE_ROWS][TAPS ? TAPS : 1];
        f32 weights[RESIZE_WEIGHTS];
        // For each output pixel: its first sum, and above that its taps.
        u32 spans[RESIZE_COLUMNS];
    };

    i32 channels, written;
    bool prefetches;

    // There are 1 to 4 channels. It rounds down for the few scalars before a row too.
    DEVICE i32 pixel_of(i32 scalar) const { return channels == 3 ? i32(u32(scalar + 96) / 3) - 32 : scalar >> (channels / 2); }

    DEVICE RowTap row_tap(const Window& rows, int k) const {
        return {clamp_index(rows.first + k, src.height), S::first_weight(rows.weight(down, k))};
    }

    template <class Tap>
    DEVICE Real column_sum(i32 pixel, i32 channel, i32 count, Tap tap) const {
        const T* column = src.row<const T>(0) + clamp_index(pixel, src.width) * channels + channel;
        Real sum = S::NOTHING;
#pragma unroll(TAPS ? TAPS : 1)
        for (int k = 0; k < count; ++k)
            if (const RowTap at = tap(k); TAPS != 2 || at.row >= 0) sum = fma(Real(at.weight), S::load(*advanced(column, at.row, src.step)), sum);
        return sum;
    }

    template <bool ALIGNED, class Place, class Tap>
    DEVICE void sum_quads(Real* sums, const T* first, Place place, i32 count, Tap tap) const {
        Real totals[QUADS][4];
#pragma unroll
        for (int i = 0; i < 4 * QUADS; ++i) totals[i / 4][i % 4] = S::NOTHING;
#pragma unroll(!ALIGNED ? 1 : TAPS ? TAPS : sizeof(T) <= 2 ? 2 : 1)
        for (int k = 0; k < count; ++k) {
            const RowTap at = tap(k);
            if (TAPS == 2 && k == 1 && at.row < 0) break;
#pragma unroll
            for (int q = 0; q < QUADS; ++q) {
                const T* from = advanced(first, at.row, src.step) + place(q);
                const Quad<T> quad = ALIGNED ? *reinterpret_cast<const Quad<T>*>(from) : Quad<T>::gather(from);
#pragma unroll
                for (int i = 0; i < 4; ++i) totals[q][i] = fma(Real(at.weight), quad[i], totals[q][i]);
            }
        }
#pragma unroll
        for (int q = 0; q < QUADS; ++q) reinterpret_cast<Sums*>(sums)[q * WARP + lane_id()] = bit_cast<Sums>(totals[q]);
    }

    // Sums `used` source scalars from `start` on. Those from `begin` to `end` are whole quads of the image's own.
    template <class Tap>
    DEVICE void sum_columns(Real* sums, i32 start, i32 used, i32 begin, i32 end, i32 count, Tap tap) const {
        const T* first = src.row<const T>(0) + start;
        const auto own = [](int q) { return 4 * (q * WARP + lane_id()); };
        // A quad that is not the image's loads one that is, and its sums are not used.
        const auto clamped = [&](int q) { return min(max(own(q), begin), end - 4); };
        if (src.step % alignof(Quad<T>) != 0) {
            if (end > begin) sum_quads<false>(sums, first, clamped, count, tap);
        } else if (start >= 0 && start <= src.width * channels - PITCH) {
            sum_quads<true>(sums, first + own(0), [](int q) { return 4 * q * WARP; }, count, tap);
        } else if (end > begin) {
            sum_quads<true>(sums, first, clamped, count, tap);
        }
        const i32 edges = used - (end - begin);
        if (edges == 0) return;
        __syncwarp();
#pragma unroll 1
        for (i32 edge = lane_id(); edge < edges; edge += WARP) {
            const i32 i = edge < begin ? edge : edge + end - begin, pixel = pixel_of(start + i);
            sums[i] = column_sum(pixel, start + i - pixel * channels, count, tap);
        }
    }

    // Asks for a tile's part of a source row, so that the latencies of a warp's loads do not add up.
    DEVICE void prefetch_row(i32 y, i32 start, i32 used) const {
        const T* row = src.row<const T>(clamp_index(y, src.height));
#pragma unroll
        for (i32 i = 0; i <= PITCH; i += 128 / sizeof(T))
            prefetch(row + clamp_index(start + min(i, used), src.width * channels));
    }

    // A store that skips alpha makes the cache read what it leaves, and whole lines come faster than those pieces.
    // A warp's store of wider scalars covers a line already.
    DEVICE void prefetch_outputs(i32 x, i32 y, i32 width, i32 height) const {
        constexpr int ACROSS = RESIZE_THREADS / RESIZE_ROWS, LINE = 128 / (4 * sizeof(T));
        if (sizeof(T) >= 4 || written == channels || i32(threadIdx.x / ACROSS) >= height) return;
        const T* row = dst.row<T>(y + threadIdx.x / ACROSS);
#pragma unroll 1
        for (i32 i = threadIdx.x % ACROSS * LINE; i < width; i += ACROSS * LINE) prefetch(row + 4 * (x + i));
    }

    DEVICE void sum_rows(const Shared& shared, i32 x, i32 y, i32 width, i32 height) const {
        T* const first = dst.row<T>(y) + x * channels;
        const i32 lead = u32(u64(first)) / sizeof(T) % WARP;
#pragma unroll 1
        for (i32 i = threadIdx.x - lead; i < width * channels; i += RESIZE_THREADS) {
            const i32 pixel = pixel_of(i), channel = i - pixel * channels;
            if (i < 0 || channel >= written) continue;
            const u32 span = shared.spans[pixel], count = span >> 16;
            Real totals[RESIZE_ROWS];
#pragma unroll
            for (Real& total : totals) total = S::NOTHING;
#pragma unroll(TAPS ? TAPS : 1)
            for (u32 k = 0; k < (TAPS ? TAPS : count); ++k) {
                if (TAPS == 2 && k == 1 && count == 1) break;
                const Real* sums = shared.sums[0] + (span & 0xffff) + channel + k * channels;
                const Real weight = shared.weights[k * width + pixel];
#pragma unroll
                for (int row = 0; row < RESIZE_ROWS; ++row) totals[row] = fma(weight, sums[row * PITCH], totals[row]);
            }
            T* to = first + i;
            if (height == RESIZE_ROWS) {
#pragma unroll
                for (int row = 0; row < RESIZE_ROWS; ++row, to = advanced(to, 1, dst.step)) *to = S::finish(totals[row]);
            } else {
#pragma unroll
                for (int row = 0; row < RESIZE_ROWS - 1; ++row, to = advanced(to, 1, dst.step))
                    if (row < height) *to = S::finish(totals[row]);
            }
        }
    }

    // The source pixels that `width` outputs from `x` on take, and the sums before them that align their loads.
    struct Reach {
        i32 first, pixels, lead;
    };

    DEVICE Reach reach(i32 x, i32 width) const {
        const Span first(across, src.width, x), last(across, src.width, x + width - 1);
        return {first.first, last.first + last.count - first.first, i32((u32(u64(src.data) / sizeof(T)) + u32(first.first) * channels) % 4)};
    }

    // The whole block calls it, for outputs whose sums and weights fit.
    DEVICE void run(Shared& shared, i32 x, i32 y, i32 width, i32 height, const Reach& reach) const {
        const i32 start = reach.first * channels - reach.lead, used = (reach.lead + reach.pixels * channels + 3) & ~3;
        if constexpr (TAPS) {
            // The last threads, since the first have the columns to do.
            if (const u32 task = RESIZE_THREADS - 1 - threadIdx.x; task < RESIZE_ROWS * TAPS) {
                const Window rows(down, src.height, y + task / TAPS);
                const RowTap tap = i32(task % TAPS) < rows.count ? row_tap(rows, task % TAPS) : RowTap{-1, 0};
                shared.rows[0][task] = tap;
                if (prefetches && tap.row >= 0) prefetch_row(tap.row, start, used);
            }
        } else if (prefetches && down.scale <= down.taps) {
            const Span top(down, src.height, y), bottom(down, src.height, y + height - 1);
            if (const i32 row = top.first + RESIZE_THREADS - 1 - threadIdx.x; row < bottom.first + bottom.count) prefetch_row(row, start, used);
        }
#pragma unroll 1
        for (i32 i = threadIdx.x; i < width; i += RESIZE_THREADS) {
            const Window columns(across, src.width, x + i);
            shared.spans[i] = (columns.first * channels - start) | columns.count << 16;
#pragma unroll(TAPS ? TAPS : 1)
            for (int k = 0; k < (TAPS ? TAPS : columns.count); ++k) shared.weights[k * width + i] = columns.weight(across, k);
        }
        if (TAPS) __syncthreads();

        const i32 begin = min((max(-start, 0) + 3) & ~3, used);
        const i32 end = max(i32(min(i64(src.width * channels) - start, i64(used))) & ~3, begin);
#pragma unroll 1
        for (i32 row = threadIdx.x / WARP; row < height; row += RESIZE_THREADS / WARP) {
            if constexpr (TAPS) {
                sum_columns(shared.sums[row], start, used, begin, end, TAPS, [&](int k) { return shared.rows[row][k]; });
            } else {
                const Window rows(down, src.height, y + row);
                sum_columns(shared.sums[row], start, used, begin, end, rows.count, [&](int k) { return row_tap(rows, k); });
            }
        }
        __syncthreads();
        sum_rows(shared, x, y, width, height);
    }
};
