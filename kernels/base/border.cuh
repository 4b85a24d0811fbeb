// The border rules. Twin of border.rs.
#pragma once

#include <declared/base/border.cuh>

#include "common.cuh"

// Not inlined: few threads get here, and the 64-bit remainder is long.
static __device__ __noinline__ i32 fold_into(i32 i, i32 size, Border border) {
    const i64 period = border == Border::Wrap ? size : border == Border::Reflect ? 2LL * size : max(2LL * size - 2, 1LL);
    i64 folded = i >= -period && i < period ? i : i % period;
    if (folded < 0) folded += period;
    return folded < size ? folded : period - folded - (border == Border::Reflect);
}

DEVICE bool is_inside(i32 i, i32 size) { return u32(i) < u32(size); }

// The coordinate in [0, size) that stands for `i`. A constant border gets the nearest one, so that
// loads need no test and the constant can replace their values afterwards.
DEVICE i32 border_index(i32 i, i32 size, Border border) {
    if (border > Border::Replicate && !is_inside(i, size)) return fold_into(i, size, border);
    return min(max(i, 0), size - 1);
}
