// Means and sums of rectangles, in the two-pass loop.
#pragma once

#include <loops/window/two_pass.cuh>
#include <declared/filter/mean.cuh>
#include "division.cuh"

using MeanParams = WindowParamsWith<MeanTerms>;

// `C` holds a column's sum.
template <class T, class C>
struct MeanOfRectangle : RectangleOperation<MeanTerms, T, std::conditional_t<sizeof(C) == 2, u32, C>, C, T, sizeof(C) == 8 ? 1 : PACK<T>> {
    static DEVICE void finish(const MeanParams& params, const auto& sums, auto store) {
        const Quotient& by = params.settings.quotient;
        const Real<T> scale = params.settings.scale;
        if constexpr (sizeof(C) == 2) {
            if (by.bias == 0) return MeanOfRectangle::each(sums, store, [&](u32 sum) -> T { return divided_as_float(__uint_as_float(sum), by); });
        }
        MeanOfRectangle::each(sums, store, [&](auto sum) -> T {
            if constexpr (std::is_floating_point_v<T>) return sum * scale;
            else if constexpr (sizeof(C) == 8) return saturate_cast<T>(divided_wide(sum, by));
            else if constexpr (sizeof(T) == 1) return min(divided_as_float(__int_as_float(max(i32(sum) + by.bias, 0)), by), 255);
            else return divided<std::is_signed_v<T>>(sum, by.bias, by.divisor);
        });
    }
};

template <class T, class C>
using Mean = TwoPassLoop<MeanOfRectangle<T, C>>;

template <class T>
struct TotalOfRectangle : RectangleOperation<MeanTerms, T, f32, f32, f32, sizeof(T) == 1 ? 1 : 2> {
    static DEVICE void finish(const MeanParams&, const auto& sums, auto store) {
        TotalOfRectangle::each(sums, store, [](f32 sum) { return sum; });
    }
};

template <class T>
using Total = TwoPassLoop<TotalOfRectangle<T>>;
