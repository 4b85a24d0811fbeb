// Twin of core's ops/range.rs.
#pragma once

#include "scale.cuh"

template <class S, class D>
struct ScaleRange {
    static DEVICE void run(const MapArgs& args, auto& apply) {
        if constexpr (std::is_same_v<D, f32>) {
            apply([&](u8 x) { return fminf(fmaf(x, args.factor, args.offset), bit_cast<f32>(args.elements[0])); });
        } else if constexpr (std::is_same_v<S, f32>) {
            apply([&](f32 x) { return saturate_cast<u8>(__double2int_rz(fmax((f64(x) - args.offset) * args.precise, 0.0))); });
        } else if constexpr (std::is_same_v<S, u8>) {
            apply([](u8 x) { return D(x * u32((highest<D> - lowest<D>) / 255) + u32(lowest<D>)); });
        } else {
            apply([](S x) { return u8((u32(x) - u32(lowest<S>)) / u32((highest<S> - lowest<S>) / 255)); });
        }
    }
};
