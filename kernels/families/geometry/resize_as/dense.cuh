// Resizes a tile of interleaved bytes whose outputs have few taps and lie close together.
//
// A warp walks down the tile's width, with a few pixels to a lane. The source rows that have weight, its lines, arrive in a ring
// in shared memory. Each is summed across once, by packed dot products, and stays in registers for the outputs that take it.
#pragma once

#include "few_taps.cuh"
#include "interleaved.cuh"
#include "row_copies.cuh"

// `sum` and the products of two signed halves with two of the bytes.
template <bool UPPER>
DEVICE u32 dot_of_two(u32 halves, u32 bytes, u32 sum) {
    if constexpr (UPPER) asm("dp2a.hi.s32.u32 %0, %1, %2, %0;" : "+r"(sum) : "r"(halves), "r"(bytes));
    else asm("dp2a.lo.s32.u32 %0, %1, %2, %0;" : "+r"(sum) : "r"(halves), "r"(bytes));
    return sum;
}

template <int C, int TAPS>
struct DenseResampler {
    static constexpr int WARPS = RESAMPLE_THREADS / WARP, PIXELS = RESAMPLE_THREADS / WARP, ROWS = DENSE_HEIGHT / WARPS;
    // Lines in the ring, and output rows that the sink is given at once.
    static constexpr int RING = 4, STORED = 4;
    // Linear sums never saturate, and with this many more bits a result is the top byte.
    static constexpr int EXTRA_BITS = TAPS == 2 ? 24 - 2 * OPENCV_PRECISION : 0;
    using Sums = Channels<u32, C>;

    struct alignas(4 * TAPS) Column {
        // Bytes from the tile's first tap.
        u32 offset;
        u32 weight_pairs[TAPS / 2];
    };

    // Line i's is number `i % TAPS`.
    struct alignas(4 * TAPS) LineWeights {
        u32 values[TAPS];
    };

    struct alignas(16) WarpMemory {
        u8 ring[RING][DENSE_ROW_BYTES];
        u32 pixels[STORED][RESAMPLE_THREADS];
        LineWeights weights[ROWS];
        const u8* lines[ROWS * TAPS];
    };

    template <int STRIDE>
    static DEVICE Sums sum_across(const u8* ring, u32 line, const Column& column) {
        constexpr int WORDS = ((TAPS - 1) * STRIDE + C + 3) / 4;
        const u32 at = line + column.offset;
        const u32* const from = reinterpret_cast<const u32*>(ring + at / 4 * 4);
        u32 words[WORDS + 1] = {};
#pragma unroll
        for (int i = 0; i < WORDS; ++i) words[i] = __funnelshift_r(from[i], from[i + 1], 8 * at);
        Sums sums{};
#pragma unroll
        for (int k = 0; k < TAPS; k += 2) {
#pragma unroll
            for (int c = 0; c < C; c += 2) {
                // Two taps of one channel, and of the next.
                const int word = (k * STRIDE + c) / 4, byte = (k * STRIDE + c) % 4;
                const u32 bytes = __byte_perm(words[word], words[word + 1], 0x1111 * byte + 0x1010 * STRIDE + (c + 1 < C ? 0x1100 : 0));
                sums[c] = dot_of_two<false>(column.weight_pairs[k / 2], bytes, sums[c]);
                if (c + 1 < C) sums[(c + 1) % C] = dot_of_two<true>(column.weight_pairs[k / 2], bytes, sums[(c + 1) % C]);
            }
        }
        return sums;
    }

    static DEVICE u32 sum_down(const Sums (&lines)[TAPS], const LineWeights& weights) {
        const Sums totals = Sums::of([&](int c) {
            u32 total = 1 << (2 * OPENCV_PRECISION + EXTRA_BITS - 1);
#pragma unroll
            for (int k = 0; k < TAPS; ++k) total += weights.values[k] * lines[k][c];
            return total;
        });
        const auto level = [&](int c) { return c < C ? i32(totals[c % C]) >> 2 * OPENCV_PRECISION : 0; };
        return TAPS == 2 ? bytes_at<3>(totals) : saturated_bytes(level(0), level(1), level(2), level(3));
    }

    // A lane has a row's taps. Returns how many lines that row and those above take.
    static DEVICE i32 list_lines(WarpMemory& memory, const FewTaps<TAPS>& down, const Interleaved<u8, C>& source, u32 begin) {
        const i32 lane = lane_id(), above = __shfl_up_sync(ALL_LANES, down.last, 1);
        const i32 added = down.last - (lane == 0 ? down.first - 1 : max(down.first - 1, above));
        i32 taken = added;
#pragma unroll
        for (int distance = 1; distance < ROWS; distance *= 2) {
            const i32 more = __shfl_up_sync(ALL_LANES, taken, distance);
            if (lane >= distance) taken += more;
        }
        if (lane >= ROWS) return 0;
#pragma unroll
        for (int k = 0; k < TAPS; ++k) {
            if (k < added) memory.lines[taken - 1 - k] = source.row(down.last - k) + begin;
            memory.weights[lane].values[u32(taken - 1 - (down.last - down.first) + k) % TAPS] = down.weights[k] << EXTRA_BITS;
        }
        return taken;
    }

    template <class Sink>
    static DEVICE void run(const Resampling& how, const ResampleWork& work, u32 table, const i32 (&corner)[2], const Interleaved<u8, C>& source, const Sink& sink) {
        __shared__ WarpMemory memories[WARPS];
        __shared__ Column all_columns[RESAMPLE_THREADS];
        __shared__ u32 shared_end;
        const Extent extents[] = {{how.axes[0], work.size[0]}, {how.axes[1], work.size[1]}};
        const auto taps_at = [&](int axis, u32 place) {
            if constexpr (TAPS == 2) return two_taps(how, axis, extents[axis].nearest(place));
            else return tabled_taps<TAPS>(*table_entry<const FloatTaps>(work.tables[axis], table, extents[axis].nearest(place)), how.axes[axis].sources);
        };
        const i32 lane = lane_id(), warp = warp_id(), rows = work.tile[1] / WARPS;
        const i32 width = min(work.size[0] - corner[0], RESAMPLE_THREADS), height = min(work.size[1] - corner[1] - warp * rows, rows);
        const u32 top = u32(corner[1]) + warp * rows;
        if (TAPS > 2) await_previous_kernel();
        const FewTaps<TAPS> across = taps_at(0, u32(corner[0]) + threadIdx.x), down = taps_at(1, top + min(lane, rows - 1));
        all_columns[threadIdx.x].offset = source.column(across.first);
#pragma unroll
        for (int k = 0; k < TAPS; k += 2) all_columns[threadIdx.x].weight_pairs[k / 2] = __byte_perm(across.weights[k], across.weights[k + 1], 0x5410);
        if (threadIdx.x == RESAMPLE_THREADS - 1) shared_end = source.column(across.last) + C;
        __syncthreads();

        WarpMemory& memory = of_warp(memories[warp]);
        const u32 begin = all_columns[0].offset;
        const bool adjoin = source.adjoin(__shfl_sync(ALL_LANES, down.first, 0), __shfl_sync(ALL_LANES, down.last, WARP - 1));
        const RowPart part(source.data, source.step, source.scalars, adjoin, begin, shared_end);
        Column columns[PIXELS];
#pragma unroll
        for (int i = 0; i < PIXELS; ++i) columns[i] = all_columns[i * WARP + lane], columns[i].offset -= begin;
        const i32 listed = list_lines(memory, down, source, begin);
        const i32 taken = !Sink::PADS || (extents[0].meets(corner[0], width) && extents[1].meets(top, height)) ? listed : 0;
        const i32 count = __shfl_sync(ALL_LANES, taken, rows - 1);
        __syncwarp();
        if (part.at_an_edge) {
            // Single bytes are waited for.
#pragma unroll 1
            for (i32 line = lane / 2; line < count; line += WARP / 2) prefetch(memory.lines[line] + lane % 2 * (part.bytes - 1));
        }
        if (TAPS == 2) await_previous_kernel();
        if (height <= 0) return;

        const auto request = [&](i32 line) {
            if (line < count) {
                u8* const to = memory.ring[u32(line) % RING];
                if (part.at_an_edge) part.copy<true, WARP, DENSE_ROW_BYTES>(memory.lines[line], to, lane);
                else part.copy<false, WARP, DENSE_ROW_BYTES>(memory.lines[line], to, lane);
            }
            end_copy_group();
        };
#pragma unroll 1
        for (i32 line = 0; line < RING - 1; ++line) request(line);

        Sums sums[PIXELS][TAPS] = {};
        i32 line = 0;
#pragma unroll 1
        for (i32 y = 0; y < height; ++y) {
#pragma unroll 1
            for (const i32 needed = __shfl_sync(ALL_LANES, taken, y); line < needed; ++line) {
                finish_copy_groups<RING - 2>();
                __syncwarp();
                request(line + RING - 1);
                const u32 start = u32(line) % RING * DENSE_ROW_BYTES + RowPart::lead(memory.lines[line]);
#pragma unroll
                for (int k = 0; k < TAPS; ++k) {
                    // The compiler would otherwise index the sums by the line, and keep them in memory.
                    u32 slot = u32(line) % TAPS;
                    asm volatile("" : "+r"(slot));
                    if (slot != k) continue;
                    const auto sum = [&]<int STRIDE> {
#pragma unroll
                        for (int i = 0; i < PIXELS; ++i) sums[i][k] = sum_across<STRIDE>(memory.ring[0], start, columns[i]);
                    };
                    if (C != 3 || source.stride == 3) sum.template operator()<C>();
                    else sum.template operator()<C == 3 ? 4 : C>();
                }
            }
            const LineWeights weights = memory.weights[y];
            const i32 row = u32(y) % STORED;
#pragma unroll
            for (int i = 0; i < PIXELS; ++i) memory.pixels[row][i * WARP + lane] = sum_down(sums[i], weights);
            if (row < STORED - 1 && y < height - 1) continue;
            store_rows(StagedRows<PIXELS>{memory.pixels[0], RESAMPLE_THREADS, corner[0], i32(top) + y - row, width, row + 1}, extents, sink);
            __syncwarp();
        }
    }
};
