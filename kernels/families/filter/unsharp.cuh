// Sharpening by an unsharp mask. Twin of unsharp.rs.
#pragma once

#include <declared/filter/unsharp.cuh>
#include "adaptive.cuh"

using UnsharpParams = WindowParamsWith<UnsharpTerms>;

template <class T>
struct UnsharpSum : AdaptiveOperation<UnsharpTerms, T> {
    using Sums = typename AdaptiveOperation<UnsharpTerms, T>::Sums;

    static DEVICE f32 tap(const UnsharpParams& params, int column, int row) { return decay(params.settings.falloff * squared_distance(params, column, row)); }
    static DEVICE void add(const UnsharpParams&, Sums& sums, f32 value, f32 tap) { sums.first = fmaf(tap, sums.centre - value, sums.first); }

    static DEVICE auto finish(const UnsharpParams& params, const Many<Sums, PACK<T>>& sums, i32) {
        const UnsharpTerms& terms = params.settings;
        return pack<T>(many<PACK<T>>([&](int i) {
            const f32 detail = sums[i].first * terms.normaliser;
            return rounded<T>(fabsf(detail) >= terms.threshold ? fmaf(terms.amount, detail, sums[i].centre) : sums[i].centre, terms.rounder);
        }));
    }
};

template <class T>
using Unsharp = WindowLoop<UnsharpSum<T>>;
