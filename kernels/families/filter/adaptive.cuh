// What the filters share that weigh a pixel against the output's own. Twin of adaptive.rs.
#pragma once

#include <loops/window/window.cuh>
#include "rounding.cuh"

// 2 to a power that is not positive, within 3e-7. Lower powers than `floor` count as that.
DEVICE f32 decay(f32 power, f32 floor = -125) {
    constexpr f32 SHIFTER = 0x1.8p23f;
    power = fmaxf(power, floor);
    const f32 shifted = power + SHIFTER, f = power - (shifted - SHIFTER);
    const f32 near = fmaf(fmaf(fmaf(fmaf(fmaf(0.001326472f, f, 0.009671513f), f, 0.05550733f), f, 0.24022242f), f, 0.693147f), f, 1.0f);
    return __uint_as_float(__float_as_uint(near) + (__float_as_uint(shifted) << 23));
}

DEVICE f32 squared_distance(const WindowParams& params, int column, int row) {
    const i32 x = column - params.x.centre, y = row - params.y.centre;
    return x * x + y * y;
}

template <class Terms, class T>
struct AdaptiveOperation : CentredOperation<Terms, T> {
    using Tap = f32;

    struct Sums {
        f32 centre, first, second;
    };

    static DEVICE Sums start(const WindowParams&, f32 centre) { return {centre, 0, 0}; }
};
