// The weights of the differences between bytes.
#pragma once

#include <declared/filter/bilateral.cuh>
#include "../adaptive.cuh"

// Each lane looks them up in a bank of its own.
struct ByteWeights {
    static constexpr f32 FLOOR = -40;
    // A byte times this is its offset in the table.
    static constexpr u32 STRIDE = WARP * sizeof(f32);

    static DEVICE u8* table() {
        __shared__ __align__(16) u8 weights[256 * STRIDE];
        return weights;
    }

    // The whole block calls this, before a barrier.
    static DEVICE void fill(f32 falloff, f32 scale) {
        for (int difference = threadIdx.x; difference < 256; difference += TILE_THREADS) {
            const f32 weight = scale * decay(f32(difference * difference) * falloff, FLOOR);
#pragma unroll
            for (u32 i = 0; i < STRIDE; i += 16) *reinterpret_cast<float4*>(table() + difference * STRIDE + (i + 16 * threadIdx.x) % STRIDE) = {weight, weight, weight, weight};
        }
    }

    static DEVICE f32 between(u32 offset, u32 other_offset) {
        return *reinterpret_cast<const f32*>(table() + __usad(offset, other_offset, lane_id() * sizeof(f32)));
    }
};
