// Extremes under a mask, in the window loop. Twin of core's loops/window/extremes.rs.
#pragma once

#include <loops/window/window.cuh>

static __device__ __noinline__ bool selects_nothing(const u8* mask, int entries) {
    for (int i = 0; mask && i < entries; ++i)
        if (mask[i]) return false;
    return mask;
}

// Without a mask, every pixel counts.
template <class T>
struct Largest : WindowOperation<T> {
    using Tap = u32;
    using Order = Ordered<T>;
    using Unit = typename Order::Unit;

    static DEVICE u32 tap(const WindowParams& params, int column, int row) { return params.taps[0].table ? tap_at<u8>(params, column, row) : 1; }
    static DEVICE auto expand(const WindowParams& params, Word<T> word) { return Order::expand(Order::flipped(word, params.settings.flip)); }
    static DEVICE Unit start(const WindowParams&, Unit) { return Order::least(); }
    static DEVICE void add(const WindowParams&, Unit& most, Unit value, u32) { most = Order::larger(most, value); }

    static DEVICE Word<T> finish(const WindowParams& params, typename Order::Units most, i32) {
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

// The extreme of pixel plus tap. `values[0]` is 1 for the largest and -1 for the least.
template <class T>
struct LargestSum : WindowOperation<T> {
    using Tap = f32;

    static DEVICE f32 tap(const WindowParams& params, int column, int row) {
        return params.settings.values[0] * f32(tap_at<std::conditional_t<std::is_integral_v<T>, i32, f32>>(params, column, row));
    }

    static DEVICE bool counts(f32) { return true; }
    static DEVICE f32 start(const WindowParams&, f32) { return -INFINITY; }
    static DEVICE void add(const WindowParams& params, f32& most, f32 value, f32 tap) { most = fmaxf(most, fmaf(value, params.settings.values[0], tap)); }

    // Adding zero gives both zeros one sign, whichever won.
    static DEVICE auto finish(const WindowParams& params, const Many<f32, PACK<T>>& most, i32) {
        return pack<T>(many<PACK<T>>([&](int i) { return fmaf(most[i], params.settings.values[0], 0.0f); }));
    }
};

template <class T>
using GrayMaximum = WindowLoop<LargestSum<T>>;
