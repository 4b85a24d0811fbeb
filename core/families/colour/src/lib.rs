//! Colour conversion and processing.
//!
//! These operations work on [`Frame`]s, whose [`Format`] may be interleaved, planar or subsampled, in
//! any order of components. A [`View`](oxpp_base::View) converts into an interleaved one.
//!
//! ```
//! # use oxpp_base::*; use oxpp_colour as colour;
//! use colour::{Format, Frame, Standard, YuvRange, YuvSettings};
//!
//! let size = Size::new(2, 2);
//! let planes = [View::from_slice(&[16, 16, 235, 235], size)?, View::from_slice(&[128, 128], Size::new(2, 1))?];
//! let mut rgb = [0; 12];
//! let dst = ViewMut::<u8, C3>::from_slice(&mut rgb, size)?;
//! let settings = YuvSettings::new(Standard::Bt709, YuvRange::Limited);
//! colour::yuv_to_rgb(Frame::new(Format::NV12, size, &planes)?, dst, settings, Stream::DEFAULT)?;
//! assert_eq!(rgb, [0, 0, 0, 0, 0, 0, 255, 255, 255, 255, 255, 255]);
//! # Ok::<(), Error>(())
//! ```

oxpp_base::kernel_catalog!();

mod chroma;
mod conversion;
mod cube;
mod demosaic;
mod demosaic_linear;
mod fixed;
mod gamma;
mod grey;
mod ink;
mod levels;
mod lookup;
mod matrix;
mod norm;
mod packed;
mod palette;
mod perceptual;
mod repack;
mod space;
mod tables;
#[cfg(test)]
mod testing;
mod twist;
mod video;
mod words;
mod yuv;

pub use oxpp_loops::frame::{AnyFrame, AnyFrameMut, Format, Frame, FrameMut, Standard, Subsampling, YuvRange};

pub use self::chroma::Chroma;
pub use self::cube::{lookup_cube, lookup_cube_any};
pub use self::demosaic::{Bayer, Demosaic, DemosaicSettings, demosaic, demosaic_any};
pub use self::demosaic_linear::{
    DemosaicLinear, DemosaicLinearSettings, MosaicFilter, demosaic_linear, demosaic_linear_any,
};
pub use self::fixed::{FixedMatrix, TwistFixed, twist_fixed, twist_fixed_any};
pub use self::gamma::{
    bt709_transfer, gamma_forward, gamma_forward_any, gamma_inverse, gamma_inverse_any, lookup_bytes, lookup_bytes_any,
};
pub use self::grey::{GreySettings, WeighToGrey, weigh_to_grey, weigh_to_grey_any};
pub use self::ink::{InkSettings, cmyk_to_rgb, cmyk_to_rgb_any, ycck_to_cmyk, ycck_to_cmyk_any};
pub use self::lookup::{AnyCurve, Curve, Joined, Leveled, Lookup, LookupSettings, lookup, lookup_any};
pub use self::norm::{ColourNorm, ColourNormSettings, NormToGrey, norm_to_grey, norm_to_grey_any};
pub use self::packed::{PackedRgb, PackedRgbSettings, pack_rgb, pack_rgb_any, unpack_rgb, unpack_rgb_any};
pub use self::palette::{Colourise, Palette, colourise, colourise_any, palette, palette_any};
pub use self::perceptual::{
    Perceptual, PerceptualSettings, PerceptualSpace, perceptual_to_rgb, perceptual_to_rgb_any, rgb_to_perceptual,
    rgb_to_perceptual_any,
};
pub use self::repack::{RepackSettings, repack, repack_any};
pub use self::space::{ColourSpaceSettings, Space, from_rgb, from_rgb_any, to_rgb, to_rgb_any};
pub use self::twist::{
    ToRgb, ToYuv, Twist, TwistEach, TwistEachSettings, TwistMatrix, TwistSettings, TwistToRgb, TwistToRgbSettings,
    TwistToYuv, twist, twist_any, twist_each, twist_each_any, twist_to_rgb, twist_to_rgb_any, twist_to_yuv,
    twist_to_yuv_any,
};
pub use self::video::{VideoSettings, rgb_to_video, rgb_to_video_any, video_to_rgb, video_to_rgb_any};
pub use self::yuv::{
    YuvMatrix, YuvSettings, linear_rgb_to_yuv, linear_rgb_to_yuv_any, rgb_to_yuv, rgb_to_yuv_any, yuv_to_rgb,
    yuv_to_rgb_any,
};
