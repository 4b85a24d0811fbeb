// The transpose loop. A block loads a tile by rows into shared memory, and each thread gathers
// 16 bytes of an output row from it, so both sides are wide at any pixel size and alignment.
#pragma once

#include <base/chunk.cuh>
#include <declared/geometry/transpose.cuh>

template <class T, int C, int SIDE>
DEVICE void transpose(const TransposeParams& params) {
    constexpr int N = 16 / sizeof(T), ROW = SIDE * C, CHUNKS = ROW / N;
    constexpr int ROUNDS = (SIDE * CHUNKS + TRANSPOSE_THREADS - 1) / TRANSPOSE_THREADS;
    using Piece = Chunk<T, N>;
    // Neighbouring threads gather from rows this far apart, so each such group of rows starts a bank later.
    constexpr int GROUP = N / C > 0 ? N / C : 1;
    const auto row_start = [](u32 row) { return row * (ROW * sizeof(T) / 4) + row / GROUP; };
    __shared__ u32 tile[SIDE * ROW * sizeof(T) / 4 + SIDE];

    const u32 tile_y = quotient(blockIdx.x, params.tiles_across);
    const i32 x = (blockIdx.x - tile_y * params.tiles_across.value) * SIDE, rows = SIDE >> params.halvings, top = tile_y * rows - params.skew;
    const i32 y = max(top, 0), width = min(SIDE, params.width - x), height = min(rows - (y - top), params.height - y);
    await_previous_kernel();

    Piece pieces[ROUNDS];
#pragma unroll
    for (int round = 0; round < ROUNDS; ++round) {
        const i32 task = round * TRANSPOSE_THREADS + threadIdx.x, row = task / CHUNKS;
        if (row < height) pieces[round] = Piece::load(row_of(params.src, y + row), params.src.scalars, x * C + task % CHUNKS * N);
    }
#pragma unroll
    for (int round = 0; round < ROUNDS; ++round) {
        const i32 task = round * TRANSPOSE_THREADS + threadIdx.x, row = task / CHUNKS;
#pragma unroll
        for (int w = 0; w < Piece::WORDS; ++w)
            if (row < height) tile[row_start(row) + task % CHUNKS * Piece::WORDS + w] = pieces[round].words[w];
    }
    __syncthreads();

    // An output row's part is some scalars, aligned vectors, and some more scalars.
    const i32 scalars = height * C;
    const auto output = [&](i32 column) { return reinterpret_cast<T*>(row_of(params.dst, x + column)) + y * C; };
    const auto head = [](const T* out) { return i32((0 - u32(u64(out))) % 16 / sizeof(T)); };
    const auto gather = [&](i32 column, u32 scalar) { return reinterpret_cast<const T*>(tile + row_start(scalar / C))[column * C + scalar % C]; };
#pragma unroll 1
    for (i32 task = threadIdx.x << params.halvings; task < width * CHUNKS; task += TRANSPOSE_THREADS << params.halvings) {
        const i32 column = task / CHUNKS, aligned = (task % CHUNKS >> params.halvings) * N;
        T* out = output(column);
        const auto write = [&](i32 first) {
            if (first + N <= scalars) Piece::of_scalars([&](int i) { return gather(column, first + i); }).write_aligned(out + first);
        };
        // Apart, so that the compiler knows where each scalar of an aligned row comes from.
        if (params.dst.step % 16 == 0 && head(out) == 0) write(aligned);
        else write(head(out) + aligned);
    }
    if ((u32(u64(output(0))) | params.dst.step | scalars * sizeof(T)) % 16 == 0) return;
#pragma unroll 2
    for (i32 task = threadIdx.x; task < width * N; task += TRANSPOSE_THREADS) {
        T* out = output(task / N);
        const i32 own = task % N, first = head(out), tail = first + max(scalars - first, 0) / N * N + own;
        if (own < min(first, scalars)) out[own] = gather(task / N, own);
        if (tail < scalars) out[tail] = gather(task / N, tail);
    }
}

// The side of a tile is as `tile_side` in `gpu.rs` gives it.
template <class T, int C>
struct Transpose {
    static constexpr int BYTES = sizeof(T) * C;
    static DEVICE void run(const TransposeParams& params) { transpose<T, C, BYTES == 1 ? 128 : BYTES <= 4 ? 64 : 32>(params); }
};
