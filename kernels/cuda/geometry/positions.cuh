// Where a warp samples its source. `core/src/loops/geometry/warp/positions.rs` takes the same steps.
#pragma once

#include "pairs.cuh"

struct Position {
    f32 x, y;
    // What a linear filter adds to them, from maps of f64.
    f32 rest_x = 0, rest_y = 0;
};

// The order of NPP's roundings, which shows in a float image of any detail.
DEVICE f32 dot(const f32 (&row)[3], f32 u, f32 v) { return fmaf(row[0], u, row[1] * v) + row[2]; }

template <class T>
DEVICE T map_value(const Positions& positions, int axis, i32 x, i32 y) {
    return *advanced(reinterpret_cast<const T*>(positions.maps[axis]) + x, y, positions.map_steps[axis]);
}

// `x` and `y` count from the corner of what is written, here and below.
DEVICE f32 matrix_row(const WarpParams& params, int row, i32 x, i32 y) {
    const f32 u = f32(params.pairs.dst.x + x) - params.positions.origin[0], v = f32(params.pairs.dst.y + y) - params.positions.origin[1];
    return dot(params.positions.matrix[row], u, v);
}

DEVICE Position mapped_position(const WarpParams& params, i32 x, i32 y) {
    return {map_value<f32>(params.positions, 0, x, y), map_value<f32>(params.positions, 1, x, y)};
}

DEVICE Position affine_position(const WarpParams& params, i32 x, i32 y) { return {matrix_row(params, 0, x, y), matrix_row(params, 1, x, y)}; }

// The positions of pixels in one column. The kind is chosen once, so that their loads overlap.
struct RunPlaces {
    const WarpParams& params;
    i32 x, rows[WARP_RUN];
    Position at[WARP_RUN];

    // Those below row `last` repeat it.
    DEVICE RunPlaces(const WarpParams& params, i32 x, i32 top, i32 last) : params(params), x(x) {
#pragma unroll
        for (int i = 0; i < WARP_RUN; ++i) rows[i] = top + min(i * params.row_stride, last - top);
    }

    // For the kinds up to `POSITIONS_MAPS`.
    DEVICE void find_f32() {
        if (params.positions.kind == POSITIONS_MAPS) return fill([&](i32 y) { return mapped_position(params, x, y); });
        if (params.positions.kind == POSITIONS_AFFINE) return fill([&](i32 y) { return affine_position(params, x, y); });
        fill([&](i32 y) {
            const Position flat = affine_position(params, x, y);
            const f32 depth = matrix_row(params, 2, x, y);
            return Position{flat.x / depth, flat.y / depth};
        });
    }

    DEVICE void find_any(u32 pair) {
        const Positions& positions = params.positions;
        if (positions.kind <= POSITIONS_MAPS) return find_f32();
        if (positions.kind == POSITIONS_WIDE_MAPS) {
            return fill([&](i32 y) {
                const f64 wide_x = map_value<f64>(positions, 0, x, y), wide_y = map_value<f64>(positions, 1, x, y);
                const f32 below_x = __double2float_rd(wide_x), below_y = __double2float_rd(wide_y);
                return params.filter == SAMPLE_LINEAR ? Position{below_x, below_y, f32(wide_x - below_x), f32(wide_y - below_y)} : Position{f32(wide_x), f32(wide_y)};
            });
        }
        const f64* matrix = reinterpret_cast<const WarpEntry*>(entry_of(params.pairs, pair))->backward;
        const auto wide_dot = [&](int row, i32 y) { return fma(matrix[3 * row], f64(x), fma(matrix[3 * row + 1], f64(y), matrix[3 * row + 2])); };
        if (positions.kind == POSITIONS_LISTED_AFFINE) return fill([&](i32 y) { return Position{f32(wide_dot(0, y)), f32(wide_dot(1, y))}; });
        fill([&](i32 y) {
            const f64 inverse_depth = 1 / wide_dot(2, y);
            return Position{f32(wide_dot(0, y) * inverse_depth), f32(wide_dot(1, y) * inverse_depth)};
        });
    }

private:
    DEVICE void fill(auto position_in) {
#pragma unroll
        for (int i = 0; i < WARP_RUN; ++i) at[i] = position_in(rows[i]);
    }
};

// False for NaN. Otherwise it may move the position onto the source's first column or row.
DEVICE bool admit(const Positions& positions, Position& at) {
    if (!(at.x >= positions.low[0] && at.x <= positions.high[0] && at.y >= positions.low[1] && at.y <= positions.high[1])) return false;
    if (positions.has_edges) {
        bool inside = true;
#pragma unroll
        for (const auto& edge : positions.edges) inside &= dot(edge, at.x, at.y) >= 0;
        if (!inside) return false;
    }
    if (at.x < positions.floor[0]) at.x = positions.floor[0], at.rest_x = 0;
    if (at.y < positions.floor[1]) at.y = positions.floor[1], at.rest_y = 0;
    return true;
}

struct InvertListed {
    static DEVICE void run(const InvertParams& params) {
        const u32 index = blockIdx.x * INVERT_THREADS + threadIdx.x;
        await_previous_kernel();
        if (index >= params.count) return;
        WarpEntry* entry = reinterpret_cast<WarpEntry*>(params.list + u64(index) * params.stride);
        const f64* forward = reinterpret_cast<const f64*>(entry->forward);
        f64 m[9];
#pragma unroll
        for (u32 i = 0; i < 9; ++i) m[i] = i >= 3 * params.rows ? i == 8 : forward && u64(forward) % 8 == 0 ? forward[i] : nan("");
        const auto at = [&](int row, int column) { return m[row % 3 * 3 + column % 3]; };
        const auto cofactor = [&](int r, int c) { return at(r + 1, c + 1) * at(r + 2, c + 2) - at(r + 1, c + 2) * at(r + 2, c + 1); };
        const f64 determinant = m[0] * cofactor(0, 0) + m[1] * cofactor(0, 1) + m[2] * cofactor(0, 2);
#pragma unroll
        for (u32 i = 0; i < 9; ++i) {
            const f64 value = cofactor(i % 3, i / 3) / determinant;
            // NPP keeps an affine inverse to f32's precision.
            if (i < 3 * params.rows) entry->backward[i] = params.rows == 2 ? f64(f32(value)) : value;
        }
    }
};
