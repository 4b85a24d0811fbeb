//! Sums and differences.

use oxpp_base::{
    AnySource, AnyViewMut, Complex, ElementType, Layout, PixelType, Result, Source, Stream, Table, ViewMut, f16,
    type_table,
};
use oxpp_loops::map::{Rows, Step};

use crate::catalog;
use crate::exact::{Integer, apply_exactly};
use crate::operand::{AnyOperand, Binary, Operand};
use crate::scale::{PowerOfTwo, ScaleSettings, Wide};

type_table! {
    /// The element types of [`add`].
    trait Add;
    static ADD: Table<ElementType, Binary<PowerOfTwo>> {
        [u8, u16, i16, i32] => Binary::new(catalog::Add::<T>::KERNEL, add_rows::<T>);
        [f32] => Binary::new(catalog::Add::<T>::KERNEL, add_float_rows);
        [f16] => Binary::halves(catalog::Add::<T>::KERNEL, catalog::AddF32::<T>::KERNEL, add_float_rows);
        [Complex<i16>] => Binary::new(catalog::Add::<T>::KERNEL, |rows, power| on_parts(rows, power, add_rows::<i16>));
        [Complex<i32>] => Binary::new(catalog::Add::<T>::KERNEL, |rows, power| on_parts(rows, power, add_rows::<i32>));
        [Complex<f32>] => Binary::new(catalog::Add::<T>::KERNEL, |rows, power| on_parts(rows, power, add_float_rows));
    }
}

/// Writes `a + b` to `dst`. `b` is an image or a constant for each channel. An integer sum is exact, and is then
/// scaled, rounded with ties to even and saturated.
///
/// # Errors
/// [`SizeMismatch`](oxpp_base::Error::SizeMismatch) if the images differ in size.
/// [`Setting`](oxpp_base::Error::Setting) for a scale with a float type.
///
/// ```
/// # use oxpp_base::*; use oxpp_pointwise as ops;
/// let (a, b, mut dst) = (View::<u8, C1>::from_row(&[1, 200])?, View::from_row(&[2, 100])?, [0; 2]);
/// ops::add(a, b, ViewMut::from_row(&mut dst)?, ops::ScaleSettings::DEFAULT, Stream::DEFAULT)?;
/// assert_eq!(dst, [3, 255]);
/// # Ok::<(), Error>(())
/// ```
pub fn add<'b, T: Add, L: Layout>(
    a: impl Source<T, L>,
    b: impl Into<Operand<'b, T, L>>,
    dst: ViewMut<'_, T, L>,
    settings: ScaleSettings,
    stream: Stream,
) -> Result<()> {
    add_any(a.to_any(), b.into().into(), dst.into(), settings, stream)
}

/// [`add`] for types that are known at run time.
pub fn add_any(
    a: AnySource<'_>,
    b: AnyOperand<'_>,
    dst: AnyViewMut<'_>,
    settings: ScaleSettings,
    stream: Stream,
) -> Result<()> {
    add_step(dst.pixel(), b, settings)?.run(a, dst, stream)
}

/// [`add`] as a pipeline's step.
pub fn add_step(pixel: PixelType, b: AnyOperand<'_>, settings: ScaleSettings) -> Result<Step<'_>> {
    ADD.get(pixel.element)?.step(pixel, b, PowerOfTwo::new(settings.scale, pixel.element)?)
}

fn add_rows<T: Integer>(rows: Rows<'_>, power: PowerOfTwo) {
    apply_exactly!(rows, power.scale, T => T::Wide, +, T::saturating_add);
}

fn add_float_rows(rows: Rows<'_>, _: PowerOfTwo) {
    rows.apply(|a: f32, b: f32| a + b);
}

type_table! {
    /// The element types of [`sub`].
    trait Sub;
    static SUB: Table<ElementType, Binary<PowerOfTwo>> {
        [u8, u16, i16, i32] => Binary::new(catalog::Sub::<T>::KERNEL, sub_rows::<T>);
        [f32] => Binary::new(catalog::Sub::<T>::KERNEL, sub_float_rows);
        [f16] => Binary::halves(catalog::Sub::<T>::KERNEL, catalog::SubF32::<T>::KERNEL, sub_float_rows);
        [Complex<i16>] => Binary::new(catalog::Sub::<T>::KERNEL, |rows, power| on_parts(rows, power, sub_rows::<i16>));
        [Complex<i32>] => Binary::new(catalog::Sub::<T>::KERNEL, |rows, power| on_parts(rows, power, sub_rows::<i32>));
        [Complex<f32>] => Binary::new(catalog::Sub::<T>::KERNEL, |rows, power| on_parts(rows, power, sub_float_rows));
    }
}

/// Writes `a - b` to `dst`, with the operands and the rounding of [`add`].
///
/// # Errors
/// [`SizeMismatch`](oxpp_base::Error::SizeMismatch) if the images differ in size.
/// [`Setting`](oxpp_base::Error::Setting) for a scale with a float type.
///
/// ```
/// # use oxpp_base::*; use oxpp_pointwise as ops;
/// let (a, b, mut dst) = (View::<u8, C1>::from_row(&[1, 200])?, View::from_row(&[2, 100])?, [0; 2]);
/// ops::sub(a, b, ViewMut::from_row(&mut dst)?, ops::ScaleSettings { scale: 1 }, Stream::DEFAULT)?;
/// assert_eq!(dst, [0, 50]);
/// # Ok::<(), Error>(())
/// ```
pub fn sub<'b, T: Sub, L: Layout>(
    a: impl Source<T, L>,
    b: impl Into<Operand<'b, T, L>>,
    dst: ViewMut<'_, T, L>,
    settings: ScaleSettings,
    stream: Stream,
) -> Result<()> {
    sub_any(a.to_any(), b.into().into(), dst.into(), settings, stream)
}

/// [`sub`] for types that are known at run time.
pub fn sub_any(
    a: AnySource<'_>,
    b: AnyOperand<'_>,
    dst: AnyViewMut<'_>,
    settings: ScaleSettings,
    stream: Stream,
) -> Result<()> {
    sub_step(dst.pixel(), b, settings)?.run(a, dst, stream)
}

/// [`sub`] as a pipeline's step.
pub fn sub_step(pixel: PixelType, b: AnyOperand<'_>, settings: ScaleSettings) -> Result<Step<'_>> {
    SUB.get(pixel.element)?.step(pixel, b, PowerOfTwo::new(settings.scale, pixel.element)?)
}

fn sub_rows<T: Integer>(rows: Rows<'_>, power: PowerOfTwo) {
    apply_exactly!(rows, power.scale, T => T::Wide, -, T::saturating_sub);
}

fn sub_float_rows(rows: Rows<'_>, _: PowerOfTwo) {
    rows.apply(|a: f32, b: f32| a - b);
}

/// Runs a real function on both parts of complex elements.
fn on_parts(rows: Rows<'_>, power: PowerOfTwo, real: fn(Rows<'_>, PowerOfTwo)) {
    rows.run_on_scalars(2, |rows| real(rows, power));
}

#[cfg(test)]
mod tests {
    use oxpp_base::numeric::Scalar;
    use oxpp_base::*;
    use oxpp_testing::*;

    use crate as ops;
    use crate::testing::*;

    on_each_device!(integers_are_exact);

    fn integers_are_exact(memory: Memory) {
        fn all<T: Scalar + ops::Add + ops::Sub>(memory: Memory) {
            check_exact::<T>(memory, |a, b, dst, settings| ops::add(a, b, dst, settings, STREAM), |a, b| a + b);
            check_exact::<T>(memory, |a, b, dst, settings| ops::sub(a, b, dst, settings, STREAM), |a, b| a - b);
        }
        all::<u8>(memory);
        all::<u16>(memory);
        all::<i16>(memory);
        all::<i32>(memory);
    }

    #[test]
    fn wrong_operands_and_scales_are_refused() {
        let (pixel, one) = (PixelType::of::<f32, C1>(), AnyValues::new(&[1_f32]));
        let refusal = |pixel, b, scale| ops::add_step(pixel, b, scaled(scale)).err();
        let bytes = View::<u8, C1>::from_row(&[1]).unwrap().into();
        assert_eq!(refusal(pixel, one.into(), 0), None);
        assert!(matches!(refusal(pixel, one.into(), 1), Some(Error::Setting { name: "scale", .. })));
        assert!(matches!(refusal(PixelType::of::<f32, C3>(), one.into(), 0), Some(Error::Setting { .. })));
        assert!(matches!(refusal(PixelType::of::<f64, C1>(), one.into(), 0), Some(Error::UnsupportedType(_))));
        assert!(matches!(refusal(pixel, ops::AnyOperand::Image(bytes), 0), Some(Error::TypeMismatch { .. })));
        assert!(matches!(refusal(pixel, ops::AnyOperand::Table(bytes), 0), Some(Error::TypeMismatch { .. })));
    }
}
