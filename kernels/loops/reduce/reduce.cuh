// The reduction loop. Each block leaves one total for each channel, and the operation's report
// merges them with `with_total`. Nothing is read that the call has not written, so scratch memory
// may hold anything.
//
// A reducer derives from `Reducer` and holds one slot's running values. It has `add(a, b, x, y)` and
// `total()`, and names its `Report`, which the only block of a grid runs itself. It may have `start(params, channel)`,
// `add_chunk(a, b, x, y)` for whole chunks of one channel, and what compensated.cuh asks for.
#pragma once

#include "compensated.cuh"
#include "totals.cuh"
#include "walk.cuh"

enum class Reach { FLAT, CHANNELS, MASKED };

template <class Slot>
concept AddsChunks = requires { &Slot::add_chunk; };

DEVICE void add_chunk_to(auto& slot, const auto& first, const auto& second, u32 x, u32 y) { slot.add_chunk(first, second, x, y); }

template <class Self, class T, int OPERANDS, Reach REACH, class Second = T>
struct Reducer {
    static constexpr bool HAS_PIVOTS = false;

    DEVICE void start(const ReduceParams&, u32) {}

    static DEVICE void run(const auto& params) { run_for<typename Self::Report>(params); }

    template <class Report, class Settings>
    static DEVICE void run_for(const WithSettings<ReduceParams, Settings>& params) {
        constexpr bool MASKED = REACH == Reach::MASKED, FLAT = REACH == Reach::FLAT;
        constexpr int USED = FLAT ? 1 : SLOTS, WARPS = WALK_THREADS / WARP;
        Walk<T, Second> walk(params.walk);
        Self slots[USED];
        u32 channels[USED];
#pragma unroll
        for (int slot = 0; slot < USED; ++slot) slots[slot].start(params, channels[slot] = walk.channel_of(slot));
        await_previous_kernel();
        const bool has_one_channel = FLAT || params.walk.channels.value == 1;
        const auto visit = [&]<int PERIOD>(const auto& first, const auto& second, u32 chosen, u32 x, u32 y) {
            if constexpr (PERIOD != 3 && AddsChunks<Self>)
                if (has_one_channel && chosen == walk.WHOLE) return add_chunk_to(slots[0], first, second, x, y);
            walk.template each<PERIOD>(first, second, chosen, x, y, [&](int slot, T a, Second b, u32 x, u32 y) { slots[slot].add(a, b, x, y); });
        };
        bool is_summed = false;
        if constexpr (!HAS_FAST_F64 && HasTerms<Self, T, Second>) is_summed = sum_compensated<T, Second, OPERANDS, MASKED, FLAT>(walk, slots);
        if (!is_summed) walk.template run_chunks<OPERANDS, MASKED, FLAT>(visit);

        using Total = decltype(slots[0].total());
        static_assert(sizeof(Total) <= REDUCE_TOTAL_BYTES);
        __shared__ Total warp_totals[USED][WARPS];
        const u32 warp = threadIdx.x / WARP;
#pragma unroll 1
        for (u32 result = 0; result < params.totals.channels; ++result) {
            Total total = Total::none();
#pragma unroll
            for (int slot = 0; slot < USED; ++slot)
                if (channels[slot] == params.first_channel + result) total.merge(slots[slot].total());
            total = merge_warp(total);
            if (lane_id() == 0) warp_totals[result][warp] = total;
        }
        __syncthreads();
        if (gridDim.x == 1) return Report::run({{reinterpret_cast<u8*>(warp_totals), WARPS, params.totals.channels}, params.settings});
        if (warp >= params.totals.channels) return;
        const Total total = merge_warp(lane_id() < WARPS ? warp_totals[warp][lane_id()] : Total::none());
        if (lane_id() == 0) reinterpret_cast<Total*>(global(params.totals.data))[warp * params.totals.blocks + blockIdx.x] = total;
    }
};

// Within a report, that of the thread's channel.
DEVICE u32 result_index() { return threadIdx.x / WARP; }

// Gives `report` each channel's total, in one thread of the channel's warp.
template <class Stored, class Merged = Stored, class Report>
DEVICE void with_total(const BlockTotals& params, Report report) {
    // A lane's loads go out together, since nothing else hides their latency.
    constexpr int BATCH = 6;
    const u32 channel = result_index();
    const Stored* totals = reinterpret_cast<const Stored*>(params.data) + channel * params.blocks;
    await_previous_kernel();
    if (channel >= params.channels) return;
    Merged merged = Merged::none();
    for (u32 first = lane_id(); first < params.blocks; first += BATCH * WARP) {
        Stored batch[BATCH];
#pragma unroll
        for (int i = 0; i < BATCH; ++i) batch[i] = first + i * WARP < params.blocks ? totals[first + i * WARP] : Stored::none();
#pragma unroll
        for (const Stored& total : batch) merged.merge(total);
    }
    merged = merge_warp(merged);
    if (lane_id() == 0) report(merged);
}

// The same for N sums. Those of integers are merged in 128 bits.
template <class Field, int N, class Report>
DEVICE void with_sums(const BlockTotals& params, Report report) {
    with_total<Sums<Field, N>, Sums<std::conditional_t<std::is_integral_v<Field>, i128, f64>, N>>(params, report);
}

// Within a report, writes the channel's value to a row of results, unless that is null.
template <class T>
DEVICE void write_result(u8* row, T value) {
    if (row) reinterpret_cast<T*>(row)[result_index()] = value;
}
