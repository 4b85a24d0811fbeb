//! Products.

use oxpp_base::numeric::Scalar;
use oxpp_base::{
    AnySource, AnyViewMut, Complex, Element, ElementType, Layout, PixelType, Result, Rounding, Source, Stream, Table,
    ViewMut, f16, type_table,
};
use oxpp_loops::map::{Rows, Step};

use crate::catalog;
use crate::complex::each;
use crate::exact::{Integer, apply_exactly};
use crate::operand::{AnyOperand, Binary, Operand};
use crate::real::Real;
use crate::scale::{PowerOfTwo, ScaleSettings, Wide, scale_down, scale_up};
use crate::wide::{self, Number};

type_table! {
    /// The element types of [`mul`].
    trait Mul;
    static MUL: Table<ElementType, Binary<PowerOfTwo>> {
        [u8, i16, i32] => Binary::new(catalog::Mul::<T>::KERNEL, mul_rows::<T>);
        [u16] => Binary::new(catalog::Mul::<T>::KERNEL, mul_unsigned_rows::<T>);
        [f32, f64] => Binary::new(catalog::Mul::<T>::KERNEL, mul_float_rows::<T>);
        [f16] => Binary::halves(catalog::Mul::<T>::KERNEL, catalog::MulF32::<T>::KERNEL, mul_float_rows::<f32>);
        [Complex<i16>] => Binary::new(catalog::Mul::<T>::KERNEL, complex_short_rows);
        [Complex<i32>] => Binary::new(catalog::Mul::<T>::KERNEL, complex_wide_rows);
        [Complex<f32>] => Binary::new(catalog::Mul::<T>::KERNEL, complex_float_rows::<f32>);
        [Complex<f64>] => Binary::new(catalog::Mul::<T>::KERNEL, complex_float_rows::<f64>);
    }
}

/// Writes `a * b` to `dst`. `b` is an image or a constant for each channel. An integer product is exact, and is then
/// scaled, rounded with ties to even and saturated.
///
/// # Errors
/// [`SizeMismatch`](oxpp_base::Error::SizeMismatch) if the images differ in size.
/// [`Setting`](oxpp_base::Error::Setting) for a scale with a float type.
///
/// ```
/// # use oxpp_base::*; use oxpp_pointwise as ops;
/// let (a, b, mut dst) = (View::<u8, C1>::from_row(&[5, 200])?, View::from_row(&[2, 100])?, [0; 2]);
/// ops::mul(a, b, ViewMut::from_row(&mut dst)?, ops::ScaleSettings { scale: 2 }, Stream::DEFAULT)?;
/// assert_eq!(dst, [2, 255]);
/// # Ok::<(), Error>(())
/// ```
pub fn mul<'b, T: Mul, L: Layout>(
    a: impl Source<T, L>,
    b: impl Into<Operand<'b, T, L>>,
    dst: ViewMut<'_, T, L>,
    settings: ScaleSettings,
    stream: Stream,
) -> Result<()> {
    mul_any(a.to_any(), b.into().into(), dst.into(), settings, stream)
}

/// [`mul`] for types that are known at run time.
pub fn mul_any(
    a: AnySource<'_>,
    b: AnyOperand<'_>,
    dst: AnyViewMut<'_>,
    settings: ScaleSettings,
    stream: Stream,
) -> Result<()> {
    mul_step(dst.pixel(), b, settings)?.run(a, dst, stream)
}

/// [`mul`] as a pipeline's step.
pub fn mul_step(pixel: PixelType, b: AnyOperand<'_>, settings: ScaleSettings) -> Result<Step<'_>> {
    MUL.get(pixel.element)?.step(pixel, b, PowerOfTwo::new(settings.scale, pixel.element)?)
}

fn mul_rows<T: Integer>(rows: Rows<'_>, power: PowerOfTwo) {
    apply_exactly!(rows, power.scale, T => T::Wide, *);
}

/// The product needs all 32 bits.
fn mul_unsigned_rows<T: Scalar>(rows: Rows<'_>, power: PowerOfTwo) {
    fn with<T: Scalar>(rows: Rows<'_>, scale: impl Fn(u32) -> u32) {
        rows.apply(move |a: T, b: T| T::from_u32(scale(a.cast::<u32>() * b.cast::<u32>())));
    }
    match power.scale {
        // Up to here a product leaves room for the rounding's bias.
        scale @ 1..=17 => with::<T>(rows, move |x| (x + ((1 << (scale - 1)) - 1) + (x >> scale & 1)) >> scale),
        scale @ 18.. => with::<T>(rows, scale_down(scale, Rounding::NearestEven)),
        scale => with::<T>(rows, scale_up(scale)),
    }
}

fn mul_float_rows<T: Real>(rows: Rows<'_>, _: PowerOfTwo) {
    rows.apply(|a: T, b: T| a * b);
}

fn complex_float_rows<T: Real>(rows: Rows<'_>, _: PowerOfTwo)
where
    Complex<T>: Element,
{
    rows.apply(
        #[inline(always)]
        |a: Complex<T>, b: Complex<T>| Complex { re: a.re.fma(b.re, -(a.im * b.im)), im: a.im.fma(b.re, a.re * b.im) },
    );
}

fn complex_short_rows(rows: Rows<'_>, PowerOfTwo { scale, factor, .. }: PowerOfTwo) {
    if scale == 0 {
        return rows.apply(
            #[inline(always)]
            |a: Complex<i16>, b: Complex<i16>| {
                let (a, b) = (each(a, i32::from), each(b, i32::from));
                each(
                    Complex { re: a.re * b.re - a.im * b.im, im: (a.re * b.im).saturating_add(a.im * b.re) },
                    i16::from_i32,
                )
            },
        );
    }
    rows.apply(
        #[inline(always)]
        move |a: Complex<i16>, b: Complex<i16>| {
            let (a, b) = (each(a, f64::from), each(b, f64::from));
            let product = Complex { re: a.re * b.re - a.im * b.im, im: a.re * b.im + a.im * b.re };
            each(product, |part| i16::from_f64(part * f64::from(factor)))
        },
    );
}

fn complex_wide_rows(rows: Rows<'_>, PowerOfTwo { scale, .. }: PowerOfTwo) {
    fn with(rows: Rows<'_>, scaled: impl Fn(i64) -> i64 + Copy) {
        rows.apply(
            #[inline(always)]
            move |a: Complex<i32>, b: Complex<i32>| {
                let (a, b) = (each(a, i64::from), each(b, i64::from));
                // Only 2^63 saturates, and one less than that rounds alike at any scale.
                let product = Complex { re: a.re * b.re - a.im * b.im, im: (a.re * b.im).saturating_add(a.im * b.re) };
                each(product, |part| i32::saturated(scaled(part)))
            },
        );
    }
    if scale > 0 {
        with(rows, wide::scale_down(scale, Rounding::NearestEven))
    } else {
        with(rows, wide::scale_up(scale))
    }
}

#[cfg(test)]
mod tests {
    use oxpp_base::numeric::Scalar;
    use oxpp_base::*;
    use oxpp_testing::*;

    use crate as ops;
    use crate::testing::*;

    on_each_device!(integers_are_exact, complex_extremes);

    fn integers_are_exact(memory: Memory) {
        fn all<T: Scalar + ops::Mul>(memory: Memory) {
            check_exact::<T>(memory, |a, b, dst, settings| ops::mul(a, b, dst, settings, STREAM), |a, b| a * b);
        }
        all::<u8>(memory);
        all::<u16>(memory);
        all::<i16>(memory);
        all::<i32>(memory);
    }

    fn complex_extremes(memory: Memory) {
        fn results<T: ops::Mul + ops::Div>(memory: Memory, a: T, b: T, scale: i32) -> [T; 2] {
            let [a, b, mut product, mut quotient] =
                [a, b, a, a].map(|z| upload::<T, C1>(&[z], Size::new(1, 1), memory));
            ops::mul(a.view(), b.view(), product.view_mut(), scaled(scale), STREAM).unwrap();
            ops::div(a.view(), b.view(), quotient.view_mut(), ops::DivSettings { scale, ..Default::default() }, STREAM)
                .unwrap();
            [product, quotient].map(|image| image.view().to_vec(STREAM).unwrap()[0])
        }
        fn z<T>(re: T, im: T) -> Complex<T> {
            Complex { re, im }
        }
        for_each_setting(memory, || {
            let (short, long) = (z(i16::MIN, i16::MIN), z(i32::MIN, i32::MIN));
            assert_eq!(results(memory, short, short, 0), [z(0, i16::MAX), z(1, 0)]);
            assert_eq!(results(memory, long, long, 0), [z(0, i32::MAX), z(1, 0)]);
            assert_eq!(results(memory, long, long, 33), [z(0, 1 << 30), z(0, 0)]);
            assert_eq!(results(memory, long, z(0, 0), -5), [z(0, 0); 2]);
            assert_eq!(results(memory, short, z(0, 0), 1), [z(0, 0); 2]);
            assert_eq!(results(memory, z(6_i32, 10), z(0, 1), 1), [z(-5, 3), z(5, -3)]);
            assert_eq!(results(memory, z(1_i32, -1), z(3, 0), -4), [z(48, -48), z(5, -5)]);
        });
    }
}
