// Twin of ink.rs.
#pragma once

#include "levels.cuh"

DEVICE Triple ycck_to_cmyk(Numbers x, f32 bias) {
    const f32 r = fmaf(1.402f, x[2], x[0]) - 179.456f, b = fmaf(1.772f, x[1], x[0]) - 226.816f, full = 255 + bias;
    return {{full - r, full - (fmaf(-0.71414f, x[2], fmaf(-0.34414f, x[1], x[0])) + 135.45984f), full - b}};
}

DEVICE Triple cmyk_to_rgb(Numbers x, f32 bias) {
    const auto left = [&](int c) { return fmaf(-x[c], LEVEL, 1); };
    return to_levels(scaled(Triple{{left(0), left(1), left(2)}}, left(3)), bias);
}

COLOUR_SPACE(YcckToCmyk, ycck_to_cmyk);
COLOUR_SPACE(CmykToRgb, cmyk_to_rgb);
