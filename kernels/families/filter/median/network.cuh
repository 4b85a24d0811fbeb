// Small medians, by sorting networks on packed values. The compiler drops the comparisons that do
// not lead to the middle.
#pragma once

#include "keys.cuh"
#include <loops/window/window.cuh>

template <class T>
struct Network {
    template <int N>
    using List = Many<u32, N>;

    struct ByComparing {
        DEVICE u32 operator()(u32 a, u32 b) const { return Ordered<T>::larger(a, b); }
    };

    // Where the smaller is wanted too, the larger can come from the multipliers, which are otherwise idle. The compiler
    // must not know that `one` is 1.
    struct BySubtracting {
        u32 one;

        DEVICE u32 operator()(u32 a, u32 b) const {
            u32 rest;
            asm("mad.lo.u32 %0, %1, %2, %3;" : "=r"(rest) : "r"(a), "r"(one), "r"(b));
            asm("mad.lo.u32 %0, %1, %2, %0;" : "+r"(rest) : "r"(Ordered<T>::smaller(a, b)), "r"(-one));
            return rest;
        }
    };

    // Batcher's odd-even merge.
    template <int M, int N, class Larger = ByComparing>
    static DEVICE List<M + N> merge(const List<M>& a, const List<N>& b, Larger larger = {}) {
        if constexpr (M == 0) {
            return b;
        } else if constexpr (N == 0) {
            return a;
        } else if constexpr (M == 1 && N == 1) {
            return {Ordered<T>::smaller(a[0], b[0]), larger(a[0], b[0])};
        } else {
            constexpr int EVENS = (M + 1) / 2 + (N + 1) / 2, ODDS = M / 2 + N / 2;
            const auto evens = merge(many<(M + 1) / 2>([&](int i) { return a[2 * i]; }), many<(N + 1) / 2>([&](int i) { return b[2 * i]; }), larger);
            const auto odds = merge(many<M / 2>([&](int i) { return a[2 * i + 1]; }), many<N / 2>([&](int i) { return b[2 * i + 1]; }), larger);
            return many<M + N>([&](int i) {
                const int odd = (i - 1) / 2, even = odd + 1;
                if (i == 0 || odd >= ODDS) return evens[i == 0 ? 0 : EVENS - 1];
                if (even >= EVENS) return odds[ODDS - 1];
                return i % 2 ? Ordered<T>::smaller(odds[odd], evens[even]) : larger(odds[odd], evens[even]);
            });
        }
    }

    template <int N, class Larger = ByComparing>
    static DEVICE List<N> sort(const List<N>& values, Larger larger = {}) {
        if constexpr (N == 1) return values;
        else return merge(sort(many<N / 2>([&](int i) { return values[i]; }), larger), sort(many<N - N / 2>([&](int i) { return values[N / 2 + i]; }), larger), larger);
    }

    // The middle of two sorted lists, of which the first is the longer.
    template <int M, int N>
    static DEVICE u32 middle(const List<M>& a, const List<N>& b) {
        constexpr int RANK = (M + N) / 2;
        u32 least = a[RANK];
#pragma unroll
        for (int i = 1; i <= N; ++i) least = Ordered<T>::smaller(least, Ordered<T>::larger(a[RANK - i], b[i - 1]));
        return least;
    }
};

// Loads the tile, and calls `medians(byte)` for each word of ROWS rows, with its window's place in the tile.
template <class T, int ROWS, class Medians>
DEVICE void each_median_word(const MedianParams& params, Medians medians) {
    using Source = WindowTile<T, TILE_ROWS>;
    const Place place(params);
    await_previous_kernel();
    const int shift = Source::start_loading(params, place.x, place.y, TILE_WIDTH + (params.x.window - 1) * channel_count(params), TILE_ROWS + params.y.window - 1);
    Source::finish_loading();
#pragma unroll 1
    for (int task = warp_id(); task < TILE_ROWS / ROWS * THREAD_WORDS<T>; task += TILE_THREADS / WARP) {
        const int row = task / THREAD_WORDS<T> * ROWS, word = task % THREAD_WORDS<T> * WARP + lane_id();
        store_rows<T, PACK<T>>(params, place.x + word * PACK<T>, place.y + row, medians(row * Source::PITCH + shift + 4 * word));
    }
}

// Runs `network(shift)` on each unit of a word in turn, and joins the results. It gets the shift that
// brings that unit's bytes into place.
template <class T, class Run>
DEVICE auto by_units(Run network) {
    decltype(network(0)) joined{};
#pragma unroll 1
    for (int unit = 0; unit < Ordered<T>::UNITS; ++unit) {
        const auto results = network(sizeof(T) == 1 && unit == 0 ? 8 : 0);
#pragma unroll
        for (int r = 0; r < int(sizeof results / 4); ++r) joined[r] = unit == 0 ? results[r] : __byte_perm(joined[r], results[r], 0x7351);
    }
    return joined;
}

// Each row of a window is sorted once. Two outputs, one above the other, share all rows but one, and
// those rows are merged in pairs, which the next two outputs share too.
template <class T, int SIDE>
struct SquareMedian {
    using Net = Network<T>;
    using Reader = typename WindowTile<T, TILE_ROWS>::Reader;
    static constexpr int ROWS = 8, PAIRS = SIDE / 2;

    static DEVICE void run(const MedianParams& params) {
        each_median_word<T, ROWS>(params, [&](int byte) {
            const auto keys = by_units<T>([&](int shift) {
                if constexpr (SIDE == 3) return medians_of_nine(params, byte, shift);
                else return medians(params, byte, shift);
            });
            return many<ROWS>([&](int r) { return scalars_of<T>(params, keys[r]); });
        });
    }

    static DEVICE Many<u32, ROWS> medians(const MedianParams& params, int byte, int shift) {
        Many<u32, SIDE> rows[ROWS + SIDE - 1];
        Many<u32, 2 * SIDE> pairs[ROWS / 2 + PAIRS - 1];
        Many<u32, ROWS> results;
        const typename Net::BySubtracting larger{u32(params.x.window - (SIDE - 1))};
        const auto sort_row = [&](int row) { rows[row] = Net::sort(row_of_keys(params, byte, shift, row), larger); };
        sort_row(0);
#pragma unroll
        for (int p = 0; p < ROWS / 2 + PAIRS - 1; ++p) {
            if (p < PAIRS) sort_row(2 * p + 1);
            sort_row(2 * p + 2);
            pairs[p] = Net::merge(rows[2 * p + 1], rows[2 * p + 2], larger);
            if (p < PAIRS - 1) continue;
            const int first = p + 1 - PAIRS;
            const auto shared = merge_pairs<PAIRS>(pairs + first);
            sort_row(2 * p + 3);
            results[2 * first] = Net::middle(shared, rows[2 * first]);
            results[2 * first + 1] = Net::middle(shared, rows[2 * p + 3]);
        }
        return results;
    }

    // The median of nine is that of the rows' greatest low, middle middle and least high.
    template <class = void>
    static DEVICE Many<u32, ROWS> medians_of_nine(const MedianParams& params, int byte, int shift) {
        using Order = Ordered<T>;
        const auto least = [](u32 a, u32 b, u32 c) { return Order::smaller(Order::smaller(a, b), c); };
        const auto greatest = [](u32 a, u32 b, u32 c) { return Order::larger(Order::larger(a, b), c); };
        const auto middle = [](u32 a, u32 b, u32 c) { return Order::larger(Order::smaller(a, b), Order::smaller(Order::larger(a, b), c)); };
        const auto rows = many<ROWS + 2>([&](int row) {
            const auto keys = row_of_keys(params, byte, shift, row);
            const u32 a = keys[0], b = keys[1], c = keys[2], low = least(a, b, c), high = greatest(a, b, c);
            return Many<u32, 3>{low, a + b + c - low - high, high};
        });
        return many<ROWS>([&](int r) {
            // Two outputs have the same first two.
            const auto &a = rows[r | 1], &b = rows[(r | 1) + 1], &c = rows[r % 2 ? r + 2 : r];
            return middle(greatest(rows[r][0], rows[r + 1][0], rows[r + 2][0]), middle(a[1], b[1], c[1]), least(rows[r][2], rows[r + 1][2], rows[r + 2][2]));
        });
    }

    // A product leaves the shift to the multipliers.
    static DEVICE Many<u32, SIDE> row_of_keys(const MedianParams& params, int byte, int shift, int row) {
        return many<SIDE>([&](int i) { return keys_of<T>(params, Reader(byte + i * channel_count(params) * sizeof(T)).word(row)) * (1u << shift); });
    }

    template <int N>
    static DEVICE Many<u32, 2 * SIDE * N> merge_pairs(const Many<u32, 2 * SIDE>* pairs) {
        if constexpr (N == 1) return pairs[0];
        else return Net::merge(merge_pairs<N - 1>(pairs), pairs[N - 1]);
    }
};

// Any window of up to N pixels. It is padded at both ends of the order, so that its middle is the list's.
template <class T, int N>
struct SmallMedian {
    using Source = WindowTile<T, TILE_ROWS>;

    static DEVICE void run(const MedianParams& params) {
        __shared__ int offsets[N];
        const int area = params.x.window * params.y.window, low_end = area + (N - area) / 2;
        if (const int i = threadIdx.x; i < N) offsets[i] = i < area ? i / params.x.window * Source::PITCH + i % params.x.window * channel_count(params) * sizeof(T) : 0;
        each_median_word<T, 1>(params, [&](int byte) {
            const auto words = many<N>([&](int i) {
                return i < area ? keys_of<T>(params, typename Source::Reader(byte + offsets[i]).word(0)) : i < low_end ? 0 : ~0u;
            });
            const auto middles = by_units<T>([&](int shift) {
                const auto sorted = Network<T>::sort(many<N>([&](int i) { return words[i] << shift; }));
                return Many<u32, 2>{sorted[N / 2 - 1], sorted[N / 2]};
            });
            if (area % 2) return Many<u32, 1>{scalars_of<T>(params, middles[0])};
            const auto means = many<PACK<T>>([&](int i) { return between<T>(params, middles[0] >> 8 * sizeof(T) * i, middles[1] >> 8 * sizeof(T) * i); });
            return Many<u32, 1>{bit_cast<u32>(means)};
        });
    }
};
