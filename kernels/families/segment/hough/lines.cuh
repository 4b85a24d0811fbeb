// Hough's transform for lines, in the order of its launches. Twin of hough/.
#pragma once

#include <base/chunk.cuh>

#include "sort.cuh"
#include "transform.cuh"

struct HoughStart : Hough {
    static DEVICE void run(const HoughParams& params) {
        await_previous_kernel();
        point_count(params) = 0;
    }
};

// A thread lists the points in a run of a row.
struct HoughCollect : Hough {
    static DEVICE void run(const HoughParams& params) {
        __shared__ u32 in_block, block_start;
        const u32 run = blockIdx.x * HOUGH_SMALL_THREADS + threadIdx.x, y = quotient(run, params.runs), x = (run - y * params.runs.value) * HOUGH_RUN;
        if (threadIdx.x == 0) in_block = 0;
        await_previous_kernel();
        u32 found = 0;
        if (y < params.height) {
            const auto pixels = Chunk<u8, HOUGH_RUN>::load(row_of(params.src, y), params.src.scalars, x);
            for (u32 i = 0; i < HOUGH_RUN; ++i) found |= u32(pixels[i] >= params.choices.least_value) << i;
            found &= (1u << min(params.src.scalars - x, HOUGH_RUN)) - 1;
        }
        __syncthreads();
        const u32 place = found ? atomicAdd(&in_block, __popc(found)) : 0;
        __syncthreads();
        if (threadIdx.x == 0 && in_block) block_start = atomicAdd(&point_count(params), in_block);
        __syncthreads();
        if (!found) return;
        u32* point = global(reinterpret_cast<u32*>(params.points)) + block_start + place;
        for (; found; found &= found - 1) *point++ = (y << params.column_bits) + x + __ffs(found) - 1;
    }
};

// A block counts all points into a window of one angle's bins.
struct HoughVote : Hough {
    static DEVICE void run(const HoughParams& params) {
        __shared__ u32 counts[HOUGH_WINDOW];
        __shared__ f32 normal[2];
        const u32 angle = blockIdx.x % params.angles, first = blockIdx.x / params.angles * HOUGH_WINDOW, bins = min(params.bins - first, HOUGH_WINDOW);
        for (u32 bin = threadIdx.x; bin < bins; bin += HOUGH_THREADS) counts[bin] = 0;
        if (threadIdx.x < 2) normal[threadIdx.x] = normal_of(params, angle, threadIdx.x);
        await_previous_kernel();
        __syncthreads();

        const f32 zero = is_in_radians(params) ? params.base_bin : 0, across = normal[0], down = normal[1], last = f32(params.bins - 1) - zero;
        const auto vote_all = [&](auto to_whole) {
            const auto vote = [&](u32 point) {
                const f32 x = i32(point & ((1u << params.column_bits) - 1)) - params.origin[0], y = i32(point >> params.column_bits) - params.origin[1];
                const f32 place = fminf(fmaxf(x * across + y * down + params.bias, -zero), last);
                const u32 bin = __float_as_uint(to_whole(place)) - (__float_as_uint(WHOLE) + first);
                if (bin < bins) atomicAdd(&counts[bin], 1);
            };
            const u32 *points = global(reinterpret_cast<const u32*>(params.points)), count = point_count(params);
#pragma unroll 2
            for (u32 i = threadIdx.x; i < count / 4; i += HOUGH_THREADS) {
                const uint4 four = reinterpret_cast<const uint4*>(points)[i];
                for (const u32 point : {four.x, four.y, four.z, four.w}) vote(point);
            }
            if (threadIdx.x < count % 4) vote(points[count - 1 - threadIdx.x]);
        };
        if (is_in_radians(params)) vote_all([&](f32 place) { return place + (WHOLE + zero); });
        else vote_all([](f32 place) { return __fadd_rd(place, WHOLE); });
        __syncthreads();
        for (u32 bin = threadIdx.x; bin < bins; bin += HOUGH_THREADS) votes(params, angle)[first + bin] = counts[bin];
    }
};

// A block lists one angle's peaks, and sorts them.
struct HoughPeaks : Hough {
    static DEVICE bool is_peak(const HoughParams& params, i32 angle, i32 bin, u32 own) {
        const i32 radius = params.choices.peak_radius, left = max(bin - radius, 0), right = min(bin + radius, i32(params.bins) - 1);
        const i32 top = max(angle - radius, 0), bottom = min(angle + radius, i32(params.angles) - 1);
        if (is_in_radians(params)) {
            bool stays = true;
            for (i32 rival = left; rival <= right; ++rival) stays &= own >= votes(params, angle)[rival] + (rival < bin);
            for (i32 rival = top; rival <= bottom; ++rival) stays &= own >= votes(params, rival)[bin] + (rival < angle);
            return stays;
        }
        const auto most_at = [&](i32 other) {
            u32 most = 0;
            for (i32 rival = left; rival <= right; ++rival) most = max(most, votes(params, other)[rival]);
            return most;
        };
        u32 most = most_at(angle);
        if (most > own) return false;
        for (i32 other = top; other <= bottom; ++other) most = max(most, most_at(other));
        return most == own;
    }

    static DEVICE void run(const HoughParams& params) {
        __shared__ u64 few[SORTED_RUN];
        __shared__ u32 count;
        const auto is_within = [](f32 value, const f32 (&range)[2]) { return value >= range[0] && value <= range[1]; };
        const u32 angle = blockIdx.x, bins = is_within(theta(params, angle), params.choices.theta_range) ? params.bins : 0;
        u64* keys = peaks(params, angle);
        if (threadIdx.x == 0) count = 0;
        await_previous_kernel();
        __syncthreads();
        for (u32 bin = threadIdx.x; bin < bins; bin += HOUGH_THREADS) {
            const u32 own = votes(params, angle)[bin];
            if (own < params.choices.threshold || !is_within(rho(params, bin), params.choices.rho_range) || !is_peak(params, angle, bin, own)) continue;
            const u32 place = atomicAdd(&count, 1);
            keys[place] = u64(~own) << 32 | (angle * params.bins + bin);
            if (place < SORTED_RUN) few[place] = keys[place];
        }
        __syncthreads();
        if (threadIdx.x == 0) totals(params)[angle] = count;
        if (count > SORTED_RUN) return sort_in_block(keys, count);
        sort_in_block(few, count);
        for (u32 i = threadIdx.x; i < count; i += HOUGH_THREADS) keys[i] = few[i];
    }
};

// A warp finds a peak's place among all lines, by counting the keys before it in each angle's list.
struct HoughOrder : Hough {
    static constexpr u32 WARPS = HOUGH_SMALL_THREADS / WARP;

    static DEVICE u32 keys_before(const HoughParams& params, u64 key) {
        u32 sum = 0;
        for (u32 angle = lane_id(); angle < params.angles; angle += WARP) sum += keys_below(key, peaks(params, angle), totals(params)[angle]);
        return sum_over_warp(sum);
    }

    static DEVICE void run(const HoughParams& params) {
        const u32 angle = blockIdx.x % params.angles, first = blockIdx.x / params.angles * WARPS + warp_id();
        await_previous_kernel();
        if (blockIdx.x == gridDim.x - 1 && warp_id() == WARPS - 1) {
            const u32 count = min(keys_before(params, ~u64(0)), params.capacity);
            if (lane_id() == 0) *global(reinterpret_cast<u32*>(params.count)) = count;
        }
        for (u32 i = first; i < totals(params)[angle]; i += HOUGH_ORDER_BLOCKS * WARPS) {
            const u64 key = peaks(params, angle)[i];
            const u32 place = keys_before(params, key);
            if (place >= params.capacity) return;
            if (lane_id() < 2) global(reinterpret_cast<f32*>(params.lines))[2 * place + lane_id()] = lane_id() == 0 ? rho(params, u32(key) - angle * params.bins) : theta(params, angle);
            if (lane_id() == 0 && params.line_votes) global(reinterpret_cast<u32*>(params.line_votes))[place] = ~key >> 32;
        }
    }
};
