// Twin of space/cie.rs.
#pragma once

#include "../levels.cuh"

constexpr f32 WHITE_U = 0.19783303f, WHITE_V = 0.46833044f;

DEVICE Triple xyz_of(Numbers rgb) {
    const Triple x = scaled(rgb, LEVEL);
    return {{weigh(Triple{{0.412453f, 0.35758f, 0.180423f}}, x), weigh(Triple{{0.212671f, 0.71516f, 0.072169f}}, x),
             weigh(Triple{{0.019334f, 0.119193f, 0.950227f}}, x)}};
}

DEVICE Triple rgb_of(Triple x, f32 bias) {
    const f32 g = fmaf(0.041556f, x[2], fmaf(1.875991f, x[1], -0.969256f * x[0]));
    return to_levels(Triple{{weigh(Triple{{3.240479f, -1.53715f, -0.498535f}}, x), g, weigh(Triple{{0.055648f, -0.204043f, 1.057311f}}, x)}}, bias);
}

DEVICE f32 cube(f32 x) { return x * x * x; }

DEVICE f32 cube_root(f32 number) {
    const f32 x = fmaxf(number, 1e-12f);
    f32 inverse = bit_cast<f32>(0x54a21d2a - i32(f32(bit_cast<i32>(x)) * (1 / 3.0f)));
#pragma unroll
    for (int step = 0; step < 2; ++step) inverse = fmaf(inverse * (1 / 3.0f), fmaf(-x * inverse, inverse * inverse, 1), inverse);
    const f32 square = inverse * inverse, root = x * square;
    return fmaf(fmaf(-root, root * root, x), square * (1 / 3.0f), root);
}

DEVICE Triple rgb_to_xyz(Numbers rgb, f32 bias) { return to_levels(xyz_of(rgb), bias); }

DEVICE Triple xyz_to_rgb(Numbers xyz, f32 bias) { return rgb_of(scaled(xyz, LEVEL), bias); }

DEVICE Triple rgb_to_lab(Numbers rgb, f32 bias) {
    const Triple xyz = xyz_of(rgb);
    const f32 root = cube_root(xyz[1]), x = cube_root(xyz[0] * 1.052128f) - 16, y = root - 16, z = cube_root(xyz[2] * 0.918482f) - 16;
    return {{fmaf(fmaf(116, root, -16) * 255, 0.01f, bias), fmaf(500, x - y, 128 + bias), fmaf(200, y - z, 128 + bias)}};
}

DEVICE Triple lab_to_rgb(Numbers lab, f32 bias) {
    const f32 y = fmaf(lab[0] * 100, LEVEL, 16) * 0.008621f;
    return rgb_of({{0.950455f * cube(fmaf(lab[1] - 128, 0.002f, y)), cube(y), 1.088753f * cube(fmaf(lab[2] - 128, -0.005f, y))}}, bias);
}

DEVICE Triple rgb_to_luv(Numbers rgb, f32 bias) {
    const Triple xyz = xyz_of(rgb);
    const f32 sum = fmaxf(fmaf(3, xyz[2], fmaf(15, xyz[1], xyz[0])), 1e-12f), l = fminf(fmaxf(fmaf(116, cube_root(xyz[1]), -16), 0), 100);
    const f32 u = 13 * l * (divide(4 * xyz[0], sum) - WHITE_U), v = 13 * l * (divide(9 * xyz[1], sum) - WHITE_V);
    return {{fmaf(l * 255, 0.01f, bias), fmaf((u + 134) * 255, 0.0028249f, bias), fmaf((v + 140) * 255, 0.0038168f, bias)}};
}

// A zero divisor gives NaN, not infinity. A test of all 2^24 colours shows that no result differs.
DEVICE Triple luv_to_rgb(Numbers luv, f32 bias) {
    const f32 l = luv[0] * 100 * LEVEL, y = l > 7.9996248f ? cube((l + 16) * 0.008621f) : l * 0.001107f;
    const Reciprocal over_l(13 * l);
    const f32 u = over_l.times(fmaf(luv[1] * 354, LEVEL, -134)) + WHITE_U, v = over_l.times(fmaf(luv[2] * 262, LEVEL, -140)) + WHITE_V;
    const f32 x = Reciprocal((u - 4) * v - u * v).times(-9 * y * u);
    return rgb_of({{x, y, Reciprocal(3 * v).times(9 * y - 15 * v * y - v * x)}}, bias);
}

COLOUR_SPACE(RgbToXyz, rgb_to_xyz);
COLOUR_SPACE(XyzToRgb, xyz_to_rgb);
COLOUR_SPACE(RgbToLab, rgb_to_lab);
COLOUR_SPACE(LabToRgb, lab_to_rgb);
COLOUR_SPACE(RgbToLuv, rgb_to_luv);
COLOUR_SPACE(LuvToRgb, luv_to_rgb);
