// A statistic of each column, or of each row. Twin of reduce_axis/.
//
// A block takes a few columns, or one row. Either way a thread folds runs of elements into a total for each place of the
// run, and the block merges those as f64s. Minima are merged as the maxima of their negatives.
#pragma once

#include <base/chunk.cuh>
#include <declared/statistics/reduce_axis.cuh>

#include "reals.cuh"

struct ReduceAxis {
    static constexpr int N = AXIS_RUN;

    const AxisParams& params;
    bool is_row, is_sum, is_min;
    // The thread's first run, and how far its next is.
    u32 x, y, right, down;
    f64 totals[N];

    static DEVICE void run(const AxisParams& params) {
        const AxisStatistic statistic = params.settings.statistic;
        ReduceAxis self{params, params.settings.shape == ReducedShape::Row, statistic <= AxisStatistic::Mean, statistic == AxisStatistic::Min};
        if (self.is_row) self.x = (blockIdx.x * AXIS_LANES + threadIdx.x % AXIS_LANES) * N, self.y = threadIdx.x / AXIS_LANES, self.down = blockDim.x / AXIS_LANES;
        else self.x = threadIdx.x * N, self.y = blockIdx.x, self.right = blockDim.x * N;
        await_previous_kernel();
        with_element(params.from, [&]<class T>() { with_sum_type<T, i64>(self.totals, [&]<class Sum>() { self.fold<T, Sum>(); }); });
        self.finish();
    }

    template <class T, class Sum>
    DEVICE void fold() {
        constexpr int UNROLL = sizeof(T) == 1 ? 8 : std::is_same_v<Sum, f64> ? 2 : 4;
        constexpr bool IS_WHOLE = std::is_integral_v<T>;
        using Run = Chunk<T, N>;
        const u32 elements = params.src.scalars;
        // What lies outside is replaced by this, which changes no total.
        T neutral = 0;
        if constexpr (IS_WHOLE) neutral = is_sum ? 0 : is_min ? highest<T> : lowest<T>;
        else neutral = is_sum ? 0 : is_min ? INFINITY : -INFINITY;
        Sum sums[N] = {};
        std::conditional_t<IS_WHOLE, i32, T> extremes[N];
#pragma unroll
        for (auto& extreme : extremes) extreme = neutral;
        for (u32 at = x, row = y; at < elements && row < params.height; at += UNROLL * right, row += UNROLL * down) {
            Run runs[UNROLL];
#pragma unroll
            for (int u = 0; u < UNROLL; ++u) {
                const u32 first = at + u * right;
                const u8* pixels = row_of(params.src, row + u * down);
                runs[u] = Run::of_units([&](int) { return neutral; });
                if (first >= elements || row + u * down >= params.height) continue;
                if (first + N <= elements) runs[u] = Run::load(pixels, elements, first);
                else runs[u] = Run::of_units([&](int i) { return first + i < elements ? reinterpret_cast<const T*>(pixels)[first + i] : neutral; });
            }
            const auto fold_extremes = [&](auto choose) {
#pragma unroll
                for (int i = 0; i < N * UNROLL; ++i) extremes[i % N] = choose(extremes[i % N], decltype(+extremes[0])(runs[i / N].scalar(i % N)));
            };
            if (is_sum) {
#pragma unroll
                for (int i = 0; i < N; ++i) {
                    std::conditional_t<sizeof(T) < 4, i32, Sum> part = runs[0].scalar(i);
#pragma unroll
                    for (int u = 1; u < UNROLL; ++u) part += runs[u].scalar(i);
                    sums[i] += part;
                    settle(sums[i]);
                }
            } else if (is_min) {
                fold_extremes([](auto a, auto b) { return min(a, b); });
            } else {
                fold_extremes([](auto a, auto b) { return max(a, b); });
            }
        }
#pragma unroll
        for (int i = 0; i < N; ++i) totals[i] = is_sum ? f64(sums[i]) : is_min ? -f64(extremes[i]) : f64(extremes[i]);
    }

    DEVICE f64 nothing() const { return is_sum ? 0 : -INFINITY; }
    DEVICE f64 merged(f64 a, f64 b) const { return is_sum ? a + b : fmax(a, b); }

    // Each lane gets the total of those that are a multiple of `nearest` away.
    DEVICE f64 merged_lanes(f64 total, int nearest) const {
        for (int distance = WARP / 2; distance >= nearest; distance /= 2) total = merged(total, __shfl_xor_sync(ALL_LANES, total, distance));
        return total;
    }

    DEVICE void finish() const {
        static_assert(AXIS_LANES * N == WARP);
        __shared__ f64 of_warps[AXIS_THREADS / WARP][WARP];
        f64* own = of_warps[threadIdx.x / WARP];
        if (is_row) {
#pragma unroll
            for (int i = 0; i < N; ++i) {
                const f64 total = merged_lanes(totals[i], AXIS_LANES);
                if (lane_id() < AXIS_LANES) own[lane_id() * N + i] = total;
            }
        } else {
            for (u32 channel = 0; channel < params.channels; ++channel) {
                f64 total = nothing();
#pragma unroll
                for (int i = 0; i < N; ++i)
                    if ((params.channels == 3 ? (x + i) % 3 : i & (params.channels - 1)) == channel) total = merged(total, totals[i]);
                total = merged_lanes(total, 1);
                if (lane_id() == 0) own[channel] = total;
            }
        }
        __syncthreads();
        const u32 place = is_row ? blockIdx.x * WARP + threadIdx.x : threadIdx.x;
        if (threadIdx.x >= WARP || place >= params.dst.scalars) return;
        f64 total = nothing();
#pragma unroll 4
        for (u32 warp = 0; warp < blockDim.x / WARP; ++warp) total = merged(total, of_warps[warp][threadIdx.x]);
        if (params.divisor != 1) total /= params.divisor;
        const f64 result = (is_min ? -total : total) + 0;
        with_element(params.to, [&]<class T>() { reinterpret_cast<T*>(row_of(params.dst, is_row ? 0 : blockIdx.x))[place] = saturate_cast<T>(result); });
    }
};
