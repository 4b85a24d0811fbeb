// Twin of core's ops/accumulate.rs.
#pragma once

#include "scale.cuh"

template <class T>
struct AddProduct {
    static DEVICE void run(const MapArgs&, auto& apply) {
        apply([](auto sum, u8 mask, T a, T b) { return mask ? saturate_cast<decltype(sum)>(fmaf(to_f32(a), to_f32(b), to_f32(sum))) : sum; });
    }
};

template <class T>
struct AddWeighted {
    static DEVICE void run(const MapArgs& args, auto& apply) {
        apply([&](f32 mean, u8 mask, T x) { return mask ? fmaf(mean, 1 - args.factor, to_f32(x) * args.factor) : mean; });
    }
};
