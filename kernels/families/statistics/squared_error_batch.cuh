// The MSE and the PSNR of each pair of a batch. Twin of squared_error_batch.rs.
#pragma once

#include <base/chunk.cuh>
#include <declared/statistics/squared_error_batch.cuh>

#include "pairs.cuh"
#include "squared_error.cuh"

using BlockErrors = Sums<u64, 4>;
static_assert(sizeof(BlockErrors) == ERROR_BATCH_BYTES);

// The blocks that sum this pair. It has none if it lacks its images or its scratch memory.
DEVICE u32 blocks_of(const ErrorBatchParams& params, const ImagePair& pair) {
    const u32 blocks = min((u64(pair.width) * pair.height + ERROR_BATCH_PIXELS - 1) / ERROR_BATCH_PIXELS, u64(params.blocks.value));
    return blocks * sizeof(BlockErrors) <= pair.room ? blocks : 0;
}

// A pair's threads stride over its rows' chunks.
template <int C>
struct SumSquaredErrors {
    static constexpr int N = 16, UNROLL = 4, WARPS = ERROR_BATCH_THREADS / WARP;
    using Bytes = Chunk<u8, N>;

    // Those bytes of a chunk's word `w` that are `slot` after a multiple of C.
    static constexpr DEVICE u32 mask(int w, int slot) {
        u32 bits = 0;
        for (int byte = 0; byte < 4; ++byte) bits |= (4 * w + byte) % C == slot ? 0xffu << 8 * byte : 0;
        return bits;
    }

    static DEVICE void run(const ErrorBatchParams& params) {
        await_previous_kernel();
        const u32 index = quotient(blockIdx.x, params.blocks), block = blockIdx.x - index * params.blocks.value;
        const ImagePair pair(params.pairs, index);
        const u32 blocks = blocks_of(params, pair);
        if (block >= blocks) return;
        // With three channels, rows are padded to a multiple of three chunks.
        constexpr u32 GROUP = C == 3 ? 3 : 1;
        const u32 scalars = pair.width * C, chunks = (scalars + GROUP * N - 1) / (GROUP * N) * GROUP;
        const u32 threads = blocks * ERROR_BATCH_THREADS, thread = block * ERROR_BATCH_THREADS + threadIdx.x;
        const u32 advance_x = threads % chunks, advance_y = threads / chunks;
        u32 chunk = thread % chunks, y = thread / chunks;

        u64 slots[C] = {};
        while (y < pair.height) {
            Bytes a[UNROLL] = {}, b[UNROLL] = {};
#pragma unroll
            for (int u = 0; u < UNROLL; ++u) {
                if (y < pair.height && chunk * N < scalars) {
                    a[u] = Bytes::load(row_of(pair.planes[0], y), scalars, chunk * N);
                    b[u] = Bytes::load(row_of(pair.planes[1], y), scalars, chunk * N);
                }
                chunk += advance_x, y += advance_y;
                if (chunk >= chunks) chunk -= chunks, ++y;
            }
#pragma unroll
            for (int slot = 0; slot < C; ++slot) {
                u32 sum = 0;
#pragma unroll
                for (int i = 0; i < UNROLL * Bytes::WORDS; ++i) {
                    const int u = i / Bytes::WORDS, w = i % Bytes::WORDS;
                    const u32 gaps = __vabsdiffu4(a[u].words[w], b[u].words[w]);
                    sum = __dp4a(gaps & mask(w, slot), gaps, sum);
                }
                slots[slot] += sum;
            }
        }

        Sums<u64, C> sums = {};
#pragma unroll
        for (int i = 0; i < C * C; ++i)
            if ((threadIdx.x * N + i / C) % C == i % C) sums.fields[i % C] = slots[i / C];
        sums = merge_warp(sums);
        __shared__ Sums<u64, C> warp_sums[WARPS];
        if (lane_id() == 0) warp_sums[threadIdx.x / WARP] = sums;
        __syncthreads();
        if (threadIdx.x >= C) return;
        u64 sum = 0;
#pragma unroll
        for (const auto& warp : warp_sums) sum += warp.fields[threadIdx.x];
        reinterpret_cast<BlockErrors*>(global(pair.scratch))[block].fields[threadIdx.x] = sum;
    }
};

// A block takes a pair, and a warp a channel.
struct ReportSquaredErrors {
    static DEVICE void run(const ErrorBatchParams& params) {
        const u32 channel = threadIdx.x / WARP;
        await_previous_kernel();
        if (channel >= params.pairs.results) return;
        const ImagePair pair(params.pairs, blockIdx.x);
        const u32 blocks = blocks_of(params, pair);
        Sums<u64, 1> sum = {};
#pragma unroll 8
        for (u32 block = lane_id(); block < blocks; block += WARP) sum.fields[0] += reinterpret_cast<const BlockErrors*>(global(pair.scratch))[block].fields[channel];
        const f64 mean = merge_warp(sum).fields[0] / (f64(pair.width) * pair.height);
        f32* results = reinterpret_cast<f32*>(global(params.output)) + u64(blockIdx.x) * params.pairs.results;
        if (lane_id() == 0) results[channel] = blocks ? squared_error_of(mean, params.in_decibels) : no_score();
    }
};
