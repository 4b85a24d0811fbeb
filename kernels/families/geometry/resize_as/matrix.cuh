// Resizes a tile of bytes in fixed point, with any number of taps, as two products of matrices on the tensor cores.
//
// A warp makes a square of outputs. A line is a source row if the first pass goes across, and a column if it goes down.
// The warp takes the lines in groups. The first pass resizes a group, and leaves its sums in the lanes where the second
// wants them. The tensor cores multiply bytes, so wider numbers are taken a byte at a time, which is exact.
#pragma once

#include "first_pass.cuh"
#include "staged.cuh"

// Pillow rounds to bytes between the passes, and OpenCV does not.
template <int C, bool PILLOW, class Source>
struct MatrixResampler {
    static constexpr int DIGITS = PILLOW ? PILLOW_DIGITS : OPENCV_DIGITS, WARPS = RESAMPLE_THREADS / WARP;
    static_assert(PILLOW_PRECISION == 2 * OPENCV_PRECISION && MATRIX_WIDTH == WARPS * MATRIX_SIDE);
    static constexpr u32 HALF = 1 << (PILLOW_PRECISION - 1);
    // OpenCV's first sums are raised above zero, so that all their bytes are unsigned.
    static constexpr u32 FIRST_START = PILLOW ? HALF : 1 << 20, SECOND_START = PILLOW ? HALF : HALF - (FIRST_START << OPENCV_PRECISION);

    static constexpr bool COPIES = std::is_same_v<Source, Interleaved<u8, C>>;
    using Sums = SquareSums<C>;

    union WarpMemory {
        std::conditional_t<COPIES, typename CopiedLines<C, DIGITS>::Memory, u8> lines;
        u32 totals[8 * C][WARP];
    };

    static DEVICE i32 level(u32 sum) { return i32(sum) >> PILLOW_PRECISION; }

    static DEVICE void add_second_pass(Sums& totals, const Sums& sums, const uint2 (&weights)[DIGITS]) {
#pragma unroll
        for (int i = 0; i < 2 * C; ++i) {
            const auto& [even, odd] = sums.halves[i / 2];
            const u32 lines[] = {even.values[i % 2 * 2], odd.values[i % 2 * 2], even.values[i % 2 * 2 + 1], odd.values[i % 2 * 2 + 1]};
            MatrixSums& total = totals.halves[i / 2][i % 2];
            if constexpr (PILLOW) {
                const u32 bytes = saturated_bytes(level(lines[0]), level(lines[1]), level(lines[2]), level(lines[3]));
#pragma unroll
                for (int digit = 0; digit < DIGITS; ++digit) total.add(digit, weights[digit], bytes);
            } else {
                const u32 low = channel_of_four<4>(lines, 0), middle = channel_of_four<4>(lines, 1), high = channel_of_four<4>(lines, 2);
                const uint4 both{weights[0].x, weights[0].y, weights[1].x, weights[1].y};
                total.add(0, weights[0], low);
                total.add(1, both, uint2{middle, low});
                total.add(2, both, uint2{high, middle});
                total.add(3, weights[1], high);
            }
        }
    }

    static DEVICE void add_groups(Sums& totals, const MatrixTaps& first, const MatrixTaps& second, bool down, i32 part, i32 parts, const Source& source, WarpMemory& memory) {
        const SquareWindow<!PILLOW> window(first, second, part, parts);
        const auto finish = [&](i32 group, const Sums& sums) {
            uint2 weights[DIGITS];
#pragma unroll
            for (int digit = 0; digit < DIGITS; ++digit) weights[digit] = second.fragments<uint2>()[(u64(group) * DIGITS + digit) * WARP];
            add_second_pass(totals, sums, weights);
        };
        if constexpr (COPIES)
            if (!down) return CopiedLines<C, DIGITS>::sum(window, source, memory.lines, FIRST_START, finish);
        sum_loaded_lines<C, DIGITS>(window, source, COPIES || down, FIRST_START, finish);
    }

    // In a tile of fewer squares than warps, several warps share a square's groups.
    template <class Sink>
    static DEVICE void run(const Resampling& how, const ResampleWork& work, u32 table, const i32 (&corner)[2], const Source& source, const Sink& sink) {
        constexpr int PITCH = MATRIX_WIDTH + 8;
        __shared__ __align__(16) u32 pixels[MATRIX_SIDE * PITCH];
        __shared__ WarpMemory memories[WARPS];
        const bool down = PILLOW && how.method.down_first;
        const i32 squares = work.tile[0] / MATRIX_SIDE, halvings = __ffs(squares) - 1, lane = lane_id(), warp = warp_id();
        const i32 square = warp & (squares - 1), part = warp >> halvings;
        await_previous_kernel();

        Sums totals(part == 0 ? SECOND_START : 0);
        if (square * MATRIX_SIDE < work.size[0] - corner[0]) {
            const auto across = table_entry<const MatrixTaps>(work.tables[0], table, corner[0] / MATRIX_SIDE + square);
            const auto along = table_entry<const MatrixTaps>(work.tables[1], table, corner[1] / MATRIX_SIDE);
            add_groups(totals, *(down ? along : across), *(down ? across : along), down, part, WARPS >> halvings, source, of_warp(memories[warp]));
        }
#pragma unroll 1
        for (i32 half = WARPS / 2; half >= squares; half /= 2) {
            __syncwarp();
            if (warp >= half && warp < 2 * half) {
#pragma unroll
                for (int i = 0; i < 8 * C; ++i) memories[warp].totals[i][lane] = totals[i];
            }
            __syncthreads();
            if (warp < half) {
#pragma unroll
                for (int i = 0; i < 8 * C; ++i) totals[i] += memories[warp + half].totals[i][lane];
            }
        }

        // The pixels cross shared memory, so that a warp writes along a row.
        if (part == 0) {
            const i32 first_step = down ? PITCH : 1, second_step = down ? 1 : PITCH;
            u32* const own = pixels + square * MATRIX_SIDE + lane % 4 * 2 * first_step + lane / 4 * second_step;
#pragma unroll
            for (int i = 0; i < 8; ++i) {
                const auto channel = [&](int c) { return c < C ? level(totals[8 * c + i]) : 0; };
                own[(i / 4 * 8 + i % 2) * first_step + i / 2 % 2 * 8 * second_step] = saturated_bytes(channel(0), channel(1), channel(2), channel(3));
            }
        }
        __syncthreads();
        constexpr int ACROSS = MATRIX_WIDTH / WARP, ROWS = MATRIX_SIDE * ACROSS / WARPS;
        const i32 x = warp % ACROSS * WARP, y = warp / ACROSS * ROWS;
        const i32 width = min(min(work.tile[0], work.size[0] - corner[0]) - x, WARP), height = min(work.size[1] - corner[1] - y, ROWS);
        if (width <= 0 || height <= 0) return;
        const Extent extents[] = {{how.axes[0], work.size[0]}, {how.axes[1], work.size[1]}};
        store_rows(StagedRows<1>{pixels + y * PITCH + x, PITCH, corner[0] + x, corner[1] + y, width, height}, extents, sink);
    }
};
