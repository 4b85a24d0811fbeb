// From frames to a model's input: a block decodes, resizes, pads and normalises one tile of one picture.
#pragma once

#include "../resize_as/tile.cuh"
#include "decoded.cuh"
#include "normalised.cuh"

// This compiler allows only 4 KiB of parameters, and the host then never launches a long batch.
#if __CUDACC_VER_MAJOR__ == 12 && __CUDACC_VER_MINOR__ == 0
#define LongBatchParams ShortBatchParams
#endif

// SOURCE is a `SOURCE_` constant.
template <int LOOP, int SOURCE, int CAPACITY>
struct Preprocess {
    static DEVICE void run(const auto& params) {
        const Tile tile(params.work.grid, blockIdx.x);
        const BatchPicture& picture = params.pictures[tile.pair];
        const Normalised sink{params.tensor, picture};
        if constexpr (SOURCE == SOURCE_INTERLEAVED) {
            const Component& first = picture.components[0];
            const auto& [across, down] = picture.how.axes;
            const Interleaved<u8, 3> source{first.data, first.step, first.last[1] + 1, first.stride, u32(first.last[0]) * first.stride + 3, across.origin, down.origin};
            resample_tile<u8, 3, LOOP>(picture.how, params.work, picture.table, tile, source, sink);
        } else {
            using T = std::conditional_t<SOURCE == SOURCE_BYTES, u8, u16>;
            resample_tile<T, 3, LOOP>(picture.how, params.work, picture.table, tile, Decoded<T>{picture}, sink);
        }
    }
};
