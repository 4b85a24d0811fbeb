// The reduction loop. Each block leaves one total for each channel, and a kernel of reports.cuh merges
// them. Nothing is read that the call has not written, so scratch memory may hold anything.
//
// A reducer derives from `Reducer` and holds one slot's running values. It has `add(a, b, x, y)` and
// `total(params)`, and may have `start(params, channel)`.
#pragma once

#include "totals.cuh"
#include "walk.cuh"

enum class Reach { FLAT, CHANNELS, MASKED };

// Types that hold a thread's sum of values, its sum of squares, and a block's sum of either.
template <class T>
using Linear = std::conditional_t<!std::is_integral_v<T>, f64, std::conditional_t<sizeof(T) < 4, i32, i64>>;
template <class T>
using Quadratic = std::conditional_t<sizeof(T) == 2, i64, Linear<T>>;
template <class T>
using Summed = std::conditional_t<std::is_integral_v<T>, i64, f64>;

// Products of f32s are exact in an f64, and fusing only helps the rest.
template <class Sum, class Factor>
DEVICE void add_product(Sum& sum, Factor a, Factor b) {
    if constexpr (std::is_integral_v<Sum>) sum += Sum(a) * b;
    else sum = fma(f64(a), f64(b), sum);
}

template <class Self, class T, int OPERANDS, Reach REACH>
struct Reducer {
    DEVICE void start(const ReduceParams&, u32) {}

    static DEVICE void run(const ReduceParams& params) {
        constexpr int USED = REACH == Reach::FLAT ? 1 : SLOTS, WARPS = WALK_THREADS / WARP;
        Walk<T> walk(params.walk);
        Self slots[USED];
        u32 channels[USED];
#pragma unroll
        for (int slot = 0; slot < USED; ++slot) slots[slot].start(params, channels[slot] = walk.channel_of(slot));
        await_previous_kernel();
        walk.template run<OPERANDS, REACH == Reach::MASKED, REACH == Reach::FLAT>(
            [&](int slot, T a, T b, u32 x, u32 y) { slots[slot].add(a, b, x, y); });

        using Total = decltype(slots[0].total(params));
        static_assert(sizeof(Total) <= REDUCE_TOTAL_BYTES);
        __shared__ Total warp_totals[USED][WARPS];
        const u32 warp = threadIdx.x / WARP;
#pragma unroll 1
        for (u32 result = 0; result < params.result_channels; ++result) {
            Total total = Total::none();
#pragma unroll
            for (int slot = 0; slot < USED; ++slot)
                if (channels[slot] == params.first_channel + result) total.merge(slots[slot].total(params));
            total = merge_warp(total);
            if (lane_id() == 0) warp_totals[result][warp] = total;
        }
        __syncthreads();
        if (warp >= params.result_channels) return;
        const Total total = merge_warp(lane_id() < WARPS ? warp_totals[warp][lane_id()] : Total::none());
        if (lane_id() == 0) reinterpret_cast<Total*>(global(params.totals))[warp * params.blocks + blockIdx.x] = total;
    }
};
