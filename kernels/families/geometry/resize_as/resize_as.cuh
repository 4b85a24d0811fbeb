// Resizes one image as Pillow or OpenCV does.
#pragma once

#include "tile.cuh"

// C is the channels that are written.
template <class T, int C, int LOOP>
struct ResizeAs {
    const ResizeAsParams& params;
    i32 size[2];

    DEVICE u32 column(i32 x) const { return x * params.channels; }
    DEVICE const T* row(i32 y) const { return reinterpret_cast<const T*>(row_of(params.src, y)); }
    DEVICE Channels<T, C> pixel(const T* row, u32 column) const {
        return Channels<T, C>::of([&](int c) { return global(row + column)[c]; });
    }

    DEVICE void put(u32 column, i32 y, const Channels<T, C>& pixel) const {
#pragma unroll
        for (int c = 0; c < C; ++c) (reinterpret_cast<T*>(row_of(params.dst, y)) + column)[c] = pixel[c];
    }
    DEVICE void pad(u32, i32) const {}

    static DEVICE void run(const ResizeAsParams& params) {
        const ResizeAs images{params, {params.how.axes[0].outputs, params.how.axes[1].outputs}};
        resample_tile<T, C, LOOP>(params.how, Tile(params.grid, blockIdx.x), images, images);
    }
};

template <class T, int C>
using ResizeAsLong = ResizeAs<InDoubles<T>, C, LOOP_SHARED>;
