// Where a warp samples its source. `positions.rs` takes the same steps.
#pragma once

#include "listed.cuh"

struct Position {
    f32 x, y;
    // What a linear filter adds to them, from maps of f64.
    f32 rest_x = 0, rest_y = 0;
};

// The order of the roundings is fixed, since it shows in a float image of any detail.
DEVICE f32 dot(const f32 (&row)[3], f32 u, f32 v) { return fmaf(row[0], u, row[1] * v) + row[2]; }

// False for NaN.
DEVICE bool is_within(const Position& at, const f32 (&low)[2], const f32 (&high)[2]) {
    return (at.x >= low[0]) & (at.x <= high[0]) & (at.y >= low[1]) & (at.y <= high[1]);
}

DEVICE bool is_within_edges(const Positions& positions, const Position& at) {
    bool inside = true;
#pragma unroll
    for (const auto& edge : positions.edges) inside &= dot(edge, at.x, at.y) >= 0;
    return inside;
}

// Whether the position is sampled. It may move onto the source's first column or row.
DEVICE bool admit(const Positions& positions, Position& at) {
    bool inside = is_within(at, positions.low, positions.high);
    if (positions.has_edges) inside &= is_within_edges(positions, at);
    if (at.x < positions.floor[0]) at.x = positions.floor[0], at.rest_x = 0;
    if (at.y < positions.floor[1]) at.y = positions.floor[1], at.rest_y = 0;
    return inside;
}

// Brings a position within an endless border's reach of zero, and within a period if there is one. NaN goes before the source.
DEVICE void bring_near(f32& at, f32& rest, i32 period) {
    if (!(fabsf(at) <= BORDER_REACH)) at = at > 0 ? f32(BORDER_REACH) : -f32(BORDER_REACH), rest = 0;
    if (period > 0 && fabsf(at) >= f32(period)) at = f32(i32(at) % period) + (at - truncf(at));
}

// Row `r` of the matrix at a pixel, which counts from the corner of what is written.
DEVICE f32 matrix_row(const WarpParams& params, int r, i32 x, u32 y) {
    const f32 u = f32(params.pairs.dst.x + x) - params.positions.origin[0], v = f32(i32(params.pairs.dst.y + y)) - params.positions.origin[1];
    return dot(params.positions.matrix[r], u, v);
}

// The positions of N pixels in one column, `row_stride` apart. The kind is chosen once, so that their loads
// overlap. A pixel beyond the output gets a position too, which means nothing.
template <class Map, int N>
struct Run {
    const WarpParams& params;
    // They count from the corner of what is written.
    i32 x, top;
    // Until `make_exact`, a perspective's quotients are rough near zero, and the first is NaN if any may be wrong.
    Position at[N];

    DEVICE Run(const WarpParams& params, i32 x, i32 top) : params(params), x(x), top(top) {
        const PositionKind kind = params.positions.kind;
        if (kind == PositionKind::Affine) {
            fill([&](int i) { return Position{flat(0, i), flat(1, i)}; });
        } else if (kind == PositionKind::Perspective) {
            bool sound = true;
            fill([&](int i) {
                const Reciprocal reciprocal(flat(2, i));
                sound &= reciprocal.is_sound();
                return Position{reciprocal.times(flat(0, i)), reciprocal.times(flat(1, i))};
            });
            if (!sound) at[0].x = NAN;
        } else if (kind <= PositionKind::WideMaps) {
            if (params.positions.is_relative) {
                const auto place = [](i32 corner, u32 from_corner) { return Map(i32(corner + from_corner)); };
                fill([&](int i) { return from_maps(map_value(0, i) + place(params.pairs.dst.x, x), map_value(1, i) + place(params.pairs.dst.y, row(i))); });
            } else {
                fill([&](int i) { return from_maps(map_value(0, i), map_value(1, i)); });
            }
        } else {
            float2 listed[N];
            TileMatrix::shared().find(kind == PositionKind::ListedPerspective, x, top, params.row_stride, listed);
            fill([&](int i) { return Position{listed[i].x, listed[i].y}; });
        }
    }

    DEVICE void make_exact() {
        if (params.positions.kind == PositionKind::Perspective) fill([&](int i) { return Position{flat(0, i) / flat(2, i), flat(1, i) / flat(2, i)}; });
    }

    // Whether all are within the inner bounds and the edges.
    DEVICE bool is_inner() const {
        const auto inner = [&](int i) { return is_within(at[i], params.inner_low, params.inner_high); };
        bool all = inner(0) & inner(N - 1);
        // Affine positions lie between a run's ends.
        if (params.positions.kind != PositionKind::Affine) {
#pragma unroll
            for (int i = 1; i < N - 1; ++i) all &= inner(i);
        }
        if (params.positions.has_edges) {
#pragma unroll
            for (const Position& position : at) all &= is_within_edges(params.positions, position);
        }
        return all;
    }

    // Whether none can be sampled.
    DEVICE bool misses() const {
        bool near = isnan(at[0].x);
#pragma unroll
        for (const Position& position : at) near |= is_within(position, params.positions.low, params.positions.high);
        return !near;
    }

    // Drops the first few. Indexing would put the positions in local memory.
    template <int COUNT>
    DEVICE void drop() {
#pragma unroll
        for (int i = COUNT; i < N; ++i) at[i - COUNT] = at[i];
    }

private:
    DEVICE u32 row(int i) const { return u32(top) + i * params.row_stride; }
    DEVICE f32 flat(int r, int i) const { return matrix_row(params, r, x, row(i)); }

    DEVICE Map map_value(int axis, int i) const {
        const Map* column = reinterpret_cast<const Map*>(params.positions.maps[axis]) + min(u32(x), u32(params.pairs.dst.width - 1));
        return *advanced(column, min(row(i), u32(params.pairs.dst.height - 1)), params.positions.map_steps[axis]);
    }

    DEVICE Position from_maps(f32 x, f32 y) const { return {x, y}; }

    DEVICE Position from_maps(f64 x, f64 y) const {
        const f32 below_x = __double2float_rd(x), below_y = __double2float_rd(y);
        return params.filter == Interpolation::Linear ? Position{below_x, below_y, f32(x - below_x), f32(y - below_y)} : Position{f32(x), f32(y)};
    }

    DEVICE void fill(auto position_of) {
#pragma unroll
        for (int i = 0; i < N; ++i) at[i] = position_of(i);
    }
};
