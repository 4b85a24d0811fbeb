//! From luma and chroma to RGB.

use oxpp_base::{Result, Stream, shared_types};
use oxpp_loops::frame::{AnyFrame, AnyFrameMut, Conversion, Decode, Frame, FrameCall, FrameMut, Real, Stretch};

use super::settings::YuvSettings;
use crate::conversion::conversion;
use crate::matrix::rounding_bias;

shared_types! {
    /// A matrix that applies to Y as it is, and to chroma less 128.
    struct DecodeTerms {
        /// The weight of Y.
        luma_gain: f32,
        /// What is added to that product, for black and for rounding.
        luma_offset: f32,
        /// The weight of Cr in red.
        red_from_cr: f32,
        /// The weight of Cb in green, if its sum takes Cb first, or else 0.
        green_from_early_cb: f32,
        /// The weight of Cr in green.
        green_from_cr: f32,
        /// The weight of Cb in green, if its sum takes Cb last, or else 0.
        green_from_late_cb: f32,
        /// The weight of Cb in blue.
        blue_from_cb: f32,
    }
}

static YUV_TO_RGB: Conversion<DecodeTerms> = conversion!(YuvToRgb: FRAMES_YUV => FRAMES_COLOUR, yuv_to_rgb_rows);
static EACH_TO_RGB: Conversion<DecodeTerms> =
    conversion!(YuvToRgb: FRAMES_YUV_LISTED => FRAMES_COLOUR, yuv_to_rgb_rows);

/// Converts the luma and chroma of `src` to RGB in `dst`. Each pixel takes its group's chroma as it is. The
/// frames may be batches.
///
/// # Errors
/// [`SizeMismatch`](oxpp_base::Error::SizeMismatch) if the frames differ in size, and
/// [`Setting`](oxpp_base::Error::Setting) for a format that it does not take, or a matrix with a number beyond 256.
///
/// ```
/// # use oxpp_base::*; use oxpp_colour as colour;
/// let (src, mut out) = (View::<u8, C3>::from_row(&[235, 128, 128])?, [0; 3]);
/// let dst = ViewMut::<u8, C3>::from_row(&mut out)?;
/// colour::yuv_to_rgb(src, dst, Default::default(), Stream::DEFAULT)?;
/// assert_eq!(out, [255, 255, 255]);
/// # Ok::<(), Error>(())
/// ```
pub fn yuv_to_rgb<'a>(
    src: impl Into<Frame<'a, u8>>,
    dst: impl Into<FrameMut<'a, u8>>,
    settings: YuvSettings,
    stream: Stream,
) -> Result<()> {
    yuv_to_rgb_any(src.into().into(), dst.into().into(), settings, stream)
}

/// [`yuv_to_rgb`] for types that are known at run time.
pub fn yuv_to_rgb_any(src: AnyFrame<'_>, dst: AnyFrameMut<'_>, settings: YuvSettings, stream: Stream) -> Result<()> {
    let YuvSettings { matrix, truncates, .. } = settings;
    matrix.check()?;
    let terms = DecodeTerms {
        luma_gain: matrix.luma_gain,
        luma_offset: rounding_bias(truncates) - matrix.luma_gain * matrix.black,
        red_from_cr: matrix.red_from_cr,
        green_from_early_cb: if matrix.green_takes_cb_first { matrix.green_from_cb } else { 0.0 },
        green_from_cr: matrix.green_from_cr,
        green_from_late_cb: if matrix.green_takes_cb_first { 0.0 } else { matrix.green_from_cb },
        blue_from_cb: matrix.blue_from_cb,
    };
    let call = FrameCall::new(src, dst);
    if call.dst().batched { &EACH_TO_RGB } else { &YUV_TO_RGB }.run(call, &terms, stream)
}

/// Each leaves out the steps that multiply by 0 or 1, which change nothing.
#[derive(Clone, Copy)]
struct ToRgb<const PLAIN_LUMA: bool, const CB_FIRST: bool>(DecodeTerms);

impl<const PLAIN_LUMA: bool, const CB_FIRST: bool> Decode for ToRgb<PLAIN_LUMA, CB_FIRST> {
    #[inline(always)]
    fn of<V: Real>(self, [y, u, v]: [V; 3]) -> [V; 3] {
        let Self(terms) = self;
        let y = if PLAIN_LUMA { y } else { y.times_plus(terms.luma_gain, y.constant(terms.luma_offset)) };
        let (u, v) = (u.less(128.0), v.less(128.0));
        let green = if CB_FIRST {
            v.times_plus(terms.green_from_cr, u.times_plus(terms.green_from_early_cb, y))
        } else {
            u.times_plus(terms.green_from_late_cb, v.times_plus(terms.green_from_cr, y))
        };
        [v.times_plus(terms.red_from_cr, y), green, u.times_plus(terms.blue_from_cb, y)]
    }
}

fn yuv_to_rgb_rows(stretch: Stretch<'_>, &terms: &DecodeTerms) -> usize {
    if terms.green_from_early_cb == 0.0 {
        stretch.decode(ToRgb::<false, false>(terms))
    } else if terms.luma_gain == 1.0 && terms.luma_offset == 0.0 {
        stretch.decode(ToRgb::<true, true>(terms))
    } else {
        stretch.decode(ToRgb::<false, true>(terms))
    }
}
