//! Twists to and from subsampled luma and chroma. The conversions of video run these too.

use std::any::TypeId;

use oxpp_base::numeric::{Scalar, truncate_f32};
use oxpp_base::simd::half as halves;
use oxpp_base::{ElementType, Result, Stream, Table, f16, require, settings, shared_types, type_table};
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
        /// The most that a sample of more than a byte may be.
        highest: u32,
        /// The zero bits that then go below it.
        padding: u32,
        /// Whether the lower of two rows that share their chroma has no part in it.
        takes_upper_row: bool,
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
    /// The element types of RGB that [`twist_to_yuv`] and [`rgb_to_video`](crate::rgb_to_video) make samples of type `S`
    /// from.
    trait ToYuv<S>;
    static TO_YUV: Table<(ElementType, ElementType), Conversion<TwistToYuvTerms>> {
        [u8] (u8) => conversion!(TwistToYuv<T, u8>: FRAMES_COLOUR_PAIRED => FRAMES_SUBSAMPLED, to_yuv_rows::<T, u8>);
        [u8, u16, f16] (u16) =>
            conversion!(TwistToYuv<T, u16>: FRAMES_COLOUR_PAIRED => FRAMES_SUBSAMPLED_OR_TEN_BITS, to_yuv_rows::<T, u16>);
    }
}

/// The element types of [`twist_to_yuv`].
pub trait TwistToYuv: ToYuv<Self> {}
impl<T: ToYuv<T>> TwistToYuv for T {}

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
    let call = FrameCall::new(src, dst);
    let highest = if call.dst().format.has_ten_bits() { 1023 } else { u16::MAX.into() };
    run_to_yuv(call, &TwistToYuvTerms { rows: matrix.rows(), highest, padding: 0, takes_upper_row: false }, stream)
}

/// For a destination of ten bits, the terms must keep the samples within those.
pub(crate) fn run_to_yuv(call: FrameCall<'_>, terms: &TwistToYuvTerms, stream: Stream) -> Result<()> {
    require(call.dst().format.subsampling().group().width == 2, "the output's subsampling", "4:2:2 or 4:2:0")?;
    TO_YUV.get((call.src().element_type, call.dst().element_type))?.run(call, terms, stream)
}

fn to_yuv_rows<In: Scalar, Out: Scalar>(stretch: Stretch<'_>, &terms: &TwistToYuvTerms) -> usize {
    let token = stretch.token;
    stretch.convert_steps_between::<In, Out, 6, 3, false>(
        #[inline(always)]
        move |rows @ [r, g, b, ..]: [&[In; _]; 6], results| {
            let rows = if terms.takes_upper_row { [r, g, b, r, g, b] } else { rows };
            if TypeId::of::<In>() != TypeId::of::<f16>() {
                return terms.apply::<In, Out>(rows, results);
            }
            let mut wide = [[0.0; STEP]; 6];
            for (row, wide) in rows.into_iter().zip(&mut wide) {
                halves::widen(token, bytemuck::cast_slice(row), wide);
            }
            terms.apply::<f32, Out>(wide.each_ref(), results);
        },
    )
}

impl TwistToYuvTerms {
    /// From this row's components, and those of the row that shares its chroma.
    #[inline(always)]
    fn apply<In: Scalar, Out: Scalar>(
        &self,
        [r, g, b, other @ ..]: [&[In; STEP]; 6],
        [luma, cb, cr]: &mut [[f32; STEP]; 3],
    ) {
        let sample = |c: usize, rgb: [f32; 3]| match affine(&self.rows[c], rgb) + 0.5 {
            raised if size_of::<Out>() == 1 => raised,
            raised => ((u32::from(truncate_f32::<u16>(raised)).min(self.highest) << self.padding) as i32) as f32,
        };
        for i in 0..STEP {
            luma[i] = sample(0, [r[i].cast(), g[i].cast(), b[i].cast()]);
        }
        for i in (0..STEP / 2).map(|pair| 2 * pair) {
            let whole = |row: &[In; _]| row[i].cast::<i32>() + row[i + 1].cast::<i32>();
            let real = |row: &[In; _]| row[i].cast::<f32>() + row[i + 1].cast::<f32>();
            let mean = each(
                [(r, other[0]), (g, other[1]), (b, other[2])],
                #[inline(always)]
                |(own, other)| {
                    0.25 * if In::INTEGER { (whole(own) + whole(other)) as f32 } else { real(own) + real(other) }
                },
            );
            [cb[i], cb[i + 1]] = [sample(1, mean); 2];
            [cr[i], cr[i + 1]] = [sample(2, mean); 2];
        }
    }
}

type_table! {
    /// The types of sample that [`twist_to_rgb`] and [`video_to_rgb`](crate::video_to_rgb) make RGB of type `R` from.
    trait ToRgb<R>;
    static TO_RGB: Table<(ElementType, ElementType), Conversion<TwistToRgbTerms>> {
        [u8] (u8) => conversion!(TwistToRgb<T, u8>: FRAMES_YUV => FRAMES_COLOUR, to_rgb_rows::<T, u8>);
        [u16] (u8) => conversion!(TwistToRgb<T, u8>: FRAMES_YUV_OR_TEN_BITS => FRAMES_COLOUR, to_rgb_rows::<T, u8>);
        [u16] (u16) => conversion!(TwistToRgb<T, u16>: FRAMES_YUV_OR_TEN_BITS => FRAMES_COLOUR, to_rgb_rows::<T, u16>);
        [u16] (f16) => conversion!(TwistToRgb<T, f16>: FRAMES_YUV_OR_TEN_BITS => FRAMES_COLOUR, to_rgb_rows::<T, f16>);
    }
}

/// The element types of [`twist_to_rgb`].
pub trait TwistToRgb: ToRgb<Self> {}
impl<T: ToRgb<T>> TwistToRgb for T {}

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
    }
    run_to_rgb(FrameCall::new(src, dst), terms, stream)
}

/// It adds the rounding to the terms.
pub(crate) fn run_to_rgb(call: FrameCall<'_>, mut terms: TwistToRgbTerms, stream: Stream) -> Result<()> {
    let (from, to) = (call.src().element_type, call.dst().element_type);
    require(from == to || call.src().components() == 3, "a source of another type", "without alpha")?;
    terms.rows.iter_mut().filter(|_| to.is_integer()).for_each(|row| row.constant += 0.5);
    TO_RGB.get((from, to))?.run(call, &terms, stream)
}

fn to_rgb_rows<In: Scalar, Out: Scalar>(
    stretch: Stretch<'_>,
    &TwistToRgbTerms { offsets, rows }: &TwistToRgbTerms,
) -> usize {
    stretch.convert_rows_between::<In, Out, 3, 3, false>(
        #[inline(always)]
        move |[y, u, v], i| {
            let x = [y[i].cast::<f32>() + offsets[0], u[i].cast::<f32>() + offsets[1], v[i].cast::<f32>() + offsets[2]];
            [affine(&rows[0], x), affine(&rows[1], x), affine(&rows[2], x)]
        },
    )
}
