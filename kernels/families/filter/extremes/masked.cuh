// Extremes under a mask, in the window loop.
#pragma once

#include <loops/window/window.cuh>
#include "gate.cuh"

static __device__ __noinline__ bool selects_nothing(const u8* mask, int entries) {
    for (int i = 0; mask && i < entries; ++i)
        if (mask[i]) return false;
    return mask;
}

// Without a mask, every pixel counts.
template <class T>
struct Largest : WindowOperation<ExtremeTerms, T> {
    using Tap = u32;
    using Order = Ordered<T>;
    using Unit = typename Order::Unit;

    static DEVICE bool is_wanted(const ExtremeParams& params) { return passes_gate(params); }
    static DEVICE u32 tap(const ExtremeParams& params, int column, int row) { return params.taps[0].table ? tap_at<u8>(params, column, row) : 1; }
    static DEVICE auto expand(const ExtremeParams& params, Word<T> word) { return Order::expand(Order::flipped(word, params.settings.flip)); }
    static DEVICE Unit start(const ExtremeParams&, Unit) { return Order::least(); }
    static DEVICE void add(const ExtremeParams&, Unit& most, Unit value, u32) { most = Order::larger(most, value); }

    static DEVICE Word<T> finish(const ExtremeParams& params, typename Order::Units most, i32) {
        if constexpr (std::is_same_v<T, f32> || std::is_same_v<T, f64>) {
            // Such a mask gives the least finite value, as in integers.
            if (most[0] == Order::least() && selects_nothing(params.taps[0].table, params.x.window * params.y.window))
                most[0] = bit_cast<T>(bit_cast<Word<T>>(most[0]) - 1);
        }
        return Order::flipped(Order::join(most), params.settings.flip);
    }
};

template <class T>
using MaskedMaximum = WindowLoop<Largest<T>>;
