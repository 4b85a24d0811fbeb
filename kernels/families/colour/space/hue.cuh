// Twin of space/hue.rs.
#pragma once

#include "../levels.cuh"

struct Hexagon {
    f32 highest, lowest, hue;

    DEVICE explicit Hexagon(Numbers levels) {
        const f32 r = levels[0] * LEVEL, g = levels[1] * LEVEL, b = levels[2] * LEVEL;
        highest = fmaxf(fmaxf(r, g), b), lowest = fminf(fminf(r, g), b);
        const f32 base = r == highest ? 0 : g == highest ? 2 : 4;
        const f32 before = r == highest ? b : g == highest ? r : g, after = r == highest ? g : g == highest ? b : r;
        const f32 middle = divide(highest - fmaxf(before, after), highest - lowest);
        const f32 turn = (before < after ? base + 1 - middle : base + middle - 1) * 0.166667f;
        hue = turn < 0 ? turn + 1 : turn;
    }
};

DEVICE Triple rgb_to_hsv(Numbers rgb, f32 bias) {
    const Hexagon colour(rgb);
    return to_levels(Triple{{colour.hue, divide(colour.highest - colour.lowest, colour.highest), colour.highest}}, bias);
}

DEVICE Triple rgb_to_hls(Numbers rgb, f32 bias) {
    const Hexagon colour(rgb);
    const f32 sum = colour.highest + colour.lowest, lightness = sum * 0.5f;
    return to_levels(Triple{{colour.hue, lightness, divide(colour.highest - colour.lowest, lightness > 0.5f ? 1 - (sum - 1) : sum)}}, bias);
}

DEVICE Triple hsv_to_rgb(Numbers hsv, f32 bias) {
    const Triple x = scaled(hsv, LEVEL);
    const f32 s = x[1], v = x[2], sixths = x[0] == 1 ? 0 : x[0] * 6, fraction = sixths - floorf(sixths);
    const f32 low = v * (1 - s), falling = v * fmaf(-s, fraction, 1), rising = v * fmaf(-s, 1 - fraction, 1);
    const f32 r = sixths < 1 ? v : sixths < 2 ? falling : sixths < 4 ? low : sixths < 5 ? rising : v;
    const f32 g = sixths < 1 ? rising : sixths < 3 ? v : sixths < 4 ? falling : low;
    const f32 b = sixths < 2 ? low : sixths < 3 ? rising : sixths < 5 ? v : falling;
    return to_levels(Triple{{r, g, b}}, bias);
}

DEVICE Triple hls_to_rgb(Numbers hls, f32 bias) {
    const Triple x = scaled(hls, LEVEL);
    const f32 l = x[1], s = x[2], high = l <= 0.5f ? l * (1 + s) : fmaf(-l, s, l + s), low = 2 * l - high;
    const auto channel = [&](f32 h) {
        const f32 ramp = fmaf((high - low) * (h < 0.5f ? h : 0.6667f - h), 6, low);
        return h > 0.6667f ? low : h >= 0.1667f && h < 0.5f ? high : ramp;
    };
    const f32 ahead = x[0] + 0.3333f, behind = x[0] - 0.3333f;
    return to_levels(Triple{{channel(ahead > 1 ? ahead - 1 : ahead), channel(x[0]), channel(behind < 0 ? behind + 1 : behind)}}, bias);
}

COLOUR_SPACE(RgbToHsv, rgb_to_hsv);
COLOUR_SPACE(RgbToHls, rgb_to_hls);
COLOUR_SPACE(HsvToRgb, hsv_to_rgb);
COLOUR_SPACE(HlsToRgb, hls_to_rgb);
