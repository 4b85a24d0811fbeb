//! Adding products to a sum of the same precision. [`add_product`](crate::add_product()) sums images in floats.

use oxpp_base::{
    AnyView, AnyViewMut, Complex, Element, ElementType, InPlace, Layout, Result, Rounding, Stream, Table, View,
    ViewMut, type_table,
};
use oxpp_loops::map::{Map, Rows, Step};

use crate::catalog;
use crate::operand::{AnyOperand, Operand};
use crate::real::Real;
use crate::scale::{PowerOfTwo, ScaleSettings};
use crate::wide::{Number, apply_in_i64};

type_table! {
    /// The element types of [`mul_add`], and the type of their sums.
    trait MulAdd<Sum>;
    static MUL_ADD: Table<(ElementType, ElementType), Map<PowerOfTwo>> {
        [i16, i32] (T) => Map::new(catalog::MulAdd::<T, T>::KERNEL, integer_rows::<T, T>);
        [i16] (i32) => Map::new(catalog::MulAdd::<T, i32>::KERNEL, integer_rows::<T, i32>);
        [f32, f64] (T) => Map::new(catalog::MulAdd::<T, T>::KERNEL, float_rows::<T>);
        [Complex<f32>] (T) => Map::new(catalog::MulAdd::<T, T>::KERNEL, complex_rows::<f32>);
        [Complex<f64>] (T) => Map::new(catalog::MulAdd::<T, T>::KERNEL, complex_rows::<f64>);
    }
}

/// Sets `sum` to `sum + a * b`. `b` is an image or a constant for each channel. A real float is rounded once. An integer
/// is exact, and the whole of it is then scaled, rounded with ties to even and saturated.
///
/// # Errors
/// [`SizeMismatch`](oxpp_base::Error::SizeMismatch) if the images differ in size.
/// [`Setting`](oxpp_base::Error::Setting) for a scale with a float type.
///
/// ```
/// # use oxpp_base::*; use oxpp_pointwise as ops;
/// let (a, mut sum) = (View::<i16, C1>::from_row(&[3, 1000])?, [1_i32; 2]);
/// ops::mul_add(a, a, ViewMut::from_row(&mut sum)?, ops::ScaleSettings::DEFAULT, Stream::DEFAULT)?;
/// assert_eq!(sum, [10, 1_000_001]);
/// # Ok::<(), Error>(())
/// ```
pub fn mul_add<'b, T: MulAdd<Sum>, Sum: Element, L: Layout>(
    a: View<'_, T, L>,
    b: impl Into<Operand<'b, T, L>>,
    sum: ViewMut<'_, Sum, L>,
    settings: ScaleSettings,
    stream: Stream,
) -> Result<()> {
    mul_add_any(a.into(), b.into().into(), sum.into(), settings, stream)
}

/// [`mul_add`] for types that are known at run time.
pub fn mul_add_any(
    a: AnyView<'_>,
    b: AnyOperand<'_>,
    sum: AnyViewMut<'_>,
    settings: ScaleSettings,
    stream: Stream,
) -> Result<()> {
    let (factor, total) = (a.pixel(), sum.pixel().element);
    let map = MUL_ADD.get((factor.element, total))?.with(PowerOfTwo::new(settings.scale, total)?);
    let step = Step::new(map, factor, &[b.to_input_beside(factor, &sum)?, InPlace.into()]);
    step.giving(factor.with_element(total)).run(a.into(), sum, stream)
}

fn integer_rows<T: Number, Sum: Number>(rows: Rows<'_>, power: PowerOfTwo) {
    apply_in_i64!(rows, power.scale, Rounding::NearestEven, Sum, |a: T, b: T, sum: Sum| {
        a.to_i64() * b.to_i64() + sum.to_i64()
    });
}

fn float_rows<T: Real>(rows: Rows<'_>, _: PowerOfTwo) {
    rows.apply(T::fma);
}

fn complex_rows<T: Real>(rows: Rows<'_>, _: PowerOfTwo)
where
    Complex<T>: Element,
{
    rows.apply(
        #[inline(always)]
        |a: Complex<T>, b: Complex<T>, sum: Complex<T>| Complex {
            re: a.re.fma(b.re, a.im.fma(-b.im, sum.re)),
            im: a.im.fma(b.re, a.re.fma(b.im, sum.im)),
        },
    );
}
