// An image's spatial moments. Twin of spatial_moments.rs, which explains the running sums.
#pragma once

#include <base/chunk.cuh>
#include <declared/statistics/spatial_moments.cuh>
#include <loops/reduce/totals.cuh>

#include "reals.cuh"

// Thread i gets the block's total of field i.
template <int N>
DEVICE f64 merge_block(const Sums<f64, N>& own) {
    __shared__ Sums<f64, N> of_warps[MOMENT_THREADS / WARP];
    const Sums<f64, N> of_warp = merge_warp(own);
    if (lane_id() == 0) of_warps[threadIdx.x / WARP] = of_warp;
    __syncthreads();
    f64 total = 0;
    if (threadIdx.x < N)
        for (const auto& sums : of_warps) total += sums.fields[threadIdx.x];
    return total;
}

// A thread takes a run of columns in one band.
struct SumMoments {
    static constexpr int N = MOMENT_RUN;

    static DEVICE void run(const MomentParams& params) {
        const u32 thread = blockIdx.x * MOMENT_THREADS + threadIdx.x, band = quotient(thread, params.runs);
        const u32 left = (thread - band * params.runs.value) * N, top = band * params.band_rows;
        Sums<f64, MOMENTS> binomial;
        await_previous_kernel();
        with_element(params.from, [&]<class T>() {
            with_sum_type<T, std::conditional_t<sizeof(T) == 1, i32, i64>>(binomial.fields, [&]<class Sum>() { binomial = of_band<T, Sum>(params, left, top); });
        });
        const auto [b00, b10, b01, b20, b11, b02, b30, b21, b12, b03] = binomial.fields;
        const f64 y = top;
        const auto squared = [&](f64 of_0, f64 of_1, f64 of_2) { return y * y * of_0 + (2 * y + 1) * of_1 + 2 * of_2; };
        const f64 cubed = y * y * y * b00 + (3 * y * (y + 1) + 1) * b01 + 6 * ((y + 1) * b02 + b03);
        const f64 total = merge_block<MOMENTS>({{b00, b10, y * b00 + b01, b20, y * b10 + b11, squared(b00, b01, b02), b30, y * b20 + b21, squared(b10, b11, b12), cubed}});
        if (threadIdx.x < MOMENTS) reinterpret_cast<f64*>(global(params.totals))[threadIdx.x * params.blocks + blockIdx.x] = total;
    }

    template <class T, class Sum>
    static DEVICE Sums<f64, MOMENTS> of_band(const MomentParams& params, u32 left, u32 top) {
        constexpr int UNROLL = std::is_same_v<Sum, f64> ? 2 : 8;
        Sum sums[N][4] = {};
#pragma unroll 1
        for (u32 end = top + params.band_rows; end > top; end -= UNROLL) {
            Chunk<T, N> runs[UNROLL] = {};
#pragma unroll
            for (int u = 0; u < UNROLL; ++u)
                if (end - 1 - u < params.height) runs[u] = Chunk<T, N>::load(row_of(params.src, end - 1 - u), params.src.scalars, left);
#pragma unroll
            for (int i = 0; i < N; ++i) {
#pragma unroll
                for (int u = 0; u < UNROLL; ++u) {
                    const T value = runs[u].scalar(i);
                    sums[i][3] += sums[i][2], sums[i][2] += sums[i][1], sums[i][1] += sums[i][0];
                    sums[i][0] += params.is_binary && value != 0 ? T(1) : value;
                }
            }
        }
        Sums<f64, MOMENTS> binomial = {};
#pragma unroll
        for (int i = 0; i < N; ++i) {
            const f64 x = left + i, plain = f64(sums[i][0]), first = f64(sums[i][1]), second = f64(sums[i][2]);
            binomial.merge(Sums<f64, MOMENTS>{{plain, x * plain, first, x * x * plain, x * first, second, x * x * x * plain, x * x * first, x * second, f64(sums[i][3])}});
        }
        return binomial;
    }
};

// A block for each result.
struct ReportMoments {
    static DEVICE void run(const MomentParams& params) {
        const f64* totals = reinterpret_cast<const f64*>(global(params.totals)) + blockIdx.x * params.blocks;
        f64 total = 0;
        await_previous_kernel();
        for (u32 block = threadIdx.x; block < params.blocks; block += MOMENT_THREADS) total += totals[block];
        total = merge_block<1>({{total}});
        if (threadIdx.x != 0) return;
        if (params.to == ElementType::F32) reinterpret_cast<f32*>(params.results)[blockIdx.x] = total;
        else reinterpret_cast<f64*>(params.results)[blockIdx.x] = total;
    }
};
