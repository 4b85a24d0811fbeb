// The taps of outputs of bytes that have at most two along an axis, or OpenCV's four.
#pragma once

#include "channels.cuh"
#include "staged.cuh"
#include "tables.cuh"
#include "windows.cuh"

// They lie within the source, from `first` to `last`. Neither lies before an earlier output's.
template <int TAPS>
struct FewTaps {
    i32 first, last;
    i32 weights[TAPS];
};

constexpr i32 OPENCV_ONE = 1 << OPENCV_PRECISION;

// Nearest, or OpenCV's linear, at a place within the extent. So few weights cost less than a table would.
DEVICE FewTaps<2> two_taps(const Resampling& how, int axis, i32 place) {
    const ResampleAxis& along = how.axes[axis];
    const i32 output = place - along.place;
    if (how.method.filter == Interpolation::Nearest) {
        const i32 picked = Taps{how.method, along}.picked(output);
        return {picked, picked, {OPENCV_ONE, 0}};
    }
    // Within the source the two exact weights add up to one, so neither needs dividing.
    const f64 position = (output + 0.5) * along.scale - 0.5;
    const i32 before = __double2int_rd(position), weight = OpenCvWeights().next(f32(1 - (position - before)));
    const i32 first = clamp_index(before + (weight == 0), along.sources), last = clamp_index(before + (weight < OPENCV_ONE), along.sources);
    return {first, last, {first == last ? OPENCV_ONE : weight, first == last ? 0 : OPENCV_ONE - weight}};
}

// Taps beyond the source add to its edge.
template <int TAPS>
DEVICE FewTaps<TAPS> tabled_taps(const FloatTaps& entry, i32 sources) {
    const Window window{entry.first, entry.count};
    const ResampleAxis axis{.sources = sources};
    FewTaps<TAPS> taps{window.tap(0, axis), window.tap(window.count - 1, axis)};
    OpenCvWeights weights;
#pragma unroll
    for (int k = 0; k < TAPS; ++k) {
        const i32 weight = weights.next(k < window.count ? entry.weight(k) : 0), place = window.tap(k, axis) - taps.first;
#pragma unroll
        for (int i = 0; i <= k; ++i) taps.weights[i] += place == i ? weight : 0;
    }
    return taps;
}

// That byte of each sum.
template <int BYTE, int C>
DEVICE u32 bytes_at(const Channels<u32, C>& sums) {
    constexpr u32 BOTH = 0x40 + 0x11 * BYTE;
    if constexpr (C == 1) return sums[0] >> 8 * BYTE;
    else if constexpr (C == 3) return __byte_perm(__byte_perm(sums[0], sums[1], BOTH), sums[2], 0x410 + 0x100 * BYTE);
    else return __byte_perm(__byte_perm(sums[0], sums[1], BOTH), __byte_perm(sums[2], sums[3], BOTH), 0x5410);
}
