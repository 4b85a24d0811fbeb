// The first pass of a distance transform: each pixel's rise, which is the rows from it to its column's nearest site.
#pragma once

#include <base/common.cuh>
#include <declared/segment/distance.cuh>

// A ValueRange, for values of the type that it was made for.
template <class T>
struct Bounds {
    std::conditional_t<std::is_integral_v<T>, i32, T> least, greatest;

    DEVICE explicit Bounds(const ValueRange& range) {
        if constexpr (sizeof(T) == 8) least = range.least, greatest = range.greatest;
        else least = range.narrow[0], greatest = range.narrow[1];
    }

    DEVICE bool have(T value) const { return value >= least && value <= greatest; }
};

// A block takes a warp's width of columns, and each warp a run of their rows, in words of a bit for each row. It finds
// the run's first and last site on the way down, learns the other runs', and writes the rises on the way up.
template <class T>
struct FindRises {
    static constexpr int RUNS = RISE_THREADS / WARP;
    // Rows further from every pixel than any real site.
    static constexpr i32 FAR_ABOVE = -i32(DISTANCE_LONGEST), FAR_BELOW = highest<i32>;

    static DEVICE u32 read_word(const DistanceParams& params, i32 x, i32 top, i32 rows) {
        const Bounds<T> sites(params.sites);
        const u8* pixel = row_of(params.src, top) + i64(x) * sizeof(T);
        u32 word = 0;
#pragma unroll 16
        for (i32 row = 0; row < rows; ++row, pixel += params.src.step) {
            word |= u32(sites.have(*reinterpret_cast<const T*>(pixel)) != params.is_inner) << row;
        }
        return word;
    }

    template <class Rise>
    static DEVICE void write_word(const DistanceParams& params, i32 x, i32 top, i32 rows, u32 word, i32 above, i32& below) {
        Rise* rise = global(reinterpret_cast<Rise*>(params.rises)) + i64(top + rows - 1) * params.width + x;
#pragma unroll 4
        for (i32 row = rows - 1; row >= 0; --row, rise -= params.width) {
            const i32 y = top + row;
            const u32 upper = word << (WARP - 1 - row);
            if (i32(upper) < 0) below = y;
            const i32 up = upper ? __clz(upper) : y - above, down = below - y, nearest = up < down ? -up : down;
            *rise = abs(nearest) < i32(DISTANCE_LONGEST) ? Rise(nearest) : lowest<Rise>;
        }
    }

    static DEVICE void run(const DistanceParams& params) {
        __shared__ i32 firsts[RUNS][WARP], lasts[RUNS][WARP];
        const i32 lane = lane_id(), run = warp_id(), runs = blockDim.x / WARP, x = blockIdx.x * WARP + lane;
        const i32 start = run * params.run_rows, end = x < params.width ? min(start + params.run_rows, params.height) : start;
        // Whole words are at least a word apart, so each has a place of its own. A run's last stays in registers.
        const auto kept = [&](i32 top) -> int2& { return global(reinterpret_cast<int2*>(params.words))[i64(top / WARP) * params.width + x]; };
        await_previous_kernel();

        i32 first = FAR_BELOW, last = FAR_ABOVE, before = FAR_ABOVE, top = start;
        u32 word = 0;
        for (; top < end; top += WARP) {
            word = read_word(params, x, top, min(end - top, WARP));
            before = last;
            if (top + WARP < end) kept(top) = {i32(word), before};
            if (word) first = min(first, top + __ffs(word) - 1), last = top + WARP - 1 - __clz(word);
        }
        firsts[run][lane] = first;
        lasts[run][lane] = last;
        __syncthreads();

        i32 above = FAR_ABOVE, below = FAR_BELOW;
        for (i32 other = 0; other < run; ++other) above = max(above, lasts[other][lane]);
        for (i32 other = run + 1; other < runs; ++other) below = min(below, firsts[other][lane]);
        while ((top -= WARP) >= start) {
            const int2 saved = top + WARP < end ? kept(top) : int2{i32(word), before};
            const i32 rows = min(end - top, WARP);
            if (params.is_vast) write_word<i32>(params, x, top, rows, saved.x, max(above, saved.y), below);
            else write_word<i16>(params, x, top, rows, saved.x, max(above, saved.y), below);
        }
    }
};
