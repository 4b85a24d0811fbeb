// The separable loop's sums: RUN adjacent outputs from a window of values in registers.
// Every sum takes its terms in order of rising source position, as on the CPU.
#pragma once

#include <declared/filter/separable.cuh>
#include <loops/window/source.cuh>
#include "../division.cuh"

using SeparableParams = WindowParamsWith<SeparableLaunch>;

namespace separable_loop {

constexpr int RUN = SEPARABLE_RUN;
constexpr int THREADS = SEPARABLE_THREADS;
// Taps that one window serves.
constexpr int SPAN = 24;
// Taps and values are taken four at a time. A filter is padded in front to whole quads, and the
// padding's terms are skipped: a zero tap would turn an infinite pixel into NaN.
constexpr int QUAD = 4;

template <class T>
struct alignas(16) Quad {
    T values[QUAD];
};

template <class T>
DEVICE Quad<T>& quad_at(T* address) {
    return *reinterpret_cast<Quad<T>*>(address);
}

// The index of the first tap, counting the padding.
DEVICE int first_tap(int count) { return -(-count & (QUAD - 1)); }

DEVICE f32 multiply_add(f32 a, f32 b, f32 sum) { return fmaf(a, b, sum); }
DEVICE f64 multiply_add(f64 a, f64 b, f64 sum) { return fma(a, b, sum); }
DEVICE i64 multiply_add(i32 a, i32 b, i64 sum) { return sum + i64(a) * b; }

template <class Tap>
using sum_t = std::conditional_t<std::is_integral_v<Tap>, i64, Tap>;

// Integer taps filter one axis only, so a sum can be divided as soon as it is complete.
template <class Tap>
DEVICE Tap finish(sum_t<Tap> sum, const SeparableParams& params) {
    if constexpr (std::is_integral_v<Tap>) return divided_wide(sum, params.settings.terms.quotient);
    else return sum;
}

// The block's copy of one span of an axis's taps.
template <class Tap, int AXIS>
struct Taps {
    static DEVICE Tap* table() {
        __shared__ __align__(16) Tap taps[SPAN];
        return taps;
    }

    // The caller puts barriers around it.
    static DEVICE void load(const SeparableParams& params, int first) {
        const WindowTaps& given = params.taps[AXIS == AXIS_Y];
        const Tap* taps = given.table ? reinterpret_cast<const Tap*>(given.table) : reinterpret_cast<const Tap*>(given.values);
        const int count = AXIS == AXIS_Y ? params.settings.column_taps : params.settings.row_taps;
        const int index = min(max(first + int(threadIdx.x), 0), count - 1);
        if (threadIdx.x < SPAN) table()[threadIdx.x] = taps[given.reversed ? count - 1 - index : index];
    }

    // Adds the terms of the loaded taps, from `first` up to `end`. For each quad of the window
    // after the one at RUN, it calls `need(index)` a step before it uses it.
    template <class Need>
    static DEVICE void add_terms(sum_t<Tap> (&sums)[RUN], const Tap (&window)[RUN + SPAN], int first, int end, Need need) {
        Quad<Tap> next = quad_at(table());
#pragma unroll
        for (int k = 0; k < SPAN; k += QUAD) {
            if (k > 0 && k >= end - first) break;
            const Quad<Tap> taps = next;
            if (k + QUAD < SPAN) next = quad_at(table() + k + QUAD), need(RUN + k + QUAD);
#pragma unroll
            for (int i = 0; i < QUAD; ++i) {
                if (k == 0 && i < QUAD - 1 && first < -i) continue;
#pragma unroll
                for (int r = 0; r < RUN; ++r) sums[r] = multiply_add(window[r + k + i], taps.values[i], sums[r]);
            }
        }
    }
};

}  // namespace separable_loop
