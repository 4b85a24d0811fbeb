// The resize kernels.
#pragma once

#include "tile.cuh"

// For one filter, and tiles that the host has sized to fit.
template <class T, int FILTER>
struct Resize {
    using Job = ResizeTile<T, TAPS_OF<FILTER>>;

    static DEVICE void run(const ResizeParams& params) {
        __shared__ typename Job::Shared shared;
        const Tile tile(params.grid, blockIdx.x);
        const i32 channels = params.pairs.channels;
        Job job{{{}, {}, known<FILTER>(params, 0), known<FILTER>(params, 1)}, channels, i32(params.pairs.written), params.prefetches};
        await_previous_kernel();
        if (!find_pair<T>(params.pairs, tile.pair, channels, job.src, job.dst)) return;
        const i32 x = tile.column * params.tile_width, y = tile.row * RESIZE_ROWS, width = min(params.tile_width, job.dst.width - x);
        const i32 height = min(RESIZE_ROWS, job.dst.height - y);
        job.prefetch_outputs(x, y, width, height);
        job.run(shared, x, y, width, height, job.reach(x, width));
    }
};

// For any scale, and for pairs that have their own regions. Its sums are the same.
template <class T, int FILTER>
struct ResizeAny : ResizeTile<T, TAPS_OF<FILTER>> {
    using Job = ResizeTile<T, TAPS_OF<FILTER>>;
    using S = Samples<T>;
    using Job::across, Job::channels, Job::down, Job::dst, Job::src;

    // About the widest even share of `width` outputs that fits a tile. Twin of the host's `tile_width`.
    DEVICE i32 even_part(i32 width) const {
        const f32 steps = __fdividef(f32(this->pixel_of(Job::PITCH - 3) - across.taps - 1), across.scale);
        const i32 most = max(min(i32(fminf(steps, RESIZE_COLUMNS - 1)) + 1, RESIZE_WEIGHTS / across.taps), 1), parts = (width + most - 1) / most;
        return (width + parts - 1) / parts;
    }

    // For outputs that skip most source columns, or whose taps exceed a tile.
    DEVICE void direct(i32 x, i32 y, i32 width, i32 height) const {
        const i32 scalars = width * channels;
#pragma unroll 1
        for (i32 task = threadIdx.x; task < scalars * height; task += RESIZE_THREADS) {
            const i32 row = task / scalars, i = task - row * scalars, pixel = this->pixel_of(i), channel = i - pixel * channels;
            if (channel >= this->written) continue;
            const Window columns(across, src.width, x + pixel), rows(down, src.height, y + row);
            const auto tap = [&](int k) { return this->row_tap(rows, k); };
            typename S::Real total = S::NOTHING;
#pragma unroll 1
            for (int k = 0; k < columns.count; ++k)
                total = fma(typename S::Real(columns.weight(across, k)), this->column_sum(columns.first + k, channel, rows.count, tap), total);
            dst.template row<T>(y + row)[x * channels + i] = S::finish(total);
        }
    }

    static DEVICE void run(const ResizeParams& params) {
        __shared__ typename Job::Shared shared;
        const Tile tile(params.grid, blockIdx.x);
        const i32 channels = params.pairs.channels;
        ResizeAny job{{{{}, {}, known<FILTER>(params, 0), known<FILTER>(params, 1)}, channels, i32(params.pairs.written), params.prefetches}};
        await_previous_kernel();
        if (!job.template find<T>(params, tile.pair, channels)) return;

        const i32 y = tile.row * RESIZE_ROWS, height = min(RESIZE_ROWS, job.dst.height - y);
        i32 x = tile.column * params.tile_width, left = min(params.tile_width, job.dst.width - x);
        job.prefetch_outputs(x, y, left, height);
        // The host may not have known the scale, so a tile is done in parts that fit.
        while (left > 0 && height > 0) {
            i32 width = job.across.scale > RESIZE_SPARSE * f32(job.across.taps) ? 0 : job.even_part(left);
            typename Job::Reach reach;
            for (; width > 0; width /= 2) {
                reach = job.reach(x, width);
                if (reach.lead + i64(reach.pixels) * channels <= Job::PITCH && i64(width) * job.across.taps <= RESIZE_WEIGHTS) break;
            }
            if (width == 0) return job.direct(x, y, left, height);
            job.Job::run(shared, x, y, width, height, reach);
            x += width, left -= width;
            if (left > 0) __syncthreads();
        }
    }
};

template <class T, int FILTER>
using ResizeLong = ResizeAny<InDoubles<T>, FILTER>;
