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
        // Each half of a word is a pixel's, and its low byte is the result.
        constexpr u32 ONES = 0x00010001;
        const auto bytes = [&](u32 fields, u32 bits) {
            const u32 high = (fields & ((1 << bits) - 1) * ONES) << (8 - bits);
            return high | (high >> bits & terms.repeated * ONES);
        };
        const auto unpacked = [&](u32 pixels) {
            const u32 upper = (pixels >> 5 | (1 << 11) * ONES) >> terms.green_bits;
            return Vec<u32, 4>{{bytes(upper, 5), bytes(pixels >> 5, terms.green_bits), bytes(pixels, 5), (upper >> 5 & ONES) * 255}};
        };
        convert_frames<In, Out, FROM, TO>(params, [&](auto& tile) {
#pragma unroll
            for (int w = 0; w < sizeof tile.out / 16; ++w) {
                const Vec<u32, 4> first = unpacked(tile.in.word(0, 2 * w)), second = unpacked(tile.in.word(0, 2 * w + 1));
#pragma unroll
                for (int c = 0; c < 4; ++c) tile.out.word(c, w) = __byte_perm(first[c], second[c], 0x6420);
            }
            if (terms.is_grey) reduce_to_luma(tile.out);
        });
    }
};
