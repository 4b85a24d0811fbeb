//! Operations that move pixels to other places. Positions count from the centre of an image's first pixel.

mod conventions;
mod mirror;
mod pairs;
mod quad;
mod resize;
mod transform;
mod warp;


pub use self::{conventions::*, mirror::*, pairs::*, quad::*, resize::*, transform::*, warp::*};
use oxpp_base::{Error, Result};

/// How a value between pixels is found. Integer results round ties away from zero, and saturate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u32)]
#[non_exhaustive]
pub enum Interpolation {
    /// The nearest pixel. A tie goes to the later one.
    Nearest = SAMPLE_NEAREST,
    /// Two taps along each axis.
    Linear = SAMPLE_LINEAR,
    /// The cubic polynomial through four taps.
    Cubic = SAMPLE_CUBIC,
    /// Mitchell and Netravali's cubic with B = 1 and C = 0. Not for resizes.
    BSpline = SAMPLE_BSPLINE,
    /// The same with B = 0 and C = 0.5.
    CatmullRom = SAMPLE_CATMULL_ROM,
    /// The same with B = 0.5 and C = 0.3.
    B05C03 = SAMPLE_B05C03,
    /// Six taps of the three-lobed Lanczos window.
    Lanczos = SAMPLE_LANCZOS,
    /// The mean over an output pixel's footprint. Only for resizes.
    Area = SAMPLE_AREA,
}

impl Interpolation {
    pub(super) fn for_resize(self) -> Result<u32> {
        if matches!(self, Self::BSpline | Self::CatmullRom | Self::B05C03) {
            return Err(Error::Setting { name: "a resize's interpolation", rule: "other than a two-parameter cubic" });
        }
        Ok(self as u32)
    }

    fn for_warp(self) -> Result<u32> {
        if self == Self::Area {
            return Err(Error::Setting { name: "a warp's interpolation", rule: "other than by area" });
        }
        Ok(self as u32)
    }
}
