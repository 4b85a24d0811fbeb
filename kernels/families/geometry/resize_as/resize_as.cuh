// Resizes one image as Pillow or OpenCV does.
#pragma once

#include "tile.cuh"

// C is the channels that are written.
template <class T, int C, int LOOP>
struct ResizeAs {
    static constexpr bool PADS = false;

    const ResizeAsParams& params;

    DEVICE T* at(i32 x, i32 y) const { return reinterpret_cast<T*>(row_of(params.dst, y)) + u32(x) * params.channels; }

    DEVICE void put(i32 x, i32 y, const Channels<T, C>& pixel, bool) const {
#pragma unroll
        for (int c = 0; c < C; ++c) at(x, y)[c] = pixel[c];
    }

    template <int PIXELS>
    DEVICE void put(const StagedRows<PIXELS>& rows) const {
        if (C != 3 || params.channels == 3) return rows.template store_packed<C>(at(rows.x, rows.y), params.dst.step);
        rows.store_each(at(rows.x, rows.y), params.dst.step, 4, [](u32 pixel, u8* to) { to[0] = pixel, to[1] = pixel >> 8, to[2] = pixel >> 16; });
    }

    static DEVICE void run(const ResizeAsParams& params) {
        const Interleaved<T, C> source{params.src.data, params.src.step, params.how.axes[1].sources, C == 3 ? params.channels : C, params.src.scalars};
        resample_tile<T, C, LOOP>(params.how, params.work, 0, Tile(params.work.grid, blockIdx.x), source, ResizeAs{params});
    }
};
