// Where a warp samples its source. `positions.rs` takes the same steps.
#pragma once

#include <declared/geometry/warp.cuh>
#include <loops/sample/pairs.cuh>

struct Position {
    f32 x, y;
    // What a linear filter adds to them, from maps of f64.
    f32 rest_x = 0, rest_y = 0;
};

// The order of the roundings is fixed, since it shows in a float image of any detail.
DEVICE f32 dot(const f32 (&row)[3], f32 u, f32 v) { return fmaf(row[0], u, row[1] * v) + row[2]; }

// The positions of a thread's pixels in one column, `row_stride` apart. The kind is chosen once, so that their
// loads overlap. A pixel beyond the output gets a position too, which means nothing.
struct Run {
    const WarpParams& params;
    const Picture& dst;
    // They count from the corner of what is written.
    i32 x, top;
    Position at[WARP_RUN];

    // For the kinds up to `PositionKind::Maps`. `divide(position, depth)` is the perspective's.
    DEVICE void find_f32(auto divide) {
        const Positions& positions = params.positions;
        if (positions.kind == PositionKind::Maps) return fill([&](int i) { return Position{map_value<f32>(0, i), map_value<f32>(1, i)}; });
        fill([&](int i) { return Position{matrix_row(0, i), matrix_row(1, i)}; });
        if (positions.kind != PositionKind::Affine) fill([&](int i) { return divide(at[i], matrix_row(2, i)); });
    }

    DEVICE void find_f32() {
        find_f32([](const Position& flat, f32 depth) { return Position{flat.x / depth, flat.y / depth}; });
    }

    DEVICE void find_any(u32 pair) {
        const Positions& positions = params.positions;
        if (positions.kind <= PositionKind::Maps) return find_f32();
        if (positions.kind == PositionKind::WideMaps) {
            return fill([&](int i) {
                const f64 wide_x = map_value<f64>(0, i), wide_y = map_value<f64>(1, i);
                const f32 below_x = __double2float_rd(wide_x), below_y = __double2float_rd(wide_y);
                return params.filter == Interpolation::Linear ? Position{below_x, below_y, f32(wide_x - below_x), f32(wide_y - below_y)} : Position{f32(wide_x), f32(wide_y)};
            });
        }
        const f64* matrix = reinterpret_cast<const WarpEntry*>(entry_of(params.pairs, pair))->backward;
        const auto wide_dot = [&](int r, int i) { return fma(matrix[3 * r], f64(x), fma(matrix[3 * r + 1], f64(row(i)), matrix[3 * r + 2])); };
        if (positions.kind == PositionKind::ListedAffine) return fill([&](int i) { return Position{f32(wide_dot(0, i)), f32(wide_dot(1, i))}; });
        fill([&](int i) {
            const f64 inverse_depth = 1 / wide_dot(2, i);
            return Position{f32(wide_dot(0, i) * inverse_depth), f32(wide_dot(1, i) * inverse_depth)};
        });
    }

private:
    DEVICE u32 row(int i) const { return u32(top) + i * params.row_stride; }

    DEVICE f32 matrix_row(int r, int i) const {
        const f32 u = f32(params.pairs.dst.x + x) - params.positions.origin[0], v = f32(i32(params.pairs.dst.y + row(i))) - params.positions.origin[1];
        return dot(params.positions.matrix[r], u, v);
    }

    template <class T>
    DEVICE T map_value(int axis, int i) const {
        const T* column = reinterpret_cast<const T*>(params.positions.maps[axis]) + min(u32(x), u32(dst.width - 1));
        return *advanced(column, min(row(i), u32(dst.height - 1)), params.positions.map_steps[axis]);
    }

    DEVICE void fill(auto position_of) {
#pragma unroll
        for (int i = 0; i < WARP_RUN; ++i) at[i] = position_of(i);
    }
};

// False for NaN.
DEVICE bool is_within(const Position& at, const f32 (&low)[2], const f32 (&high)[2]) {
    return (at.x >= low[0]) & (at.x <= high[0]) & (at.y >= low[1]) & (at.y <= high[1]);
}

// Whether the position is sampled. It may move onto the source's first column or row. EDGES is for quadrangles.
template <bool EDGES>
DEVICE bool admit(const Positions& positions, Position& at) {
    bool inside = is_within(at, positions.low, positions.high);
    if (EDGES && positions.has_edges) {
#pragma unroll
        for (const auto& edge : positions.edges) inside &= dot(edge, at.x, at.y) >= 0;
    }
    if (at.x < positions.floor[0]) at.x = positions.floor[0], at.rest_x = 0;
    if (at.y < positions.floor[1]) at.y = positions.floor[1], at.rest_y = 0;
    return inside;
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
            if (i < 3 * params.rows) entry->backward[i] = cofactor(i % 3, i / 3) / determinant;
        }
    }
};
