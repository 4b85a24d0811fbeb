//! Between RGB and HSV, HLS, Lab and Luv, for floats and bytes. Twin of `perceptual/perceptual.cuh`.

#![allow(clippy::needless_range_loop, reason = "the compiler unrolls counted loops, so the vectors stay in registers")]

mod cie;
mod curves;
mod fixed;
mod hue;
#[cfg(test)]
mod tests;
mod vectors;

use oxpp_base::{ElementType, Result, Stream, Table, require, settings, shared_types, type_table};
use oxpp_loops::frame::{AnyFrame, AnyFrameMut, Conversion, Frame, FrameCall, FrameMut, Stretch};

use self::cie::{FromLab, FromLuv, ToLab, ToLuv};
use self::hue::{FromHue, ToHls, ToHsv};
use self::vectors::Applied;
use crate::conversion::conversion;

settings! {
    /// A colour space. RGB spans 0 to 1 in floats, and 0 to 255 in bytes, as do saturation, value and HLS's lightness.
    enum PerceptualSpace {
        /// Hue, saturation and value.
        Hsv,
        /// Hue, lightness and saturation.
        Hls,
        /// CIE Lab under D65. In bytes, L's 100 is 255, and 128 is added to a and b.
        Lab,
        /// CIE Luv under D65. In bytes, L spans 0 to 100, u -134 to 220, and v -140 to 122.
        Luv,
    }

    /// The settings of the conversions between RGB and a perceptual colour space.
    struct PerceptualSettings {
        /// The other space.
        space: PerceptualSpace = PerceptualSpace::Hsv,
        /// The hue of a whole turn, which for bytes is from 128 to 256. With 0, it is 360 for floats and 256 for bytes.
        hue_turn: u32 = 0,
        /// For Lab and Luv, whether RGB is linear. Otherwise it has sRGB's curve.
        is_linear: bool = false,
    }
}

shared_types! {
    /// The numbers of one direction.
    struct PerceptualTerms {
        /// The other space.
        space: PerceptualSpace,
        /// The hue of a whole turn.
        turn: f32,
        /// The hue of a sixth of that.
        sixth: f32,
        /// Up to here, the transfer curve is a line through zero.
        knee: f32,
        /// That line's slope.
        slope: f32,
        /// What each of the source's components is multiplied by: a hue always, and the others if they are bytes.
        scales: [f32; 3],
        /// What is then added to it.
        offsets: [f32; 3],
    }

    /// A table that travels with the launch.
    struct FixedLabTerms {
        /// Each level's linear light, in eighths of a level.
        light: [u16; 256],
    }
}

impl PerceptualTerms {
    fn new(settings: PerceptualSettings, element: ElementType, is_from_rgb: bool) -> Result<Self> {
        use PerceptualSpace::*;
        let (PerceptualSettings { space, hue_turn, is_linear }, has_bytes) = (settings, element == ElementType::U8);
        require(!has_bytes || matches!(hue_turn, 0 | 128..=256), "hue_turn", "0, or for bytes from 128 to 256")?;
        let turn = match hue_turn {
            0 if has_bytes => 256.0,
            0 => 360.0,
            given => given as f32,
        };
        let level = 1.0 / 255.0;
        let (scales, offsets) = match space {
            _ if is_from_rgb => ([level; 3], [0.0; 3]),
            Hsv | Hls => ([6.0 / turn, level, level], [0.0; 3]),
            Lab => ([100.0 / 255.0, 1.0, 1.0], [0.0, -128.0, -128.0]),
            Luv => ([100.0 / 255.0, 354.0 / 255.0, 262.0 / 255.0], [0.0, -134.0, -140.0]),
        };
        let [knee, slope] = match (is_linear, is_from_rgb) {
            (true, _) => [f32::INFINITY, 1.0],
            (false, true) => [0.04045, 1.0 / 12.92],
            (false, false) => [0.003_130_8, 12.92],
        };
        Ok(Self { space, turn, sixth: turn / 6.0, knee, slope, scales, offsets })
    }
}

type_table! {
    /// The element types of [`rgb_to_perceptual`] and [`perceptual_to_rgb`].
    trait Perceptual;
    // From RGB, and back.
    static PERCEPTUAL: Table<ElementType, [Conversion<PerceptualTerms>; 2]> {
        [u8] => [
            conversion!(RgbToPerceptual<T>: FRAMES_COLOUR => FRAMES_COLOUR, bytes_from_rgb),
            conversion!(PerceptualToRgb<T>: FRAMES_COLOUR => FRAMES_COLOUR, bytes_to_rgb),
        ];
        [f32] => [
            conversion!(RgbToPerceptual<T>: FRAMES_COLOUR => FRAMES_COLOUR, floats_from_rgb),
            conversion!(PerceptualToRgb<T>: FRAMES_COLOUR => FRAMES_COLOUR, floats_to_rgb),
        ];
    }
}

/// Converts the RGB of `src` to another colour space in `dst`. Bytes are rounded. Those of HSV and Lab come from the
/// fixed point that is usual for them, and that of Lab can be a few levels off in dark colours.
///
/// # Errors
/// [`SizeMismatch`](oxpp_base::Error::SizeMismatch) if the frames differ in size, and
/// [`Setting`](oxpp_base::Error::Setting) for a frame that is subsampled, or has fewer than three components.
///
/// ```
/// # use oxpp_base::*; use oxpp_colour as colour;
/// let (src, mut out) = (View::<u8, C3>::from_row(&[0, 255, 0])?, [0; 3]);
/// let settings = colour::PerceptualSettings { hue_turn: 180, ..Default::default() };
/// colour::rgb_to_perceptual(src, ViewMut::<u8, C3>::from_row(&mut out)?, settings, Stream::DEFAULT)?;
/// assert_eq!(out, [60, 255, 255]);
/// # Ok::<(), Error>(())
/// ```
pub fn rgb_to_perceptual<'a, T: Perceptual>(
    src: impl Into<Frame<'a, T>>,
    dst: impl Into<FrameMut<'a, T>>,
    settings: PerceptualSettings,
    stream: Stream,
) -> Result<()> {
    rgb_to_perceptual_any(src.into().into(), dst.into().into(), settings, stream)
}

/// [`rgb_to_perceptual`] for types that are known at run time.
pub fn rgb_to_perceptual_any(
    src: AnyFrame<'_>,
    dst: AnyFrameMut<'_>,
    settings: PerceptualSettings,
    stream: Stream,
) -> Result<()> {
    let (element, call) = (dst.element(), FrameCall::new(src, dst));
    let terms = PerceptualTerms::new(settings, element, true)?;
    match (element, settings.space) {
        (ElementType::U8, PerceptualSpace::Hsv) => fixed::HSV.run(call, &terms, stream),
        (ElementType::U8, PerceptualSpace::Lab) => fixed::LAB.run(call, fixed::lab_terms(settings.is_linear), stream),
        _ => PERCEPTUAL.get(element)?[0].run(call, &terms, stream),
    }
}

/// Converts `src` from another colour space to RGB in `dst`. A hue may lie in any turn. Colours of Lab and Luv are
/// clipped to those that RGB has.
///
/// # Errors
/// Those of [`rgb_to_perceptual`].
///
/// ```
/// # use oxpp_base::*; use oxpp_colour as colour;
/// let (src, mut out) = (View::<f32, C3>::from_row(&[120.0, 0.5, 1.0])?, [0.0; 3]);
/// colour::perceptual_to_rgb(src, ViewMut::<f32, C3>::from_row(&mut out)?, Default::default(), Stream::DEFAULT)?;
/// assert_eq!(out, [0.5, 1.0, 0.5]);
/// # Ok::<(), Error>(())
/// ```
pub fn perceptual_to_rgb<'a, T: Perceptual>(
    src: impl Into<Frame<'a, T>>,
    dst: impl Into<FrameMut<'a, T>>,
    settings: PerceptualSettings,
    stream: Stream,
) -> Result<()> {
    perceptual_to_rgb_any(src.into().into(), dst.into().into(), settings, stream)
}

/// [`perceptual_to_rgb`] for types that are known at run time.
pub fn perceptual_to_rgb_any(
    src: AnyFrame<'_>,
    dst: AnyFrameMut<'_>,
    settings: PerceptualSettings,
    stream: Stream,
) -> Result<()> {
    let (conversion, terms) =
        (&PERCEPTUAL.get(dst.element())?[1], PerceptualTerms::new(settings, dst.element(), false)?);
    conversion.run(FrameCall::new(src, dst), &terms, stream)
}

/// HSV and Lab are in fixed point, and do not come here.
fn bytes_from_rgb(stretch: Stretch<'_>, &terms: &PerceptualTerms) -> usize {
    match terms.space {
        PerceptualSpace::Hls => stretch.convert_byte_vectors(Applied(ToHls, terms)),
        _ => stretch.convert_byte_vectors(Applied(ToLuv, terms)),
    }
}

fn bytes_to_rgb(stretch: Stretch<'_>, &terms: &PerceptualTerms) -> usize {
    match terms.space {
        PerceptualSpace::Hsv | PerceptualSpace::Hls => stretch.convert_byte_vectors(Applied(FromHue, terms)),
        PerceptualSpace::Lab => stretch.convert_byte_vectors(Applied(FromLab, terms)),
        PerceptualSpace::Luv => stretch.convert_byte_vectors(Applied(FromLuv, terms)),
    }
}

fn floats_from_rgb(stretch: Stretch<'_>, &terms: &PerceptualTerms) -> usize {
    match terms.space {
        PerceptualSpace::Hsv => stretch.convert_float_vectors(Applied(ToHsv, terms)),
        PerceptualSpace::Hls => stretch.convert_float_vectors(Applied(ToHls, terms)),
        PerceptualSpace::Lab => stretch.convert_float_vectors(Applied(ToLab, terms)),
        PerceptualSpace::Luv => stretch.convert_float_vectors(Applied(ToLuv, terms)),
    }
}

fn floats_to_rgb(stretch: Stretch<'_>, &terms: &PerceptualTerms) -> usize {
    match terms.space {
        PerceptualSpace::Hsv | PerceptualSpace::Hls => stretch.convert_float_vectors(Applied(FromHue, terms)),
        PerceptualSpace::Lab => stretch.convert_float_vectors(Applied(FromLab, terms)),
        PerceptualSpace::Luv => stretch.convert_float_vectors(Applied(FromLuv, terms)),
    }
}
