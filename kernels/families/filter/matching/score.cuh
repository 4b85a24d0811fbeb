// From a window's sums to its score. Twin of score.rs.
#pragma once

#include <cfloat>

#include <base/numeric.cuh>
#include <declared/filter/matching.cuh>
#include "../correlate/sums.cuh"
#include "../rounding.cuh"

using MatchParams = WindowParamsWith<MatchTerms>;

template <class A>
DEVICE A normalized(MatchMeasure measure, A sum, A norms) {
    const A ratio = sum / norms;
    if (measure == MatchMeasure::SquaredDistance) return sum == 0 ? 0 : ratio > A(FLT_MAX) ? A(FLT_MAX) : ratio;
    return norms == 0 ? 0 : ratio > 1 ? 1 : ratio < -1 ? -1 : ratio;
}

// From the nearest floats to exact sums. Those of a centred correlation are `count` times too large.
DEVICE f32 score_of_bytes(const MatchTerms& terms, f32 sum, f32 window_energy, f32 template_energy, f32 count) {
    if (terms.normalizes) return normalized(terms.measure, sum, sqrtf(window_energy * template_energy));
    if (terms.gives_energies) sum = window_energy;
    return terms.measure == MatchMeasure::CentredCorrelation ? sum / count : sum;
}

DEVICE u8 score_as_byte(const MatchTerms& terms, f32 score) { return truncate<u8>(rounded<u8>(score * terms.factor, terms.rounder)); }

// Gives `put` the elements of every `stride`th row of a column, from `first` on and below `end`, with their rows.
template <class T>
DEVICE void load_column(const WindowParams& params, i32 scalar, i32 top, i32 first, i32 end, i32 stride, auto put) {
    const SourceColumn<T> column(params, scalar);
    const i32 start = params.y.start + top;
    if (!column.is_constant && start >= 0 && start + end <= min(params.y.size, params.y.last + 1)) {
#pragma unroll 8
        for (i32 row = first; row < end; row += stride) put(row, bit_cast<T>(column.load(params, start + row)));
    } else {
#pragma unroll 4
        for (i32 row = first; row < end; row += stride) put(row, element_in(params, column, top + row));
    }
}
