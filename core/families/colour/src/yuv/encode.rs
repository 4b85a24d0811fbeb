//! From RGB to luma and chroma.

use oxpp_base::{Result, Stream, require, shared_types};
use oxpp_loops::frame::{AnyFrame, AnyFrameMut, Conversion, Frame, FrameCall, FrameMut, Stretch};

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

    #[inline(always)]
    fn by_matrix(&self, rgb: [f32; 3]) -> [f32; 3] {
        [affine(&self.luma, rgb), affine(&self.cb, rgb), affine(&self.cr, rgb)]
    }

    #[inline(always)]
    fn by_differences(&self, [r, g, b]: [f32; 3]) -> [f32; 3] {
        let Self { luma: AffineRow { weights, constant }, cb, cr, .. } = self;
        let y = weights[2].mul_add(b, weights[0].mul_add(r, weights[1].mul_add(g, *constant)));
        [y, cb.weights[2].mul_add(b - y, cb.constant), cr.weights[0].mul_add(r - y, cr.constant)]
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
    if terms.weighs_differences {
        return stretch.convert_bytes(
            #[inline(always)]
            move |rgb| terms.by_differences(rgb),
        );
    }
    stretch.convert_bytes(
        #[inline(always)]
        move |rgb| terms.by_matrix(rgb),
    )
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
    let (matrix, table) = (terms.matrix, &terms.transfer);
    stretch.convert_rows::<u8, 3, 3, true>(
        #[inline(always)]
        move |rows: [&[u8; _]; 3], i| matrix.by_matrix(each(rows, |row| table[usize::from(row[i])].into())),
    )
}
