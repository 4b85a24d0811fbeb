// Replacing a key colour by another image.
#pragma once

#include <declared/pointwise/key.cuh>

#include "alpha/blend.cuh"

template <int C>
DEVICE bool is_key(const KeyColour& key, Vec<u8, C> pixel) {
    u32 bytes = 0;
#pragma unroll
    for (int c = 0; c < C; ++c) bytes |= u32(pixel[c]) << 8 * c;
    return bytes == key.bytes;
}

template <class T, int C>
struct ColourKey {
    static DEVICE void run(const KeyColour& key, auto& apply) {
        if constexpr (C == 3) apply([&](Vec<u8, C> a, Vec<u8, C> b) { return is_key(key, a) ? b : a; });
        else if constexpr (C == 4) apply.packed([&](u32 a, u32 b) { return a == key.bytes ? b : a; });
        else apply.packed([&](u32 a, u32 b) { return a ^ ((a ^ b) & __vcmpeq4(a, key.bytes * 0x01010101)); });
    }
};

// The third input is the output.
template <class T>
struct CompositeKeyed {
    static DEVICE void run(const KeyedBlend& terms, auto& apply) {
        with_rule<u8>(terms.blend.rule, [&](BlendRule rule) {
            const Blend<u8> blend(rule, u8(terms.blend.first_alpha), u8(terms.blend.second_alpha));
            apply([&](Vec<u8, 4> a, Vec<u8, 4> b, Vec<u8, 4> old) {
                return is_key(terms.key, a) ? b : Vec<u8, 4>{{blend.colour(a[0], b[0]), blend.colour(a[1], b[1]), blend.colour(a[2], b[2]), old[3]}};
            });
        });
    }
};
