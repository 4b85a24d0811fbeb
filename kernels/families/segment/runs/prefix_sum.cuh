// Sums over the threads of a block.
#pragma once

#include <base/common.cuh>

struct PrefixSum {
    // Of the earlier threads' values, and of all.
    u32 before, total;
};

// Of this lane's value and the earlier ones'. The whole warp calls it.
DEVICE u32 sum_through_lane(u32 value) {
    u32 through = value;
#pragma unroll
    for (int distance = 1; distance < WARP; distance *= 2) {
        const u32 earlier = __shfl_up_sync(ALL_LANES, through, distance);
        if (lane_id() >= distance) through += earlier;
    }
    return through;
}

// The whole block calls it. A barrier must come between two calls.
template <int THREADS>
DEVICE PrefixSum prefix_sum(u32 value) {
    __shared__ u32 of_warp[THREADS / WARP];
    const u32 through = sum_through_lane(value);
    const int warp = warp_id();
    if (lane_id() == WARP - 1) of_warp[warp] = through;
    __syncthreads();
    PrefixSum sum{through - value, 0};
#pragma unroll
    for (int other = 0; other < THREADS / WARP; ++other) {
        sum.total += of_warp[other];
        if (other < warp) sum.before += of_warp[other];
    }
    return sum;
}
