//! Changing the element type.

use oxpp_base::numeric::Scalar;
use oxpp_base::{
    AnyView, AnyViewMut, Element, ElementType, Layout, PixelType, Result, Rounding, Stream, Table, View, ViewMut, f16,
    require, settings, type_table,
};
use oxpp_loops::map::{Map, MapKernel, Rows, Step};

use crate::catalog;
use crate::elements::Cpu;
use crate::scale::{PowerOfTwo, RoundedScale, from_magnitude, scale_down, scale_up, truncating};
use crate::wide::{Number, apply_in_f64, apply_in_i64};

settings! {
    /// The choices of convert.
    struct ConvertSettings {
        /// Each element is multiplied by 2 to the minus this. Only some conversions to or from integers take any but 0.
        scale: i32 = 0,
        /// How a result that the destination's type lacks is rounded.
        rounding: Rounding = Rounding::NearestEven,
    }
}

struct Conversion {
    map: Map<RoundedScale>,
    /// Whether it takes any rounding, and a scale if it gives integers.
    is_rounded: bool,
}

const fn cast(kernel: &'static MapKernel<RoundedScale>, cpu: fn(Rows<'_>, RoundedScale)) -> Conversion {
    Conversion { map: Map::new(kernel, cpu), is_rounded: false }
}

const fn rounded(kernel: &'static MapKernel<RoundedScale>, cpu: fn(Rows<'_>, RoundedScale)) -> Conversion {
    Conversion { map: Map::new(kernel, cpu), is_rounded: true }
}

type_table! {
    /// The element types that [`convert`] turns into `D`.
    trait Convert<D>;
    static CONVERT: Table<(ElementType, ElementType), Conversion> {
        [i8, u16, i16, i32] (u8) => cast(catalog::Convert::<T, u8>::KERNEL, cast_rows::<Cpu<T>, u8>);
        [i32] (i8) => cast(catalog::Convert::<T, i8>::KERNEL, cast_rows::<Cpu<T>, i8>);
        [u8, i8, i16] (u16) => cast(catalog::Convert::<T, u16>::KERNEL, cast_rows::<Cpu<T>, u16>);
        [u8, i8] (i16) => cast(catalog::Convert::<T, i16>::KERNEL, cast_rows::<Cpu<T>, i16>);
        [i8, u16, i16, i32] (u32) => cast(catalog::Convert::<T, u32>::KERNEL, cast_rows::<Cpu<T>, u32>);
        [u8, i8, u16, i16] (i32) => cast(catalog::Convert::<T, i32>::KERNEL, cast_rows::<Cpu<T>, i32>);
        [u8, i8, u16, i16, u32, i32] (f32) => cast(catalog::Convert::<T, f32>::KERNEL, to_float_rows::<T>);
        [f16] (f32) => cast(catalog::Convert::<T, f32>::KERNEL, cast_rows::<Cpu<T>, f32>);
        [u8, i8, u16, i16, i32, i64, f32] (f64) => cast(catalog::ConvertWide::<T, f64>::KERNEL, wide_rows::<T, f64>);
        [f64] (f32) => cast(catalog::ConvertWide::<T, f32>::KERNEL, wide_rows::<T, f32>);
        [i64] (i32) => rounded(catalog::ConvertWide::<T, i32>::KERNEL, wide_shift_rows);
        [f64] (u8) => rounded(catalog::ConvertWide::<T, u8>::KERNEL, wide_rows::<T, u8>);
        [f64] (i8) => rounded(catalog::ConvertWide::<T, i8>::KERNEL, wide_rows::<T, i8>);
        [f64] (u16) => rounded(catalog::ConvertWide::<T, u16>::KERNEL, wide_rows::<T, u16>);
        [f64] (i16) => rounded(catalog::ConvertWide::<T, i16>::KERNEL, wide_rows::<T, i16>);
        [f64] (i32) => rounded(catalog::ConvertWide::<T, i32>::KERNEL, wide_rows::<T, i32>);
        [f64] (i64) => rounded(catalog::ConvertWide::<T, i64>::KERNEL, wide_rows::<T, i64>);
        [u32] (u8) => rounded(catalog::ConvertRounded::<T, u8>::KERNEL, shift_rows::<T, u8>);
        [u8, u16, i16, u32] (i8) => rounded(catalog::ConvertRounded::<T, i8>::KERNEL, shift_rows::<T, i8>);
        [u32, i32] (u16) => rounded(catalog::ConvertRounded::<T, u16>::KERNEL, shift_rows::<T, u16>);
        [u16, u32, i32] (i16) => rounded(catalog::ConvertRounded::<T, i16>::KERNEL, shift_rows::<T, i16>);
        [u32] (i32) => rounded(catalog::ConvertRounded::<T, i32>::KERNEL, shift_rows::<T, i32>);
        [f32] (u8) => rounded(catalog::ConvertRounded::<T, u8>::KERNEL, round_rows::<u8>);
        [f32] (i8) => rounded(catalog::ConvertRounded::<T, i8>::KERNEL, round_rows::<i8>);
        [f32] (u16) => rounded(catalog::ConvertRounded::<T, u16>::KERNEL, round_rows::<u16>);
        [f32] (i16) => rounded(catalog::ConvertRounded::<T, i16>::KERNEL, round_rows::<i16>);
        [f32] (u32) => rounded(catalog::ConvertRounded::<T, u32>::KERNEL, round_rows::<u32>);
        [f32] (i32) => rounded(catalog::ConvertRounded::<T, i32>::KERNEL, round_rows::<i32>);
        [f32] (f16) => rounded(catalog::ConvertRounded::<T, f16>::KERNEL, round_to_half_rows);
    }
}

/// The element types that a pipeline converts to `D`. It also goes between `f16` and the integers, by way of `f32`.
pub trait ConvertStep<D>: Element {}

impl<T: Convert<D>, D> ConvertStep<D> for T {}

macro_rules! by_way_of_f32 {
    ($($integer:ty),*) => {$(
        impl ConvertStep<$integer> for f16 {}
        impl ConvertStep<f16> for $integer {}
    )*};
}

by_way_of_f32!(u8, i8, u16, i16, u32, i32);

/// Writes each element of `src` to `dst` in that image's type: scaled, rounded and saturated. With the default settings
/// this is [`saturate_cast`](oxpp_base::numeric::saturate_cast).
///
/// # Errors
/// [`SizeMismatch`](oxpp_base::Error::SizeMismatch) if the images differ in size.
/// [`Setting`](oxpp_base::Error::Setting) for a scale, unless it is between an integer and a float, from `u32` or
/// `i64` to an integer, from `i32` to 16 bits, from `u16` to `i16`, or from 8 or 16 bits to `i8`. It is also for any
/// other rounding than the default from 32 bits or more to `f32` or `f64`.
///
/// ```
/// # use oxpp_base::*; use oxpp_pointwise as ops;
/// let (src, mut dst) = (View::<f32, C1>::from_row(&[2.5, -1.0, 300.0])?, [0_u8; 3]);
/// ops::convert(src, ViewMut::from_row(&mut dst)?, ops::ConvertSettings::DEFAULT, Stream::DEFAULT)?;
/// assert_eq!(dst, [2, 0, 255]);
/// # Ok::<(), Error>(())
/// ```
pub fn convert<S: Convert<D>, D: Element, L: Layout>(
    src: View<'_, S, L>,
    dst: ViewMut<'_, D, L>,
    settings: ConvertSettings,
    stream: Stream,
) -> Result<()> {
    convert_any(src.into(), dst.into(), settings, stream)
}

/// [`convert`] for types that are known at run time.
pub fn convert_any(src: AnyView<'_>, dst: AnyViewMut<'_>, settings: ConvertSettings, stream: Stream) -> Result<()> {
    convert_step(src.pixel(), dst.pixel().element, settings)?.run(src.into(), dst, stream)
}

/// [`convert`] as a pipeline's step.
pub fn convert_step(from: PixelType, to: ElementType, settings: ConvertSettings) -> Result<Step<'static>> {
    let (ConvertSettings { scale, rounding }, pair) = (settings, (from.element, to));
    let is_from_integer = from.element.is_integer() && !to.is_integer();
    let Conversion { map, is_rounded } = CONVERT.get(pair)?;
    let power = PowerOfTwo::new(scale, if is_from_integer { from.element } else { to })?;
    if settings != ConvertSettings::DEFAULT && !is_rounded {
        require(scale == 0 || is_from_integer, "scale", "0 for this pair of types")?;
        require(scale == power.scale, "scale", "from -127 to 149 for a float result")?;
        // The other casts never round.
        let is_exact = to.is_integer() || from.element.bytes() < 4;
        require(is_exact || rounding == Rounding::NearestEven, "rounding", "NearestEven for this pair of types")?;
    }
    Ok(Step::new(map.with(RoundedScale { power, rounding }), from, &[]).giving(from.with_element(to)))
}

fn cast_rows<S: Scalar, D: Scalar>(rows: Rows<'_>, _: RoundedScale) {
    cast_elements::<S, D>(rows);
}

pub(crate) fn cast_elements<S: Scalar, D: Scalar>(rows: Rows<'_>) {
    rows.apply(|x: S| x.cast::<D>());
}

fn to_float_rows<S: Scalar>(rows: Rows<'_>, RoundedScale { power, .. }: RoundedScale) {
    rows.apply(move |x: S| x.cast::<f32>() * power.factor);
}

fn wide_rows<S: Number, D: Number>(rows: Rows<'_>, scaling: RoundedScale) {
    apply_in_f64::<S, D>(rows, scaling, |x| x);
}

fn wide_shift_rows(rows: Rows<'_>, RoundedScale { power, rounding }: RoundedScale) {
    apply_in_i64!(rows, power.scale, rounding, i32, |x: i64| x);
}

fn shift_rows<S: Scalar, D: Scalar>(rows: Rows<'_>, scaling: RoundedScale) {
    fn with<S: Scalar, D: Scalar>(rows: Rows<'_>, shift: impl Fn(u32) -> u32) {
        rows.apply(move |x: S| {
            let negative = x.cast::<i32>() < 0;
            from_magnitude::<D>(negative, shift(if negative { x.cast::<i32>().unsigned_abs() } else { x.cast() }))
        });
    }
    match scaling.power.scale {
        0 => cast_rows::<S, D>(rows, scaling),
        scale @ 1.. => with::<S, D>(rows, scale_down(scale, scaling.rounding)),
        scale => with::<S, D>(rows, scale_up(scale)),
    }
}

fn round_rows<D: Scalar>(rows: Rows<'_>, RoundedScale { power, rounding }: RoundedScale) {
    let factor = power.factor;
    match truncating::<D>(rounding) {
        None if D::TYPE == ElementType::U8 => rows.apply_to_bytes(move |x: f32| x * factor),
        None => rows.apply(move |x: f32| D::from_f32(x * factor)),
        Some(round) => rows.apply(move |x: f32| round(x * factor)),
    }
}

/// Moves each value to where the loop's rounding to nearest gives the result that is asked for.
fn round_to_half_rows(rows: Rows<'_>, scaling: RoundedScale) {
    const SUBNORMAL_STEP: f32 = f16::MIN_POSITIVE_SUBNORMAL.to_f32_const();
    const LEAST_NORMAL: f32 = f16::MIN_POSITIVE.to_f32_const();
    const MAX: f32 = f16::MAX.to_f32_const();
    const DROPPED_BITS: u32 = (1 << (f32::MANTISSA_DIGITS - f16::MANTISSA_DIGITS)) - 1;
    match scaling.rounding {
        Rounding::NearestEven => cast_rows::<f32, f32>(rows, scaling),
        // Setting the last bit tips a tie outwards, and moves nothing else across a boundary.
        Rounding::NearestAway => rows.apply(|x: f32| if x.is_finite() { f32::from_bits(x.to_bits() | 1) } else { x }),
        Rounding::TowardZero => rows.apply(|x: f32| {
            let subnormal = (x / SUBNORMAL_STEP).trunc() * SUBNORMAL_STEP;
            let normal = f32::from_bits(x.to_bits() & !DROPPED_BITS).clamp(-MAX, MAX);
            let finite = if x.abs() < LEAST_NORMAL { subnormal } else { normal };
            if x.is_finite() { finite } else { x }
        }),
    }
}

#[cfg(test)]
mod tests {
    use oxpp_base::numeric::Scalar;
    use oxpp_base::*;
    use oxpp_testing::*;

    use crate as ops;
    use crate::testing::*;

    on_each_device!(scaled_conversions, conversions_to_f16, large_shifted_rois, rust_only_narrow_doubles);

    fn rust_only_narrow_doubles(memory: Memory) {
        fn both_ways<T: Scalar + ops::Convert<f64>>(memory: Memory)
        where
            f64: ops::Convert<T>,
        {
            let halving = ops::ConvertSettings { scale: 1, ..Default::default() };
            check(
                memory,
                &noise(1, 333),
                |src, dst| ops::convert(src, dst, halving, STREAM),
                |x: T| x.cast::<f64>() / 2.0,
            );
            check(
                memory,
                &noise(1, 333),
                |src, dst| ops::convert(src, dst, halving, STREAM),
                |x: f64| (x / 2.0).cast::<T>(),
            );
        }
        both_ways::<u8>(memory);
        both_ways::<i8>(memory);
        both_ways::<u16>(memory);
    }

    fn scaled_conversions(memory: Memory) {
        fn pair<S: Scalar + ops::Convert<D>, D: Scalar>(memory: Memory) {
            for (rounding, round) in ROUNDINGS {
                for scale in SCALES.into_iter().filter(|scale| S::INTEGER || *scale != i32::MIN) {
                    let run = |src: View<'_, S, C1>, dst: ViewMut<'_, D, C1>| {
                        ops::convert(src, dst, ops::ConvertSettings { scale, rounding }, STREAM)
                    };
                    let limit = if S::INTEGER { 200 } else { 149 };
                    check(memory, &inputs(), run, |x: S| round(times_scale(x.cast(), scale.min(limit))).cast());
                }
            }
        }
        pair::<u8, i8>(memory);
        pair::<i16, i8>(memory);
        pair::<u16, i16>(memory);
        pair::<u32, i32>(memory);
        pair::<i32, u16>(memory);
        pair::<i32, i16>(memory);
        pair::<f32, u8>(memory);
        pair::<f32, i16>(memory);
        pair::<f32, u32>(memory);
        pair::<f32, i32>(memory);
    }

    fn conversions_to_f16(memory: Memory) {
        let ties = (0..0x7c00)
            .map(|bits| (f16::from_bits(bits).to_f32() + f16::from_bits(bits + 1).to_f32().min(65536.0)) / 2.0);
        let values: Vec<f32> = ties
            .flat_map(|x| [x, -x, x.next_up(), x.next_down()])
            .chain(inputs())
            .chain([f32::INFINITY, -0.0])
            .collect();
        for (rounding, round) in ROUNDINGS {
            let want = |x: f32| {
                let step = (f64::from(x).abs().log2().floor().clamp(-14.0, 15.0) - 10.0).exp2();
                let limit = if rounding == Rounding::TowardZero && x.is_finite() { 65504.0 } else { f64::INFINITY };
                (round(f64::from(x) / step) * step).clamp(-limit, limit).cast::<f16>()
            };
            check(
                memory,
                &values,
                |src, dst| ops::convert(src, dst, ops::ConvertSettings { scale: 0, rounding }, STREAM),
                want,
            );
        }
    }

    fn large_shifted_rois(memory: Memory) {
        let (size, roi) = (Size::new(1301, 903), Size::new(1290, 900));
        let (elements, before) = (noise::<f32>(5, 1301 * 903 * 4), noise::<u8>(6, 1301 * 903 * 4));
        let src = upload::<f32, C4>(&elements, size, memory);
        for channels in [3, 4] {
            let inside = |i: usize| {
                (5..1295).contains(&(i / 4 % 1301)) && (2..902).contains(&(i / 4 / 1301)) && i % 4 < channels
            };
            let want: Vec<u8> = (0..before.len())
                .map(|i| if inside(i) { elements[i - 4 * (1301 + 4)].cast() } else { before[i] })
                .collect();
            for_each_setting(memory, || {
                let mut dst =
                    upload::<u8, C4>(&before, size, if memory == Memory::Host { Memory::HostTight } else { memory });
                let from = src.view().roi(Rect { origin: Point::new(1, 1), size: roi }).unwrap();
                let to = dst.view_mut().roi(Rect { origin: Point::new(5, 2), size: roi }).unwrap();
                if channels == 3 {
                    ops::convert(from.skip_alpha(), to.skip_alpha(), Default::default(), STREAM)
                } else {
                    ops::convert(from, to, Default::default(), STREAM)
                }
                .unwrap();
                assert_same(&dst.view().to_vec(STREAM).unwrap(), &want, |_| format!("{channels} channels"));
            });
        }
    }

    #[test]
    fn settings_that_a_pair_lacks_are_refused() {
        use ElementType::*;
        let takes = |from, to, scale, rounding| {
            ops::convert_step(PixelType::new(from, LayoutType::C1), to, ops::ConvertSettings { scale, rounding })
                .is_ok()
        };
        assert!(takes(U16, U8, 0, Rounding::TowardZero) && takes(F32, F16, 0, Rounding::TowardZero));
        assert!(!takes(U16, U8, 1, Rounding::NearestEven) && !takes(F32, F16, 1, Rounding::NearestEven));
        assert!(!takes(I32, F32, 0, Rounding::TowardZero));
    }
}
