//! Squares and square roots, which are computed in `f32` for the types that it holds.

use oxpp_base::numeric::Scalar;
use oxpp_base::{
    AnySource, AnyViewMut, Complex, ElementType, Layout, PixelType, Result, Source, Stream, Table, ViewMut, f16,
    type_table,
};
use oxpp_loops::map::{Map, Rows, Step};

use crate::catalog;
use crate::elementary::complex_sqrt;
use crate::elements::Cpu;
use crate::scale::{PowerOfTwo, ScaleSettings, from_f32};

type_table! {
    /// The element types of [`sqr`].
    trait Sqr;
    static SQR: Table<ElementType, Map<PowerOfTwo>> {
        [u8, u16, i16, f16, f32] => Map::new(catalog::Sqr::<T>::KERNEL, sqr_rows::<Cpu<T>>);
        [f64] => Map::new(catalog::Sqr::<T>::KERNEL, |rows, _| rows.apply(|x: T| x * x));
    }
}

/// Writes the square of each element of `src` to `dst`. An integer square is computed in `f32`, and is then
/// scaled, rounded with ties to even and saturated.
///
/// # Errors
/// [`SizeMismatch`](oxpp_base::Error::SizeMismatch) if the images differ in size.
/// [`Setting`](oxpp_base::Error::Setting) for a scale with a float type.
///
/// ```
/// # use oxpp_base::*; use oxpp_pointwise as ops;
/// let (src, mut dst) = (View::<u8, C1>::from_row(&[3, 20])?, [0; 2]);
/// ops::sqr(src, ViewMut::from_row(&mut dst)?, ops::ScaleSettings::DEFAULT, Stream::DEFAULT)?;
/// assert_eq!(dst, [9, 255]);
/// # Ok::<(), Error>(())
/// ```
pub fn sqr<T: Sqr, L: Layout>(
    src: impl Source<T, L>,
    dst: ViewMut<'_, T, L>,
    settings: ScaleSettings,
    stream: Stream,
) -> Result<()> {
    sqr_any(src.to_any(), dst.into(), settings, stream)
}

/// [`sqr`] for types that are known at run time.
pub fn sqr_any(src: AnySource<'_>, dst: AnyViewMut<'_>, settings: ScaleSettings, stream: Stream) -> Result<()> {
    sqr_step(dst.pixel(), settings)?.run(src, dst, stream)
}

/// [`sqr`] as a pipeline's step.
pub fn sqr_step(pixel: PixelType, settings: ScaleSettings) -> Result<Step<'static>> {
    Ok(Step::new(SQR.get(pixel.element)?.with(PowerOfTwo::new(settings.scale, pixel.element)?), pixel, &[]))
}

fn sqr_rows<T: Scalar>(rows: Rows<'_>, PowerOfTwo { factor, .. }: PowerOfTwo) {
    rows.apply(move |x: T| from_f32::<T>(x.cast::<f32>() * x.cast::<f32>(), factor));
}

type_table! {
    /// The element types of [`sqrt`].
    trait Sqrt;
    static SQRT: Table<ElementType, Map<PowerOfTwo>> {
        [u8, u16, i16, f16, f32] => Map::new(catalog::Sqrt::<T>::KERNEL, sqrt_rows::<Cpu<T>>);
        [f64] => Map::new(catalog::Sqrt::<T>::KERNEL, |rows, _| rows.apply(T::sqrt));
        [Complex<f32>] => Map::new(catalog::ComplexSqrt::<f32>::KERNEL, |rows, _| rows.apply(complex_sqrt::<f32>));
        [Complex<f64>] => Map::new(catalog::ComplexSqrt::<f64>::KERNEL, |rows, _| rows.apply(complex_sqrt::<f64>));
    }
}

/// Writes the square root of each element of `src` to `dst`, rounded as by [`sqr`]. A negative float gives NaN, and a
/// negative integer 0. A complex root's real part is not negative.
///
/// # Errors
/// [`SizeMismatch`](oxpp_base::Error::SizeMismatch) if the images differ in size.
/// [`Setting`](oxpp_base::Error::Setting) for a scale with a float type.
///
/// ```
/// # use oxpp_base::*; use oxpp_pointwise as ops;
/// let (src, mut dst) = (View::<i16, C1>::from_row(&[2, -4])?, [0; 2]);
/// ops::sqrt(src, ViewMut::from_row(&mut dst)?, ops::ScaleSettings { scale: -4 }, Stream::DEFAULT)?;
/// assert_eq!(dst, [23, 0]);
/// # Ok::<(), Error>(())
/// ```
pub fn sqrt<T: Sqrt, L: Layout>(
    src: impl Source<T, L>,
    dst: ViewMut<'_, T, L>,
    settings: ScaleSettings,
    stream: Stream,
) -> Result<()> {
    sqrt_any(src.to_any(), dst.into(), settings, stream)
}

/// [`sqrt`] for types that are known at run time.
pub fn sqrt_any(src: AnySource<'_>, dst: AnyViewMut<'_>, settings: ScaleSettings, stream: Stream) -> Result<()> {
    sqrt_step(dst.pixel(), settings)?.run(src, dst, stream)
}

/// [`sqrt`] as a pipeline's step.
pub fn sqrt_step(pixel: PixelType, settings: ScaleSettings) -> Result<Step<'static>> {
    Ok(Step::new(SQRT.get(pixel.element)?.with(PowerOfTwo::new(settings.scale, pixel.element)?), pixel, &[]))
}

fn sqrt_rows<T: Scalar>(rows: Rows<'_>, PowerOfTwo { factor, .. }: PowerOfTwo) {
    rows.apply(move |x: T| from_f32::<T>(x.cast::<f32>().sqrt(), factor));
}

#[cfg(test)]
mod tests {
    use oxpp_base::numeric::Scalar;
    use oxpp_base::*;
    use oxpp_testing::*;

    use crate as ops;
    use crate::testing::*;

    on_each_device!(powers_of_every_input);

    fn powers_of_every_input(memory: Memory) {
        fn both<T: Scalar + ops::Sqr + ops::Sqrt>(memory: Memory, scale: i32) {
            let finish = |x: f32| times_scale(x.into(), scale).cast::<T>();
            check(
                memory,
                &inputs(),
                |src, dst| ops::sqr(src, dst, scaled(scale), STREAM),
                |x: T| finish(x.cast::<f32>().powi(2)),
            );
            check(
                memory,
                &inputs(),
                |src, dst| ops::sqrt(src, dst, scaled(scale), STREAM),
                |x: T| finish(x.cast::<f32>().sqrt()),
            );
        }
        for scale in SCALES {
            both::<u8>(memory, scale);
            both::<u16>(memory, scale);
            both::<i16>(memory, scale);
        }
        both::<f16>(memory, 0);
        both::<f32>(memory, 0);
    }
}
