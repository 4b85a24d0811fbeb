// Extremes of rectangles, in the two-pass loop.
#pragma once

#include <loops/window/two_pass.cuh>
#include "gate.cuh"

template <class T>
struct LargestOfRectangle : RectangleOperation<ExtremeTerms, T, typename Ordered<T>::Unit, T, T, PACK<T>> {
    using Order = Ordered<T>;
    using Unit = typename Order::Unit;

    static DEVICE bool is_wanted(const ExtremeParams& params) { return passes_gate(params); }
    static DEVICE Unit identity() { return Order::least(); }
    static DEVICE Unit add(Unit most, Unit value) { return Order::larger(most, value); }
    static DEVICE auto expand(const ExtremeParams& params, u32 word) { return Order::expand(word ^ params.settings.flip); }
    static DEVICE u32 cells(const typename Order::Units& units) { return Order::join(units); }

    static DEVICE void finish(const ExtremeParams& params, const auto& most, auto store) {
        LargestOfRectangle::each(most, store, [&](Unit unit) { return bit_cast<T>(Bits<sizeof(T)>(bit_cast<u32>(unit) ^ params.settings.flip)); });
    }
};

template <class T>
using RectangleMaximum = TwoPassLoop<LargestOfRectangle<T>>;
