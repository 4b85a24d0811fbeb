// Large medians. A thread walks down a column with a histogram of its window's 8-bit levels.
#pragma once

#include "keys.cuh"

constexpr int LEVELS = 256;
constexpr int HISTOGRAM_BYTES = LEVELS * TILE_THREADS;

// Each lane has a bank, and each warp a byte of its words, so no update conflicts or waits for another.
struct Histogram {
    u8* counts;
    u32 one;
    // A level, and how many of the window's pixels are below it.
    i32 level = LEVELS / 2, below = 0;

    // The whole block calls this.
    DEVICE explicit Histogram(u8* memory) : counts(memory + 4 * lane_id()), one(1u << threadIdx.x / WARP * 8) {
        for (int i = threadIdx.x; i < HISTOGRAM_BYTES / 16; i += TILE_THREADS) reinterpret_cast<uint4*>(memory)[i] = {};
        __syncthreads();
    }

    DEVICE void change(i32 value, i32 sign) {
        atomicAdd(reinterpret_cast<u32*>(counts + value * TILE_THREADS), sign * one);
        below -= sign * ((value - level) >> 31);
    }

    // The loads come first, since the compiler cannot move them past the updates.
    DEVICE void change_row(const u8* values, int stride, int count, i32 sign) {
        const auto change_some = [&]<int N>() {
            const auto batch = many<N>([&](int i) { return i32(values[i * stride]); });
#pragma unroll
            for (int i = 0; i < N; ++i) change(batch[i], sign);
            values += N * stride;
        };
#pragma unroll 1
        for (; count >= 8; count -= 8) change_some.template operator()<8>();
        if (count & 4) change_some.template operator()<4>();
        if (count & 2) change_some.template operator()<2>();
        if (count & 1) change_some.template operator()<1>();
    }

    DEVICE i32 count(i32 at) const { return counts[at % u32(LEVELS) * TILE_THREADS + threadIdx.x / WARP]; }

    // Moves to the level of the pixel that has `rank` before it. All lanes take one loop, whichever way
    // they go, by counting the pixels on the side that they leave.
    DEVICE void seek(i32 rank, i32 area) {
        constexpr int STRIDE = 4;
        const bool down = below > rank;
        const i32 step = down ? -1 : 1, allowed = down ? area - 1 - rank : rank;
        i32 passed = down ? area - below : below;
        level -= down;
        for (bool going = true; __any_sync(ALL_LANES, going);) {
            const auto ahead = many<STRIDE>([&](int i) { return count(level + i * step); });
#pragma unroll
            for (int i = 0; i < STRIDE; ++i) {
                going = going && passed + ahead[i] <= allowed;
                if (going) passed += ahead[i], level += step;
            }
        }
        below = down ? area - passed - count(level) : passed;
    }

    // Calls `store(row, low, high)` with what `find` gives at each window's middle ranks. It gets a
    // level and a rank among that level's pixels. Whole warps call this.
    template <class Find, class Store>
    DEVICE void walk(const MedianParams& params, const u8* corner, int pitch, int stride, int rows, Find find, Store store) {
        const int width = params.x.window, height = params.y.window, area = width * height;
#pragma unroll 1
        for (int row = 1 - height; row < rows; ++row) {
            if (row > 0) change_row(corner + (row - 1) * pitch, stride, width, -1);
            change_row(corner + (row + height - 1) * pitch, stride, width, 1);
            if (row < 0) continue;
            u32 low = 0, high = 0;
#pragma unroll 1
            for (int rank = (area - 1) / 2; rank <= area / 2; ++rank) {
                seek(rank, area);
                high = find(row, level, rank - below);
                if (rank == (area - 1) / 2) low = high;
            }
            store(row, low, high);
        }
    }
};

// A block sorts a tile of one channel. A pixel's level is then its rank over 16, and the median is among
// the 16 pixels of the level that the histogram finds. The tiles of a row take the channels in turn.
template <class T>
struct RankedMedian {
    static constexpr int SIDE = RANKED_MEDIAN_SIDE, PIXELS = SIDE * SIDE, PER_LEVEL = PIXELS / LEVELS;
    // A key, with its pixel's place below it.
    using Entry = std::conditional_t<sizeof(T) == 4, u64, u32>;

    static DEVICE void run(const MedianParams& params) {
        __shared__ __align__(16) u8 memory[HISTOGRAM_BYTES];
        __shared__ u16 places[PIXELS];
        __shared__ u8 levels[PIXELS];
        const Place place(params);
        const int channels = channel_count(params), tile = place.x / params.x.tile, channel = tile % channels;
        const int left = tile / channels * params.x.tile;
        await_previous_kernel();
        if (params.keep_alpha && channel == 3) return;

        Entry* entries = reinterpret_cast<Entry*>(memory);
        const SourceColumn<T> source(params, (left + threadIdx.x % SIDE) * channels + channel);
#pragma unroll 4
        for (int i = threadIdx.x; i < PIXELS; i += TILE_THREADS) entries[i] = Entry(T(keys_of<T>(params, source.at(params, place.y + i / SIDE)))) * PIXELS + i;
        sort(entries);
        for (int rank = threadIdx.x; rank < PIXELS; rank += TILE_THREADS) {
            const int at = entries[rank] % PIXELS;
            // Levels go across, so that lanes which look at different levels use different banks.
            places[rank % PER_LEVEL * LEVELS + rank / PER_LEVEL] = at;
            levels[at] = rank / PER_LEVEL;
        }
        __syncthreads();

        Histogram histogram(memory);
        const int half = (params.y.tile + 1) / 2, top = warp_id() * WARP / SIDE * half;
        // Spare lanes repeat the last column.
        const int column = min(threadIdx.x % SIDE, min(params.x.tile, params.x.outputs - left) - 1);
        const int rows = min(min(half, params.y.tile - top), params.y.outputs - place.y - top);
        if (rows <= 0) return;
        const auto find = [&](int row, i32 level, i32 rank) {
            int found = 0;
#pragma unroll
            for (int i = 0; i < PER_LEVEL; ++i) {
                const int at = places[i * LEVELS + level];
                if (u32(at % SIDE - column) < u32(params.x.window) && u32(at / SIDE - top - row) < u32(params.y.window) && rank-- == 0) found = at;
            }
            return found;
        };
        const auto key_at = [&](int at) -> T { return keys_of<T>(params, SourceColumn<T>(params, (left + at % SIDE) * channels + channel).at(params, place.y + at / SIDE)); };
        histogram.walk(params, levels + top * SIDE + column, SIDE, 1, rows, find, [&](int row, u32 low, u32 high) {
            const T key = key_at(low);
            reinterpret_cast<T*>(row_of(params.dst, place.y + top + row))[(left + column) * channels + channel] = between<T>(params, key, high == low ? key : key_at(high));
        });
    }

    // A bitonic sort. A thread takes 16 entries through four of its steps at a time.
    static DEVICE void sort(Entry* entries) {
        constexpr int STEPS = 4, HELD = 1 << STEPS;
#pragma unroll 1
        for (int merged = 1; 1 << merged <= PIXELS; ++merged) {
#pragma unroll 1
            for (int bits = merged; bits > 0; bits = (bits - 1) / STEPS * STEPS) {
                const int low = (bits - 1) / STEPS * STEPS;
                __syncthreads();
#pragma unroll 1
                for (int task = threadIdx.x; task < PIXELS / HELD; task += TILE_THREADS) {
                    const int first = (task >> low << (low + STEPS)) | (task & ((1 << low) - 1));
                    auto held = many<HELD>([&](int i) { return entries[spread(first + (i << low), merged > 1)]; });
#pragma unroll
                    for (int step = STEPS - 1; step >= 0; --step) {
                        if (low + step >= bits) continue;
#pragma unroll
                        for (int i = 0; i < HELD; ++i) {
                            if (i >> step & 1) continue;
                            const Entry a = held[i], b = held[i | 1 << step];
                            const bool swaps = (a > b) != bool((first + (i << low)) >> merged & 1);
                            held[i] = swaps ? b : a, held[i | 1 << step] = swaps ? a : b;
                        }
                    }
#pragma unroll
                    for (int i = 0; i < HELD; ++i) entries[spread(first + (i << low), 1 << merged < PIXELS || low > 0)] = held[i];
                }
            }
        }
        __syncthreads();
    }

    // During the sort, each 16 entries are shuffled among themselves to keep lanes in different banks.
    static DEVICE int spread(int index, bool sorting) { return sorting ? index ^ (index >> 4 & 15) : index; }
};

// Windows too large for a tile. A thread finds its median bit by bit, counting the window for each.
template <class T>
struct BisectedMedian {
    static DEVICE void run(const MedianParams& params) {
        const Place place(params);
        const int x = place.x + threadIdx.x, area = params.x.window * params.y.window;
        await_previous_kernel();
        if (u32(x) >= params.dst.scalars || (params.keep_alpha && x % 4 == 3)) return;
        T low = 0, high = 0;
#pragma unroll 1
        for (T bit = T(1) << (8 * sizeof(T) - 1); bit != 0; bit >>= 1) {
            int below_low = 0, below_high = 0;
#pragma unroll 1
            for (int i = 0; i < params.x.window; ++i) {
                const SourceColumn<T> column(params, x + i * channel_count(params));
#pragma unroll 4
                for (int j = 0; j < params.y.window; ++j) {
                    const T key = keys_of<T>(params, column.at(params, place.y + j));
                    below_low += key < (low | bit), below_high += key < (high | bit);
                }
            }
            if (below_low <= (area - 1) / 2) low |= bit;
            if (below_high <= area / 2) high |= bit;
        }
        reinterpret_cast<T*>(row_of(params.dst, place.y))[x] = between<T>(params, low, high);
    }
};
