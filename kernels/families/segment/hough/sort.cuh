// Orders keys that no two share. Blocks sort runs of them, and a key's place is then the number below it in all runs.
#pragma once

#include <base/common.cuh>
#include <declared/segment/hough.cuh>

// Bitonic, with every comparison rising, so that the keys which the count lacks of a power of two need no place.
DEVICE void sort_in_block(u64* keys, u32 count) {
    for (u32 run = 1; run < count; run *= 2) {
        for (u32 apart = run; apart > 0; apart /= 2) {
            for (u32 pair = threadIdx.x, i; (i = 2 * pair - (pair & (apart - 1))) < count; pair += HOUGH_THREADS) {
                const u32 other = i ^ (apart == run ? 2 * run - 1 : apart);
                if (other >= count) continue;
                const u64 lower = keys[i], upper = keys[other];
                if (lower > upper) keys[i] = upper, keys[other] = lower;
            }
            // Until pairs are more than 32 apart, a warp keeps to its own 64 keys.
            if (apart > WARP || (apart == 1 && run >= WARP)) __syncthreads();
            else __syncwarp();
        }
    }
    __syncthreads();
}

DEVICE u32 keys_below(u64 key, const u64* run, u32 count) {
    u32 low = 0;
    while (low < count) {
        const u32 middle = (low + count) / 2;
        if (run[middle] < key) low = middle + 1;
        else count = middle;
    }
    return low;
}

DEVICE u32 sum_over_warp(u32 sum) {
    for (int apart = WARP / 2; apart > 0; apart /= 2) sum += __shfl_xor_sync(ALL_LANES, sum, apart);
    return sum;
}
