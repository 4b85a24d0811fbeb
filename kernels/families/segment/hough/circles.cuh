// Finds circles by votes along the gradients of edges, in the order of its launches. Twin of hough/circles/.
#pragma once

#include "point_map.cuh"
#include "ranked.cuh"

DEVICE u32* squares_of(const CircleParams& params) { return global(reinterpret_cast<u32*>(params.squares)); }

// The squares follow the votes, and the keys follow them. Each part starts on 16 bytes.
struct ClearCentres : Ranked {
    static DEVICE void run(const CircleParams& params) {
        const u32 own = blockIdx.x * HOUGH_SMALL_THREADS + threadIdx.x, count = (params.ranking.keys - params.ranking.votes) / sizeof(uint4);
        await_previous_kernel();
        if (own == 0) peak_count(params.ranking) = 0;
        for (u32 i = own; i < count; i += gridDim.x * HOUGH_SMALL_THREADS) reinterpret_cast<uint4*>(cells(params.ranking))[i] = {};
    }
};

// A warp makes a word of the map. Each lane finds a pixel's direction, and then they share each point's radii.
struct VoteForCentres : Ranked {
    // Sobel's, with a replicated border.
    static DEVICE int2 gradient(const CircleParams& params, i32 x, i32 y) {
        const i32 left = max(x - 1, 0), right = min(x + 1, i32(params.image.scalars) - 1);
        const u8 *above = row_of(params.image, max(y - 1, 0)), *own = row_of(params.image, y);
        const u8* below = row_of(params.image, min(y + 1, i32(params.map.height.value) - 1));
        const i32 falling = below[right] - above[left], rising = above[right] - below[left];
        return {falling + rising + 2 * (own[right] - own[left]), falling - rising + 2 * (below[x] - above[x])};
    }

    static DEVICE void run(const CircleParams& params) {
        const Ranking& ranking = params.ranking;
        const u32 word = blockIdx.x * WARPS + warp_id();
        await_previous_kernel();
        if (word >= params.map.count) return;
        const uint2 corner = corner_of(params.map, word);
        const u32 x = corner.x + lane_id();
        const bool is_point = x < params.map.src.scalars && row_of(params.map.src, corner.y)[x];
        const u32 points = __ballot_sync(ALL_LANES, is_point);
        if (lane_id() == 0) words_of(params.map)[word] = points;
        if (!points) return;

        const int2 slope = is_point ? gradient(params, x, corner.y) : int2{};
        const auto fixed = [&](f32 pixels) { return pixels * params.scale * (1 << CELL_FRACTION_BITS); };
        const f32 length = sqrtf(max(slope.x * slope.x + slope.y * slope.y, 1));
        const i32 own_x = __float2int_rn(fixed(x)), from_y = __float2int_rn(fixed(corner.y));
        const int2 own_step{__float2int_rn(fixed(slope.x) / length), __float2int_rn(fixed(slope.y) / length)};
        const i32 radii = params.max_radius + 1 - params.min_radius;
        for (u32 left = __ballot_sync(ALL_LANES, slope.x | slope.y); left; left &= left - 1) {
            const auto of_point = [&](i32 value) { return __shfl_sync(ALL_LANES, value, __ffs(left) - 1); };
            const i32 from_x = of_point(own_x), step_x = of_point(own_step.x), step_y = of_point(own_step.y);
            for (i32 i = lane_id(); i < 2 * radii; i += WARP) {
                const i32 radius = i < radii ? params.min_radius + i : radii - i - params.min_radius;
                const u32 column = (from_x + radius * step_x) >> CELL_FRACTION_BITS, row = (from_y + radius * step_y) >> CELL_FRACTION_BITS;
                if (column < ranking.columns.value && row < ranking.rows) atomicAdd(cells(ranking) + row * ranking.columns.value + column, 1);
            }
        }
    }
};

// One block drops each centre that is too near an earlier one that is kept, and closes the gaps in the list. A thread has a
// centre of each batch. It looks at those of earlier batches in the squares, and then the warps settle their own in turn.
struct SpaceCentres : Ranked {
    static DEVICE bool is_near(const CircleParams& params, float2 a, float2 b) { return (a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y) < params.least_square; }

    static DEVICE float2 centre_of(const Ranking& ranking, u32 cell) {
        const uint2 place = place_of(ranking, cell);
        return {f32(place.x), f32(place.y)};
    }

    static DEVICE bool is_free(const CircleParams& params, float2 own, uint2 square) {
        // No reach is longer.
        constexpr int REACH = 2;
        bool is_free = true;
#pragma unroll
        for (int i = 0; i < (2 * REACH + 1) * (2 * REACH + 1); ++i) {
            const u32 column = square.x + i % (2 * REACH + 1) - REACH, row = square.y + i / (2 * REACH + 1) - REACH;
            const u32 other = column < params.squares_across && row < params.squares_down ? squares_of(params)[row * params.squares_across + column] : 0;
            is_free &= !other || !is_near(params, own, centre_of(params.ranking, other - 1));
        }
        return is_free;
    }

    static DEVICE void run(const CircleParams& params) {
        // The batch's centres that are kept, how many there are after each warp's turn, and the warps that may keep any.
        __shared__ float2 kept[HOUGH_THREADS];
        __shared__ u32 ends[WARP], is_wanted[WARP];
        const Ranking& ranking = params.ranking;
        const int warp = warp_id();
        await_previous_kernel();
        const u32 all = peak_count(ranking);
        u32 total = 0;
        for (u32 first = 0; first < all; first += HOUGH_THREADS) {
            const u32 cell = first + threadIdx.x < all ? sorted(ranking)[first + threadIdx.x] : 0;
            const float2 own = centre_of(ranking, cell);
            const uint2 square{u32(own.x) / params.square_side, u32(own.y) / params.square_side};
            bool is_alive = first + threadIdx.x < all && is_free(params, own, square);
            const bool has_any = __any_sync(ALL_LANES, is_alive);
            if (lane_id() == 0) is_wanted[warp] = has_any;
            __syncthreads();
            u32 count = 0;
            for (u32 turns = __ballot_sync(ALL_LANES, is_wanted[lane_id()]); turns; turns &= turns - 1) {
                const int turn = __ffs(turns) - 1;
                if (warp == turn) {
                    u32 alive = __ballot_sync(ALL_LANES, is_alive);
                    for (u32 left = alive; left; left &= (left - 1) & alive) {
                        const int lane = __ffs(left) - 1;
                        const float2 other{__shfl_sync(ALL_LANES, own.x, lane), __shfl_sync(ALL_LANES, own.y, lane)};
                        alive &= ~__ballot_sync(ALL_LANES, lane_id() > lane && is_near(params, own, other));
                    }
                    if (alive >> lane_id() & 1) {
                        const u32 place = count + __popc(alive & ((1u << lane_id()) - 1));
                        kept[place] = own, sorted(ranking)[total + place] = cell;
                        squares_of(params)[square.y * params.squares_across + square.x] = cell + 1;
                    }
                    if (lane_id() == 0) ends[turn] = count + __popc(alive);
                }
                __syncthreads();
                const u32 end = ends[turn];
                if (warp > turn && is_alive)
                    for (u32 i = count; i < end; ++i) is_alive &= !is_near(params, own, kept[i]);
                count = end;
            }
            total += count;
            __syncthreads();
        }
        if (threadIdx.x == 0 && all) peak_count(ranking) = total;
    }
};

// A block counts the points at each distance from a centre.
template <bool WRITES>
struct RadiusFinder : Ranked {
    // The counts have a zero on either side.
    static DEVICE void count_radii(const CircleParams& params, float2 centre, u32* counts) {
        const f32 least = params.min_radius, greatest = params.max_radius, reach = greatest + 1;
        const auto within = [](f32 place, u32 side) { return min(__float2uint_rz(place), side - 1); };
        const u32 width = params.map.src.scalars, height = params.map.height.value;
        const u32 left = within(centre.x - reach, width) / WARP, strips = within(centre.x + reach, width) / WARP + 1 - left;
        const u32 top = within(centre.y - reach, height), rows = within(centre.y + reach, height) + 1 - top;
        for (u32 i = threadIdx.x; i < strips * rows; i += HOUGH_SMALL_THREADS) {
            const u32 strip = left + i / rows, y = top + i % rows;
            const f32 down = centre.y - f32(y);
            for (u32 points = word_at(params.map, strip, y); points; points &= points - 1) {
                const f32 across = centre.x - f32(strip * WARP + __ffs(points) - 1), radius = sqrtf(across * across + down * down);
                if (radius >= least && radius <= greatest) atomicAdd(counts + 1 + __float2int_rn(radius - least), 1);
            }
        }
    }

    static DEVICE void run(const CircleParams& params) {
        __shared__ u32 counts[MOST_RADII + 2];
        const Ranking& ranking = params.ranking;
        const u32 radii = params.max_radius + 1 - params.min_radius;
        const auto is_peak = [&](u32 i) { return counts[i + 1] >= params.radius_threshold && counts[i + 1] > counts[i] && counts[i + 1] >= counts[i + 2]; };
        await_previous_kernel();
        for (u32 peak = blockIdx.x, all = peak_count(ranking); peak < all; peak += gridDim.x) {
            const u32 first = WRITES ? places(ranking)[peak] : 0;
            if (first == NO_PLACE) continue;
            const uint2 cell = place_of(ranking, sorted(ranking)[peak]);
            const float2 centre{(f32(cell.x) + 0.5f) * params.step, (f32(cell.y) + 0.5f) * params.step};
            for (u32 i = threadIdx.x; i < radii + 2; i += HOUGH_SMALL_THREADS) counts[i] = 0;
            __syncthreads();
            count_radii(params, centre, counts);
            __syncthreads();
            if constexpr (WRITES) {
                for (u32 i = threadIdx.x; i < radii; i += HOUGH_SMALL_THREADS) {
                    if (!is_peak(i)) continue;
                    u32 place = first;
                    for (u32 other = 0; other < radii; ++other) place += counts[other + 1] + (other < i) > counts[i + 1] && is_peak(other);
                    if (place >= ranking.capacity) continue;
                    f32* out = global(reinterpret_cast<f32*>(ranking.results)) + 3 * place;
                    out[0] = centre.x, out[1] = centre.y, out[2] = params.min_radius + i32(i);
                }
                __syncthreads();
            } else {
                u32 count = 0;
                for (u32 i = threadIdx.x; i - threadIdx.x < radii; i += HOUGH_SMALL_THREADS) count += __syncthreads_count(i < radii && is_peak(i));
                if (threadIdx.x == 0) places(ranking)[peak] = count;
            }
        }
    }
};

struct CountCircles : RadiusFinder<false> {};
struct WriteCircles : RadiusFinder<true> {};
