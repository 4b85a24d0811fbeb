// Scales an image to a given range or norm. Twin of normalize.rs.
#pragma once

#include <base/numeric.cuh>
#include <declared/statistics/normalize.cuh>

#include "pass.cuh"
#include "reals.cuh"

template <class F>
struct NormalizeTo {
    static constexpr int N = NORMALIZE_CHUNK, COUNT = NORMALIZE_CHUNKS;
    static constexpr bool IS_WIDE = std::is_same_v<F, f64>;

    struct Line {
        F from, slope, to;
    };

    static DEVICE Line line_of(const NormalizeParams& params) {
        const NormalizeToSettings& settings = params.settings;
        const f64* measures = reinterpret_cast<const f64*>(global(params.measures));
        const bool is_range = settings.target == NormalizeTarget::Range;
        const f64 from = is_range ? measures[0] : 0, to = is_range ? settings.low : 0, span = measures[1] - from;
        return {F(from), F(span > settings.negligible ? (settings.high - to) / span : 0), F(to)};
    }

    static DEVICE void run(const NormalizeParams& params) {
        __shared__ Line shared_line;
        const Pass<N, COUNT> pass(params.pass, params.to_bytes_log2);
        F values[COUNT][N];
        await_previous_kernel();
        with_element<IS_WIDE>(params.from, [&]<class T>() {
            Chunk<T, N> chunks[COUNT];
#pragma unroll
            for (int c = 0; c < COUNT; ++c) chunks[c] = pass.template load<T>(params.pass.src, c);
            if (threadIdx.x == 0) shared_line = line_of(params);
#pragma unroll
            for (int i = 0; i < COUNT * N; ++i) {
                if constexpr (IS_WIDE) values[i / N][i % N] = chunks[i / N].scalar(i % N);
                else values[i / N][i % N] = to_f32(chunks[i / N].scalar(i % N));
            }
        });
        __syncthreads();
        const Line line = shared_line;
#pragma unroll
        for (int c = 0; c < COUNT; ++c) {
#pragma unroll
            for (F& value : values[c]) value = (value - line.from) * line.slope + line.to;
            if (!params.mask.data) continue;
            const Chunk<u8, N> chosen = pass.template load<u8>(params.mask, c);
#pragma unroll
            for (int i = 0; i < N; ++i) values[c][i] = chosen.scalar(i) ? values[c][i] + 0 : 0;
        }
        with_element<IS_WIDE>(params.to, [&]<class T>() {
#pragma unroll
            for (int c = 0; c < COUNT; ++c) pass.store(Chunk<T, N>::of_units([&](int i) { return saturate_cast<T>(values[c][i]); }), c);
        });
    }
};
