// Finds stretches of points along the lines of a Hough transform. Twin of hough/segments/.
#pragma once

#include <base/chunk.cuh>

#include "../runs/prefix_sum.cuh"
#include "point_map.cuh"
#include "ranked.cuh"
#include "transform.cuh"

DEVICE float2* normals_of(const SegmentParams& params) { return global(reinterpret_cast<float2*>(params.normals)); }

// A thread has a word of the map, and an angle. It also starts the lists.
struct MapSegmentPoints : Ranked {
    static DEVICE void run(const SegmentParams& params) {
        const u32 own = blockIdx.x * HOUGH_SMALL_THREADS + threadIdx.x;
        await_previous_kernel();
        if (own == 0) Hough::point_count(params.lines) = 0, peak_count(params.ranking) = 0;
        if (own < params.lines.angles) normals_of(params)[own] = {Hough::normal_of(params.lines, own, false), Hough::normal_of(params.lines, own, true)};
        if (own >= params.map.count) return;
        const uint2 corner = corner_of(params.map, own);
        const auto pixels = Chunk<u8, WARP>::load(row_of(params.map.src, corner.y), params.map.src.scalars, corner.x);
        u32 word = 0;
#pragma unroll
        for (int i = 0; i < WARP; ++i) word |= u32(pixels[i] != 0) << i;
        words_of(params.map)[own] = word;
    }
};

// A line as a walk of whole steps along the axis to which it is nearer.
struct Walk {
    bool is_steep;
    // The other coordinate at step 0, and what each step adds.
    f32 start, slope;
    // The image's extent along the walk, and across it.
    i32 length, breadth;

    DEVICE Walk(float2 normal, f32 rho, i32 width, i32 height) : is_steep(fabsf(normal.x) > fabsf(normal.y)) {
        const f32 along = is_steep ? normal.y : normal.x, across = is_steep ? normal.x : normal.y;
        start = rho / across, slope = -along / across, length = is_steep ? height : width, breadth = is_steep ? width : height;
    }

    // The first and the end of steps that include all that are within the image.
    DEVICE int2 steps() const {
        const f32 one = (-2 - start) / slope, other = (f32(breadth) + 1 - start) / slope;
        return {max(__float2int_rz(fminf(one, other)), 0), min(__float2int_rz(fmaxf(one, other)), length - 1) + 1};
    }

    DEVICE int2 pixel(i32 step) const {
        constexpr f32 ROUNDER = 1.5f * WHOLE;
        const i32 across = __float_as_uint(f32(step) * slope + start + ROUNDER) - __float_as_uint(ROUNDER);
        return is_steep ? int2{across, step} : int2{step, across};
    }
};

// A warp follows a line. Its lanes first gather the points of 32 x 32 steps, so that each then has those of 32 in a word.
template <bool WRITES>
struct SegmentFollower : Ranked {
    static constexpr i32 NEVER = -(1 << 30);

    static DEVICE u32 gather(const PointMap& map, const Walk& walk, i32 first, i32 end) {
        constexpr int TOGETHER = 8;
        u32 own = 0;
        for (int turn = 0; turn < WARP && first + turn * WARP < end; turn += TOGETHER) {
            u32 words[TOGETHER];
#pragma unroll
            for (int i = 0; i < TOGETHER; ++i) {
                const int2 pixel = walk.pixel(first + (turn + i) * WARP + lane_id());
                const bool is_inside = u32(pixel.x) < map.src.scalars && u32(pixel.y) < map.height.value;
                words[i] = is_inside ? word_at(map, u32(pixel.x) / WARP, pixel.y) >> u32(pixel.x) % WARP : 0;
            }
#pragma unroll
            for (int i = 0; i < TOGETHER; ++i) {
                const u32 found = __ballot_sync(ALL_LANES, words[i] & 1);
                if (lane_id() == turn + i) own = found;
            }
        }
        return own;
    }

    // The nearest earlier lane's value among those that have one, or else `carried`. That becomes the same for a later lane.
    static DEVICE i32 from_earlier(bool has, i32 value, i32& carried) {
        const u32 all = __ballot_sync(ALL_LANES, has), earlier = all & ((1u << lane_id()) - 1);
        const i32 nearest = __shfl_sync(ALL_LANES, value, 31 - __clz(earlier)), last = __shfl_sync(ALL_LANES, value, 31 - __clz(all));
        const i32 result = earlier ? nearest : carried;
        if (all) carried = last;
        return result;
    }

    // Returns `place` plus the number of segments.
    static DEVICE u32 follow(const SegmentParams& params, const Walk& walk, u32 place) {
        const auto write = [&](u32 place, i32 first, i32 last) {
            if (!WRITES || place >= params.ranking.capacity) return;
            i32* out = global(reinterpret_cast<i32*>(params.ranking.results)) + 4 * place;
            const int2 one = walk.pixel(first), other = walk.pixel(last);
            out[0] = one.x, out[1] = one.y, out[2] = other.x, out[3] = other.y;
        };
        const int2 steps = walk.steps();
        // The ends of the stretch that is open.
        i32 first = 0, last = NEVER;
        for (i32 start = steps.x; start < steps.y; start += WARP * WARP) {
            const u32 points = gather(params.map, walk, start, steps.y);
            const i32 base = start + lane_id() * WARP, before = from_earlier(points, base + 31 - __clz(points), last);

            // A point opens a stretch unless another is within the gap behind it. It then closes the one before.
            u32 near = points << 1;
            for (i32 covered = 1; covered <= min(params.max_gap, WARP - 1); covered *= 2) near |= near << min(covered, params.max_gap + 1 - covered);
            u32 opening = points & ~near;
            if (base + __ffs(points) - 1 - before <= params.max_gap + 1) opening &= opening - 1;
            const i32 opened = from_earlier(opening, base + 31 - __clz(opening), first);
            const auto each_closed = [&](auto work) {
                i32 from = opened;
                for (u32 left = opening; left; left &= left - 1) {
                    const u32 earlier = points & ((left & -left) - 1);
                    const i32 to = earlier ? base + 31 - __clz(earlier) : before;
                    if (to - from >= params.min_length) work(from, to);
                    from = base + __ffs(left) - 1;
                }
            };
            u32 count = 0;
            each_closed([&](i32, i32) { ++count; });
            if (!__any_sync(ALL_LANES, count)) continue;
            const u32 through = sum_through_lane(count);
            if constexpr (WRITES) each_closed([&, next = place + through - count](i32 from, i32 to) mutable { write(next++, from, to); });
            place += __shfl_sync(ALL_LANES, through, WARP - 1);
        }
        if (last - first < params.min_length) return place;
        if (lane_id() == 0) write(place, first, last);
        return place + 1;
    }

    static DEVICE void run(const SegmentParams& params) {
        const Ranking& ranking = params.ranking;
        await_previous_kernel();
        for (u32 peak = blockIdx.x * WARPS + warp_id(), all = peak_count(ranking); peak < all; peak += gridDim.x * WARPS) {
            const u32 place = WRITES ? places(ranking)[peak] : 0;
            if (place == NO_PLACE) continue;
            const uint2 cell = place_of(ranking, sorted(ranking)[peak]);
            const Walk walk(normals_of(params)[cell.y], i32(cell.x) - params.lines.base_bin, params.map.src.scalars, params.map.height.value);
            const u32 count = follow(params, walk, place);
            if (!WRITES && lane_id() == 0) places(ranking)[peak] = count;
        }
    }
};

struct CountSegments : SegmentFollower<false> {};
struct WriteSegments : SegmentFollower<true> {};
