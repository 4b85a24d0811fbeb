// What the operations on complex elements share.
#pragma once

#include <base/common.cuh>

// A sum of two products of i32s. It reaches 2^63 but not -2^63, so its sign is kept apart.
struct ProductSum {
    bool negative;
    u64 magnitude;

    DEVICE ProductSum(i64 first, i64 second) {
        const u64 sum = u64(first) + u64(second);
        negative = sum > u64(1) << 63;
        magnitude = negative ? 0 - sum : sum;
    }
};
