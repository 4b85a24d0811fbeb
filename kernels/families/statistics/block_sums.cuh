// Running sums across a block's threads.
#pragma once

#include <base/common.cuh>

template <class T>
struct BlockSums {
    // Of the threads before this one, and of all.
    T before, all;
};

// All threads call it, and they are whole warps.
template <class T>
DEVICE BlockSums<T> sum_across_block(T own) {
    __shared__ T of_warps[WARP];
    const auto running = [](T sum) {
#pragma unroll
        for (int distance = 1; distance < WARP; distance *= 2) {
            const T earlier = __shfl_up_sync(ALL_LANES, sum, distance);
            if (lane_id() >= distance) sum += earlier;
        }
        return sum;
    };
    const u32 warp = threadIdx.x / WARP;
    const T in_warp = running(own);
    if (lane_id() == WARP - 1) of_warps[warp] = in_warp;
    __syncthreads();
    const T of_warp = lane_id() < blockDim.x / WARP ? of_warps[lane_id()] : 0, warps = running(of_warp);
    // The next call may then overwrite them.
    __syncthreads();
    return {__shfl_sync(ALL_LANES, warps - of_warp, warp) + in_warp - own, __shfl_sync(ALL_LANES, warps, WARP - 1)};
}
