// The warp loop. A thread goes down a column of a tile, RUN pixels at a time. A warp of threads whose taps all
// lie well inside the source takes a path without clamps or branches.
#pragma once

#include "outputs.cuh"

// Runs of one pixel take every filter. Longer ones are nearest, linear, or without a border `Interpolation::Cubic`.
template <class T, int C, int RUN>
struct Warp {
    using Any = Sampler<T, C>;
    using Value = typename Any::Value;
    using Inner = InnerSource<T, C>;
    using Column = Run<std::conditional_t<sizeof(T) == 8, f64, f32>, RUN>;

    static DEVICE void run(const WarpParams& params) {
        // A tile is two warps by two.
        const Tile tile(params.grid, blockIdx.x);
        const i32 warp = warp_id(), lanes = 1 << params.width_shift, warp_rows = params.pixels * params.row_stride;
        const i32 middle = (2 * tile.column + 1) * lanes - params.skew, left = warp & 1 ? middle : middle - lanes, top = (2 * tile.row + (warp >> 1)) * warp_rows;
        const i32 x = left + (threadIdx.x & (lanes - 1)), below = lane_id() >> params.width_shift;
        Picture src, dst;
        if (params.pairs.list) await_previous_kernel();
        if (!find_pair<T>(params.pairs, tile.pair, C, src, dst)) return;
        if (params.positions.kind >= PositionKind::ListedAffine) TileMatrix::shared().fill(params, tile.pair, {middle, (2 * tile.row + 1) * warp_rows}, lanes + warp_rows);
        // The last row at which a whole inner run can start.
        const i32 last = u32(x) < u32(dst.width) && Inner::suits(src) && Outputs<T, C>::suits(dst) ? dst.height - 1 - (RUN - 1) * params.row_stride : -1;
        const i32 end = top + min(warp_rows, dst.height - top);
        Outputs<T, C> outputs(params, dst, x, top + below);
        if (params.prefetches) prefetch_tile(params, Inner(src), dst, left, top, warp_rows);
        await_previous_kernel();
#pragma unroll 1
        for (i32 first = top; first < end; first += RUN * params.row_stride, outputs.move_down(RUN)) {
            Column run(params, x, first + below);
            if (__all_sync(ALL_LANES, (run.top <= last) & run.is_inner())) write_inner(params, Inner(src), outputs, run);
            else if (u32(x) < u32(dst.width) && (has_border(params) || !run.misses())) write_edge(params, src, outputs, run);
        }
    }

    // Registers hold too few loads to cover their wait, so each lane asks for one place among the warp's: in the
    // source, and in an output whose narrow alpha is kept.
    static DEVICE void prefetch_tile(const WarpParams& params, const Inner& source, const Picture& dst, i32 left, i32 top, i32 rows) {
        const i32 x = left + ((lane_id() % 2 * 2 + 1) << params.width_shift >> 2), y = top + lane_id() * rows / WARP;
        if (u32(x) >= u32(dst.width) || u32(y) >= u32(dst.height)) return;
        const f32 inverse = rough_inverse(matrix_row(params, 2, x, y));
        const Position at{matrix_row(params, 0, x, y) * inverse, matrix_row(params, 1, x, y) * inverse};
        if (!is_within(at, params.inner_low, params.inner_high)) return;
        source.prefetch_at(at.x, at.y + 1);
        if (C == 4 && sizeof(T) < 4 && params.pairs.keeps_alpha) prefetch(dst.row<T>(y) + x * C);
    }

    // The whole warp calls it. The filter is chosen once, so that the pixels' loads overlap.
    static DEVICE void write_inner(const WarpParams& params, const Inner& source, Outputs<T, C> outputs, Column& run) {
        if (params.filter == Interpolation::Linear) return outputs.template store_all<RUN>([&](int i) { return Any::linear(source, run.at[i]); });
        if (params.filter == Interpolation::Nearest) return outputs.template store_all<RUN>([&](int i) { return Any::nearest(source, run.at[i], lift(params)); });
        constexpr int TOGETHER = RUN > 1 && sizeof(T) * C <= 4 && sizeof(typename Any::Real) == 4 ? 2 : 1;
#pragma unroll 1
        for (int done = 0; done < RUN; done += TOGETHER, run.template drop<TOGETHER>(), outputs.move_down(TOGETHER))
            outputs.template store_all<TOGETHER>([&](int i) { return wide(params, source, run.at[i]); });
    }

    // What the nearest filter adds to a position before it takes the floor.
    static DEVICE f32 lift(const WarpParams& params) { return params.positions.truncates ? 0 : 0.5f; }

    static DEVICE Value wide(const WarpParams& params, const auto& source, const Position& at) {
        if constexpr (RUN > 1) return Any::cubic(source, at, Interpolation::Cubic);
        else return params.filter == Interpolation::Lanczos ? Any::windowed_sinc(source, at) : Any::cubic(source, at, params.filter);
    }

    static DEVICE void write_edge(const WarpParams& params, const Picture& src, const Outputs<T, C>& outputs, Column& run) {
        const EdgeSource<T, C, false> source{src, params.border};
        constexpr int TOGETHER = sizeof(typename Any::Real) == 8 ? 1 : sizeof(Value) <= 8 ? RUN : (RUN + 1) / 2;
        run.make_exact();
        if (has_border(params)) {
            write_bordered<(TOGETHER + 1) / 2>(params, {src, params.border}, outputs, run);
        } else if (params.filter == Interpolation::Nearest) {
            write_admitted<sizeof(Value) <= 16 ? RUN : 1>(params, source, outputs, run, [&](const Position& at) { return Any::nearest(source, at, 0.5f); });
        } else if (TOGETHER > 1 && params.filter == Interpolation::Linear) {
            write_admitted<TOGETHER>(params, source, outputs, run, [&](const Position& at) { return Any::linear(source, at); });
        } else {
            write_admitted<1>(params, source, outputs, run, [&](const Position& at) { return TOGETHER == 1 && is_linear_at(params, src, at) ? Any::linear(source, at) : wide(params, source, at); });
        }
    }

    // A border's taps take more registers, and spills would slow the inner path too. So it does less at once.
    template <int TOGETHER>
    static DEVICE void write_bordered(const WarpParams& params, const EdgeSource<T, C, true>& source, const Outputs<T, C>& outputs, Column& run) {
        if (params.filter == Interpolation::Nearest) {
            write_admitted<TOGETHER>(params, source, outputs, run, [&](const Position& at) {
                return Any::nearest(source, params.positions.truncates ? Position{truncf(at.x), truncf(at.y)} : at, lift(params));
            });
        } else {
            write_admitted<TOGETHER>(params, source, outputs, run, [&](const Position& at) { return RUN > 1 || params.filter == Interpolation::Linear ? Any::linear(source, at) : wide(params, source, at); });
        }
    }

    static DEVICE bool has_border(const WarpParams& params) { return params.border.is_constant | params.border.is_endless; }

    // Pixels that are left out are sampled too, so that no load waits for a branch.
    template <int TOGETHER, bool BORDERED>
    static DEVICE void write_admitted(const WarpParams& params, const EdgeSource<T, C, BORDERED>& source, const Outputs<T, C>& outputs, Column& run, auto value_at) {
#pragma unroll 1
        for (int first = 0; first < RUN; first += TOGETHER, run.template drop<TOGETHER>()) {
            bool wanted[TOGETHER], any = false;
#pragma unroll
            for (int i = 0; i < TOGETHER; ++i) {
                Position& at = run.at[i];
                if (BORDERED && params.border.is_endless) bring_near(at.x, at.rest_x, params.border.periods[0]), bring_near(at.y, at.rest_y, params.border.periods[1]);
                const bool exists = (first + i) * params.row_stride < outputs.dst.height - run.top;
                any |= wanted[i] = admit(params.positions, at) & exists;
                if (!wanted[i]) at = {};
                if (BORDERED && params.border.is_constant & exists & !wanted[i]) outputs.store(first + i, source.template constant<Value>());
            }
            if (!any) continue;
            Value values[TOGETHER];
#pragma unroll
            for (int i = 0; i < TOGETHER; ++i) values[i] = value_at(run.at[i]);
#pragma unroll
            for (int i = 0; i < TOGETHER; ++i)
                if (wanted[i]) outputs.store(first + i, values[i]);
        }
    }

    // A two-parameter cubic may give way to the linear filter.
    static DEVICE bool is_linear_at(const WarpParams& params, const Picture& src, const Position& at) {
        const bool fits = at.x >= 1 && at.y >= 1 && at.x < f32(src.width - 2) && at.y < f32(src.height - 2);
        const bool gives_way = params.linear_at_edges && params.filter > Interpolation::Cubic && params.filter < Interpolation::Lanczos;
        return params.filter == Interpolation::Linear || (gives_way && !fits);
    }
};
