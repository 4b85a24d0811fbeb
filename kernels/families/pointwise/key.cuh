// Twin of core's ops/colour/key.rs. `elements[0]` has the key's bytes.
#pragma once

#include "alpha.cuh"

template <int C>
DEVICE bool is_key(const MapArgs& args, Vec<u8, C> pixel) {
    u32 bytes = 0;
#pragma unroll
    for (int c = 0; c < C; ++c) bytes |= u32(pixel[c]) << 8 * c;
    return bytes == args.elements[0];
}

template <class T, int C>
struct ColourKey {
    static DEVICE void run(const MapArgs& args, auto& apply) {
        if constexpr (C == 3) apply([&](Vec<u8, C> a, Vec<u8, C> b) { return is_key(args, a) ? b : a; });
        else if constexpr (C == 4) apply.packed([&](u32 a, u32 b) { return a == args.elements[0] ? b : a; });
        else apply.packed([&](u32 a, u32 b) { return a ^ ((a ^ b) & __vcmpeq4(a, args.elements[0] * 0x01010101)); });
    }
};

// `elements[1]` has the two alphas. The third input is the output.
template <class T>
struct CompositeKeyed {
    static DEVICE void run(const MapArgs& args, auto& apply) {
        with_mode<u8>(args.mode, [&](u32 mode) {
            const Blend<u8> blend(mode, u8(args.elements[1]), u8(args.elements[1] >> 8));
            apply([&](Vec<u8, 4> a, Vec<u8, 4> b, Vec<u8, 4> old) {
                return is_key(args, a) ? b : Vec<u8, 4>{{blend.colour(a[0], b[0]), blend.colour(a[1], b[1]), blend.colour(a[2], b[2]), old[3]}};
            });
        });
    }
};
