// The weights of one output pixel.
#pragma once

#include <base/common.cuh>

template <int TAPS>
struct Weights {
    f32 across[TAPS], down[TAPS];
};

// Calls `add(j, weights[j])` for each row, TOGETHER of them in a turn of the loop.
template <int TOGETHER, class Weight, int TAPS>
DEVICE void each_row(const Weight (&weights)[TAPS], auto add) {
    Weight left[TAPS];
#pragma unroll
    for (int j = 0; j < TAPS; ++j) left[j] = weights[j];
#pragma unroll TOGETHER
    for (int j = 0; j < TAPS; ++j) {
        add(j, left[0]);
        // Indexing by `j` would put the weights in local memory.
#pragma unroll
        for (int i = 1; i < TAPS; ++i) left[i - 1] = left[i];
    }
}
