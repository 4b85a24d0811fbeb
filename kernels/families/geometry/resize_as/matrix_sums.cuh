// Products of matrices of bytes, on the tensor cores.
#pragma once

#include <base/matrices.cuh>
#include <base/common.cuh>

// A lane's part of 16 x 8 sums: columns `lane % 4 * 2` and the next, in row `lane / 4` and in that eight below.
struct MatrixSums {
    u32 values[4];

    // Adds 16 x 16 signed bytes times 16 x 8 unsigned ones.
    DEVICE MatrixSums plus(uint2 weights, u32 bytes) const {
        MatrixSums sums = *this;
        auto& [a, b, c, d] = sums.values;
#if __CUDA_ARCH__ >= 800
        asm("mma.sync.aligned.m16n8k16.row.col.s32.s8.u8.s32 {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
            : "+r"(a), "+r"(b), "+r"(c), "+r"(d)
            : "r"(weights.x), "r"(weights.y), "r"(bytes));
#else
        asm("mma.sync.aligned.m8n8k16.row.col.s32.s8.u8.s32 {%0, %1}, {%2}, {%3}, {%0, %1};" : "+r"(a), "+r"(b) : "r"(weights.x), "r"(bytes));
        asm("mma.sync.aligned.m8n8k16.row.col.s32.s8.u8.s32 {%0, %1}, {%2}, {%3}, {%0, %1};" : "+r"(c), "+r"(d) : "r"(weights.y), "r"(bytes));
#endif
        return sums;
    }

    // Two of those products.
    DEVICE MatrixSums plus(uint4 weights, uint2 bytes) const {
        MatrixSums sums = *this;
        add_byte_product<true, false>(sums.values, sums.values + 2, weights, bytes);
        return sums;
    }

    // Adds products that are worth 256^place. `plus_products` adds them to the sums that it is given.
    DEVICE void add(int place, auto plus_products) {
        if (place == 0) {
            *this = plus_products(*this);
            return;
        }
        const MatrixSums part = plus_products(MatrixSums{});
#pragma unroll
        for (int i = 0; i < 4; ++i) values[i] += part.values[i] << 8 * place;
    }

    DEVICE void add(int place, auto weights, auto bytes) {
        add(place, [&](MatrixSums sums) { return sums.plus(weights, bytes); });
    }
};

// For each channel. After the first pass they are the even lines and the odd, and after the second two halves of the square.
template <int C>
struct SquareSums {
    MatrixSums halves[C][2];

    DEVICE explicit SquareSums(u32 start) {
#pragma unroll
        for (int i = 0; i < 8 * C; ++i) (*this)[i] = start;
    }

    DEVICE u32& operator[](int i) { return halves[i / 8][i / 4 % 2].values[i % 4]; }
};
