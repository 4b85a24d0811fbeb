// Histograms of oriented gradients. Twin of hog/.
//
// A block of threads takes a tile of one window's cells. A thread sums the votes of one column of a cell.
#pragma once

#include <base/angle.cuh>
#include <base/numeric.cuh>
#include <declared/segment/hog.cuh>

template <class T>
struct DescribeWindows {
    static constexpr i32 ACROSS = HOG_TILE_WIDTH, DOWN = HOG_TILE_HEIGHT, CELLS = ACROSS * DOWN;
    // Rows whose pixels are asked for together.
    static constexpr i32 AT_ONCE = 4;

    // `sums` has the column's bins, a block's width apart.
    template <int CHANNELS>
    static DEVICE void vote(const HogParams& params, i32 x, i32 top, f32* sums) {
        const i32 left = max(x - 1, 0) * CHANNELS, right = min(x + 1, params.size[0] - 1) * CHANNELS;
        const auto row = [&](i32 y) { return reinterpret_cast<const T*>(row_of(params.src, min(max(y, 0), params.size[1] - 1))); };
        for (i32 first = 0; first < params.cell; first += AT_ONCE) {
            float2 gradients[AT_ONCE];
            f32 squares[AT_ONCE];
#pragma unroll
            for (i32 i = 0; i < AT_ONCE; ++i) {
                const i32 y = top + min(first + i, params.cell - 1);
                const T *above = row(y - 1) + x * CHANNELS, *own = row(y), *below = row(y + 1) + x * CHANNELS;
                for (i32 channel = 0; channel < CHANNELS; ++channel) {
                    const f32 dx = to_f32(own[right + channel]) - to_f32(own[left + channel]), dy = to_f32(below[channel]) - to_f32(above[channel]);
                    const f32 square = dx * dx + dy * dy;
                    if (channel == 0 || square > squares[i]) gradients[i] = {dx, dy}, squares[i] = square;
                }
            }
#pragma unroll
            for (i32 i = 0; i < AT_ONCE; ++i) {
                if (first + i >= params.cell) break;
                const f32 direction = angle(gradients[i]), place = (direction < 0 ? direction + 3.1415927f : direction) * params.per_radian;
                const f32 whole = floorf(place), length = sqrtf(squares[i]), upper = length * (place - whole);
                const i32 bin = whole < params.bins ? i32(whole) : 0;
                sums[bin * blockDim.x] += length - upper;
                sums[(bin + 1 < params.bins ? bin + 1 : 0) * blockDim.x] += upper;
            }
        }
    }

    static DEVICE void run(const HogParams& params) {
        __shared__ f32 columns[HOG_BINS * HOG_THREADS], cells[HOG_BINS][CELLS + 1], scales[CELLS];
        const u32 tiles = params.tiles[0] * params.tiles[1], window = blockIdx.x / tiles, tile = blockIdx.x % tiles;
        const i32 first_x = tile % params.tiles[0] * (ACROSS - 1), first_y = tile / params.tiles[0] * (DOWN - 1);
        const i32 across = min(params.blocks[0] - first_x, ACROSS - 1), down = min(params.blocks[1] - first_y, DOWN - 1);
        const i32 side = params.cell, bins = params.bins, column = threadIdx.x % (ACROSS * side), cell_row = threadIdx.x / (ACROSS * side);
        for (i32 bin = 0; bin < bins; ++bin) columns[bin * blockDim.x + threadIdx.x] = 0;
        await_previous_kernel();

        if (column < (across + 1) * side && cell_row <= down) {
            const i32 x = params.corners[window][0] + first_x * side + column, top = params.corners[window][1] + (first_y + cell_row) * side;
            if (params.channels == 1) vote<1>(params, x, top, columns + threadIdx.x);
            else vote<3>(params, x, top, columns + threadIdx.x);
        }
        __syncthreads();
        for (i32 i = threadIdx.x; i < bins * CELLS; i += blockDim.x) {
            f32 sum = 0;
            for (i32 part = 0; part < side; ++part) sum += columns[i * side + part];
            cells[i / CELLS][i % CELLS] = sum;
        }
        __syncthreads();
        static_assert(CELLS == WARP);
        if (threadIdx.x < CELLS) {
            f32 energy = 0;
            for (i32 bin = 0; bin < bins; ++bin) energy += cells[bin][threadIdx.x] * cells[bin][threadIdx.x];
            energy += __shfl_down_sync(ALL_LANES, energy, 1);
            energy += __shfl_down_sync(ALL_LANES, energy, ACROSS);
            scales[threadIdx.x] = energy == 0 ? 0 : 1 / sqrtf(energy);
        }
        __syncthreads();

        // A warp writes a pair of cells that are side by side.
        f32* descriptor = reinterpret_cast<f32*>(row_of(params.dst, window));
        const i32 lane = lane_id(), is_right = lane >= bins;
        for (i32 i = warp_id(); i < 2 * down * ACROSS; i += side) {
            const i32 x = i % ACROSS, half = i / ACROSS % 2, y = i / (2 * ACROSS), block_x = first_x + x, block_y = first_y + y;
            const i32 pair = params.order == HogOrder::Blocks ? 2 * (block_y * params.blocks[0] + block_x) + half : (2 * block_y + half) * params.blocks[0] + block_x;
            if (x < across && lane < 2 * bins) descriptor[2 * pair * bins + lane] = cells[lane - is_right * bins][(y + half) * ACROSS + x + is_right] * scales[y * ACROSS + x];
        }
    }
};
