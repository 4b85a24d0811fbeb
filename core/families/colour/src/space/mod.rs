//! Between RGB and the other colour spaces, in eight bits.

mod cie;
mod hue;
mod photo_ycc;
#[cfg(test)]
mod tests;

use oxpp_base::{Result, Stream, settings};
use oxpp_loops::frame::{AnyFrame, AnyFrameMut, Conversion, Frame, FrameCall, FrameMut};

use crate::levels::LevelTerms;

settings! {
    /// A colour space, with each component scaled to span 0 to 255. RGB is taken as it is, with no gamma curve.
    #[non_exhaustive]
    #[doc(alias = "OxppColourSpace")]
    enum Space {
        /// Hue, saturation and value. A hue of 255 is a full turn.
        Hsv,
        /// Hue, lightness and saturation.
        Hls,
        /// CIE XYZ, clipped to 1.
        Xyz,
        /// CIE Lab under D65, with 128 added to a and b. The cube root goes on down to black.
        Lab,
        /// CIE Luv under D65, with u from -134 to 220 and v from -140 to 122.
        Luv,
        /// Kodak's PhotoYCC.
        PhotoYcc,
    }

    /// The settings of the conversions between RGB and another colour space.
    struct ColourSpaceSettings {
        /// The other space.
        space: Space = Space::Hsv,
        /// Whether results drop their fractions. Otherwise they are rounded, with ties upwards.
        truncates: bool = false,
    }
}

impl ColourSpaceSettings {
    /// The defaults, for this space.
    pub const fn new(space: Space) -> Self {
        Self { space, ..Self::DEFAULT }
    }
}

impl Space {
    /// From RGB, and back.
    fn conversions(self) -> &'static [Conversion<LevelTerms>; 2] {
        match self {
            Self::Hsv => &hue::HSV,
            Self::Hls => &hue::HLS,
            Self::Xyz => &cie::XYZ,
            Self::Lab => &cie::LAB,
            Self::Luv => &cie::LUV,
            Self::PhotoYcc => &photo_ycc::YCC,
        }
    }
}

/// Converts the RGB of `src` to another colour space in `dst`.
///
/// # Errors
/// [`SizeMismatch`](oxpp_base::Error::SizeMismatch) if the frames differ in size, and
/// [`Setting`](oxpp_base::Error::Setting) for a frame that is subsampled, or has fewer than three components.
///
/// ```
/// # use oxpp_base::*; use oxpp_colour as colour;
/// let settings = colour::ColourSpaceSettings::new(colour::Space::Hsv);
/// let (src, mut out) = (View::<u8, C3>::from_row(&[0, 255, 0])?, [0; 3]);
/// let dst = ViewMut::<u8, C3>::from_row(&mut out)?;
/// colour::from_rgb(src, dst, settings, Stream::DEFAULT)?;
/// assert_eq!(out, [85, 255, 255]);
/// # Ok::<(), Error>(())
/// ```
pub fn from_rgb<'a>(
    src: impl Into<Frame<'a, u8>>,
    dst: impl Into<FrameMut<'a, u8>>,
    settings: ColourSpaceSettings,
    stream: Stream,
) -> Result<()> {
    from_rgb_any(src.into().into(), dst.into().into(), settings, stream)
}

/// [`from_rgb`] for types that are known at run time.
pub fn from_rgb_any(
    src: AnyFrame<'_>,
    dst: AnyFrameMut<'_>,
    settings: ColourSpaceSettings,
    stream: Stream,
) -> Result<()> {
    settings.space.conversions()[0].run(FrameCall::new(src, dst), &LevelTerms::new(settings.truncates), stream)
}

/// Converts `src` from another colour space to RGB in `dst`.
///
/// # Errors
/// [`SizeMismatch`](oxpp_base::Error::SizeMismatch) if the frames differ in size, and
/// [`Setting`](oxpp_base::Error::Setting) for a frame that is subsampled, or has fewer than three components.
///
/// ```
/// # use oxpp_base::*; use oxpp_colour as colour;
/// let settings = colour::ColourSpaceSettings::new(colour::Space::Hsv);
/// let (src, mut out) = (View::<u8, C3>::from_row(&[85, 255, 255])?, [0; 3]);
/// let dst = ViewMut::<u8, C3>::from_row(&mut out)?;
/// colour::to_rgb(src, dst, settings, Stream::DEFAULT)?;
/// assert_eq!(out, [0, 255, 0]);
/// # Ok::<(), Error>(())
/// ```
pub fn to_rgb<'a>(
    src: impl Into<Frame<'a, u8>>,
    dst: impl Into<FrameMut<'a, u8>>,
    settings: ColourSpaceSettings,
    stream: Stream,
) -> Result<()> {
    to_rgb_any(src.into().into(), dst.into().into(), settings, stream)
}

/// [`to_rgb`] for types that are known at run time.
pub fn to_rgb_any(
    src: AnyFrame<'_>,
    dst: AnyFrameMut<'_>,
    settings: ColourSpaceSettings,
    stream: Stream,
) -> Result<()> {
    settings.space.conversions()[1].run(FrameCall::new(src, dst), &LevelTerms::new(settings.truncates), stream)
}
