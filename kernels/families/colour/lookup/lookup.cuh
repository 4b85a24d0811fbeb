// Twin of lookup/mod.rs.
#pragma once

#include "../tables.cuh"
#include "curve.cuh"

template <class T, int N>
DEVICE Vec<T, N> look_up(const LookupTerms& terms, int c, Vec<T, N> elements) {
    const GivenCurve<Level<T>> curve(terms.curves[c]);
    if constexpr (sizeof(T) == 1) {
        if (curve.count == 256 && curve.level(elements[0]) == elements[0]) return {{saturate_cast<T>(curve.value(elements[0]))}};
        if (terms.rules.joined == Joined::Cubic) return on_splines(elements, curve, terms.rules);
    }
    return on_steps_or_lines(elements, curve, terms.rules);
}

DEVICE void prefetch_near(const u8* address) { asm volatile("prefetch.global.L1 [%0];" ::"l"(address)); }

template <class T, u32 FROM, u32 TO>
struct Lookup {
    static DEVICE void run(const FrameParamsWith<LookupTerms>& params) {
        const LookupTerms& terms = params.settings;
        if constexpr (sizeof(T) == 1) {
            await_previous_kernel();
            // Fetching all curves at once spares each search its wait for memory.
#pragma unroll
            for (const CurvePoints& curve : terms.curves) {
                if (threadIdx.x < curve.count) prefetch_near(curve.levels + 4 * threadIdx.x), prefetch_near(curve.values + 4 * threadIdx.x);
            }
            translate<FROM, TO>(params, terms.components, [&](int c, u8 x) { return look_up(terms, c, Vec<u8, 1>{{x}})[0]; });
        } else {
            convert_quads<T, FROM, TO>(params, terms.components, [&](int c, Vec<T, 4> quad) { return look_up(terms, c, quad); });
        }
    }
};

// For cubic curves of more than bytes. It takes a block many pixels to repay working out the bends.
template <class T, u32 FROM, u32 TO>
struct LookupSplines {
    static DEVICE void run(const FrameParamsWith<LookupTerms>& params) {
        const LookupTerms& terms = params.settings;
        const auto given = [&](int c) { return GivenCurve<Level<T>>(terms.curves[c]); };
        const auto staged = [&](int c) { return StagedCurve<Level<T>>(terms, c); };
        const auto fits = [&](int c) { return terms.curves[c].count <= FRAME_THREADS; };
        await_previous_kernel();
#pragma unroll 1
        for (u32 c = 0; c < terms.components; ++c)
            if (fits(c)) staged(c).fill(given(c));
        convert_quads<T, FROM, TO>(params, terms.components, [&](int c, Vec<T, 4> quad) { return fits(c) ? on_splines(quad, staged(c), terms.rules) : on_splines(quad, given(c), terms.rules); });
    }
};
