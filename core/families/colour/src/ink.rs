//! JPEG's four-colour models. Twin of `ink.cuh`.

use oxpp_base::{Result, Stream, settings};
use oxpp_loops::frame::{AnyFrame, AnyFrameMut, Conversion, Frame, FrameCall, FrameMut};

use crate::levels::{LEVEL, LevelTerms, colour_space, scaled, to_levels};
use crate::matrix::each;

settings! {
    /// The settings of the conversions to and from inks.
    struct InkSettings {
        /// Whether results drop their fractions. Otherwise they are rounded, with ties upwards.
        truncates: bool = false,
    }
}

static YCCK_TO_CMYK: Conversion<LevelTerms> = colour_space!(YcckToCmyk, inks_of_ycc);
static CMYK_TO_RGB: Conversion<LevelTerms> = colour_space!(CmykToRgb, light_of_inks);

/// Converts JPEG's Y, Cb and Cr in `src` to the inks cyan, magenta and yellow in `dst`. Black passes through.
///
/// # Errors
/// [`SizeMismatch`](oxpp_base::Error::SizeMismatch) if the frames differ in size, and
/// [`Setting`](oxpp_base::Error::Setting) for a frame that is subsampled, or has fewer than three components.
///
/// ```
/// # use oxpp_base::*; use oxpp_colour as colour;
/// let (src, mut out) = (View::<u8, C4>::from_row(&[55, 128, 128, 9])?, [0; 4]);
/// let dst = ViewMut::<u8, C4>::from_row(&mut out)?;
/// colour::ycck_to_cmyk(src, dst, Default::default(), Stream::DEFAULT)?;
/// assert_eq!(out, [200, 200, 200, 9]);
/// # Ok::<(), Error>(())
/// ```
pub fn ycck_to_cmyk<'a>(
    src: impl Into<Frame<'a, u8>>,
    dst: impl Into<FrameMut<'a, u8>>,
    settings: InkSettings,
    stream: Stream,
) -> Result<()> {
    ycck_to_cmyk_any(src.into().into(), dst.into().into(), settings, stream)
}

/// [`ycck_to_cmyk`] for types that are known at run time.
pub fn ycck_to_cmyk_any(src: AnyFrame<'_>, dst: AnyFrameMut<'_>, settings: InkSettings, stream: Stream) -> Result<()> {
    YCCK_TO_CMYK.run(FrameCall::new(src, dst), &LevelTerms::new(settings.truncates), stream)
}

#[inline(always)]
fn inks_of_ycc([y, blue, red]: [f32; 3], bias: f32) -> [f32; 3] {
    let full = 255.0 + bias;
    let green = red.mul_add(-0.714_14, blue.mul_add(-0.344_14, y)) + 135.459_84;
    [full - (red.mul_add(1.402, y) - 179.456), full - green, full - (blue.mul_add(1.772, y) - 226.816)]
}

/// Writes to `dst` what each ink of `src` lets through times what its black does, with no colour profile.
///
/// # Errors
/// [`SizeMismatch`](oxpp_base::Error::SizeMismatch) if the frames differ in size, and
/// [`Setting`](oxpp_base::Error::Setting) for a frame that is subsampled, or has fewer than three components.
///
/// ```
/// # use oxpp_base::*; use oxpp_colour as colour;
/// let (src, mut out) = (View::<u8, C4>::from_row(&[0, 255, 55, 51])?, [0; 3]);
/// let dst = ViewMut::<u8, C3>::from_row(&mut out)?;
/// colour::cmyk_to_rgb(src, dst, Default::default(), Stream::DEFAULT)?;
/// assert_eq!(out, [204, 0, 160]);
/// # Ok::<(), Error>(())
/// ```
pub fn cmyk_to_rgb<'a>(
    src: impl Into<Frame<'a, u8>>,
    dst: impl Into<FrameMut<'a, u8>>,
    settings: InkSettings,
    stream: Stream,
) -> Result<()> {
    cmyk_to_rgb_any(src.into().into(), dst.into().into(), settings, stream)
}

/// [`cmyk_to_rgb`] for types that are known at run time.
pub fn cmyk_to_rgb_any(src: AnyFrame<'_>, dst: AnyFrameMut<'_>, settings: InkSettings, stream: Stream) -> Result<()> {
    CMYK_TO_RGB.run(FrameCall::new(src, dst), &LevelTerms::new(settings.truncates), stream)
}

#[inline(always)]
fn light_of_inks(inks: [f32; 4], bias: f32) -> [f32; 3] {
    let [r, g, b, white] = each(
        inks,
        #[inline(always)]
        |ink| (-ink).mul_add(LEVEL, 1.0),
    );
    to_levels(scaled([r, g, b], white), bias)
}

#[cfg(test)]
mod tests {
    use oxpp_base::*;
    use oxpp_testing::*;

    use crate::testing::*;
    use crate::*;

    on_each_device!(results_are_the_nearest);

    fn results_are_the_nearest(memory: Memory) {
        let (size, given) = (Size::new(131, 3), noise::<u8>(1, 131 * 3 * 4));
        for_each_setting(memory, || {
            let (mut inks, mut rgb) =
                (upload::<u8, C4>(&given, size, memory), Image::<u8, C3>::new(size, memory).unwrap());
            cmyk_to_rgb(inks.view(), rgb.view_mut(), InkSettings::DEFAULT, STREAM).unwrap();
            ycck_to_cmyk(InPlace, inks.view_mut(), InkSettings::DEFAULT, STREAM).unwrap();
            let (inks, rgb) = (inks.view().to_vec(STREAM).unwrap(), rgb.view().to_vec(STREAM).unwrap());
            for (i, pixel) in given.chunks(4).enumerate() {
                let x = [0, 1, 2, 3].map(|c| f64::from(pixel[c]));
                let (y, u, v) = (x[0], x[1] - 128.0, x[2] - 128.0);
                for (c, light) in [y + 1.402 * v, y - 0.34414 * u - 0.71414 * v, y + 1.772 * u].into_iter().enumerate()
                {
                    assert!(is_nearest(inks[4 * i + c], 255.0 - light), "{pixel:?}");
                    assert!(is_nearest(rgb[3 * i + c], (255.0 - x[c]) * (255.0 - x[3]) / 255.0), "{pixel:?}");
                }
            }
        });
    }
}
