// Twin of core's ops/colour/print.rs.
#pragma once

#include "space.cuh"

DEVICE Triple rgb_to_ycc(Numbers rgb) {
    const Triple x = scaled(rgb, LEVEL);
    const f32 y = weigh(Triple{{0.299f, 0.587f, 0.114f}}, x);
    return scaled(Triple{{0.713267f * y, fmaf(111.4f * LEVEL, x[2] - y, 156 * LEVEL), fmaf(135.64f * LEVEL, x[0] - y, 137 * LEVEL)}}, 255);
}

DEVICE Triple ycc_to_rgb(Numbers ycc) {
    const f32 y = ycc[0] * LEVEL * 1.3584f, blue = fmaf(ycc[1], LEVEL, -156 * LEVEL) * 2.2179f, red = fmaf(ycc[2], LEVEL, -137 * LEVEL) * 1.8215f;
    return scaled(Triple{{y + red, fmaf(-0.509f, red, fmaf(-0.194f, blue, y)), y + blue}}, 255);
}

DEVICE Triple ycck_to_cmyk(Numbers x) {
    const f32 r = fmaf(1.402f, x[2], x[0]) - 179.456f, b = fmaf(1.772f, x[1], x[0]) - 226.816f;
    return {{255 - r, 255 - (fmaf(-0.71414f, x[2], fmaf(-0.34414f, x[1], x[0])) + 135.45984f), 255 - b}};
}

DEVICE Triple cmyk_to_rgb(Numbers x) {
    const auto left = [&](int c) { return fmaf(-x[c], LEVEL, 1); };
    return scaled(scaled(Triple{{left(0), left(1), left(2)}}, left(3)), 255);
}

COLOUR_SPACE(RgbToYcc, rgb_to_ycc);
COLOUR_SPACE(YccToRgb, ycc_to_rgb);
COLOUR_SPACE(YcckToCmyk, ycck_to_cmyk);
COLOUR_SPACE(CmykToRgb, cmyk_to_rgb);
