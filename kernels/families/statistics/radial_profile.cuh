// The pixels' count, mean and deviation at each distance from a centre. Twin of radial_profile/.
//
// A ring's threads find its pixels, and not each pixel its ring. So there are no atomics and no scratch memory, and the
// sums have a fixed order.
#pragma once

#include <declared/statistics/radial_profile.cuh>
#include <loops/reduce/compensated.cuh>

// Distances from one of the values keep the digits of a small deviation.
struct RingMoments {
    f64 sum, squares, pivot;
    u64 count;

    DEVICE void add(f32 value) {
        if (count++ == 0 && isfinite(value)) pivot = value;
        const f64 distance = value - pivot;
        sum += distance, squares = fma(distance, distance, squares);
    }

    DEVICE void merge(const RingMoments& other) {
        if (count == 0) pivot = other.pivot;
        const f64 shift = other.pivot - pivot, shifted = other.sum + other.count * shift;
        sum += shifted, squares += other.squares + shift * (other.sum + shifted), count += other.count;
    }
};

// The same without f64, for values that are neither huge nor tiny.
struct NarrowRingMoments {
    Term sum, squares;
    f32 pivot = 0;
    u64 count = 0;

    DEVICE void add(f32 value) {
        if (count++ == 0) pivot = value;
        const Compensated distance = Compensated::sum(value, -pivot);
        sum = (sum + Term{distance}).normalised(), squares = (squares + Term::square(distance)).normalised();
    }
};

struct RadialProfile {
    static constexpr int ROWS = PROFILE_THREADS / PROFILE_RINGS, WARPS = PROFILE_THREADS / WARP;
    // Pixels of a run that are loaded before any is used. Most runs have no more.
    static constexpr int AHEAD = 3;

    // The least squared distance that is in this ring or beyond it.
    static DEVICE f32 inner_edge(u32 ring) {
        if (ring == 0) return 0;
        const auto reaches = [&](u32 bits) { return sqrtf(__uint_as_float(bits)) >= ring; };
        u32 bits = __float_as_uint(f32(ring) * ring);
        while (reaches(bits - 1)) --bits;
        while (!reaches(bits)) ++bits;
        return __uint_as_float(bits);
    }

    // Adds the ring's two runs in row `y`. Each starts at the inner edge, and goes outwards.
    static DEVICE void add_row(const ProfileParams& params, i32 y, f32 inner, f32 outer, auto& moments) {
        const Rings& rings = params.rings;
        const f32 dy = y - rings.centre[1], shift = rings.shear * dy, rise = rings.down * dy, least = rise * rise;
        if (!(least < outer)) return;
        const i32 width = params.src.scalars;
        const f32* row = reinterpret_cast<const f32*>(row_of(params.src, y));
        const auto run_at = [&](i32 x) { return fmaf(rings.across, x - rings.centre[0], shift); };
        const auto is_within = [&](i32 x) { return u32(x) < u32(width) && fmaf(run_at(x), run_at(x), least) < outer; };
        const f32 gap = fmaxf(inner - least, 0), reach = gap * rsqrtf(gap + 1e-30f);

        i32 xs[2], counts[2] = {};
        f32 values[2][AHEAD];
#pragma unroll
        for (int side = 0; side < 2; ++side) {
            const i32 way = side ? 1 : -1;
            // Whether a pixel is right of the edge. That changes once along the row, near where the formula says.
            const auto is_past = [&](i32 x) {
                const f32 run = run_at(x);
                const bool is_out = fmaf(run, run, least) >= inner;
                return side ? run >= 0 && is_out : run >= 0 || !is_out;
            };
            i32 x = min(max(__float2int_ru(rings.centre[0] + __fdividef(way * reach - shift, rings.across)), 0), width);
            while (x > 0 && is_past(x - 1)) --x;
            while (x < width && !is_past(x)) ++x;
            xs[side] = x - !side;
#pragma unroll
            for (int i = 0; i < AHEAD; ++i)
                if (is_within(xs[side] + i * way)) values[side][i] = row[xs[side] + i * way], ++counts[side];
        }
#pragma unroll
        for (int side = 0; side < 2; ++side) {
            const i32 way = side ? 1 : -1;
#pragma unroll
            for (int i = 0; i < AHEAD; ++i)
                if (i < counts[side]) moments.add(values[side][i]);
            if (counts[side] < AHEAD) continue;
            for (i32 x = xs[side] + AHEAD * way; is_within(x); x += way) moments.add(row[x]);
        }
    }

    static DEVICE void run(const ProfileParams& params) {
        // The outer rings are mostly the longer, so they start first.
        const u32 own = threadIdx.x % PROFILE_RINGS, first = (gridDim.x - 1 - blockIdx.x) * PROFILE_RINGS, ring = first + own;
        const f32 inner = inner_edge(ring), outer = inner_edge(ring + 1);
        const f32 reach = (first + PROFILE_RINGS) / params.rings.down, margin = 1 + 1e-6f * (reach + fabsf(params.rings.centre[1]));
        const u32 top = max(__float2int_rd(params.rings.centre[1] - reach - margin), 0);
        const u32 bottom = min(max(__float2int_ru(params.rings.centre[1] + reach + margin), 0), params.height);
        await_previous_kernel();
        const auto add_rows = [&](auto& moments) {
            for (u32 y = top + threadIdx.x / PROFILE_RINGS; y < bottom; y += ROWS) add_row(params, y, inner, outer, moments);
        };
        RingMoments moments = {};
        NarrowRingMoments narrow;
        if (!HAS_FAST_F64) add_rows(narrow);
        if (HAS_FAST_F64 || !narrow.squares.is_sound()) add_rows(moments);
        else moments = {narrow.sum.value.widened(), narrow.squares.value.widened(), narrow.pivot, narrow.count};

#pragma unroll
        for (int distance = WARP / 2; distance >= PROFILE_RINGS; distance /= 2) moments.merge(shuffle_down(moments, distance));
        __shared__ RingMoments warp_moments[PROFILE_RINGS][WARPS];
        const u32 warp = threadIdx.x / WARP;
        if (lane_id() < PROFILE_RINGS) warp_moments[own][warp] = moments;
        __syncthreads();
        if (warp >= PROFILE_RINGS || first + warp >= params.count) return;
        moments = merge_warp(lane_id() < WARPS ? warp_moments[warp][lane_id()] : RingMoments{});
        if (lane_id()) return;
        const f64 count = max(moments.count, u64(1)), variance = (moments.squares - moments.sum * moments.sum / count) / count;
        *reinterpret_cast<i32*>(row_of(params.outputs[0], first + warp)) = min(moments.count, u64(highest<i32>));
        *reinterpret_cast<f32*>(row_of(params.outputs[1], first + warp)) = moments.pivot + moments.sum / count;
        *reinterpret_cast<f32*>(row_of(params.outputs[2], first + warp)) = variance < 0 ? 0 : sqrt(variance);
    }
};
