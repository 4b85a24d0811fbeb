// Histogram equalisation. Twin of equalize.rs.
#pragma once

#include <declared/statistics/equalize.cuh>

#include "block_sums.cuh"
#include "pass.cuh"

// Each block makes the table for itself, while its pixels arrive.
struct Equalize {
    static DEVICE void run(const EqualizeParams& params) {
        static_assert(PASS_THREADS == 256, "each thread makes one entry");
        using Pixels = Chunk<u8, EQUALIZE_CHUNK>;
        __shared__ u8 table[256];
        __shared__ i64 at_least_value;
        const Pass<EQUALIZE_CHUNK, EQUALIZE_CHUNKS> pass(params.pass, 0);
        Pixels pixels[EQUALIZE_CHUNKS];
        await_previous_kernel();
        const i64 count = reinterpret_cast<const i32*>(global(params.counts))[threadIdx.x];
#pragma unroll
        for (int c = 0; c < EQUALIZE_CHUNKS; ++c) pixels[c] = pass.load<u8>(params.pass.src, c);
        const BlockSums<i64> sums = sum_across_block(count);
        if (count > 0 && sums.before == 0) at_least_value = count;
        __syncthreads();
        const i64 above_least = sums.all - at_least_value;
        table[threadIdx.x] = above_least == 0 ? threadIdx.x : saturate_cast<u8>(f32(sums.before + count - at_least_value) * (255.0f / f32(above_least)));
        __syncthreads();
#pragma unroll
        for (int c = 0; c < EQUALIZE_CHUNKS; ++c) pass.store(Pixels::of_scalars([&](int i) { return table[pixels[c].scalar(i)]; }), c);
    }
};
