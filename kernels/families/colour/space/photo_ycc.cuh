// Twin of space/photo_ycc.rs.
#pragma once

#include "../levels.cuh"

DEVICE Triple rgb_to_ycc(Numbers rgb, f32 bias) {
    const Triple x = scaled(rgb, LEVEL);
    const f32 y = weigh(Triple{{0.299f, 0.587f, 0.114f}}, x);
    return to_levels(Triple{{0.713267f * y, fmaf(111.4f * LEVEL, x[2] - y, 156 * LEVEL), fmaf(135.64f * LEVEL, x[0] - y, 137 * LEVEL)}}, bias);
}

DEVICE Triple ycc_to_rgb(Numbers ycc, f32 bias) {
    const f32 y = ycc[0] * LEVEL * 1.3584f, blue = fmaf(ycc[1], LEVEL, -156 * LEVEL) * 2.2179f, red = fmaf(ycc[2], LEVEL, -137 * LEVEL) * 1.8215f;
    return to_levels(Triple{{y + red, fmaf(-0.509f, red, fmaf(-0.194f, blue, y)), y + blue}}, bias);
}

COLOUR_SPACE(RgbToYcc, rgb_to_ycc);
COLOUR_SPACE(YccToRgb, ycc_to_rgb);
