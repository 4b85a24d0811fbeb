//! One matrix for one image.

use oxpp_base::numeric::Scalar;
use oxpp_base::{ElementType, Result, Stream, Table, f16, settings, shared_types, type_table};
use oxpp_loops::frame::{AnyFrame, AnyFrameMut, Conversion, Frame, FrameCall, FrameMut, Stretch};

use super::matrix::{TwistMatrix, twist_by, twisted};
use crate::conversion::conversion;
use crate::matrix::{AffineRow, rounded};

settings! {
    /// The settings of a twist.
    struct TwistSettings {
        /// Whether integer results drop their fractions. Otherwise they are rounded, with ties away from zero.
        truncates: bool = false,
    }
}

shared_types! {
    /// A matrix with its rounding.
    struct TwistTerms {
        /// For unsigned results, the constants hold the rounding.
        rows: [AffineRow; 4],
        /// How many are twisted.
        components: u32,
        /// Whether signed integer results are rounded.
        rounds_signed: bool,
    }
}

type_table! {
    /// The element types of [`twist`].
    trait Twist;
    static TWIST: Table<ElementType, Conversion<TwistTerms>> {
        [u8, i8, u16, i16, f32] => conversion!(Twist<T>: (FRAMES_FULL or FRAMES_GREY) => FRAMES_FULL, twist_rows::<T>);
        [f16] => conversion!(Twist<T>: (FRAMES_FULL or FRAMES_GREY) => FRAMES_FULL, twist_halves);
    }
}

/// Writes each pixel of `src` times `matrix` to `dst`. Integers saturate.
///
/// # Errors
/// [`SizeMismatch`](oxpp_base::Error::SizeMismatch) if the frames differ in size, and
/// [`Setting`](oxpp_base::Error::Setting) if their components are not as many as each other's and the matrix's.
///
/// ```
/// # use oxpp_base::*; use oxpp_colour as colour;
/// let matrix = colour::TwistMatrix::new([[0.0, 0.0, 1.0, 0.0], [0.78, 0.0, 0.0, 0.0], [0.0, 9.0, 0.0, 99.0]]);
/// let (src, mut out) = (View::<u8, C3>::from_row(&[10, 20, 30])?, [0; 3]);
/// let dst = ViewMut::<u8, C3>::from_row(&mut out)?;
/// colour::twist(src, dst, &matrix, Default::default(), Stream::DEFAULT)?;
/// assert_eq!(out, [30, 8, 255]);
/// # Ok::<(), Error>(())
/// ```
pub fn twist<'a, T: Twist>(
    src: impl Into<Frame<'a, T>>,
    dst: impl Into<FrameMut<'a, T>>,
    matrix: &TwistMatrix,
    settings: TwistSettings,
    stream: Stream,
) -> Result<()> {
    twist_any(src.into().into(), dst.into().into(), matrix, settings, stream)
}

/// [`twist`] for types that are known at run time.
pub fn twist_any(
    src: AnyFrame<'_>,
    dst: AnyFrameMut<'_>,
    matrix: &TwistMatrix,
    settings: TwistSettings,
    stream: Stream,
) -> Result<()> {
    let (element, components) = (dst.element(), twisted(&src, &dst, matrix.has_fourth)?);
    let mut terms = TwistTerms { rows: matrix.rows(), components, rounds_signed: !settings.truncates };
    if !settings.truncates && !element.is_signed() {
        terms.rows.iter_mut().for_each(|row| row.constant += 0.5);
    }
    let call = if components == 3 { FrameCall::passing_alpha(src, dst) } else { FrameCall::new(src, dst) };
    TWIST.get(element)?.run(call, &terms, stream)
}

fn twist_rows<T: Scalar>(stretch: Stretch<'_>, &TwistTerms { rows, components, rounds_signed }: &TwistTerms) -> usize {
    if const { T::INTEGER && T::TYPE.is_signed() } && rounds_signed {
        return twist_by::<T>(
            stretch,
            components,
            rows,
            #[inline(always)]
            |x| rounded::<T>(x, 0.5),
        );
    }
    twist_by::<T>(stretch, components, rows, std::convert::identity)
}

fn twist_halves(stretch: Stretch<'_>, terms: &TwistTerms) -> usize {
    stretch.widened(&|wide| twist_rows::<f32>(wide, terms))
}
