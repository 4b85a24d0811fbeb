// Medians of up to 32 WORDS pixels, found bit by bit.
//
// A thread walks down a column. For each bit of the keys, it holds that bit of every pixel of its window, so a few
// instructions count the candidates in which the bit is clear. The time does not depend on the picture.
#pragma once

#include "keys.cuh"

// A tile whose rows become groups of 32 pixels of a channel, each with a word for every bit of their keys.
template <class T>
struct BitPlanes {
    static constexpr int BITS = 8 * sizeof(T), GROUPS = 8;
    using Source = Tile<T, GROUPS * 32, sizeof(T) == 4 ? WIDE_BITWISE_MEDIAN_ROWS : BITWISE_MEDIAN_ROWS>;
    struct alignas(16) Group : Many<u32, BITS> {};

    // A row's groups take the channels in turn.
    static DEVICE Group& group(int row, int index) { return reinterpret_cast<Group*>(Source::bytes() + row * Source::PITCH)[index]; }

    // The whole block calls this.
    static DEVICE void load(const MedianParams& params, const Place& place, int rows) {
        const int channels = channel_count(params), scalars = TILE_WIDTH + (params.x.window - 1) * channels;
        await_previous_kernel();
        const int shift = Source::start_loading(params, place.x, place.y, scalars, rows);
        Source::finish_loading();
        const int index = threadIdx.x % GROUPS, first = index + quotient(index, params.channels) * 31 * channels;
#pragma unroll 1
        for (int top = 0; top < rows; top += TILE_THREADS / GROUPS) {
            const int row = top + threadIdx.x / GROUPS;
            const bool is_needed = row < rows && first < scalars;
            Group planes;
            if (is_needed) planes = sliced(params, reinterpret_cast<const T*>(Source::bytes() + row * Source::PITCH + shift) + first, channels);
            // A row is all one warp's.
            __syncwarp();
            if (is_needed) group(row, index) = planes;
        }
        __syncthreads();
    }

    // Word j starts with every BITS-th pixel from j on. Then each square of bits is transposed.
    static DEVICE Group sliced(const MedianParams& params, const T* pixels, int stride) {
        Group words;
#pragma unroll
        for (int j = 0; j < BITS; ++j) {
            u32 word = 0;
#pragma unroll
            for (int i = 0; i < 32; i += BITS) word += u32(pixels[(i + j) * stride]) << i;
            words[j] = keys_of<T>(params, word);
        }
#pragma unroll
        for (int half = BITS / 2; half > 0; half /= 2) {
            const u32 low = ~0u / ((1u << half) + 1);
#pragma unroll
            for (int j = 0; j < BITS; ++j) {
                if (j & half) continue;
                const u32 a = words[j], b = words[j + half];
                words[j] = (a & low) | (b << half & ~low), words[j + half] = (a >> half & low) | (b & ~low);
            }
        }
        return words;
    }
};

template <class T, int WORDS>
struct BitwiseMedian {
    using Planes = BitPlanes<T>;
    static constexpr int BITS = Planes::BITS;
    // A bit of each pixel. The newest are the highest.
    using Set = Many<u32, WORDS>;

    static DEVICE void run(const MedianParams& params) {
        const Place place(params);
        const int channels = channel_count(params), x = place.x + threadIdx.x, area = params.x.window * params.y.window;
        const int rows = min(params.y.tile, params.y.outputs - place.y);
        Planes::load(params, place, rows + params.y.window - 1);
        const u32 pixel = quotient(threadIdx.x, params.channels), first = threadIdx.x - pixel * channels + pixel / 32 * channels;
        // A shuffle keeps the compiler from working it out again for each row.
        const Set window = many<WORDS>([&](int w) { return __shfl_sync(ALL_LANES, __funnelshift_rc(0, ~0u, max(area - 32 * (WORDS - 1 - w), 0)), 0); });
        if (u32(x) >= params.dst.scalars || (params.keep_alpha && x % 4 == 3)) return;

        Many<Set, BITS> bits{};
        int source_row = 0;
        const auto take_word = [&](int index, int columns) {
            // A group beyond the last would give only bits that are shifted out.
            const auto low = Planes::group(source_row, index), high = Planes::group(source_row, min(index + channels, Planes::GROUPS - 1));
#pragma unroll
            for (int b = 0; b < BITS; ++b) {
                const u32 fresh = __funnelshift_r(low[b], high[b], pixel);
                bits[b] = many<WORDS>([&](int w) { return __funnelshift_rc(bits[b][w], w + 1 < WORDS ? bits[b][w + 1] : fresh, columns); });
            }
        };
        const auto take_row = [&] {
            int columns = params.x.window, index = first;
#pragma unroll 1
            for (; columns > 32; columns -= 32, index += channels) take_word(index, 32);
            take_word(index, columns);
            ++source_row;
        };
#pragma unroll 1
        for (int row = 1; row < params.y.window; ++row) take_row();
        T* out = reinterpret_cast<T*>(row_of(params.dst, place.y)) + x;
        const auto each_row = [&](auto median) {
#pragma unroll 1
            for (int row = 0; row < rows; ++row) {
                take_row();
                *rows_below(out, row, params.dst.step) = median(key_of_rank(bits, window, area / 2));
            }
        };
        if (area % 2) each_row([&](u32 key) { return scalars_of<T>(params, key); });
        else each_row([&](u32 key) { return between<T>(params, key_of_rank(bits, window, area / 2 - 1), key); });
    }

    static DEVICE u32 key_of_rank(const Many<Set, BITS>& bits, Set candidates, u32 rank) {
        u32 key = 0;
#pragma unroll
        for (int b = BITS - 1; b >= 0; --b) {
            Set clear = many<WORDS>([&](int w) { return candidates[w] & ~bits[b][w]; });
            const u32 below = count(clear);
            // Sums under a predicate can go to the multipliers, where selections would crowd the logic unit.
            const auto if_set = [&](u32& result, u32 minuend, u32 subtrahend) {
                asm("{ .reg .pred set; setp.ge.u32 set, %3, %4; @set sub.u32 %0, %1, %2; }" : "+r"(result) : "r"(minuend), "r"(subtrahend), "r"(rank), "r"(below));
            };
#pragma unroll
            for (int w = 0; w < WORDS; ++w) if_set(clear[w], candidates[w], clear[w]);
            if_set(key, key, -(1u << b));
            if_set(rank, rank, below);
            candidates = clear;
        }
        return key;
    }

    // Counting a word's bits has a quarter of the rate of logic, so three words are first added into two.
    template <int N>
    static DEVICE u32 count(const Many<u32, N>& words) {
        if constexpr (N < 3) {
            return __popc(words[0]) + (N == 2 ? __popc(words[N - 1]) : 0);
        } else {
            u32 ones = words[0];
            const auto twos = many<(N - 1) / 2>([&](int i) {
                const u32 a = words[2 * i + 1], b = words[2 * i + 2];
                u32 carry;
                asm("lop3.b32 %0, %1, %2, %3, 0xe8;" : "=r"(carry) : "r"(ones), "r"(a), "r"(b));
                asm("lop3.b32 %0, %0, %1, %2, 0x96;" : "+r"(ones) : "r"(a), "r"(b));
                return carry;
            });
            return 2 * count(twos) + __popc(ones) + (N % 2 ? 0 : __popc(words[N - 1]));
        }
    }
};
