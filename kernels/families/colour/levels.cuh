// Twin of levels.rs.
#pragma once

#include <base/reciprocal.cuh>
#include <declared/colour/levels.cuh>
#include "matrix.cuh"

constexpr f32 LEVEL = 0.003921569f;

DEVICE Triple scaled(const auto& x, f32 factor) { return {{x[0] * factor, x[1] * factor, x[2] * factor}}; }

// From a range of 0 to 1. The bias joins the product, so it costs nothing.
DEVICE Triple to_levels(Triple x, f32 bias) { return {{fmaf(x[0], 255, bias), fmaf(x[1], 255, bias), fmaf(x[2], 255, bias)}}; }

// `/` without its steps for hard cases. A test of all 2^24 colours shows that no result needs them. 0 / 0 is NaN.
DEVICE f32 divide(f32 a, f32 b) { return corrected_quotient(a, b, rough_inverse(b)); }

// Declares the kernel `name` for a function of one pixel's numbers and a bias.
#define COLOUR_SPACE(name, function)                                                    \
    template <u32 FROM, u32 TO>                                                         \
    struct name {                                                                       \
        static DEVICE void run(const FrameParamsWith<LevelTerms>& params) {             \
            convert_frames<u8, u8, FROM, TO>(params, [&](auto& tile) {                  \
                tile.convert([&](Numbers x) { return function(x, params.settings.bias); }); \
            });                                                                         \
        }                                                                               \
    }
