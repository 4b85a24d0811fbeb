//! Between RGB and a standard's luma and chroma, each at its own depth. These only work out a twist's matrix.

#[cfg(test)]
mod tests;

use oxpp_base::{Element, ElementType, Result, Stream, require, settings};
use oxpp_loops::frame::{AnyFrame, AnyFrameMut, Frame, FrameCall, FrameMut, Planes, Standard, YuvRange};

use crate::matrix::AffineRow;
use crate::twist::{ToRgb, ToYuv, TwistToRgbTerms, TwistToYuvTerms, run_to_rgb, run_to_yuv};
use crate::yuv::{YuvSettings, yuv_to_rgb_any};

settings! {
    /// What the samples of a frame of video stand for. RGB spans all of an integer type's values, or 0 to 1.
    struct VideoSettings {
        /// The weights of red, green and blue.
        standard: Standard = Standard::Bt709,
        /// The samples of black and white.
        range: YuvRange = YuvRange::Limited,
        /// A sample's bits, from 8 on. With 0 it has all of its element's, or UYVP's ten.
        bits: u32 = 0,
        /// Whether those are its element's lowest. Otherwise they are the highest, as in P010.
        has_low_bits: bool = false,
        /// Whether a full range stands for bytes of RGB by a shift, so that 255 is 1020 in ten bits, and not 1023.
        shifts_bytes: bool = false,
        /// Whether an output of 4:2:0 gets its chroma from the upper of its two rows alone.
        takes_upper_row: bool = false,
    }
}

/// What a frame's samples are, before any padding goes below them.
struct Scale {
    highest: u32,
    padding: u32,
    /// Black's luma, and the chroma of no colour.
    zeros: [f64; 3],
    /// What each sample spans, over RGB's white.
    gains: [f64; 3],
}

impl VideoSettings {
    fn scale(&self, video: &Planes, rgb: ElementType) -> Result<Scale> {
        let room = if video.format.has_ten_bits() { 10 } else { 8 * video.element.size().min(2) as u32 };
        let bits = if self.bits == 0 { room } else { self.bits };
        require((8..=room).contains(&bits), "bits", "0, or from 8 to the number that a sample has room for")?;
        let (highest, unit) = ((1 << bits) - 1, f64::from(1 << (bits - 8)));
        let [black, luma, chroma] = match self.range {
            YuvRange::Limited => [16.0 * unit, 219.0 * unit, 224.0 * unit],
            YuvRange::Full if self.shifts_bytes && rgb == ElementType::U8 => [0.0, 255.0 * unit, 255.0 * unit],
            YuvRange::Full => [0.0, f64::from(highest), f64::from(highest)],
        };
        let white = if rgb.is_integer() { rgb.greatest() } else { 1.0 };
        Ok(Scale {
            highest,
            padding: if self.has_low_bits { 0 } else { room - bits },
            zeros: [black, 128.0 * unit, 128.0 * unit],
            gains: [luma, chroma, chroma].map(|span| span / white),
        })
    }
}

/// Converts the RGB of `src` to the 4:2:2 or 4:2:0 of `dst`, and rounds. Chroma is that of its pixels' mean colour.
/// `u8`, `u16` and `f16` become samples of `u16` or [`UYVP`](crate::Format::UYVP), and `u8` also becomes `u8`.
///
/// # Errors
/// [`SizeMismatch`](oxpp_base::Error::SizeMismatch) if the frames differ in size, and
/// [`Setting`](oxpp_base::Error::Setting) for another subsampling, or bits that the samples have no room for.
///
/// ```
/// # use oxpp_base::*; use oxpp_colour as colour;
/// let (src, mut out) = (View::<u8, C3>::from_row(&[0, 0, 0, 255, 255, 255])?, [0_u16; 4]);
/// let dst = colour::FrameMut::new(colour::Format::UYVY, src.size(), [ViewMut::from_row(&mut out)?])?;
/// let settings = colour::VideoSettings { bits: 10, has_low_bits: true, ..Default::default() };
/// colour::rgb_to_video(src, dst, settings, Stream::DEFAULT)?;
/// assert_eq!(out, [512, 64, 512, 940]);
/// # Ok::<(), Error>(())
/// ```
pub fn rgb_to_video<'a, T: ToYuv<S>, S: Element>(
    src: impl Into<Frame<'a, T>>,
    dst: impl Into<FrameMut<'a, S>>,
    settings: VideoSettings,
    stream: Stream,
) -> Result<()> {
    rgb_to_video_any(src.into().into(), dst.into().into(), settings, stream)
}

/// [`rgb_to_video`] for types that are known at run time.
pub fn rgb_to_video_any(
    src: AnyFrame<'_>,
    dst: AnyFrameMut<'_>,
    settings: VideoSettings,
    stream: Stream,
) -> Result<()> {
    let call = FrameCall::new(src, dst);
    let Scale { highest, padding, zeros, gains } = settings.scale(call.dst(), call.src().element_type)?;
    let [red, green, blue] = settings.standard.weights();
    let weights = [
        [red, green, blue],
        [-red, -green, 1.0 - blue].map(|weight| weight / (2.0 * (1.0 - blue))),
        [1.0 - red, -green, -blue].map(|weight| weight / (2.0 * (1.0 - red))),
    ];
    let rows =
        [0, 1, 2].map(|c| AffineRow::of_three(weights[c].map(|weight| (weight * gains[c]) as f32), zeros[c] as f32));
    run_to_yuv(call, &TwistToYuvTerms { rows, highest, padding, takes_upper_row: settings.takes_upper_row }, stream)
}

/// Converts the luma and chroma of `src` to RGB in `dst`. Each pixel takes its group's chroma as it is. Samples of
/// `u16` or [`UYVP`](crate::Format::UYVP) become `u8`, `u16` or `f16`, and `u8` becomes `u8`. Integers are rounded and
/// saturated, and floats may leave 0 to 1.
///
/// # Errors
/// [`SizeMismatch`](oxpp_base::Error::SizeMismatch) if the frames differ in size, and
/// [`Setting`](oxpp_base::Error::Setting) for a format that it does not take, or bits that the samples have no room for.
///
/// ```
/// # use oxpp_base::*; use oxpp_colour as colour;
/// let (size, luma, chroma) = (Size::new(2, 1), [64_u16 << 6, 940 << 6], [512 << 6; 2]);
/// let p010 = colour::Frame::new(colour::Format::NV12, size, &[View::from_row(&luma)?, View::from_row(&chroma)?])?;
/// let (mut rgb, settings) = ([7; 6], colour::VideoSettings { bits: 10, ..Default::default() });
/// colour::video_to_rgb(p010, ViewMut::<u8, C3>::from_row(&mut rgb)?, settings, Stream::DEFAULT)?;
/// assert_eq!(rgb, [0, 0, 0, 255, 255, 255]);
/// # Ok::<(), Error>(())
/// ```
pub fn video_to_rgb<'a, S: ToRgb<T>, T: Element>(
    src: impl Into<Frame<'a, S>>,
    dst: impl Into<FrameMut<'a, T>>,
    settings: VideoSettings,
    stream: Stream,
) -> Result<()> {
    video_to_rgb_any(src.into().into(), dst.into().into(), settings, stream)
}

/// [`video_to_rgb`] for types that are known at run time.
pub fn video_to_rgb_any(
    src: AnyFrame<'_>,
    dst: AnyFrameMut<'_>,
    settings: VideoSettings,
    stream: Stream,
) -> Result<()> {
    let video = src.planes().unwrap_or(*dst.planes());
    let Scale { padding, zeros, gains, .. } = settings.scale(&video, dst.element())?;
    if video.element_type == ElementType::U8 {
        return yuv_to_rgb_any(src, dst, YuvSettings::new(settings.standard, settings.range), stream);
    }
    let ([red, green, blue], padded) = (settings.standard.weights(), f64::from(1 << padding));
    let (from_cb, from_cr) = (2.0 * (1.0 - blue), 2.0 * (1.0 - red));
    let weights = [[1.0, 0.0, from_cr], [1.0, -from_cb * blue / green, -from_cr * red / green], [1.0, from_cb, 0.0]];
    let rows = weights.map(|row| AffineRow::of_three([0, 1, 2].map(|c| (row[c] / gains[c] / padded) as f32), 0.0));
    let offsets = zeros.map(|zero| (-zero * padded) as f32);
    run_to_rgb(FrameCall::new(src, dst), TwistToRgbTerms { offsets, rows }, stream)
}
