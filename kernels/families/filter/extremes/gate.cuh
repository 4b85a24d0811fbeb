// Chooses between the kernel for a full mask and that for any other.
#pragma once

#include <loops/window/source.cuh>
#include <declared/filter/extremes.cuh>

using ExtremeParams = WindowParamsWith<ExtremeTerms>;

DEVICE bool passes_gate(const ExtremeParams& params) {
    if (params.settings.gate == MaskGate::Open) return true;
    bool full = true;
    for (int i = threadIdx.x; i < params.x.window * params.y.window; i += blockDim.x) full &= params.taps[0].table[i] != 0;
    return __syncthreads_and(full) == (params.settings.gate == MaskGate::Full);
}
