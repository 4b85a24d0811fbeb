// The matrices of a batch, which are f64. Most cards are slow at that, so positions are worked out in pairs of
// f32. Only one that those leave too near a tie takes the steps of `positions.rs`.
#pragma once

#include <base/reciprocal.cuh>
#include <declared/geometry/warp.cuh>
#include <loops/sample/pairs.cuh>

// The row of a matrix that gives x, y or the depth.
DEVICE f64 wide_dot(const f64* row, i32 x, i32 y) { return fma(row[0], f64(x), fma(row[1], f64(y), row[2])); }

static __device__ __noinline__ float2 wide_position(const f64* matrix, bool divides, i32 x, i32 y) {
    const f64 flat_x = wide_dot(global(matrix), x, y), flat_y = wide_dot(global(matrix) + 3, x, y);
    if (!divides) return {f32(flat_x), f32(flat_y)};
    const f64 inverse_depth = 1 / wide_dot(global(matrix) + 6, x, y);
    return {f32(flat_x * inverse_depth), f32(flat_y * inverse_depth)};
}

// A pair's matrix about the middle of a block's tile.
struct TileMatrix {
    // The coarse parts are on a grid that makes their sums exact anywhere in the tile.
    struct alignas(16) Row {
        f32 coarse[3], tolerance, fine[3];
    };

    // It is within `tolerance` of what f64 gives, also after a few more roundings of `fine`.
    struct Sum {
        f32 coarse, fine, tolerance;
    };

    Row rows[3];
    const f64* matrix;
    i32 middle_x, middle_y;

    static DEVICE TileMatrix& shared() {
        __shared__ TileMatrix matrix;
        return matrix;
    }

    // The whole block calls it. `reach` is the most by which a pixel lies from `middle`, across and down together.
    DEVICE void fill(const WarpParams& params, u32 pair, int2 middle, i32 reach) {
        if (threadIdx.x < (params.positions.kind == PositionKind::ListedAffine ? 6 : 9)) {
            const f64* backward = reinterpret_cast<const WarpEntry*>(entry_of(params.pairs, pair))->backward;
            const u32 r = threadIdx.x / 3, k = threadIdx.x % 3;
            const f64 *row = backward + 3 * r, centre = wide_dot(row, middle.x, middle.y), value = k < 2 ? row[k] : centre;
            const f32 slope = fmaxf(fabsf(f32(row[0])), fabsf(f32(row[1]))), bound = fmaf(slope, f32(reach), fabsf(f32(centre))) + 0x1p-60f;
            const f32 grid = __uint_as_float(__float_as_uint(bound) & 0x7f800000) * 0x1p-22f, coarse = rintf(f32(value) / grid) * grid;
            rows[r].coarse[k] = coarse, rows[r].fine[k] = f32(value - coarse);
            if (k == 0) rows[r].tolerance = f32(reach + 8) * grid * 0x3p-23f + fmaf(slope, f32(middle.x) + f32(middle.y), bound) * 0x1p-49f;
            if (threadIdx.x == 0) matrix = backward, middle_x = middle.x, middle_y = middle.y;
        }
        __syncthreads();
    }

    // For N pixels of a column, `stride` rows apart.
    template <int N>
    DEVICE void find(bool divides, i32 x, i32 top, i32 stride, float2 (&at)[N]) const {
        const f32 u = f32(x - middle_x), first = f32(top - middle_y);
        const auto sum = [&](int r, int i) {
            const auto dot = [&](const f32(&row)[3]) { return fmaf(row[1], fmaf(f32(i), f32(stride), first), fmaf(row[0], u, row[2])); };
            return Sum{dot(rows[r].coarse), dot(rows[r].fine), rows[r].tolerance};
        };
        bool sure[N];
        const auto settle = [&](int i, const Sum& across, const Sum& down) {
            const auto end = [](const Sum& sum, f32 side) { return sum.coarse + fmaf(side, sum.tolerance, sum.fine); };
            at[i] = {end(across, 1), end(down, 1)};
            // An infinity gives NaN here.
            sure[i] = (at[i].x - end(across, -1)) + (at[i].y - end(down, -1)) == 0;
        };
        if (divides) {
#pragma unroll
            for (int i = 0; i < N; ++i) settle(i, divided(sum(0, i), sum(2, i)), divided(sum(1, i), sum(2, i)));
        } else {
#pragma unroll
            for (int i = 0; i < N; ++i) settle(i, sum(0, i), sum(1, i));
        }
#pragma unroll
        for (int i = 0; i < N; ++i)
            if (!sure[i]) at[i] = wide_position(matrix, divides, x, u32(top) + i * stride);
    }

private:
    static DEVICE Sum divided(const Sum& flat, const Sum& depth) {
        const f32 inverse = rough_inverse(depth.coarse + depth.fine), near = (flat.coarse + flat.fine) * inverse;
        const f32 rest = fmaf(-near, depth.coarse, flat.coarse) + fmaf(-near, depth.fine, flat.fine);
        // The last term covers quotients that underflow.
        return {near, rest * inverse, fmaf(fmaf(fabsf(near), depth.tolerance, flat.tolerance), fabsf(inverse), 0x1p-100f)};
    }
};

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
