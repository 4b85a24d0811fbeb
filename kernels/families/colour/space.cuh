// What the conversions between colour spaces share. Twin of core's ops/colour/space.rs.
#pragma once

#include <base/reciprocal.cuh>
#include "matrix.cuh"

constexpr f32 LEVEL = 0.003921569f;

DEVICE Triple scaled(const auto& x, f32 factor) { return {{x[0] * factor, x[1] * factor, x[2] * factor}}; }

// `/` without its steps for hard cases. A test of all 2^24 colours shows that no result needs them. 0 / 0 is NaN.
DEVICE f32 divide(f32 a, f32 b) { return corrected_quotient(a, b, rough_inverse(b)); }

// Declares the kernel `name` for a function of one pixel's numbers.
#define COLOUR_SPACE(name, function)                                                                             \
    template <u32 FROM, u32 TO>                                                                                  \
    struct name {                                                                                                \
        static DEVICE void run(const FrameParams& params) {                                                      \
            convert_frames<u8, u8, FROM, TO>(params, [](auto& tile) { tile.convert([](Numbers x) { return function(x); }); }); \
        }                                                                                                        \
    }
