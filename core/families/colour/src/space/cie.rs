//! XYZ, Lab and Luv. Twin of `space/cie.cuh`.

use oxpp_loops::frame::Conversion;

use crate::levels::{LEVEL, LevelTerms, colour_space, scaled, to_levels};
use crate::matrix::{larger, pick, smaller, weigh};

pub static XYZ: [Conversion<LevelTerms>; 2] =
    [colour_space!(RgbToXyz, rgb_to_xyz), colour_space!(XyzToRgb, xyz_to_rgb)];
pub static LAB: [Conversion<LevelTerms>; 2] =
    [colour_space!(RgbToLab, rgb_to_lab), colour_space!(LabToRgb, lab_to_rgb)];
pub static LUV: [Conversion<LevelTerms>; 2] =
    [colour_space!(RgbToLuv, rgb_to_luv), colour_space!(LuvToRgb, luv_to_rgb, convert::<u8, 3, 3>)];

const WHITE_U: f32 = 0.197_833_03;
const WHITE_V: f32 = 0.468_330_44;
const THIRD: f32 = 1.0 / 3.0;

#[inline(always)]
fn xyz_of(rgb: [f32; 3]) -> [f32; 3] {
    let x = scaled(rgb, LEVEL);
    [
        weigh(&[0.412_453, 0.357_58, 0.180_423], x),
        weigh(&[0.212_671, 0.715_16, 0.072_169], x),
        weigh(&[0.019_334, 0.119_193, 0.950_227], x),
    ]
}

#[inline(always)]
fn rgb_of(x: [f32; 3], bias: f32) -> [f32; 3] {
    let g = x[2].mul_add(0.041_556, x[1].mul_add(1.875_991, -0.969_256 * x[0]));
    to_levels([weigh(&[3.240_479, -1.537_15, -0.498_535], x), g, weigh(&[0.055_648, -0.204_043, 1.057_311], x)], bias)
}

#[inline(always)]
fn cube(x: f32) -> f32 {
    x * x * x
}

/// Within an ulp: a third of the exponent, then Newton's steps, which for the inverse need no division.
/// Zero is raised to a number whose root rounds away.
#[inline(always)]
fn cube_root(number: f32) -> f32 {
    let x = larger(number, 1e-12);
    // SAFETY: a third of a positive float's bits is within an `i32`.
    let third = unsafe { (x.to_bits() as i32 as f32 * THIRD).to_int_unchecked::<i32>() };
    let mut inverse = f32::from_bits((0x54a2_1d2a - third) as u32);
    for _ in 0..2 {
        inverse = (inverse * THIRD).mul_add((-x * inverse).mul_add(inverse * inverse, 1.0), inverse);
    }
    let square = inverse * inverse;
    let root = x * square;
    (-root).mul_add(root * root, x).mul_add(square * THIRD, root)
}

#[inline(always)]
fn rgb_to_xyz(rgb: [f32; 3], bias: f32) -> [f32; 3] {
    to_levels(xyz_of(rgb), bias)
}

#[inline(always)]
fn xyz_to_rgb(xyz: [f32; 3], bias: f32) -> [f32; 3] {
    rgb_of(scaled(xyz, LEVEL), bias)
}

/// The 16s cancel, but their rounding is a part of the result's last bit.
#[inline(always)]
fn rgb_to_lab(rgb: [f32; 3], bias: f32) -> [f32; 3] {
    let [x, y, z] = xyz_of(rgb);
    let root = cube_root(y);
    let [x, y, z] = [cube_root(x * 1.052_128) - 16.0, root - 16.0, cube_root(z * 0.918_482) - 16.0];
    [
        (root.mul_add(116.0, -16.0) * 255.0).mul_add(0.01, bias),
        (x - y).mul_add(500.0, 128.0 + bias),
        (y - z).mul_add(200.0, 128.0 + bias),
    ]
}

#[inline(always)]
fn lab_to_rgb([l, a, b]: [f32; 3], bias: f32) -> [f32; 3] {
    let y = (l * 100.0).mul_add(LEVEL, 16.0) * 0.008_621;
    rgb_of(
        [0.950_455 * cube((a - 128.0).mul_add(0.002, y)), cube(y), 1.088_753 * cube((b - 128.0).mul_add(-0.005, y))],
        bias,
    )
}

/// Black has no chromaticity, and with a lightness of zero any will do.
#[inline(always)]
fn rgb_to_luv(rgb: [f32; 3], bias: f32) -> [f32; 3] {
    let [x, y, z] = xyz_of(rgb);
    let sum = larger(z.mul_add(3.0, y.mul_add(15.0, x)), 1e-12);
    let l = smaller(larger(cube_root(y).mul_add(116.0, -16.0), 0.0), 100.0);
    let (u, v) = (13.0 * l * (4.0 * x / sum - WHITE_U), 13.0 * l * (9.0 * y / sum - WHITE_V));
    [
        (l * 255.0).mul_add(0.01, bias),
        ((u + 134.0) * 255.0).mul_add(0.002_824_9, bias),
        ((v + 140.0) * 255.0).mul_add(0.003_816_8, bias),
    ]
}

#[inline(always)]
fn luv_to_rgb([l, u, v]: [f32; 3], bias: f32) -> [f32; 3] {
    let l = l * 100.0 * LEVEL;
    let y = pick(l > 7.999_625, cube((l + 16.0) * 0.008_621), l * 0.001_107);
    let u = (u * 354.0).mul_add(LEVEL, -134.0) / (13.0 * l) + WHITE_U;
    let v = (v * 262.0).mul_add(LEVEL, -140.0) / (13.0 * l) + WHITE_V;
    let x = -9.0 * y * u / ((u - 4.0) * v - u * v);
    rgb_of([x, y, (9.0 * y - 15.0 * v * y - v * x) / (3.0 * v)], bias)
}
