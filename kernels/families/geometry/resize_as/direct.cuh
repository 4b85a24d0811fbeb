// Resizes a tile whose outputs have at most two taps along each axis, from any source and at any scale. A thread walks
// down one column. So few weights cost less than a table would, and the thread works out its own.
#pragma once

#include "few_taps.cuh"

static_assert(DIRECT_HEIGHT == WARP);

// How many source rows prefetches run ahead of loads. Many more would push each other out of the cache.
constexpr int ROWS_AHEAD = 8;

// Integer sums may come in any order. So each source row that has weight is summed across once, and serves all its outputs.
template <int C, class Source>
struct DirectBytes {
    // Source rows whose loads overlap.
    static constexpr int BATCH = 4;
    // The fewest output rows that the sink is given at once.
    static constexpr int STORED_TOGETHER = 8;
    // Weights down have this many bits, so that a result is its sum's top byte.
    static constexpr int DOWN_PRECISION = 24 - OPENCV_PRECISION;

    struct alignas(16) Line {
        typename Source::Row row;
        // The tile's rows before this one are finished by it.
        i32 end;
    };

    struct Shared {
        alignas(16) u32 pixels[DIRECT_HEIGHT][RESAMPLE_THREADS];
        Line lines[2 * DIRECT_HEIGHT + BATCH];
        // For each of the tile's rows: the weights of the line before the one that finishes it, and of that one.
        uint2 weights[DIRECT_HEIGHT];
        i32 count;
    };

    // The first warp calls it, with a lane for each row. Those beyond `height` repeat the last.
    static DEVICE void list_lines(Shared& shared, const FewTaps<2>& down, i32 height, const Source& source) {
        const u32 lane = lane_id(), above = down.first == down.last ? 0 : down.weights[0] << (DOWN_PRECISION - OPENCV_PRECISION);
        shared.weights[lane] = {above, (1 << DOWN_PRECISION) - above};

        const i32 neighbour = __shfl_up_sync(ALL_LANES, down.last, 1), previous = lane > 0 ? neighbour : -1;
        const bool adds[] = {down.first > previous && down.first < down.last, down.last > previous};
        const u32 adding[] = {__ballot_sync(ALL_LANES, adds[0]), __ballot_sync(ALL_LANES, adds[1])}, so_far = ALL_LANES >> (WARP - 1 - lane);
        const i32 index = __popc(adding[0] & so_far) + __popc(adding[1] & so_far) - 1, later = __ffs(adding[1] & ~so_far);
        if (adds[0]) shared.lines[index - 1] = {source.row(down.first), 0};
        if (adds[1]) shared.lines[index] = {source.row(down.last), later ? later - 1 : height};
        if (lane < WARP - 1) return;
        shared.count = index + 1;
        for (int i = 1; i < BATCH; ++i) shared.lines[index + i] = {source.row(down.last), 0};
    }

    template <class Sink>
    static DEVICE void run(const Resampling& how, const ResampleWork& work, const i32 (&corner)[2], const Source& source, const Sink& sink) {
        using Sums = Channels<u32, C>;
        __shared__ Shared shared;
        const Extent extents[] = {{how.axes[0], work.size[0]}, {how.axes[1], work.size[1]}};
        const i32 warp = warp_id(), width = min(work.size[0] - corner[0] - warp * WARP, WARP), height = min(work.tile[1], work.size[1] - corner[1]);
        if (warp == 0) list_lines(shared, two_taps(how, 1, extents[1].nearest(corner[1] + min(lane_id(), height - 1))), height, source);
        const FewTaps<2> across = two_taps(how, 0, extents[0].nearest(corner[0] + threadIdx.x));
        const u32 left = across.weights[0], right = across.weights[1];
        const typename Source::Column columns[] = {source.column(across.first), source.column(across.last)};
        __syncthreads();

        // A tile that is all padding makes copies of the picture's edge, which the padding then replaces.
        const i32 count = shared.count;
        const auto prefetch_batch = [&](i32 first) {
            if (first < count) source.prefetch(shared.lines[first + threadIdx.x % BATCH].row, columns[0]);
        };
#pragma unroll 1
        for (i32 first = 0; first < ROWS_AHEAD; first += BATCH) prefetch_batch(first);
        await_previous_kernel();
        if (width <= 0) return;

        // Rows before `done` are stored, and those before `y` staged.
        i32 done = 0, y = 0;
        const auto stage = [&](i32 end, auto pixel) {
#pragma unroll 1
            for (; y < end; ++y) shared.pixels[y][threadIdx.x] = pixel();
        };
        Sums before{};
        // An output takes TAPS pixels across, and with BLENDS two rows.
        const auto stage_batch = [&]<int TAPS, bool BLENDS>(const Line* lines) {
            Sums sums[BATCH];
#pragma unroll
            for (int i = 0; i < BATCH; ++i) {
                const auto one = source.pixel(lines[i].row, columns[0]), other = TAPS == 2 ? source.pixel(lines[i].row, columns[1]) : one;
                sums[i] = Sums::of([&](int c) { return TAPS == 2 ? left * one[c] + right * other[c] : u32(one[c]) << (BLENDS ? OPENCV_PRECISION : 0); });
            }
#pragma unroll
            for (int i = 0; i < BATCH; ++i) {
                stage(lines[i].end, [&] {
                    if (!BLENDS) return bytes_at<0>(sums[i]);
                    const uint2 weights = shared.weights[y];
                    return bytes_at<3>(Sums::of([&](int c) { return weights.x * before[c] + (weights.y * sums[i][c] + (1 << 23)); }));
                });
                if (BLENDS) before = sums[i];
            }
        };
        const bool picks = how.method.filter == Interpolation::Nearest, picks_across = __all_sync(ALL_LANES, right == 0);
#pragma unroll 1
        for (i32 first = 0; first < count; first += BATCH) {
            prefetch_batch(first + ROWS_AHEAD);
            if (picks) stage_batch.template operator()<1, false>(shared.lines + first);
            else if (picks_across) stage_batch.template operator()<1, true>(shared.lines + first);
            else stage_batch.template operator()<2, true>(shared.lines + first);
            if (y - done < STORED_TOGETHER && y < height) continue;
            store_rows(StagedRows<1>{shared.pixels[done] + warp * WARP, RESAMPLE_THREADS, corner[0] + warp * WARP, corner[1] + done, width, y - done}, extents, sink);
            done = y;
        }
    }
};

// Nearest, or OpenCV's linear, in floats.
struct TwoTaps {
    // A missing tap repeats the first, so that all loads start together.
    i32 at[2] = {};
    f32 shares[2] = {1, 0};
    // With none, the output is padding.
    i32 count;

    DEVICE TwoTaps(const Resampling& how, int axis, i32 corner, i32 offset, i32 size) {
        const ResampleAxis& along = how.axes[axis];
        if (how.method.filter == Interpolation::Nearest || along.sources == along.outputs) {
            const Window window = Taps{{Interpolation::Nearest, how.method.follows_pillow}, along}.window(corner, offset, size);
            at[0] = at[1] = window.first, count = window.count;
            return;
        }
        const Taps taps{{Interpolation::Linear}, along};
        Window window = taps.window(corner, offset, size);
        if ((count = window.count) == 0) return;
        const f64 exact[] = {taps.exact(window, 0), taps.exact(window, 1)};
        window.total = exact[0] + exact[1];
#pragma unroll
        for (int k = 0; k < 2; ++k) shares[k] = f32(taps.share(window, k, exact[k]));
        count = shares[1] == 0 ? 1 : 2;
        at[0] = window.tap(0, along), at[1] = window.tap(count - 1, along);
    }
};

// Floats are summed down first, as on the CPU.
template <class T, int C, class Source>
struct DirectFloats {
    using S = Samples<T>;
    using Real = typename S::Real;

    struct alignas(8) RowTaps {
        typename Source::Row rows[2];
        f32 weights[2];
        i32 count;
    };

    static DEVICE void run(const Resampling& how, const ResampleWork& work, const i32 (&corner)[2], const Source& source, const auto& sink) {
        __shared__ RowTaps shared[DIRECT_HEIGHT];
        const i32 height = min(work.tile[1], work.size[1] - corner[1]);
        if (threadIdx.x < height) {
            const TwoTaps down(how, 1, corner[1], threadIdx.x, work.size[1]);
            shared[threadIdx.x] = {{source.row(down.at[0]), source.row(down.at[1])}, {S::first_weight(down.shares[0]), S::first_weight(down.shares[1])}, down.count};
        }
        const TwoTaps across(how, 0, corner[0], threadIdx.x, work.size[0]);
        const auto left = source.column(across.at[0]), right = source.column(across.at[1]);
        __syncthreads();
        const auto prefetch_row = [&](i32 y) {
            if (y < height) source.prefetch(shared[y].rows[threadIdx.x % 2], left);
        };
        constexpr i32 ahead = ROWS_AHEAD / 2;
        for (i32 y = 0; y < ahead; ++y) prefetch_row(y);
        await_previous_kernel();
        if (threadIdx.x >= work.size[0] - corner[0]) return;

#pragma unroll 1
        for (i32 y = 0; y < height; ++y) {
            prefetch_row(y + ahead);
            const RowTaps down = shared[y];
            const auto& [above, below] = down.rows;
            auto pixel = source.pixel(above, left);
            if (how.method.filter != Interpolation::Nearest) {
                const Channels<T, C> pixels[2][2] = {{pixel, source.pixel(below, left)}, {source.pixel(above, right), source.pixel(below, right)}};
                // A missing tap's weight of zero would not hide an infinity.
                constexpr bool FINITE = std::is_integral_v<T>;
                pixel = pixel.of([&](int c) {
                    const auto column = [&](int k) {
                        const Real sum = fma(Real(down.weights[0]), S::load(pixels[k][0][c]), S::NOTHING);
                        return FINITE || down.count == 2 ? fma(Real(down.weights[1]), S::load(pixels[k][1][c]), sum) : sum;
                    };
                    const Real sum = fma(Real(across.shares[0]), column(0), S::NOTHING);
                    return S::finish(FINITE || across.count == 2 ? fma(Real(across.shares[1]), column(1), sum) : sum);
                });
            }
            sink.put(corner[0] + threadIdx.x, corner[1] + y, pixel, across.count > 0 && down.count > 0);
        }
    }
};
