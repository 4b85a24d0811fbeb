// Resizes a tile with any number of taps, in a fixed amount of shared memory.
//
// A line is a source row if the first pass goes across, and a column if it goes down. The block takes the
// lines in groups. The first pass resizes a group's lines, and the second adds them to the outputs that take them.
#pragma once

#include "sums.cuh"
#include "windows.cuh"

// The first pass holds this many weights of each output at a time.
constexpr int HELD_TAPS = 64;
static_assert(SHARED_WIDTH == WARP && SHARED_HEIGHT <= SHARED_WIDTH);

template <class Word, int C>
struct TileMemory {
    Window windows[2][SHARED_WIDTH];
    u32 first_weights[HELD_TAPS][SHARED_WIDTH], second_weights[SHARED_WIDTH][SHARED_WIDTH];
    Word between[C][SHARED_HEIGHT][SHARED_WIDTH];
};

// One for all the kinds of sums that a kernel has.
template <class Memory>
DEVICE Memory& shared_memory() {
    __shared__ Memory memory;
    return memory;
}

// FIRST is the axis of the first pass. The whole block calls this.
template <class Sums, int FIRST, class Word, int C>
DEVICE void resample_through(TileMemory<Word, C>& memory, const Resampling& how, const i32 (&corner)[2], const auto& source, const auto& sink) {
    using Sum = typename Sums::Sum;
    using Totals = Channels<Sum, C>;
    constexpr int SECOND = 1 - FIRST, WARPS = RESAMPLE_THREADS / WARP, ROWS = SHARED_HEIGHT / WARPS;
    constexpr int ALONG = FIRST ? SHARED_HEIGHT : SHARED_WIDTH, GROUP = FIRST ? SHARED_WIDTH : SHARED_HEIGHT;
    const Window *firsts = memory.windows[FIRST], *seconds = memory.windows[SECOND];
    const i32 x = lane_id(), top = threadIdx.x / WARP;
    const Totals nothing = Totals::of([](int) { return Sums::NOTHING; });

    i32 most = 0, waiting = 0, end = GROUP;
    for (int i = 0; i < ALONG; ++i) most = max(most, firsts[i].count);
    while (end > 0 && (most == 0 || seconds[end - 1].count == 0)) --end;
    while (waiting < end && seconds[waiting].count == 0) ++waiting;

    Totals totals[ROWS];
    for (Totals& total : totals) total = nothing;
    bool held = false;
    for (i64 start = lowest<i32>; waiting < end;) {
        start = max(start + GROUP, i64(seconds[waiting].first));
        const i32 lines = min(i64(GROUP), seconds[end - 1].first - start + seconds[end - 1].count);

        Totals sums[ROWS];
        for (Totals& sum : sums) sum = nothing;
        for (i32 left = most; left > 0; left -= HELD_TAPS) {
            const i32 done = most - left;
            if (!held) {
                __syncthreads();
                for (i32 i = threadIdx.x % ALONG, k = threadIdx.x / ALONG; k < min(firsts[i].count - done, HELD_TAPS); k += RESAMPLE_THREADS / ALONG)
                    memory.first_weights[k][i] = weight_of(how, FIRST, firsts[i], done + k);
                __syncthreads();
                held = most <= HELD_TAPS;
            }
#pragma unroll
            for (int r = 0; r < ROWS; ++r) {
                const i32 y = top + r * WARPS, i = FIRST ? y : x, line = FIRST ? x : y;
                const Window window = firsts[i];
                const i32 at = max(min(start + line, i64(how.axes[SECOND].sources - 1)), i64(0));
                const auto fixed = [&] {
                    if constexpr (FIRST) return source.column(at);
                    else return source.row(at);
                }();
                const i32 count = line < lines ? min(window.count - done, HELD_TAPS) : 0;
#pragma unroll 2
                for (i32 k = 0; k < count; ++k) {
                    const i32 tap = window.tap(done + k, how.axes[FIRST]);
                    Channels<typename Sums::Scalar, C> pixel;
                    if constexpr (FIRST) pixel = source.pixel(source.row(tap), fixed);
                    else pixel = source.pixel(fixed, source.column(tap));
                    sums[r] = Totals::of([&](int c) { return Sums::add_first(sums[r][c], memory.first_weights[k][i], pixel[c]); });
                }
            }
        }

        __syncthreads();
#pragma unroll
        for (int i = 0; i < ROWS * C; ++i) memory.between[i % C][top + i / C * WARPS][x] = bit_cast<Word>(Sums::between(sums[i / C][i % C], how));
        // The group's lines that an output takes.
        const auto taken = [&](const Window& window, i32 extra) { return i32(max(min(window.first - start + extra, i64(GROUP)), i64(0))); };
        const Window own = seconds[threadIdx.x % GROUP];
        for (i32 line = taken(own, 0) + threadIdx.x / GROUP; line < taken(own, own.count); line += RESAMPLE_THREADS / GROUP)
            memory.second_weights[line][threadIdx.x % GROUP] = weight_of(how, SECOND, own, start + line - own.first);
        __syncthreads();

#pragma unroll
        for (int r = 0; r < ROWS; ++r) {
            const i32 y = top + r * WARPS, i = FIRST ? x : y;
            for (i32 line = taken(seconds[i], 0), stop = taken(seconds[i], seconds[i].count); line < stop; ++line) {
                totals[r] = Totals::of([&](int c) {
                    const Word sum = FIRST ? memory.between[c][y][line] : memory.between[c][line][x];
                    return Sums::add_second(totals[r][c], memory.second_weights[line][i], bit_cast<Sum>(sum));
                });
            }
        }
        while (waiting < end && seconds[waiting].first - start + seconds[waiting].count <= GROUP) ++waiting;
    }

#pragma unroll
    for (int r = 0; r < ROWS; ++r) {
        const i32 y = top + r * WARPS;
        if (x >= sink.size[0] - corner[0] || y >= sink.size[1] - corner[1]) continue;
        if (memory.windows[0][x].count == 0 || memory.windows[1][y].count == 0) sink.pad(sink.column(corner[0] + x), corner[1] + y);
        else sink.put(sink.column(corner[0] + x), corner[1] + y, Channels<typename Sums::Scalar, C>::of([&](int c) { return Sums::finish(totals[r][c]); }));
    }
}
