// Resizes a tile whose outputs have at most two taps along each axis. A thread walks down one column.
#pragma once

#include "sums.cuh"
#include "windows.cuh"

// `Place` is a source's row or column.
template <class Place>
struct alignas(16) TwoTaps {
    Place places[2];
    u32 weights[2];
    i32 count;

    DEVICE void find(const Resampling& how, int axis, i32 corner, i32 offset, i32 size, auto place) {
        const Window window = window_of(how, axis, corner, offset, size);
        count = window.count;
#pragma unroll 1
        for (i32 k = 0; k < 2 && count > 0; ++k) {
            places[k] = place(window.tap(k < count ? k : 0, how.axes[axis]));
            weights[k] = k < count ? weight_of(how, axis, window, k) : 0;
        }
    }
};

template <class Sums, int C>
DEVICE void resample_directly(const Resampling& how, const i32 (&corner)[2], const auto& source, const auto& sink) {
    using Sum = typename Sums::Sum;
    struct Table {
        TwoTaps<decltype(source.column(0))> columns[DIRECT_WIDTH];
        TwoTaps<decltype(source.row(0))> rows[DIRECT_HEIGHT];
    };
    __shared__ Table table;
    const i32 x = threadIdx.x % DIRECT_WIDTH, top = threadIdx.x / DIRECT_WIDTH;
    if (top == 0) table.columns[x].find(how, 0, corner[0], x, sink.size[0], [&](i32 tap) { return source.column(tap); });
    if (top == 1 && x < DIRECT_HEIGHT) table.rows[x].find(how, 1, corner[1], x, sink.size[1], [&](i32 tap) { return source.row(tap); });
    __syncthreads();
    await_previous_kernel();
    if (x >= sink.size[0] - corner[0]) return;

    const auto across = table.columns[x];
    const auto output = sink.column(corner[0] + x);
#pragma unroll 1
    for (i32 y = top; y < min(DIRECT_HEIGHT, sink.size[1] - corner[1]); y += RESAMPLE_THREADS / DIRECT_WIDTH) {
        if (across.count == 0 || table.rows[y].count == 0) {
            sink.pad(output, corner[1] + y);
            continue;
        }
        const auto down = table.rows[y];
        const auto& [left, right] = across.places;
        const auto& [above, below] = down.places;
        if (how.filter == Interpolation::Nearest) {
            sink.put(output, corner[1] + y, source.pixel(above, left));
            continue;
        }
        // A missing tap repeats the first, so that all loads start together. Its weight of zero would not hide an infinity.
        const Channels<typename Sums::Scalar, C> pixels[2][2] = {{source.pixel(above, left), source.pixel(below, left)},
                                                                 {source.pixel(above, right), source.pixel(below, right)}};
        constexpr bool FINITE = std::is_integral_v<typename Sums::Scalar>;
        sink.put(output, corner[1] + y, pixels[0][0].of([&](int c) {
            const auto column = [&](int k) {
                const Sum sum = Sums::add_first(Sums::NOTHING, down.weights[0], pixels[k][0][c]);
                return FINITE || down.count == 2 ? Sums::add_first(sum, down.weights[1], pixels[k][1][c]) : sum;
            };
            const Sum sum = Sums::add_second(Sums::NOTHING, across.weights[0], column(0));
            return Sums::finish(FINITE || across.count == 2 ? Sums::add_second(sum, across.weights[1], column(1)) : sum);
        }));
    }
}
