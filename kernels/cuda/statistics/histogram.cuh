// Histograms. Twin of core's loops/histogram/.
//
// A block counts in shared memory, where each counter has copies in neighbouring banks, so a flat image
// collides no more than noise does. Bytes are counted by value, and binned afterwards.
#pragma once

#include "walk.cuh"

constexpr u32 NO_BIN = ~0u;

DEVICE u32 even_bin(const HistogramBins& channel, i32 value) {
    const u32 above = u32(value) - u32(channel.lowest);
    const bool wider = above < channel.wider_span;
    const u32 bin = __umul64hi((wider ? above : above - channel.wider) + 1, wider ? channel.reciprocals[0] : channel.reciprocals[1]);
    return value >= channel.lowest && above < channel.span ? bin : NO_BIN;
}

template <class Level>
DEVICE u32 searched_bin(const HistogramBins& channel, Level value) {
    if (!channel.bins) return NO_BIN;
    const Level* levels = reinterpret_cast<const Level*>(global(channel.levels));
    if (!(value >= levels[0] && value < levels[channel.bins])) return NO_BIN;
    u32 bin = 0;
#pragma unroll 1
    for (u32 left = channel.bins; left > 1; left -= left / 2)
        if (levels[bin + left / 2] <= value) bin += left / 2;
    return bin;
}

DEVICE u32* counts_of(const HistogramBins& channel) { return reinterpret_cast<u32*>(global(channel.counts)); }

struct ClearHistogram {
    static DEVICE void run(const HistogramParams& params) {
        const u32 bin = blockIdx.x * HISTOGRAM_CLEAR_THREADS + threadIdx.x;
        await_previous_kernel();
#pragma unroll
        for (const HistogramBins& channel : params.channels)
            if (bin < channel.bins) counts_of(channel)[bin] = 0;
    }
};

template <class T>
struct CountHistogram {
    static constexpr bool BY_VALUE = sizeof(T) == 1;
    using Level = std::conditional_t<std::is_integral_v<T>, i32, T>;
    // With too many bins, shared memory holds the counts of this many, and then one more than their numbers.
    static constexpr u32 CACHED = HISTOGRAM_COUNTERS / 2;

    static DEVICE void run(const HistogramParams& params) {
        __shared__ u32 counters[HISTOGRAM_COUNTERS];
        Walk<T> walk(params.walk);
        const u32 shift = params.copies_log2, copy = lane_id() & ((1u << shift) - 1);
        HistogramBins channels[SLOTS];
#pragma unroll
        for (int slot = 0; slot < SLOTS; ++slot) channels[slot] = params.channels[walk.channel_of(slot)];
        for (u32 i = threadIdx.x; i < HISTOGRAM_COUNTERS; i += WALK_THREADS) counters[i] = 0;
        __syncthreads();
        await_previous_kernel();

        const bool all_fit = BY_VALUE || params.counters <= HISTOGRAM_COUNTERS;
        const auto count_by = [&](auto bin_of) {
            walk.template run<1, false, false>([&](int slot, T value, T, u32, u32) {
                const u32 bin = bin_of(channels[slot], value);
                if (!BY_VALUE && bin == NO_BIN) return;
                if (all_fit) atomicAdd(&counters[(channels[slot].first_counter << shift) + copy + (bin << shift)], 1);
                else count_through_cache(channels[slot], bin, counters);
            });
        };
        [[maybe_unused]] const auto even = [](const HistogramBins& channel, i32 value) { return even_bin(channel, value); };
        [[maybe_unused]] const auto searched = [](const HistogramBins& channel, Level value) { return searched_bin(channel, value); };
        if constexpr (BY_VALUE) count_by([](const HistogramBins&, u32 value) { return value; });
        else if (std::is_integral_v<T> && !params.channels[0].levels) count_by(even);
        else count_by(searched);
        __syncthreads();

        if (all_fit) add_counters(params, counters);
        else add_cached(params, counters);
    }

    static DEVICE void add_cached(const HistogramParams& params, const u32* counters) {
        for (u32 entry = threadIdx.x; entry < CACHED; entry += WALK_THREADS)
            if (counters[entry]) add_count(params, counters[CACHED + entry] - 1, counters[entry]);
    }

    // The first bin to come to an entry keeps it. Common bins come early, so they do not queue in global memory.
    static DEVICE void count_through_cache(const HistogramBins& channel, u32 bin, u32* counters) {
        const u32 tag = channel.first_counter + bin + 1, entry = __umulhi(tag * 0x9e3779b1, CACHED);
        // This load races with claims, harmlessly: a tag is set once, and a zero is asked about again.
        u32 owner = *static_cast<volatile u32*>(&counters[CACHED + entry]);
        if (!owner) owner = atomicCAS(&counters[CACHED + entry], 0, tag);
        if (!owner || owner == tag) atomicAdd(&counters[entry], 1);
        else atomicAdd(counts_of(channel) + bin, 1);
    }

    static DEVICE void add_counters(const HistogramParams& params, const u32* counters) {
        const u32 copies = 1u << params.copies_log2;
        for (u32 index = threadIdx.x; index < params.counters; index += WALK_THREADS) {
            u32 count = 0;
            // Each lane starts at another copy, and so in another bank.
#pragma unroll 8
            for (u32 i = 0; i < copies; ++i) count += counters[index * copies + ((index + i) & (copies - 1))];
            add_count(params, index, count);
        }
    }

    // For bytes, whole warps call this, with neighbouring values of one channel.
    static DEVICE void add_count(const HistogramParams& params, u32 index, u32 count) {
        u32 owner = 0;
#pragma unroll
        for (int next = 1; next < SLOTS; ++next) owner += index >= params.channels[next].first_counter;
        const HistogramBins& channel = params.channels[owner];
        u32 bin = index - channel.first_counter;
        if constexpr (BY_VALUE) {
            bin = channel.levels ? searched_bin<Level>(channel, bin) : even_bin(channel, bin);
            count = gather_equal_bins(bin, count);
        }
        if (count && bin != NO_BIN) atomicAdd(counts_of(channel) + bin, count);
    }

    // The first of each run of lanes with one bin gets the run's count, and the others none.
    static DEVICE u32 gather_equal_bins(u32 bin, u32 count) {
#pragma unroll
        for (int distance = 1; distance < WARP; distance *= 2) {
            const u32 other_bin = __shfl_down_sync(ALL_LANES, bin, distance), other = __shfl_down_sync(ALL_LANES, count, distance);
            if (lane_id() + distance < WARP && other_bin == bin) count += other;
        }
        return __shfl_up_sync(ALL_LANES, bin, 1) != bin || lane_id() == 0 ? count : 0;
    }
};
