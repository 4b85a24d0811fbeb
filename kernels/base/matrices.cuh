// Products of byte matrices on the integer tensor cores. They are exact.
#pragma once

#include "common.cuh"

// A warp adds 16 x 32 bytes times 32 x 8 bytes to its sums, of which a lane has two in each of two rows. The words are laid
// out as PTX's `mma.m16n8k32` has them.
template <bool IS_LEFT_SIGNED, bool IS_RIGHT_SIGNED>
DEVICE void add_byte_product(auto* upper, auto* lower, uint4 left, uint2 right) {
#if __CUDA_ARCH__ >= 800
#define MULTIPLY(types)                                                                                                       \
    asm("mma.sync.aligned.m16n8k32.row.col.s32." types ".s32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};" \
        : "+r"(upper[0]), "+r"(upper[1]), "+r"(lower[0]), "+r"(lower[1])                                                      \
        : "r"(left.x), "r"(left.y), "r"(left.z), "r"(left.w), "r"(right.x), "r"(right.y))
#else
    const u32 quarters[] = {left.x, left.y, left.z, left.w};
#define MULTIPLY(types)                                                                          \
    for (int i = 0; i < 4; ++i)                                                                  \
    asm("mma.sync.aligned.m8n8k16.row.col.s32." types ".s32 {%0, %1}, {%2}, {%3}, {%0, %1};"     \
        : "+r"((i % 2 ? lower : upper)[0]), "+r"((i % 2 ? lower : upper)[1])                     \
        : "r"(quarters[i]), "r"(i < 2 ? right.x : right.y))
#endif
    if constexpr (IS_LEFT_SIGNED && IS_RIGHT_SIGNED) MULTIPLY("s8.s8");
    else if constexpr (IS_LEFT_SIGNED) MULTIPLY("s8.u8");
    else if constexpr (IS_RIGHT_SIGNED) MULTIPLY("u8.s8");
    else MULTIPLY("u8.u8");
#undef MULTIPLY
}
