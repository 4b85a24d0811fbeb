// A pass that makes each pixel of one channel from the source's, once a statistic of the whole source is known.
// Twin of pass.rs.
#pragma once

#include <base/chunk.cuh>
#include <declared/statistics/pass.cuh>

// Stores those elements of the chunk at `x` that are from `begin` up to `end`.
template <class T, int N>
DEVICE void store_within(const Chunk<T, N>& chunk, u8* row, i32 x, i32 begin, i32 end) {
    T* to = reinterpret_cast<T*>(row) + x;
    if (x >= begin && x <= end - N && u64(to) % chunk.ACCESS == 0) return chunk.write_aligned(to);
#pragma unroll
    for (int i = 0; i < N; ++i)
        if (u32(x) + i - begin < u32(end - begin)) to[i] = chunk.scalar(i);
}

// A thread's COUNT chunks of N pixels.
template <int N, int COUNT>
struct Pass {
    const PassParams& params;
    i32 xs[COUNT];
    u32 ys[COUNT];

    DEVICE Pass(const PassParams& params, u32 dst_bytes_log2) : params(params) {
#pragma unroll
        for (int i = 0; i < COUNT; ++i) {
            const u32 chunk = (blockIdx.x * COUNT + i) * PASS_THREADS + threadIdx.x;
            ys[i] = quotient(chunk, params.chunks);
            xs[i] = (chunk - ys[i] * params.chunks.value) * N - (u32(u64(row_of(params.dst, ys[i]))) >> dst_bytes_log2) % N;
        }
    }

    template <class T>
    DEVICE Chunk<T, N> load(const DevicePlane& plane, int i) const {
        return ys[i] < params.height ? Chunk<T, N>::load(row_of(plane, ys[i]), plane.scalars, xs[i]) : Chunk<T, N>{};
    }

    template <class T>
    DEVICE void store(const Chunk<T, N>& chunk, int i) const {
        if (ys[i] < params.height) store_within(chunk, row_of(params.dst, ys[i]), xs[i], 0, params.dst.scalars);
    }
};
