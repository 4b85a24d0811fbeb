//! Mapping one range of values linearly onto another.

use oxpp_base::numeric::{Scalar, truncate_f64};
use oxpp_base::{
    AnyView, AnyViewMut, Element, ElementType, Error, Layout, Result, Stream, Table, View, ViewMut, settings,
    shared_types, type_table,
};
use oxpp_loops::map::{Map, MapOperation, Rows};

use crate::catalog;
use crate::elements::from_bits;

settings! {
    /// The choices of scale_range.
    struct ScaleRangeSettings {
        /// Whether a narrowed result is rounded down, and not to the nearest.
        truncates: bool = false,
    }

    /// The choices of scale_to_float and scale_from_float.
    struct FloatRangeSettings {
        /// The float that the byte 0 stands for.
        low: f32 = 0.0,
        /// The float that the byte 255 stands for. It must be above `low`.
        high: f32 = 1.0,
        /// Whether a byte is rounded down, and not to the nearest with ties to even.
        truncates: bool = false,
    }
}

shared_types! {
    /// A range of floats, with the slopes of both directions.
    struct FloatRange {
        /// As they were given.
        settings: FloatRangeSettings,
        /// From one byte's float to the next's.
        per_level: f32,
        /// Its inverse.
        levels_per_unit: f64,
        /// The same as a sum of two, which the GPU tries first.
        split_levels_per_unit: [f32; 2],
    }
}

type_table! {
    /// The integer types whose range [`scale_range`] maps onto that of `D`.
    trait ScaleRange<D>;
    static RANGES: Table<(ElementType, ElementType), Map<ScaleRangeSettings>> {
        [u8] (u16) => Map::new(catalog::ScaleRange::<T, u16>::KERNEL, widen_rows::<u16>);
        [u8] (i16) => Map::new(catalog::ScaleRange::<T, i16>::KERNEL, widen_rows::<i16>);
        [u8] (i32) => Map::new(catalog::ScaleRange::<T, i32>::KERNEL, widen_rows::<i32>);
        [u16, i16, i32] (u8) => Map::new(catalog::ScaleRange::<T, u8>::KERNEL, narrow_rows::<T>);
    }
}

/// Writes `src` to `dst`, with the whole range of `S` mapped linearly onto that of `D`.
///
/// # Errors
/// [`SizeMismatch`](oxpp_base::Error::SizeMismatch) if the images differ in size.
///
/// ```
/// # use oxpp_base::*; use oxpp_pointwise as ops;
/// let (src, mut dst) = (View::<u16, C1>::from_row(&[0, 200, 65535])?, [0_u8; 3]);
/// ops::scale_range(src, ViewMut::from_row(&mut dst)?, ops::ScaleRangeSettings::DEFAULT, Stream::DEFAULT)?;
/// assert_eq!(dst, [0, 1, 255]);
/// # Ok::<(), Error>(())
/// ```
pub fn scale_range<S: ScaleRange<D>, D: Element, L: Layout>(
    src: View<'_, S, L>,
    dst: ViewMut<'_, D, L>,
    settings: ScaleRangeSettings,
    stream: Stream,
) -> Result<()> {
    scale_range_any(src.into(), dst.into(), settings, stream)
}

/// [`scale_range`] for types that are known at run time.
pub fn scale_range_any(
    src: AnyView<'_>,
    dst: AnyViewMut<'_>,
    settings: ScaleRangeSettings,
    stream: Stream,
) -> Result<()> {
    let types = (src.pixel().element, dst.pixel().element);
    run(RANGES.get(types)?.with(settings), types, src, dst, stream)
}

fn run(
    map: MapOperation,
    (from, to): (ElementType, ElementType),
    src: AnyView<'_>,
    dst: AnyViewMut<'_>,
    stream: Stream,
) -> Result<()> {
    let [from, to] = [from, to].map(|element| src.pixel().with_element(element));
    map.run(&[src.of_type(from)?.into()], dst.of_type(to)?, stream)
}

/// The least `T`, and how many `T`s lie from one level of a `u8` to the next.
#[inline(always)]
fn start_and_stride<T: Scalar>() -> (u32, u32) {
    (T::from_i32(i32::MIN).cast::<i32>() as u32, (u32::MAX >> (32 - 8 * size_of::<T>())) / 255)
}

fn widen_rows<T: Scalar>(rows: Rows<'_>, _: ScaleRangeSettings) {
    rows.apply(|x: u8| {
        from_bits::<T>((u32::from(x) * start_and_stride::<T>().1).wrapping_add(start_and_stride::<T>().0))
    });
}

fn narrow_rows<T: Scalar>(rows: Rows<'_>, settings: ScaleRangeSettings) {
    // The stride is odd, so there are no ties.
    fn with<T: Scalar, const ROUNDS: bool>(rows: Rows<'_>) {
        rows.apply(|x: T| {
            let (start, stride) = start_and_stride::<T>();
            let above_least = (x.cast::<i32>() as u32).wrapping_sub(start);
            (above_least.saturating_add(if ROUNDS { stride / 2 } else { 0 }) / stride) as u8
        });
    }
    if settings.truncates { with::<T, false>(rows) } else { with::<T, true>(rows) }
}

impl FloatRange {
    fn new(settings: FloatRangeSettings) -> Result<Self> {
        let FloatRangeSettings { low, high, truncates } = settings;
        if low >= high {
            return Err(Error::EmptyRange);
        }
        // Slightly large, so that a whole quotient is not truncated to the one below.
        let levels = if truncates { 255.0 * (1.0 + 4.0 * f64::EPSILON) } else { 255.0 };
        let levels_per_unit = levels / (f64::from(high) - f64::from(low));
        let upper = levels_per_unit as f32;
        let split_levels_per_unit = [upper, (levels_per_unit - f64::from(upper)) as f32];
        Ok(Self { settings, per_level: (high - low) / 255.0, levels_per_unit, split_levels_per_unit })
    }
}

static TO_FLOAT: Map<FloatRange> = Map::new(catalog::ScaleRange::<u8, f32>::KERNEL, to_float_rows);

/// Writes `src` to `dst`, with 0 to 255 mapped linearly onto the settings' `low` to `high`.
///
/// # Errors
/// [`SizeMismatch`](oxpp_base::Error::SizeMismatch) if the images differ in size.
/// [`EmptyRange`](oxpp_base::Error::EmptyRange) unless `low` is below `high`.
///
/// ```
/// # use oxpp_base::*; use oxpp_pointwise as ops;
/// let (src, mut dst) = (View::<u8, C1>::from_row(&[0, 255])?, [0.0; 2]);
/// let settings = ops::FloatRangeSettings { low: -1.0, ..Default::default() };
/// ops::scale_to_float(src, ViewMut::from_row(&mut dst)?, settings, Stream::DEFAULT)?;
/// assert_eq!(dst, [-1.0, 1.0]);
/// # Ok::<(), Error>(())
/// ```
pub fn scale_to_float<L: Layout>(
    src: View<'_, u8, L>,
    dst: ViewMut<'_, f32, L>,
    settings: FloatRangeSettings,
    stream: Stream,
) -> Result<()> {
    scale_to_float_any(src.into(), dst.into(), settings, stream)
}

/// [`scale_to_float`] for types that are known at run time.
pub fn scale_to_float_any(
    src: AnyView<'_>,
    dst: AnyViewMut<'_>,
    settings: FloatRangeSettings,
    stream: Stream,
) -> Result<()> {
    run(TO_FLOAT.with(FloatRange::new(settings)?), (ElementType::U8, ElementType::F32), src, dst, stream)
}

fn to_float_rows(rows: Rows<'_>, range: FloatRange) {
    let (FloatRangeSettings { low, high, .. }, per_level) = (range.settings, range.per_level);
    rows.apply(move |x: u8| f32::from(x).mul_add(per_level, low).min(high));
}

static FROM_FLOAT: Map<FloatRange> = Map::new(catalog::ScaleRange::<f32, u8>::KERNEL, from_float_rows);

/// Writes `src` to `dst`, with the settings' `low` to `high` mapped linearly onto 0 to 255, and saturated.
///
/// # Errors
/// [`SizeMismatch`](oxpp_base::Error::SizeMismatch) if the images differ in size.
/// [`EmptyRange`](oxpp_base::Error::EmptyRange) unless `low` is below `high`.
///
/// ```
/// # use oxpp_base::*; use oxpp_pointwise as ops;
/// let (src, mut dst) = (View::<f32, C1>::from_row(&[-1.0, 0.25, 1.0])?, [0; 3]);
/// ops::scale_from_float(src, ViewMut::from_row(&mut dst)?, ops::FloatRangeSettings::DEFAULT, Stream::DEFAULT)?;
/// assert_eq!(dst, [0, 64, 255]);
/// # Ok::<(), Error>(())
/// ```
pub fn scale_from_float<L: Layout>(
    src: View<'_, f32, L>,
    dst: ViewMut<'_, u8, L>,
    settings: FloatRangeSettings,
    stream: Stream,
) -> Result<()> {
    scale_from_float_any(src.into(), dst.into(), settings, stream)
}

/// [`scale_from_float`] for types that are known at run time.
pub fn scale_from_float_any(
    src: AnyView<'_>,
    dst: AnyViewMut<'_>,
    settings: FloatRangeSettings,
    stream: Stream,
) -> Result<()> {
    run(FROM_FLOAT.with(FloatRange::new(settings)?), (ElementType::F32, ElementType::U8), src, dst, stream)
}

fn from_float_rows(rows: Rows<'_>, range: FloatRange) {
    let (low, levels_per_unit) = (range.settings.low, range.levels_per_unit);
    let level = move |x: f32| (f64::from(x) - f64::from(low)) * levels_per_unit;
    if range.settings.truncates {
        rows.apply(move |x| truncate_f64::<u8>(level(x)));
    } else {
        rows.apply(move |x| u8::from_f64(level(x)));
    }
}

#[cfg(test)]
mod tests {
    use oxpp_base::numeric::Scalar;
    use oxpp_base::*;
    use oxpp_testing::*;

    use crate as ops;
    use crate::testing::*;

    on_each_device!(narrowing_rounds_or_truncates, floats_round_or_truncate);

    fn narrowing_rounds_or_truncates(memory: Memory) {
        fn both<T: Scalar + ops::ScaleRange<u8>>(memory: Memory) {
            let [low, high] = [i32::MIN, i32::MAX].map(T::from_i32);
            let values: Vec<T> = inputs().into_iter().chain([low, high]).collect();
            let level = |x: T| (x.cast::<f64>() - low.cast::<f64>()) * 255.0 / (high.cast::<f64>() - low.cast::<f64>());
            let truncating = ops::ScaleRangeSettings { truncates: true };
            for (settings, round) in [(Default::default(), f64::round as Round), (truncating, f64::floor)] {
                check(
                    memory,
                    &values,
                    |src, dst| ops::scale_range(src, dst, settings, STREAM),
                    |x| round(level(x)) as u8,
                );
            }
        }
        both::<u16>(memory);
        both::<i16>(memory);
        both::<i32>(memory);
    }

    fn floats_round_or_truncate(memory: Memory) {
        let rounding = ops::FloatRangeSettings { low: -10.0, high: 500.0, ..Default::default() };
        let truncating = ops::FloatRangeSettings { truncates: true, ..rounding };
        for (settings, round) in [(rounding, f64::round_ties_even as Round), (truncating, f64::floor)] {
            let want = |x: f32| round((f64::from(x) + 10.0) / 2.0) as u8;
            let values: Vec<f32> =
                (-99..4200).map(|i| i as f32 / 8.0).chain([f32::NAN, f32::INFINITY, f32::MIN]).collect();
            check(memory, &values, |src, dst| ops::scale_from_float(src, dst, settings, STREAM), want);
        }
    }
}
