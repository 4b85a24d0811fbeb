//! From RGB to luma and chroma.

use oxpp_base::{Result, Stream, require, shared_types};
use oxpp_loops::frame::{AnyFrame, AnyFrameMut, Conversion, Formula, Frame, FrameCall, FrameMut, Real, Stretch};

use super::settings::YuvSettings;
use crate::conversion::conversion;
use crate::matrix::{AffineRow, affine, each, rounding_bias};

shared_types! {
    /// A matrix whose constants hold the rounding.
    struct EncodeTerms {
        /// For Y.
        luma: AffineRow,
        /// For Cb.
        cb: AffineRow,
        /// For Cr.
        cr: AffineRow,
        /// Whether chroma weighs blue's or red's difference from Y.
        weighs_differences: bool,
    }

    /// The same, after a transfer curve.
    struct LinearEncodeTerms {
        /// It does not weigh differences.
        matrix: EncodeTerms,
        /// Each level's result.
        transfer: [u8; 256],
    }
}

impl EncodeTerms {
    fn new(&YuvSettings { matrix, truncates, .. }: &YuvSettings) -> Result<Self> {
        matrix.check()?;
        let (bias, weighs_differences) = (rounding_bias(truncates), matrix.weighs_differences);
        // A difference is taken from the Y that has its constant, so that comes back here.
        let returned = if weighs_differences { matrix.black + bias } else { 0.0 };
        Ok(Self {
            luma: AffineRow::of_three(matrix.luma, matrix.black + bias),
            cb: AffineRow::of_three(matrix.cb, 128.0 + bias + matrix.cb[2] * returned),
            cr: AffineRow::of_three(matrix.cr, 128.0 + bias + matrix.cr[0] * returned),
            weighs_differences,
        })
    }
}

#[derive(Clone, Copy)]
struct ByMatrix(EncodeTerms);

impl Formula<3> for ByMatrix {
    #[inline(always)]
    fn at<V: Real>(self, rgb: [V; 3]) -> [V; 3] {
        let EncodeTerms { luma, cb, cr, .. } = &self.0;
        [affine(luma, rgb), affine(cb, rgb), affine(cr, rgb)]
    }
}

#[derive(Clone, Copy)]
struct ByDifferences(EncodeTerms);

impl Formula<3> for ByDifferences {
    #[inline(always)]
    fn at<V: Real>(self, [r, g, b]: [V; 3]) -> [V; 3] {
        let EncodeTerms { luma: AffineRow { weights, constant }, cb, cr, .. } = self.0;
        let y = b.times_plus(weights[2], r.times_plus(weights[0], g.times_plus(weights[1], g.constant(constant))));
        let cb = b.minus(y).times_plus(cb.weights[2], y.constant(cb.constant));
        [y, cb, r.minus(y).times_plus(cr.weights[0], y.constant(cr.constant))]
    }
}

static RGB_TO_YUV: Conversion<EncodeTerms> = conversion!(RgbToYuv: FRAMES_COLOUR => FRAMES_YUV, rgb_to_yuv_rows);

/// Converts the RGB of `src` to luma and chroma in `dst`, which may be subsampled.
///
/// # Errors
/// [`SizeMismatch`](oxpp_base::Error::SizeMismatch) if the frames differ in size, and
/// [`Setting`](oxpp_base::Error::Setting) for a format that it does not take, or a matrix with a number beyond 256.
///
/// ```
/// # use oxpp_base::*; use oxpp_colour as colour;
/// let settings = colour::YuvSettings::new(colour::Standard::Bt709, colour::YuvRange::Limited);
/// let (src, mut out) = (View::<u8, C3>::from_row(&[255, 0, 0])?, [0; 3]);
/// let dst = ViewMut::<u8, C3>::from_row(&mut out)?;
/// colour::rgb_to_yuv(src, dst, settings, Stream::DEFAULT)?;
/// assert_eq!(out, [63, 102, 240]);
/// # Ok::<(), Error>(())
/// ```
pub fn rgb_to_yuv<'a>(
    src: impl Into<Frame<'a, u8>>,
    dst: impl Into<FrameMut<'a, u8>>,
    settings: YuvSettings,
    stream: Stream,
) -> Result<()> {
    rgb_to_yuv_any(src.into().into(), dst.into().into(), settings, stream)
}

/// [`rgb_to_yuv`] for types that are known at run time.
pub fn rgb_to_yuv_any(src: AnyFrame<'_>, dst: AnyFrameMut<'_>, settings: YuvSettings, stream: Stream) -> Result<()> {
    let call = FrameCall::new(src, dst).sampled(settings.chroma.sampling(settings.truncates));
    RGB_TO_YUV.run(call, &EncodeTerms::new(&settings)?, stream)
}

fn rgb_to_yuv_rows(stretch: Stretch<'_>, &terms: &EncodeTerms) -> usize {
    if terms.weighs_differences { stretch.apply(ByDifferences(terms)) } else { stretch.apply(ByMatrix(terms)) }
}

static LINEAR_RGB_TO_YUV: Conversion<LinearEncodeTerms> =
    conversion!(GammaToYuv: FRAMES_COLOUR_TABULATED => FRAMES_YUV, linear_rgb_to_yuv_rows);

/// [`lookup_bytes`](crate::lookup_bytes) in the table `transfer`, and then [`rgb_to_yuv`], in one pass.
///
/// # Errors
/// Those of [`rgb_to_yuv`], and [`Setting`](oxpp_base::Error::Setting) for a matrix that weighs differences.
///
/// ```
/// # use oxpp_base::*; use oxpp_colour as colour;
/// let (src, mut out) = (View::<u8, C3>::from_row(&[46, 46, 46])?, [0; 3]);
/// let dst = ViewMut::<u8, C3>::from_row(&mut out)?;
/// colour::linear_rgb_to_yuv(src, dst, colour::bt709_transfer(), Default::default(), Stream::DEFAULT)?;
/// assert_eq!(out, [105, 128, 128]);
/// # Ok::<(), Error>(())
/// ```
pub fn linear_rgb_to_yuv<'a>(
    src: impl Into<Frame<'a, u8>>,
    dst: impl Into<FrameMut<'a, u8>>,
    transfer: &[u8; 256],
    settings: YuvSettings,
    stream: Stream,
) -> Result<()> {
    linear_rgb_to_yuv_any(src.into().into(), dst.into().into(), transfer, settings, stream)
}

/// [`linear_rgb_to_yuv`] for types that are known at run time.
pub fn linear_rgb_to_yuv_any(
    src: AnyFrame<'_>,
    dst: AnyFrameMut<'_>,
    transfer: &[u8; 256],
    settings: YuvSettings,
    stream: Stream,
) -> Result<()> {
    require(!settings.matrix.weighs_differences, "the matrix", "one that does not weigh differences")?;
    let call = FrameCall::new(src, dst).sampled(settings.chroma.sampling(settings.truncates));
    LINEAR_RGB_TO_YUV.run(
        call,
        &LinearEncodeTerms { matrix: EncodeTerms::new(&settings)?, transfer: *transfer },
        stream,
    )
}

fn linear_rgb_to_yuv_rows(stretch: Stretch<'_>, terms: &LinearEncodeTerms) -> usize {
    let (matrix, table) = (ByMatrix(terms.matrix), &terms.transfer);
    stretch.convert_rows::<u8, 3, 3, true>(
        #[inline(always)]
        move |rows: [&[u8; _]; 3], i| matrix.at(each(rows, |row| f32::from(table[usize::from(row[i])]))),
    )
}
