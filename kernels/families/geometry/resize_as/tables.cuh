// The entries of a table of taps for the tensor cores.
#pragma once

#include <declared/geometry/resize_as.cuh>

#include "../resize/tables.cuh"

// Source pixels that a thread holds for one product of the first pass, and of the second.
constexpr int FIRST_RUN = 8, SECOND_RUN = 4;

// The weights of MATRIX_SIDE outputs, as a matrix with a row for each of them and a column for each source pixel.
// That follows it, in steps of four runs. A step has a matrix for each signed byte of the weights, in the order in which
// the lanes give it to the tensor cores.
struct alignas(16) MatrixTaps {
    // The source pixels of the first column, and after the last that has weight.
    i32 start, end;
    i32 steps;
    // If the windows lie apart, each has 2^shift columns, from its own first pixel on. Otherwise it is 0.
    i32 shift;
    i32 firsts[MATRIX_SIDE];
    u8 unused[48];

    // This lane's part of the first matrix. The next is WARP further.
    template <class Fragment>
    DEVICE const Fragment* fragments() const {
        return reinterpret_cast<const Fragment*>(this + 1) + lane_id();
    }

    DEVICE void set_weight(int run, int digits, int output, u32 column, i32 weight) {
        const u32 step = column / (4 * run), lane = output % 8 * 4 + column / run % 4, word = column % run / 4 * 2 + output / 8;
        const u32 signed_bytes = (weight + 0x808080) ^ 0x808080;
        for (int digit = 0; digit < digits; ++digit)
            reinterpret_cast<u8*>(this + 1)[((u64(step) * digits + digit) * WARP + lane) * 2 * run + 4 * word + column % 4] = signed_bytes >> 8 * digit;
    }
};
static_assert(sizeof(MatrixTaps) == MATRIX_TAPS_BYTES);
