//! PhotoYCC, and JPEG's four-colour models. Twin of `print.cuh`.

use super::matrix::weigh;
use super::space::{LEVEL, colour_space, scaled};
use super::{Frame, FrameMut, LUMA_601};
use oxpp_loops::frame::{Args, Conversion};
use oxpp_base::{Result, Stream};

pub const YCC: [&Conversion; 2] = [colour_space!(RgbToYcc, rgb_to_ycc), colour_space!(YccToRgb, ycc_to_rgb)];
const YCCK_TO_CMYK: &Conversion = colour_space!(YcckToCmyk, inks_of_ycc);
const CMYK_TO_RGB: &Conversion = colour_space!(CmykToRgb, light_of_inks);

#[inline(always)]
fn rgb_to_ycc(rgb: [f32; 3]) -> [f32; 3] {
    let x = scaled(rgb, LEVEL);
    let y = weigh(&LUMA_601, x);
    let blue = (x[2] - y).mul_add(111.4 * LEVEL, 156.0 * LEVEL);
    scaled([0.713_267 * y, blue, (x[0] - y).mul_add(135.64 * LEVEL, 137.0 * LEVEL)], 255.0)
}

#[inline(always)]
fn ycc_to_rgb([y, blue, red]: [f32; 3]) -> [f32; 3] {
    let y = y * LEVEL * 1.3584;
    let (blue, red) = (blue.mul_add(LEVEL, -156.0 * LEVEL) * 2.2179, red.mul_add(LEVEL, -137.0 * LEVEL) * 1.8215);
    scaled([y + red, red.mul_add(-0.509, blue.mul_add(-0.194, y)), y + blue], 255.0)
}

/// Converts JPEG's Y, Cb and Cr to the inks cyan, magenta and yellow. Black passes through.
pub fn ycck_to_cmyk<'a>(src: impl Into<Frame<'a, u8>>, dst: impl Into<FrameMut<'a, u8>>, stream: Stream) -> Result<()> {
    dst.into().run(YCCK_TO_CMYK, src.into(), &Args::default(), &[], stream)
}

#[inline(always)]
fn inks_of_ycc([y, blue, red]: [f32; 3]) -> [f32; 3] {
    let green = red.mul_add(-0.714_14, blue.mul_add(-0.344_14, y)) + 135.459_84;
    [255.0 - (red.mul_add(1.402, y) - 179.456), 255.0 - green, 255.0 - (blue.mul_add(1.772, y) - 226.816)]
}

/// Multiplies what each ink lets through by what black does, with no colour profile.
pub fn cmyk_to_rgb<'a>(src: impl Into<Frame<'a, u8>>, dst: impl Into<FrameMut<'a, u8>>, stream: Stream) -> Result<()> {
    dst.into().run(CMYK_TO_RGB, src.into(), &Args::default(), &[], stream)
}

#[inline(always)]
fn light_of_inks(inks: [f32; 4]) -> [f32; 3] {
    let [r, g, b, white] = super::matrix::each(
        inks,
        #[inline(always)]
        |ink| (-ink).mul_add(LEVEL, 1.0),
    );
    scaled(scaled([r, g, b], white), 255.0)
}
