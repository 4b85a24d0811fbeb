//! Logarithms and exponentials. Both back ends take the same steps, and so agree to the bit.

use fearless_simd::f32x16;
use fearless_simd::prelude::*;
use oxpp_base::numeric::Scalar;
use oxpp_base::numeric::elementary::{Exponential, NaturalLog, WideFunction};
use oxpp_base::{
    AnySource, AnyViewMut, ElementType, Layout, PixelType, Result, Source, Stream, Table, ViewMut, f16, settings,
    shared_types, type_table,
};
use oxpp_loops::map::{Map, Rows, Step};

use crate::elements::Cpu;
use crate::scale::{PowerOfTwo, from_f32};
use crate::{catalog, elementary};

settings! {
    /// The choices of ln.
    struct LnSettings {
        /// An integer result is multiplied by 2 to the minus this, before it is rounded. For floats it must be 0.
        scale: i32 = 0,
        /// Whether a negative integer gives the type's minimum, and not 0. A negative float always gives NaN.
        negative_gives_minimum: bool = false,
    }

    /// The choices of exp.
    struct ExpSettings {
        /// An integer result is multiplied by 2 to the minus this, before it is rounded. For floats it must be 0.
        scale: i32 = 0,
        /// Whether a float result is kept among the finite normal numbers. NaN then gives the least of them.
        stays_normal: bool = false,
    }
}

shared_types! {
    /// What is done to a logarithm.
    struct LnTerms {
        /// The multiplier of an integer result.
        power: PowerOfTwo,
        /// What stands for the logarithm of a negative integer.
        of_negative: f32,
    }

    /// What is done to an exponential.
    struct ExpTerms {
        /// The multiplier of an integer result.
        power: PowerOfTwo,
        /// As in the settings.
        stays_normal: bool,
    }
}

type_table! {
    /// The element types of [`ln`].
    trait Ln;
    static LN: Table<ElementType, Map<LnTerms>> {
        [u8, u16, i16, f16, f32] => Map::new(catalog::Ln::<T>::KERNEL, ln_rows::<Cpu<T>>);
        [f64] => Map::new(catalog::Ln::<T>::KERNEL, |rows, _| rows.apply(elementary::ln));
    }
}

/// Writes the natural logarithm of each element of `src` to `dst`. It is computed in `f32` or `f64`, within two units in the
/// last place, and for an integer type is then scaled, rounded and saturated. An integer 0 gives the type's minimum.
///
/// # Errors
/// [`SizeMismatch`](oxpp_base::Error::SizeMismatch) if the images differ in size.
/// [`Setting`](oxpp_base::Error::Setting) for a scale with a float type.
///
/// ```
/// # use oxpp_base::*; use oxpp_pointwise as ops;
/// let (src, mut dst) = (View::<i16, C1>::from_row(&[100, 0, -1])?, [0; 3]);
/// ops::ln(src, ViewMut::from_row(&mut dst)?, ops::LnSettings::DEFAULT, Stream::DEFAULT)?;
/// assert_eq!(dst, [5, i16::MIN, 0]);
/// # Ok::<(), Error>(())
/// ```
pub fn ln<T: Ln, L: Layout>(
    src: impl Source<T, L>,
    dst: ViewMut<'_, T, L>,
    settings: LnSettings,
    stream: Stream,
) -> Result<()> {
    ln_any(src.to_any(), dst.into(), settings, stream)
}

/// [`ln`] for types that are known at run time.
pub fn ln_any(src: AnySource<'_>, dst: AnyViewMut<'_>, settings: LnSettings, stream: Stream) -> Result<()> {
    ln_step(dst.pixel(), settings)?.run(src, dst, stream)
}

/// [`ln`] as a pipeline's step.
pub fn ln_step(pixel: PixelType, settings: LnSettings) -> Result<Step<'static>> {
    let (map, power) = (LN.get(pixel.element)?, PowerOfTwo::new(settings.scale, pixel.element)?);
    let of_negative = if settings.negative_gives_minimum { f32::NEG_INFINITY } else { 0.0 };
    Ok(Step::new(map.with(LnTerms { power, of_negative }), pixel, &[]))
}

fn ln_rows<T: Scalar>(rows: Rows<'_>, LnTerms { power, of_negative }: LnTerms) {
    let factor = power.factor;
    rows.apply_wide::<T, NaturalLog>(move |x, log| {
        from_f32(if T::INTEGER && x < T::zeroed() { of_negative } else { log }, factor)
    });
}

type_table! {
    /// The element types of [`exp`].
    trait Exp;
    static EXP: Table<ElementType, Map<ExpTerms>> {
        [u8, u16, i16, f32] => Map::new(catalog::Exp::<T>::KERNEL, exp_rows::<T>);
        [f64] => Map::new(catalog::Exp::<T>::KERNEL, wide_exp_rows);
    }
}

/// Writes e to the power of each element of `src` to `dst`. It is computed in `f32` or `f64`, within two units in the last
/// place. For an integer type it is a finite normal number, which is then scaled, rounded and saturated.
///
/// # Errors
/// [`SizeMismatch`](oxpp_base::Error::SizeMismatch) if the images differ in size.
/// [`Setting`](oxpp_base::Error::Setting) for a scale with a float type.
///
/// ```
/// # use oxpp_base::*; use oxpp_pointwise as ops;
/// let (src, mut dst) = (View::<f32, C1>::from_row(&[0.0, 100.0, -200.0])?, [0.0; 3]);
/// ops::exp(src, ViewMut::from_row(&mut dst)?, ops::ExpSettings::DEFAULT, Stream::DEFAULT)?;
/// assert_eq!(dst, [1.0, f32::INFINITY, 0.0]);
/// # Ok::<(), Error>(())
/// ```
pub fn exp<T: Exp, L: Layout>(
    src: impl Source<T, L>,
    dst: ViewMut<'_, T, L>,
    settings: ExpSettings,
    stream: Stream,
) -> Result<()> {
    exp_any(src.to_any(), dst.into(), settings, stream)
}

/// [`exp`] for types that are known at run time.
pub fn exp_any(src: AnySource<'_>, dst: AnyViewMut<'_>, settings: ExpSettings, stream: Stream) -> Result<()> {
    exp_step(dst.pixel(), settings)?.run(src, dst, stream)
}

/// [`exp`] as a pipeline's step.
pub fn exp_step(pixel: PixelType, settings: ExpSettings) -> Result<Step<'static>> {
    let (map, power) = (EXP.get(pixel.element)?, PowerOfTwo::new(settings.scale, pixel.element)?);
    Ok(Step::new(map.with(ExpTerms { power, stays_normal: settings.stays_normal }), pixel, &[]))
}

fn exp_rows<T: Scalar>(rows: Rows<'_>, terms: ExpTerms) {
    let factor = terms.power.factor;
    if T::INTEGER || terms.stays_normal {
        rows.apply_wide::<T, Exponential>(move |_, power| from_f32(power, factor));
    } else {
        rows.apply_wide::<T, UnboundedExponential>(|_, power| T::from_f32(power));
    }
}

fn wide_exp_rows(rows: Rows<'_>, terms: ExpTerms) {
    rows.apply(
        #[inline(always)]
        move |x: f64| elementary::exp(x, terms.stays_normal),
    );
}

/// [`Exponential`] with subnormals, zero, infinity and NaN.
pub(crate) struct UnboundedExponential;

/// The least `x` whose exponential is normal, and the greatest whose exponential is finite.
const LEAST_NORMAL: f32 = f32::from_bits(0xc2ae_ac4f);
const GREATEST_FINITE: f32 = f32::from_bits(0x42b1_7217);
/// Adding 32 to a lesser `x` is exact, and this undoes it.
const EXP_OF_MINUS_32: f32 = 1.266_416_6e-14;

impl WideFunction for UnboundedExponential {
    const LEAST_STEP: usize = Exponential::LEAST_STEP;

    #[inline(always)]
    fn reduce<S: Simd>(x: f32x16<S>) -> [f32x16<S>; 2] {
        Exponential::reduce(x.simd_lt(LEAST_NORMAL).select(x + 32.0, x))
    }

    #[inline(always)]
    fn finish<S: Simd>(x: f32x16<S>, reduced: [f32x16<S>; 2]) -> f32x16<S> {
        let all = |value: f32| f32x16::splat(x.simd, value);
        let finite = Exponential::finish(x, reduced) * x.simd_lt(LEAST_NORMAL).select(all(EXP_OF_MINUS_32), all(1.0));
        x.simd_le(GREATEST_FINITE).select(finite, x.simd_gt(GREATEST_FINITE).select(all(f32::INFINITY), x))
    }
}

#[cfg(test)]
mod tests {
    use oxpp_base::numeric::Scalar;
    use oxpp_base::*;
    use oxpp_testing::*;

    use crate as ops;
    use crate::testing::*;

    on_each_device!(of_integers, of_floats);

    fn of_integers(memory: Memory) {
        for scale in -7..=7 {
            let settings = ops::LnSettings { scale, ..Default::default() };
            let finish = |x: f64| times_scale(f64::from(x as f32), scale).cast::<u16>();
            check(
                memory,
                &inputs(),
                |src, dst| ops::ln(src, dst, settings, STREAM),
                |x: u16| finish(f64::from(x).ln()),
            );
            check(memory, &[-1, i16::MIN], |src, dst| ops::ln(src, dst, settings, STREAM), |_| 0);
            let settings = ops::LnSettings { negative_gives_minimum: true, ..settings };
            check(memory, &[-1, i16::MIN], |src, dst| ops::ln(src, dst, settings, STREAM), |_| i16::MIN);
        }
        for scale in -35..=35 {
            let settings = ops::ExpSettings { scale, ..Default::default() };
            let want = |x: i16| times_scale(f64::from(x).exp(), scale).cast::<i16>();
            check(memory, &(-200..200).collect::<Vec<_>>(), |src, dst| ops::exp(src, dst, settings, STREAM), want);
        }
    }

    fn of_floats(memory: Memory) {
        let around = |x: f32| (x.to_bits() - 999..x.to_bits() + 9999).map(f32::from_bits);
        let values: Vec<f32> = (-11_000..9000)
            .map(|i| i as f32 / 97.0)
            .chain(inputs())
            .chain([super::LEAST_NORMAL, super::GREATEST_FINITE].into_iter().flat_map(around))
            .chain([0.0, f32::INFINITY, f32::NEG_INFINITY, f32::NAN])
            .collect();
        let (size, bounded) =
            (Size::new(values.len(), 1), |x: f64| x.exp().max(f32::MIN_POSITIVE.into()).min(f32::MAX.into()));
        for_each_setting(memory, || {
            let [mut logs, mut powers, mut normal] = [(); 3].map(|()| upload::<f32, C1>(&values, size, memory));
            ops::ln(InPlace, logs.view_mut(), Default::default(), STREAM).unwrap();
            ops::exp(InPlace, powers.view_mut(), Default::default(), STREAM).unwrap();
            ops::exp(InPlace, normal.view_mut(), ops::ExpSettings { scale: 0, stays_normal: true }, STREAM).unwrap();
            for (image, exact) in [(logs, f64::ln as fn(f64) -> f64), (powers, f64::exp), (normal, bounded)] {
                for (x, got) in values.iter().zip(elements(&image)) {
                    let want = exact((*x).into()) as f32;
                    let is_near = want.to_bits().abs_diff(got.to_bits()) <= 2 && want.is_finite() == got.is_finite();
                    assert!(is_near || (want.is_nan() && got.is_nan()), "{x} gives {got}, not {want}");
                }
            }
        });
    }
}
