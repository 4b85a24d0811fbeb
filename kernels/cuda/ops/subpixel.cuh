// Twin of core's ops/pad.rs. `factor` and `offset` are the fractions across and down.
#pragma once

#include "scale.cuh"

DEVICE f32 between(f32 a, f32 b, f32 fraction) { return fmaf(a, 1 - fraction, b * fraction); }

template <class T>
struct CopySubpixel {
    static DEVICE void run(const MapArgs& args, auto& apply) {
        apply([&](T here, T right, T below, T diagonal) {
            const f32 upper = between(to_f32(here), to_f32(right), args.factor), lower = between(to_f32(below), to_f32(diagonal), args.factor);
            if constexpr (is_integer<T>) return round_away<T>(between(upper, lower, args.offset));
            else return between(upper, lower, args.offset);
        });
    }
};
