// Twin of packed.rs.
#pragma once

#include <declared/colour/packed.cuh>
#include "fixed.cuh"

template <class In, class Out, u32 FROM, u32 TO>
struct PackRgb {
    static DEVICE void run(const FrameParamsWith<PackedTerms>& params) {
        const u32 green_bits = params.settings.green_bits;
        convert_frames<In, Out, FROM, TO>(params, [&](auto& tile) {
            if (params.settings.is_grey) tile.in.reorder(0x3000);
            tile.set([&](int i) {
                const auto at = [&](int c) { return u32(tile.in.all.scalar(c * tile.N + i)); };
                const u32 upper = (at(0) >> 3 | min(at(3), 1u) << 5) << green_bits;
                return Vec<Out, 1>{{Out(at(2) >> 3 | (upper | at(1) >> (8 - green_bits)) << 5)}};
            });
        });
    }
};

template <class In, class Out, u32 FROM, u32 TO>
struct UnpackRgb {
    static DEVICE void run(const FrameParamsWith<PackedTerms>& params) {
        const PackedTerms& terms = params.settings;
        const auto byte = [&](u32 field, u32 bits) {
            const u32 high = field << (8 - bits) & 0xff;
            return Out(high | (high >> bits & terms.repeated));
        };
        convert_frames<In, Out, FROM, TO>(params, [&](auto& tile) {
            tile.set([&](int i) {
                const u32 pixel = tile.in.all.scalar(i), upper = (pixel >> 5 | 1 << 11) >> terms.green_bits;
                return Vec<Out, 4>{{byte(upper, 5), byte(pixel >> 5, terms.green_bits), byte(pixel, 5), Out((upper >> 5 & 1) * 255)}};
            });
            if (terms.is_grey) reduce_to_luma<Out>(tile);
        });
    }
};
