// One block's tile of a resize, by either loop.
//
// A source has `column(x)` and `row(y)`, which do what addressing they can ahead of `pixel(row, column)`.
// A sink has its `size`, `column(x)`, `put(column, y, pixel)`, and `pad(column, y)` for where the resized
// picture does not reach.
#pragma once

#include "direct.cuh"
#include "shared.cuh"

// For C channels of T. The whole block calls this, and it waits for the previous kernel.
template <class T, int C, int LOOP>
DEVICE void resample_tile(const Resampling& how, const Tile& tile, const auto& source, const auto& sink) {
    constexpr bool BYTES = std::is_same_v<T, u8>;
    if constexpr (LOOP == LOOP_DIRECT) {
        const i32 corner[] = {tile.column * DIRECT_WIDTH, tile.row * DIRECT_HEIGHT};
        resample_directly<std::conditional_t<BYTES, FixedSums, FloatSums<T>>, C>(how, corner, source, sink);
    } else {
        const i32 corner[] = {tile.column * SHARED_WIDTH, tile.row * SHARED_HEIGHT};
        auto& memory = shared_memory<TileMemory<std::conditional_t<sizeof(typename Samples<T>::Real) == 8, u64, u32>, C>>();
        if (threadIdx.x < SHARED_WIDTH + SHARED_HEIGHT) {
            const bool down = threadIdx.x >= SHARED_WIDTH;
            memory.windows[down][lane_id()] = window_of(how, down, down ? corner[1] : corner[0], lane_id(), sink.size[down]);
        }
        __syncthreads();
        await_previous_kernel();
        if constexpr (BYTES) {
            if (how.fixed_point && how.down_first) return resample_through<FixedSums, 1>(memory, how, corner, source, sink);
            if (how.fixed_point) return resample_through<FixedSums, 0>(memory, how, corner, source, sink);
        }
        resample_through<FloatSums<T>, 1>(memory, how, corner, source, sink);
    }
}
