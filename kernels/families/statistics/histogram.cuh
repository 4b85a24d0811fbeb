// Histograms. Twin of histogram/.
//
// A block counts in shared memory, where each counter has copies in neighbouring banks, so a flat image
// collides no more than noise does. Bytes are counted by value, and binned afterwards.
#pragma once

#include <declared/statistics/histogram.cuh>
#include <loops/reduce/walk.cuh>

constexpr u32 NO_BIN = ~0u;

// For bins that are at least one value wide.
DEVICE u32 even_bin(const EvenBins& even, i32 value) {
    const u32 above = u32(value) - u32(even.lowest);
    const bool wider = above < even.wider_span;
    const u32 bin = __umul64hi(above + (wider ? 1 : even.offset), wider ? even.wider_reciprocal : even.reciprocal);
    return value >= even.lowest && above < even.span ? bin : NO_BIN;
}

// The same bins, if they span no more than 2^16 values. Their reciprocals then need only 32 bits.
struct ShortEvenBins {
    u32 lowest, span, reciprocal, wider_reciprocal;
    i32 offset;

    // Only bins with a fraction in their width lack wider ones, and only their reciprocal is rounded up.
    DEVICE ShortEvenBins(const EvenBins& even)
        : lowest(even.lowest),
          span(even.span),
          reciprocal((even.reciprocal + (even.wider_reciprocal ? 0 : ~0u)) >> 32),
          wider_reciprocal(even.wider_reciprocal >> 32),
          offset(even.offset) {
        // Otherwise the compiler works it out again for each chunk.
        asm("" : "+r"(reciprocal), "+r"(wider_reciprocal), "+r"(span));
    }

    // Either width gives too low a bin where the other applies.
    DEVICE u32 bin(u32 above) const { return max(__umulhi(max(i32(above + offset), 0), reciprocal), __umulhi(above + 1, wider_reciprocal)); }
};

template <class Level>
static __device__ __noinline__ u32 searched_bin(const Level* levels, u32 bins, Level value) {
    levels = global(levels);
    if (!(value >= levels[0] && value < levels[bins])) return NO_BIN;
    u32 bin = 0;
#pragma unroll 1
    for (u32 left = bins; left > 1; left -= left / 2)
        if (levels[bin + left / 2] <= value) bin += left / 2;
    return bin;
}

template <class Level>
DEVICE u32 any_bin(const HistogramBins& channel, Level value) {
    if (channel.levels) return searched_bin(reinterpret_cast<const Level*>(channel.levels), channel.bins, value);
    const u32 bin = std::is_integral_v<Level> ? even_bin(channel.even, i32(value)) : NO_BIN;
    return bin == NO_BIN ? bin : bin + (u32(value) - u32(channel.even.lowest)) * channel.even.bins_per_value;
}

DEVICE u32* counts_of(const HistogramBins& channel) { return reinterpret_cast<u32*>(global(channel.counts)); }

// Only an image with more pixels than a count can hold needs the slower, saturating way.
DEVICE void add_to_bin(const HistogramParams& params, u32* total, u32 count) {
    if (u64(params.walk.elements) * params.walk.height <= highest<i32>) return void(atomicAdd(total, count));
    for (u32 seen = 0, found; (found = atomicCAS(total, seen, min(u64(seen) + count, u64(highest<i32>)))) != seen;) seen = found;
}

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
    using Values = typename Walk<T>::Loaded;
    static constexpr int N = Walk<T>::N;
    // With too many bins, shared memory holds the counts of this many, and then one more than their numbers.
    static constexpr u32 CACHED = HISTOGRAM_COUNTERS / 2;
    static constexpr u32 STAGED_LEVELS = 3072;

    const HistogramParams& params;
    u32* counters;
    Walk<T> walk;
    // Each slot's channel, and this lane's copy of that channel's first counter.
    u32 owners[SLOTS], firsts[SLOTS];

    static DEVICE void run(const HistogramParams& params) {
        __shared__ u32 counters[HISTOGRAM_COUNTERS + WARP];
        CountHistogram block{params, counters, Walk<T>(params.walk)};
#pragma unroll
        for (int slot = 0; slot < SLOTS; ++slot) {
            block.owners[slot] = block.walk.channel_of(slot);
            block.firsts[slot] = (block.channel(slot).first_counter << params.copies_log2) + (lane_id() & ((1u << params.copies_log2) - 1));
        }
        for (u32 i = threadIdx.x; i < HISTOGRAM_COUNTERS; i += WALK_THREADS) counters[i] = 0;
        __syncthreads();
        await_previous_kernel();

        const bool all_fit = BY_VALUE || params.counters <= HISTOGRAM_COUNTERS;
        if constexpr (BY_VALUE) block.count_bytes();
        else if (std::is_integral_v<T> && all_fit && params.has_wide_even_bins) block.count_even();
        else if (params.channels[0].levels && params.counters + SLOTS <= STAGED_LEVELS) block.count_searched();
        else block.count_any(all_fit);
        __syncthreads();

        if (all_fit) add_counters(params, counters);
        else add_cached(params, counters);
    }

    DEVICE const HistogramBins& channel(int slot) const { return params.channels[owners[slot]]; }

    // Each lane has a spare counter for what no bin takes, which spares a branch.
    DEVICE void count(int slot, u32 bin, bool counts = true) const {
        atomicAdd(&counters[counts ? firsts[slot] + (bin << params.copies_log2) : HISTOGRAM_COUNTERS + lane_id()], 1);
    }

    DEVICE void each(auto visit) {
        walk.template run<1, false, false>([&](int slot, T value, T, u32, u32) { visit(slot, value); });
    }

    // Only one channel may have a mask.
    DEVICE void count_bytes() {
        if (!params.walk.mask.data) return each([&](int slot, u8 value) { count(slot, value); });
        walk.template run<1, true, true>([&](int slot, u8 value, u8, u32, u32) { count(slot, value); });
    }

    DEVICE void count_short_even() {
        const ShortEvenBins channels[SLOTS] = {channel(0).even, channel(1).even, channel(2).even, channel(3).even};
        u32 stride = sizeof(u32) << params.copies_log2;
        asm("" : "+r"(stride));
        walk.template run_chunks<1, false, false>([&]<int PERIOD>(const Values& values, const Values&, u32 chosen, u32, u32) {
            u32 above[N];
#pragma unroll
            for (int i = 0; i < N; ++i) above[i] = i32(values[i]) - channels[i % PERIOD].lowest;
            if (chosen != walk.WHOLE) {
#pragma unroll
                for (int i = 0; i < N; ++i) above[i] |= (chosen >> i & 1) - 1;
            }
#pragma unroll
            for (int i = 0; i < N; ++i) {
                const ShortEvenBins& bins = channels[i % PERIOD];
                const u32 own = bins.bin(above[i]) * stride + 4 * firsts[i % PERIOD], spare = 4 * (HISTOGRAM_COUNTERS + lane_id());
                atomicAdd(reinterpret_cast<u32*>(reinterpret_cast<u8*>(counters) + (above[i] < bins.span ? own : spare)), 1);
            }
        });
    }

    DEVICE void count_even() {
        u32 widest = 0;
#pragma unroll
        for (const HistogramBins& each : params.channels) widest = max(widest, each.even.span);
        if (widest <= 1 << 16) return count_short_even();
        const EvenBins channels[SLOTS] = {channel(0).even, channel(1).even, channel(2).even, channel(3).even};
        walk.template run_chunks<1, false, false>([&]<int PERIOD>(const Values& values, const Values&, u32 chosen, u32, u32) {
#pragma unroll
            for (int i = 0; i < N; ++i) {
                const u32 bin = even_bin(channels[i % PERIOD], i32(values[i]));
                count(i % PERIOD, bin, (chosen >> i & 1) & (bin != NO_BIN));
            }
        });
    }

    // A chunk's searches go in step, so that their loads overlap. One that has ended stays where it is.
    DEVICE void count_searched() {
        const Level* staged = stage_levels(params);
        u32 starts[SLOTS], bins[SLOTS], most_bins = 0;
#pragma unroll
        for (int slot = 0; slot < SLOTS; ++slot)
            starts[slot] = channel(slot).first_counter + owners[slot], bins[slot] = channel(slot).bins, most_bins = max(most_bins, params.channels[slot].bins);
        walk.template run_chunks<1, false, false>([&]<int PERIOD>(const Values& values, const Values&, u32 chosen, u32, u32) {
            u32 found[N], left[PERIOD];
#pragma unroll
            for (int i = 0; i < N; ++i) found[i] = starts[i % PERIOD], left[i % PERIOD] = bins[i % PERIOD];
#pragma unroll 1
            for (u32 widest = most_bins; widest > 1; widest -= widest / 2) {
#pragma unroll
                for (int i = 0; i < N; ++i)
                    if (staged[found[i] + left[i % PERIOD] / 2] <= values[i]) found[i] += left[i % PERIOD] / 2;
#pragma unroll
                for (u32& width : left) width -= width / 2;
            }
#pragma unroll
            for (int i = 0; i < N; ++i) {
                const Level* levels = staged + starts[i % PERIOD];
                count(i % PERIOD, found[i] - starts[i % PERIOD], (chosen >> i & 1) & (values[i] >= levels[0]) & (values[i] < levels[bins[i % PERIOD]]));
            }
        });
    }

    DEVICE void count_any(bool all_fit) {
        each([&](int slot, T value) {
            const u32 bin = any_bin<Level>(channel(slot), value);
            if (all_fit) count(slot, bin, bin != NO_BIN);
            else if (bin != NO_BIN) count_through_cache(params, channel(slot), bin, counters);
        });
    }

    // Each channel's levels follow those of the one before. The whole block calls this.
    static DEVICE const Level* stage_levels(const HistogramParams& params) {
        __shared__ Level staged[STAGED_LEVELS];
#pragma unroll
        for (int c = 0; c < SLOTS; ++c) {
            const HistogramBins& channel = params.channels[c];
            for (u32 i = threadIdx.x; channel.bins && i <= channel.bins; i += WALK_THREADS)
                staged[channel.first_counter + c + i] = reinterpret_cast<const Level*>(global(channel.levels))[i];
        }
        __syncthreads();
        return staged;
    }

    static DEVICE void add_cached(const HistogramParams& params, const u32* counters) {
        for (u32 entry = threadIdx.x; entry < CACHED; entry += WALK_THREADS)
            if (counters[entry]) add_count(params, counters[CACHED + entry] - 1, counters[entry]);
    }

    // The first bin to come to an entry keeps it. Common bins come early, so they do not queue in global memory.
    static DEVICE void count_through_cache(const HistogramParams& params, const HistogramBins& channel, u32 bin, u32* counters) {
        const u32 tag = channel.first_counter + bin + 1, entry = __umulhi(tag * 0x9e3779b1, CACHED);
        // This load races with claims, harmlessly: a tag is set once, and a zero is asked about again.
        u32 owner = *static_cast<volatile u32*>(&counters[CACHED + entry]);
        if (!owner) owner = atomicCAS(&counters[CACHED + entry], 0, tag);
        if (!owner || owner == tag) atomicAdd(&counters[entry], 1);
        else add_to_bin(params, counts_of(channel) + bin, 1);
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
            bin = any_bin<Level>(channel, bin);
            count = gather_equal_bins(bin, count);
        }
        if (count && bin != NO_BIN) add_to_bin(params, counts_of(channel) + bin, count);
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
