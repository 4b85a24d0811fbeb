//! Twists to and from subsampled luma and chroma.

use oxpp_base::numeric::Scalar;
use oxpp_base::{ElementType, Result, Stream, Table, require, settings, shared_types, type_table};
use oxpp_loops::frame::{AnyFrame, AnyFrameMut, Conversion, Frame, FrameCall, FrameMut, STEP, Stretch};

use super::matrix::TwistMatrix;
use crate::conversion::conversion;
use crate::matrix::{AffineRow, affine, each};

settings! {
    /// The settings of a twist from luma and chroma.
    struct TwistToRgbSettings {
        /// Whether each constant is added to that input, before the weights apply. Otherwise it is to that output.
        adds_constants_first: bool = false,
    }
}

shared_types! {
    /// A matrix to luma and chroma.
    struct TwistToYuvTerms {
        /// For Y, Cb and Cr.
        rows: [AffineRow; 3],
    }

    /// A matrix from luma and chroma.
    struct TwistToRgbTerms {
        /// What is added to each input.
        offsets: [f32; 3],
        /// For red, green and blue. The constants hold the rounding.
        rows: [AffineRow; 3],
    }
}

type_table! {
    /// The element types of [`twist_to_yuv`].
    trait TwistToYuv;
    static TWIST_TO_YUV: Table<ElementType, Conversion<TwistToYuvTerms>> {
        [u8, u16] => conversion!(TwistToYuv<T>: FRAMES_COLOUR_PAIRED => FRAMES_SUBSAMPLED, to_yuv_rows::<T>);
    }
}

/// Twists `src` by `matrix` into the 4:2:2 or 4:2:0 of `dst`, and rounds. Chroma is that of its pixels' mean colour.
///
/// # Errors
/// [`SizeMismatch`](oxpp_base::Error::SizeMismatch) if the frames differ in size, and
/// [`Setting`](oxpp_base::Error::Setting) for another subsampling, or a matrix for four components.
///
/// ```
/// # use oxpp_base::*; use oxpp_colour as colour;
/// let (src, mut out) = (View::<u8, C3>::from_row(&[1, 10, 50, 2, 20, 60])?, [0; 4]);
/// let dst = colour::FrameMut::new(colour::Format::YUYV, src.size(), [ViewMut::from_row(&mut out)?])?;
/// colour::twist_to_yuv(src, dst, &Default::default(), Stream::DEFAULT)?;
/// assert_eq!(out, [1, 15, 2, 55]);
/// # Ok::<(), Error>(())
/// ```
pub fn twist_to_yuv<'a, T: TwistToYuv>(
    src: impl Into<Frame<'a, T>>,
    dst: impl Into<FrameMut<'a, T>>,
    matrix: &TwistMatrix,
    stream: Stream,
) -> Result<()> {
    twist_to_yuv_any(src.into().into(), dst.into().into(), matrix, stream)
}

/// [`twist_to_yuv`] for types that are known at run time.
pub fn twist_to_yuv_any(src: AnyFrame<'_>, dst: AnyFrameMut<'_>, matrix: &TwistMatrix, stream: Stream) -> Result<()> {
    require(!matrix.has_fourth, "the matrix", "one for three components")?;
    require(dst.planes().format.subsampling().group().width == 2, "the output's subsampling", "4:2:2 or 4:2:0")?;
    TWIST_TO_YUV.get(dst.element())?.run(FrameCall::new(src, dst), &TwistToYuvTerms { rows: matrix.rows() }, stream)
}

fn to_yuv_rows<T: Scalar>(stretch: Stretch<'_>, &TwistToYuvTerms { rows: m }: &TwistToYuvTerms) -> usize {
    stretch.convert_steps::<T, 6, 3, false>(
        [0, 1, 2, 4, 5, 6],
        #[inline(always)]
        move |[r, g, b, other @ ..]: [&[T; _]; 6], [luma, cb, cr]| {
            for i in 0..STEP {
                luma[i] = affine(&m[0], [r[i].cast(), g[i].cast(), b[i].cast()]) + 0.5;
            }
            for i in (0..STEP / 2).map(|pair| 2 * pair) {
                let pair = |row: &[T; _]| row[i].cast::<i32>() + row[i + 1].cast::<i32>();
                let mean = each(
                    [(r, other[0]), (g, other[1]), (b, other[2])],
                    #[inline(always)]
                    |(own, other)| (pair(own) + pair(other)) as f32 * 0.25,
                );
                [cb[i], cb[i + 1]] = [affine(&m[1], mean) + 0.5; 2];
                [cr[i], cr[i + 1]] = [affine(&m[2], mean) + 0.5; 2];
            }
        },
    )
}

type_table! {
    /// The element types of [`twist_to_rgb`].
    trait TwistToRgb;
    static TWIST_TO_RGB: Table<ElementType, Conversion<TwistToRgbTerms>> {
        [u8, u16] => conversion!(TwistToRgb<T>: FRAMES_YUV => FRAMES_COLOUR, to_rgb_rows::<T>);
    }
}

/// Twists `src`, which may be subsampled, by `matrix` into `dst`, and rounds.
///
/// # Errors
/// [`SizeMismatch`](oxpp_base::Error::SizeMismatch) if the frames differ in size, and
/// [`Setting`](oxpp_base::Error::Setting) for a format that it does not take, or a matrix for four components.
///
/// ```
/// # use oxpp_base::*; use oxpp_colour as colour;
/// let matrix = colour::TwistMatrix::new([[2.0, 0.0, 0.0, 1.0], [0.0, 1.0, 0.0, 0.0], [0.0, 0.0, 1.0, 0.0]]);
/// let (src, mut out) = (View::<u8, C3>::from_row(&[10, 20, 30])?, [0; 3]);
/// let dst = ViewMut::<u8, C3>::from_row(&mut out)?;
/// colour::twist_to_rgb(src, dst, &matrix, Default::default(), Stream::DEFAULT)?;
/// assert_eq!(out, [21, 20, 30]);
/// # Ok::<(), Error>(())
/// ```
pub fn twist_to_rgb<'a, T: TwistToRgb>(
    src: impl Into<Frame<'a, T>>,
    dst: impl Into<FrameMut<'a, T>>,
    matrix: &TwistMatrix,
    settings: TwistToRgbSettings,
    stream: Stream,
) -> Result<()> {
    twist_to_rgb_any(src.into().into(), dst.into().into(), matrix, settings, stream)
}

/// [`twist_to_rgb`] for types that are known at run time.
pub fn twist_to_rgb_any(
    src: AnyFrame<'_>,
    dst: AnyFrameMut<'_>,
    matrix: &TwistMatrix,
    settings: TwistToRgbSettings,
    stream: Stream,
) -> Result<()> {
    require(!matrix.has_fourth, "the matrix", "one for three components")?;
    let mut terms = TwistToRgbTerms { offsets: [0.0; 3], rows: matrix.rows() };
    for (offset, row) in terms.offsets.iter_mut().zip(&mut terms.rows) {
        if settings.adds_constants_first {
            std::mem::swap(offset, &mut row.constant);
        }
        row.constant += 0.5;
    }
    TWIST_TO_RGB.get(dst.element())?.run(FrameCall::new(src, dst), &terms, stream)
}

fn to_rgb_rows<T: Scalar>(stretch: Stretch<'_>, &TwistToRgbTerms { offsets, rows }: &TwistToRgbTerms) -> usize {
    stretch.convert::<T, 3, 3>(
        #[inline(always)]
        move |[y, u, v]| {
            let x = [y + offsets[0], u + offsets[1], v + offsets[2]];
            [affine(&rows[0], x), affine(&rows[1], x), affine(&rows[2], x)]
        },
    )
}
