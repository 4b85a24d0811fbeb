//! Operators on any mix of real types, under a mask or not.

use oxpp_base::{
    AnyView, AnyViewMut, C1, ElementType, Error, Layout, PixelType, Result, Stream, View, ViewMut, require, settings,
};
use oxpp_loops::map::Step;

use crate::elements::reinterpreted;
use crate::general::{Computation, Formula, Numeric, TRUNCATES, Term, ZERO_OVER_ZERO};
use crate::operand::{AnyOperand, AnyPixels, Pixels, beside};
use crate::{DivSettings, ScaleSettings};

settings! {
    /// What arithmetic does with two elements.
    enum Operator {
        /// a + b.
        Add,
        /// a - b.
        Sub,
        /// scale * a * b.
        Mul,
        /// scale * a / b.
        Div,
        /// |a - b|.
        AbsDiff,
        /// The lesser. It is NaN only if both are.
        Min,
        /// The greater. It is NaN only if both are.
        Max,
        /// The bitwise and, of integers of one type.
        And,
        /// The bitwise or, of integers of one type.
        Or,
        /// The bitwise exclusive or, of integers of one type.
        Xor,
    }

    /// The choices of arithmetic.
    struct ArithmeticSettings {
        /// What is computed.
        operation: Operator = Operator::Add,
        /// The factor of a product or a quotient. For the others it must be 1.
        scale: f64 = 1.0,
        /// Whether the operands change places, as for a constant less an image.
        is_reversed: bool = false,
        /// Whether a divisor of zero gives 0, and not an infinity, NaN or the integer that is nearest to those.
        zero_divisor_gives_zero: bool = false,
        /// Whether a quotient loses its fraction.
        truncates: bool = false,
    }
}

impl Operator {
    fn is_bitwise(self) -> bool {
        matches!(self, Self::And | Self::Or | Self::Xor)
    }
}

/// Writes what an operator gives for `a` and `b` to `dst`, rounded with ties to even and saturated. `b` is an image or
/// one pixel. If there is a `mask`, only the pixels where it is nonzero are stored to.
///
/// Where all types are integers and all numbers whole, the result is exact, except for a rounded quotient. The rest is
/// computed in `f32`, or in `f64` if an image has that type.
///
/// # Errors
/// [`SizeMismatch`](oxpp_base::Error::SizeMismatch) if the images differ in size.
/// [`Setting`](oxpp_base::Error::Setting) for a scale with an operator that has none.
/// [`UnsupportedType`](oxpp_base::Error::UnsupportedType) for a bitwise operator on floats, and
/// [`TypeMismatch`](oxpp_base::Error::TypeMismatch) for one on several types.
///
/// ```
/// # use oxpp_base::*; use oxpp_pointwise as ops;
/// let (a, mut dst) = (View::<u8, C1>::from_row(&[10, 200])?, [0_i16; 2]);
/// let settings = ops::ArithmeticSettings { operation: ops::Operator::Sub, ..Default::default() };
/// let b = ops::Pixels::<f64, _>::Constant([99.75]);
/// ops::arithmetic(a, b, ViewMut::from_row(&mut dst)?, None, settings, Stream::DEFAULT)?;
/// assert_eq!(dst, [-90, 100]);
/// # Ok::<(), Error>(())
/// ```
pub fn arithmetic<'b, A: Numeric, B: Numeric, D: Numeric, L: Layout>(
    a: View<'_, A, L>,
    b: impl Into<Pixels<'b, B, L>>,
    dst: ViewMut<'_, D, L>,
    mask: Option<View<'_, u8, C1>>,
    settings: ArithmeticSettings,
    stream: Stream,
) -> Result<()> {
    arithmetic_any(a.into(), b.into().into(), dst.into(), mask.map(AnyView::from), settings, stream)
}

/// [`arithmetic`] for types that are known at run time. An image `b` may also have one channel for all of `a`'s.
pub fn arithmetic_any(
    a: AnyView<'_>,
    b: AnyPixels<'_>,
    dst: AnyViewMut<'_>,
    mask: Option<AnyView<'_>>,
    settings: ArithmeticSettings,
    stream: Stream,
) -> Result<()> {
    let (a, pixel) = (beside(a, &dst)?, dst.pixel());
    let ArithmeticSettings { operation, scale, is_reversed, .. } = settings;
    let is_scaled = matches!(operation, Operator::Mul | Operator::Div);
    require(is_scaled || scale == 1.0, "scale", "1, except for a product or a quotient")?;

    // Constants take the scale, which saves a step and a rounding.
    let folded = if matches!(b, AnyPixels::Constant(_)) && scale.is_normal() { scale } else { 1.0 };
    let is_divisor = operation == Operator::Div && !is_reversed;
    let mut b = Term::of(b, pixel.layout, |number| if is_divisor { number / folded } else { number * folded })?;
    let scale = scale / folded;

    if operation.is_bitwise() {
        check_bitwise(a, b, pixel)?;
    }
    // Rounding first changes no minimum or maximum.
    let chooses = matches!(operation, Operator::Min | Operator::Max) && pixel.element.is_integer();
    if operation.is_bitwise() || chooses && a.pixel() == pixel {
        b = b.rounded_to(pixel.element);
    }
    let is_plain = mask.is_none() && scale == 1.0 && b.fits(pixel.element);
    let has_one_type = a.pixel() == pixel && b.image().is_none_or(|b| b.pixel() == pixel);
    if is_plain
        && has_one_type
        && let Some((step, view)) = step_in_one_type(settings, b, pixel)
    {
        return step.run(a.cast(view)?.into(), dst.cast(view)?, stream);
    }

    let formula = match operation {
        Operator::Add => Formula::Sum,
        Operator::Sub => Formula::Difference,
        Operator::Mul => Formula::Product,
        Operator::Div => Formula::Quotient,
        Operator::AbsDiff => Formula::Distance,
        Operator::Min => Formula::Min,
        Operator::Max => Formula::Max,
        Operator::And => Formula::And,
        Operator::Or => Formula::Or,
        Operator::Xor => Formula::Xor,
    };
    let swaps = is_reversed && matches!(operation, Operator::Sub | Operator::Div);
    let operands = if swaps { Computation::binary(formula, b, a) } else { Computation::binary(formula, a, b) };
    let options =
        u32::from(settings.zero_divisor_gives_zero) * ZERO_OVER_ZERO + u32::from(settings.truncates) * TRUNCATES;
    Computation { options, numbers: [scale, 0.0, 0.0], mask, ..operands }.run(dst, stream)
}

fn check_bitwise(a: AnyView<'_>, b: Term<'_>, pixel: PixelType) -> Result<()> {
    if !pixel.element.is_integer() {
        return Err(Error::unsupported(&pixel.element));
    }
    a.of_type(pixel)?;
    b.image().map_or(Ok(()), |b| b.of_type(b.pixel().with_element(pixel.element)).map(drop))
}

/// The step of the operation that gives the same results, if there is one, and the type as which it sees the images.
fn step_in_one_type<'a>(settings: ArithmeticSettings, b: Term<'a>, pixel: PixelType) -> Option<(Step<'a>, PixelType)> {
    use ElementType::*;
    let (operation, element) = (settings.operation, pixel.element);
    let view = match element {
        I8 if operation.is_bitwise() => pixel.with_element(U8),
        I16 if operation.is_bitwise() => pixel.with_element(U16),
        U8 | U16 | I16 | I32 | F32 | F64 => pixel,
        _ => return None,
    };
    let operand = match b.pixels(element) {
        AnyPixels::Image(image) => AnyOperand::Image(image.cast(view).ok()?),
        AnyPixels::Constant(values) => AnyOperand::Constant(reinterpreted(values, view.element)),
    };
    // A number that is too small for an `f32` is a divisor of zero too.
    let has_no_zero = || b.image().is_none() && b.all(|divisor| divisor as f32 != 0.0);
    let is_plain_quotient = || !settings.truncates && (!settings.zero_divisor_gives_zero || has_no_zero());
    let step = match (operation, element) {
        (Operator::Sub | Operator::Div, _) if settings.is_reversed => return None,
        (Operator::Add, _) => crate::add_step(view, operand, ScaleSettings::DEFAULT),
        (Operator::Sub, _) => crate::sub_step(view, operand, ScaleSettings::DEFAULT),
        (Operator::Mul, _) => crate::mul_step(view, operand, ScaleSettings::DEFAULT),
        (Operator::Div, F32 | F64) if is_plain_quotient() => crate::div_step(view, operand, DivSettings::DEFAULT),
        (Operator::AbsDiff, U8 | U16 | F32) => crate::abs_diff_step(view, operand),
        (Operator::And, _) => crate::and_step(view, operand),
        (Operator::Or, _) => crate::or_step(view, operand),
        (Operator::Xor, _) => crate::xor_step(view, operand),
        _ => return None,
    };
    Some((step.ok()?, view))
}
