// Running sums and means.
#pragma once

#include <base/numeric.cuh>
#include <declared/pointwise/accumulate.cuh>
#include <loops/map/map.cuh>

template <class T>
struct AddProduct {
    static DEVICE void run(NoSettings, auto& apply) {
        apply([](auto sum, u8 mask, T a, T b) { return mask ? saturate_cast<decltype(sum)>(fmaf(to_f32(a), to_f32(b), to_f32(sum))) : sum; });
    }
};

template <class T>
struct AddWeighted {
    static DEVICE void run(const AddWeightedSettings& settings, auto& apply) {
        apply([&](f32 mean, u8 mask, T x) { return mask ? fmaf(mean, 1 - settings.weight, to_f32(x) * settings.weight) : mean; });
    }
};
