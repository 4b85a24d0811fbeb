//! Kodak's PhotoYCC. Twin of `space/photo_ycc.cuh`.

use oxpp_loops::frame::Conversion;

use crate::levels::{LEVEL, LevelTerms, colour_space, scaled, to_levels};
use crate::matrix::weigh;

pub static YCC: [Conversion<LevelTerms>; 2] =
    [colour_space!(RgbToYcc, rgb_to_ycc), colour_space!(YccToRgb, ycc_to_rgb)];

#[inline(always)]
fn rgb_to_ycc(rgb: [f32; 3], bias: f32) -> [f32; 3] {
    let x = scaled(rgb, LEVEL);
    let y = weigh(&[0.299, 0.587, 0.114], x);
    let blue = (x[2] - y).mul_add(111.4 * LEVEL, 156.0 * LEVEL);
    to_levels([0.713_267 * y, blue, (x[0] - y).mul_add(135.64 * LEVEL, 137.0 * LEVEL)], bias)
}

#[inline(always)]
fn ycc_to_rgb([y, blue, red]: [f32; 3], bias: f32) -> [f32; 3] {
    let y = y * LEVEL * 1.3584;
    let (blue, red) = (blue.mul_add(LEVEL, -156.0 * LEVEL) * 2.2179, red.mul_add(LEVEL, -137.0 * LEVEL) * 1.8215);
    to_levels([y + red, red.mul_add(-0.509, blue.mul_add(-0.194, y)), y + blue], bias)
}
