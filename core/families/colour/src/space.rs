//! Between RGB and the other colour spaces, in eight bits. Twin of `space.cuh`.

use super::matrix::each;
use super::{Frame, FrameMut, cie, hue, print};
use oxpp_loops::frame::{Args, Conversion};
use oxpp_base::{Result, Stream};

/// One level, of a range from 0 to 1.
pub const LEVEL: f32 = 0.003_921_569;

#[inline(always)]
pub fn scaled(x: [f32; 3], factor: f32) -> [f32; 3] {
    each(
        x,
        #[inline(always)]
        |x| x * factor,
    )
}

/// Without a branch, which would keep the loop from being vectorised.
#[inline(always)]
pub fn pick(condition: bool, yes: f32, no: f32) -> f32 {
    std::hint::select_unpredictable(condition, yes, no)
}

#[inline(always)]
pub fn larger(a: f32, b: f32) -> f32 {
    pick(a > b, a, b)
}

#[inline(always)]
pub fn smaller(a: f32, b: f32) -> f32 {
    pick(a < b, a, b)
}

/// The conversion by the kernel `$kernel` and its twin, a function of one pixel's numbers. Its
/// results must be moderate, unless another method of `Stretch` is named.
macro_rules! colour_space {
    ($kernel:ident, $function:ident) => {
        colour_space!($kernel, $function, convert_bytes)
    };
    ($kernel:ident, $function:ident, $convert:ident $($generics:tt)*) => {{
        fn rows(stretch: $oxpp_loops::frame::Stretch<'_>) -> usize {
            stretch.$convert$($generics)*(
                #[inline(always)]
                |pixel| $function(pixel),
            )
        }
        $oxpp_loops::frame::conversion!($kernel: FRAMES_COLOUR => FRAMES_COLOUR, rows)
    }};
}
pub(super) use colour_space;

/// A colour space, with each component scaled to span 0 to 255. RGB is taken as it is, with no gamma curve.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Space {
    /// Hue, saturation and value. A hue of 255 is a full turn.
    Hsv,
    /// Hue, lightness and saturation.
    Hls,
    /// CIE XYZ, clipped to 1.
    Xyz,
    /// CIE Lab under D65, with 128 added to a and b.
    Lab,
    /// CIE Luv under D65, with u from -134 to 220 and v from -140 to 122.
    Luv,
    /// Kodak's PhotoYCC.
    PhotoYcc,
}

impl Space {
    /// From RGB, and back.
    fn conversions(self) -> [&'static Conversion; 2] {
        match self {
            Self::Hsv => hue::HSV,
            Self::Hls => hue::HLS,
            Self::Xyz => cie::XYZ,
            Self::Lab => cie::LAB,
            Self::Luv => cie::LUV,
            Self::PhotoYcc => print::YCC,
        }
    }
}

/// Converts RGB to `space`, and truncates.
pub fn from_rgb<'a>(
    src: impl Into<Frame<'a, u8>>,
    dst: impl Into<FrameMut<'a, u8>>,
    space: Space,
    stream: Stream,
) -> Result<()> {
    dst.into().run(space.conversions()[0], src.into(), &Args::default(), &[], stream)
}

/// Converts `space` to RGB, and truncates.
pub fn to_rgb<'a>(
    src: impl Into<Frame<'a, u8>>,
    dst: impl Into<FrameMut<'a, u8>>,
    space: Space,
    stream: Stream,
) -> Result<()> {
    dst.into().run(space.conversions()[1], src.into(), &Args::default(), &[], stream)
}
