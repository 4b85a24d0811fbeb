//! Functions of one element, and powers, in any real type.

use oxpp_base::{AnyValues, AnyView, AnyViewMut, ElementType, Layout, Result, Stream, View, ViewMut, settings};

use crate::general::{Computation, EXPONENT_BITS, Formula, INVERTS, IS_ODD, Numeric, OF_MAGNITUDE};
use crate::{ExpSettings, LnSettings, ScaleSettings};

settings! {
    /// A function of one element.
    enum MathFunction {
        /// Its magnitude.
        Abs,
        /// Its square.
        Sqr,
        /// Its square root.
        Sqrt,
        /// e to its power.
        Exp,
        /// Its natural logarithm.
        Ln,
    }

    /// The choices of math.
    struct MathSettings {
        /// What is computed.
        function: MathFunction = MathFunction::Abs,
    }

    /// The choices of pow.
    struct PowSettings {
        /// The power to which each element is raised.
        exponent: f64 = 1.0,
        /// Whether an exponent that is not whole raises a negative element's magnitude, and does not give NaN.
        of_magnitude: bool = false,
    }
}

/// Writes a function of each element of `src` to `dst`, rounded and saturated. It gives what the operation of that name
/// does by default, and takes every real type. For an `i32`, only the magnitude and the square are not computed in `f32`.
///
/// # Errors
/// [`SizeMismatch`](oxpp_base::Error::SizeMismatch) if the images differ in size.
///
/// ```
/// # use oxpp_base::*; use oxpp_pointwise as ops;
/// let (src, mut dst) = (View::<i8, C1>::from_row(&[-11, 12])?, [0; 2]);
/// let settings = ops::MathSettings { function: ops::MathFunction::Sqr };
/// ops::math(src, ViewMut::from_row(&mut dst)?, settings, Stream::DEFAULT)?;
/// assert_eq!(dst, [121, 127]);
/// # Ok::<(), Error>(())
/// ```
pub fn math<T: Numeric, L: Layout>(
    src: View<'_, T, L>,
    dst: ViewMut<'_, T, L>,
    settings: MathSettings,
    stream: Stream,
) -> Result<()> {
    math_any(src.into(), dst.into(), settings, stream)
}

/// [`math`] for types that are known at run time.
pub fn math_any(src: AnyView<'_>, dst: AnyViewMut<'_>, settings: MathSettings, stream: Stream) -> Result<()> {
    let (pixel, src) = (dst.pixel(), src.of_type(dst.pixel())?);
    let is_unsigned = matches!(pixel.element, ElementType::U8 | ElementType::U16);
    let step = match settings.function {
        MathFunction::Abs if is_unsigned => crate::copy_step(pixel),
        MathFunction::Abs => crate::abs_step(pixel),
        MathFunction::Sqr => crate::sqr_step(pixel, ScaleSettings::DEFAULT),
        MathFunction::Sqrt => crate::sqrt_step(pixel, ScaleSettings::DEFAULT),
        MathFunction::Exp => crate::exp_step(pixel, ExpSettings::DEFAULT),
        MathFunction::Ln => crate::ln_step(pixel, LnSettings::DEFAULT),
    };
    if let Ok(step) = step {
        return step.run(src.into(), dst, stream);
    }
    let computation = match settings.function {
        MathFunction::Abs => Computation::binary(Formula::Distance, src, AnyValues::new(&[0])),
        MathFunction::Sqr => {
            Computation { numbers: [1.0, 0.0, 0.0], ..Computation::binary(Formula::Product, src, src) }
        }
        MathFunction::Sqrt => Computation::unary(Formula::Sqrt, src),
        MathFunction::Exp => Computation::unary(Formula::Exp, src),
        MathFunction::Ln => Computation::unary(Formula::Ln, src),
    };
    computation.run(dst, stream)
}

/// Writes each element of `src` to a power to `dst`, rounded and saturated. Whole exponents from -31 to 31 multiply, and
/// so are exact for integers. A half takes a root, and the others give `exp(exponent * ln(x))`, in `f32` or `f64`.
///
/// # Errors
/// [`SizeMismatch`](oxpp_base::Error::SizeMismatch) if the images differ in size.
///
/// ```
/// # use oxpp_base::*; use oxpp_pointwise as ops;
/// let (src, mut dst) = (View::<i16, C1>::from_row(&[-3, 40])?, [0; 2]);
/// let settings = ops::PowSettings { exponent: 3.0, ..Default::default() };
/// ops::pow(src, ViewMut::from_row(&mut dst)?, settings, Stream::DEFAULT)?;
/// assert_eq!(dst, [-27, i16::MAX]);
/// # Ok::<(), Error>(())
/// ```
pub fn pow<T: Numeric, L: Layout>(
    src: View<'_, T, L>,
    dst: ViewMut<'_, T, L>,
    settings: PowSettings,
    stream: Stream,
) -> Result<()> {
    pow_any(src.into(), dst.into(), settings, stream)
}

/// [`pow`] for types that are known at run time.
pub fn pow_any(src: AnyView<'_>, dst: AnyViewMut<'_>, settings: PowSettings, stream: Stream) -> Result<()> {
    let (src, exponent) = (src.of_type(dst.pixel())?, settings.exponent);
    if exponent == 2.0 {
        return math_any(src, dst, MathSettings { function: MathFunction::Sqr }, stream);
    }
    let is_whole = exponent.trunc() == exponent;
    let sign = u32::from(is_whole || settings.of_magnitude) * OF_MAGNITUDE;
    let (formula, options) = if is_whole && exponent.abs() < f64::from(1 << EXPONENT_BITS) {
        (Formula::WholePower, exponent.abs() as u32 + u32::from(exponent < 0.0) * INVERTS)
    } else if exponent == 0.5 {
        (Formula::Sqrt, sign)
    } else {
        (Formula::Power, sign + u32::from((exponent % 2.0).abs() == 1.0) * IS_ODD)
    };
    Computation { options, numbers: [exponent, 0.0, 0.0], ..Computation::unary(formula, src) }.run(dst, stream)
}
