// How much each pixel is a corner. Twin of corner_response/cpu.rs.
#pragma once

#include <base/border.cuh>
#include <base/numeric.cuh>
#include <declared/filter/corner_response.cuh>
#include <loops/window/words.cuh>

struct Products {
    f32 xx, xy, yy;

    static DEVICE Products of(float2 g) { return {g.x * g.x, g.x * g.y, g.y * g.y}; }
    DEVICE Products operator+(const Products& other) const { return {xx + other.xx, xy + other.xy, yy + other.yy}; }

    DEVICE Products from_right(int lanes) const {
        return {__shfl_down_sync(ALL_LANES, xx, lanes), __shfl_down_sync(ALL_LANES, xy, lanes), __shfl_down_sync(ALL_LANES, yy, lanes)};
    }

    DEVICE f32 measured(const CornerTerms& terms) const {
        const f32 a = xx * terms.scale, b = xy * terms.scale, c = yy * terms.scale, trace = a + c, gap = (a - c) * 0.5f;
        if (terms.measure == CornerMeasure::Harris) return a * c - b * b - trace * trace * terms.k;
        return trace * 0.5f - sqrtf(gap * gap + b * b);
    }
};

// A lane holds a column of gradients in registers, and sums move along the warp.
template <class T>
struct CornerStrips {
    static constexpr int ROWS = CORNER_ROWS;
    using Column = Many<float2, ROWS>;

    template <int RADIUS>
    static DEVICE f32 smoothed(const CornerTerms& terms, auto at) {
        f32 sum = at(RADIUS) * terms.smoothing[0];
#pragma unroll
        for (int i = 1; i <= RADIUS; ++i) sum += (at(RADIUS - i) + at(RADIUS + i)) * terms.smoothing[i];
        return sum;
    }

    template <int RADIUS>
    static DEVICE f32 differenced(const CornerTerms& terms, auto at) {
        f32 sum = at(2 * RADIUS) - at(0);
#pragma unroll
        for (int i = 1; i < RADIUS; ++i) sum += (at(RADIUS + i) - at(RADIUS - i)) * terms.slope[i];
        return sum;
    }

    template <int RADIUS>
    static DEVICE Column gradients(const CornerParams& params, i32 x, i32 top) {
        const CornerTerms& terms = params.terms;
        const auto columns = many<2 * RADIUS + 1>([&](int i) { return u32(border_index(x - RADIUS + i, params.src.scalars, terms.border)); });
        // Each lane finds one row, so that no branch comes between the loads.
        const i32 own_row = border_index(top - RADIUS + lane_id(), params.height, terms.border);
        const auto filtered = many<ROWS + 2 * RADIUS>([&](int r) {
            const T* row = reinterpret_cast<const T*>(row_of(params.src, __shfl_sync(ALL_LANES, own_row, r)));
            const auto values = many<2 * RADIUS + 1>([&](int i) { return to_f32(row[columns[i]]); });
            const auto at = [&](int i) { return values[i]; };
            return float2{smoothed<RADIUS>(terms, at), differenced<RADIUS>(terms, at)};
        });
        return many<ROWS>([&](int r) {
            return float2{smoothed<RADIUS>(terms, [&](int i) { return filtered[r + i].y; }),
                          differenced<RADIUS>(terms, [&](int i) { return filtered[r + i].x; })};
        });
    }

    // The column starts at row `held`, and must start at `wanted`, whose border may repeat or reverse its rows.
    static DEVICE void add_border(const CornerParams& params, Column& column, i32 held, i32 wanted) {
        __shared__ float2 spare[ROWS][CORNER_THREADS];
        const i32 own_row = min(max(border_index(wanted + lane_id(), params.height, params.terms.border) - held, 0), ROWS - 1);
#pragma unroll
        for (int r = 0; r < ROWS; ++r) spare[r][threadIdx.x] = column[r];
        column = many<ROWS>([&](int r) { return spare[__shfl_sync(ALL_LANES, own_row, r)][threadIdx.x]; });
    }

    template <int BLOCK>
    static DEVICE void respond(const CornerParams& params, const Column& column, i32 x, i32 y) {
        const auto products = many<ROWS>([&](int r) { return Products::of(column[r]); });
        const i32 rows = lane_id() <= WARP - BLOCK && x < params.dst.scalars ? params.height - y : 0;
        u8* address = row_of(params.dst, y) + i64(x) * 4;
#pragma unroll
        for (int r = 0; r <= ROWS - BLOCK; ++r, address += params.dst.step) {
            Products down = products[r];
#pragma unroll
            for (int i = 1; i < BLOCK; ++i) down = down + products[r + i];
            Products sums = down;
#pragma unroll
            for (int i = 1; i < BLOCK; ++i) sums = sums + down.from_right(i);
            const f32 response = sums.measured(params.terms);
            if (r < rows) *reinterpret_cast<f32*>(global(address)) = response;
        }
    }

    static DEVICE void run(const CornerParams& params) {
        const i32 block = params.gradients.data ? 1 : params.terms.block, radius = params.terms.radius;
        const u32 strip = blockIdx.x * (CORNER_THREADS / WARP) + warp_id(), down = quotient(strip, params.across);
        const i32 x = (strip - down * params.across.value) * (WARP + 1 - block) + lane_id(), y = down * (ROWS + 1 - block);
        const i32 own = border_index(x - block / 2, params.src.scalars, params.terms.border);
        const i32 wanted = y - block / 2, held = max(min(wanted, params.height - ROWS), 0);
        await_previous_kernel();
        if (y >= params.height) return;
        Column column = radius == 1 ? gradients<1>(params, own, held) : radius == 2 ? gradients<2>(params, own, held) : gradients<3>(params, own, held);
        if (wanted < 0 || wanted + ROWS > params.height) add_border(params, column, held, wanted);
        switch (block) {
            case 2: return respond<2>(params, column, x, y);
            case 3: return respond<3>(params, column, x, y);
            case 4: return respond<4>(params, column, x, y);
            case 5: return respond<5>(params, column, x, y);
            case 6: return respond<6>(params, column, x, y);
            case CORNER_STRIP_BLOCK: return respond<CORNER_STRIP_BLOCK>(params, column, x, y);
        }
#pragma unroll
        for (int r = 0; r < ROWS; ++r)
            if (x < params.dst.scalars && y + r < params.height) reinterpret_cast<float2*>(row_of(params.gradients, y + r))[x] = column[r];
    }
};

// Sums blocks of any size from an image of gradients. Threads sum down a column each, and then along the rows.
struct CornerBlocks {
    static constexpr int ROWS = CORNER_TILE_ROWS, THREADS = CORNER_THREADS;

    static DEVICE Many<Products, ROWS> column_sums(const CornerParams& params, i32 x, i32 top) {
        const i32 block = params.terms.block, rows = block + ROWS - 1;
        Many<Products, ROWS> sums{};
        const auto walk = [&](auto inside) {
#pragma unroll 6
            for (i32 i = 0; i < rows; ++i) {
                const Products own = Products::of(reinterpret_cast<const float2*>(row_of(params.gradients, inside(top + i)))[x]);
#pragma unroll
                for (int r = 0; r < ROWS; ++r)
                    if (is_inside(i - r, block)) sums[r] = sums[r] + own;
            }
        };
        if (top >= 0 && top + rows <= params.height) walk([](i32 y) { return y; });
        else walk([&](i32 y) { return border_index(y, params.height, params.terms.border); });
        return sums;
    }

    static DEVICE void run(const CornerParams& params) {
        __shared__ Products columns[ROWS][THREADS];
        const i32 down = quotient(blockIdx.x, params.across), left = (blockIdx.x - down * params.across.value) * params.tile_width;
        const i32 block = params.terms.block, width = params.dst.scalars, own = threadIdx.x, y = down * ROWS;
        const i32 outputs = min(width - left, params.tile_width), count = outputs + block - 1;
        await_previous_kernel();
        Many<Products, ROWS> sums{};
        for (i32 first = 0; first < count; first += THREADS) {
            const i32 x = border_index(left - block / 2 + min(first + own, count - 1), width, params.terms.border);
            const auto column = column_sums(params, x, y - block / 2);
            __syncthreads();
#pragma unroll
            for (int r = 0; r < ROWS; ++r) columns[r][own] = column[r];
            __syncthreads();
            for (i32 i = max(own - first, 0); i < min(own + block - first, THREADS); ++i) sums = many<ROWS>([&](int r) { return sums[r] + columns[r][i]; });
        }
#pragma unroll
        for (int r = 0; r < ROWS; ++r)
            if (own < outputs && y + r < params.height) reinterpret_cast<f32*>(row_of(params.dst, y + r))[left + own] = sums[r].measured(params.terms);
    }
};
