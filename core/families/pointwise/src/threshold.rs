//! Replacing what lies beyond a level. NaN is beyond nothing.

use oxpp_base::numeric::Scalar;
use oxpp_base::{
    AnySource, AnyValues, AnyViewMut, Element, ElementType, Layout, PixelType, Result, Source, Stream, Table, ViewMut,
    settings, type_table,
};
use oxpp_loops::map::{Map, Rows, Step};

use crate::catalog;
use crate::elements::any_values;
use crate::operand::per_channel;

settings! {
    /// The side of a level on which elements are replaced. The level itself is on neither.
    enum Side {
        /// Those that are less than the level.
        Below,
        /// Those that are greater than the level.
        Above,
    }

    /// The choices of threshold.
    struct ThresholdSettings {
        /// Which elements are replaced.
        side: Side = Side::Below,
    }
}

/// For each channel, a level and what replaces the elements beyond it.
#[derive(Clone, Copy, Debug)]
pub struct Limit<T: Element, L: Layout> {
    /// The levels.
    pub levels: L::Values<T>,
    /// The replacements. If they are the levels, the limit clamps.
    pub values: L::Values<T>,
}

impl<T: Element, L: Layout> Limit<T, L> {
    fn to_any(self) -> [AnyValues; 2] {
        [self.levels, self.values].map(any_values::<T, L>)
    }
}

type_table! {
    /// The element types of [`threshold`].
    trait Threshold;
    static THRESHOLD: Table<ElementType, Map<ThresholdSettings>> {
        [u8, u16, i16, i32, f32, f64] => Map::new(catalog::Threshold::<T>::KERNEL, threshold_rows::<T>);
    }
}

/// Copies `src` to `dst`, and replaces the elements on one side of `limit`'s levels by its values.
///
/// # Errors
/// [`SizeMismatch`](oxpp_base::Error::SizeMismatch) if the images differ in size.
///
/// ```
/// # use oxpp_base::*; use oxpp_pointwise as ops;
/// let (src, mut dst) = (View::<u8, C1>::from_row(&[9, 10, 11])?, [0; 3]);
/// let (limit, side) = (ops::Limit { levels: [10], values: [255] }, ops::Side::Above);
/// ops::threshold(src, ViewMut::from_row(&mut dst)?, limit, ops::ThresholdSettings { side }, Stream::DEFAULT)?;
/// assert_eq!(dst, [9, 10, 255]);
/// # Ok::<(), Error>(())
/// ```
pub fn threshold<T: Threshold, L: Layout>(
    src: impl Source<T, L>,
    dst: ViewMut<'_, T, L>,
    limit: Limit<T, L>,
    settings: ThresholdSettings,
    stream: Stream,
) -> Result<()> {
    let [levels, values] = limit.to_any();
    threshold_any(src.to_any(), dst.into(), levels, values, settings, stream)
}

/// [`threshold`] for types that are known at run time.
pub fn threshold_any(
    src: AnySource<'_>,
    dst: AnyViewMut<'_>,
    levels: AnyValues,
    values: AnyValues,
    settings: ThresholdSettings,
    stream: Stream,
) -> Result<()> {
    threshold_step(dst.pixel(), levels, values, settings)?.run(src, dst, stream)
}

/// [`threshold`] as a pipeline's step.
pub fn threshold_step(
    pixel: PixelType,
    levels: AnyValues,
    values: AnyValues,
    settings: ThresholdSettings,
) -> Result<Step<'static>> {
    let map = THRESHOLD.get(pixel.element)?.with(settings);
    Ok(Step::new(map, pixel, &[per_channel(levels, pixel)?, per_channel(values, pixel)?]))
}

fn threshold_rows<T: Scalar>(rows: Rows<'_>, settings: ThresholdSettings) {
    match settings.side {
        Side::Below => rows.apply(|x: T, level: T, value: T| if x < level { value } else { x }),
        Side::Above => rows.apply(|x: T, level: T, value: T| if x > level { value } else { x }),
    }
}

type_table! {
    /// The element types of [`threshold_both`].
    trait ThresholdBoth;
    static BOTH: Table<ElementType, Map> {
        [u8, u16, i16, f32] => Map::new(catalog::ThresholdBoth::<T>::KERNEL, threshold_both_rows::<T>);
    }
}

/// Copies `src` to `dst`, and replaces the elements below `low`, and of the rest those above `high`.
///
/// # Errors
/// [`SizeMismatch`](oxpp_base::Error::SizeMismatch) if the images differ in size.
///
/// ```
/// # use oxpp_base::*; use oxpp_pointwise as ops;
/// let (src, mut dst) = (View::<u8, C1>::from_row(&[9, 15, 21])?, [0; 3]);
/// let (low, high) = (ops::Limit { levels: [10], values: [0] }, ops::Limit { levels: [20], values: [255] });
/// ops::threshold_both(src, ViewMut::from_row(&mut dst)?, low, high, Stream::DEFAULT)?;
/// assert_eq!(dst, [0, 15, 255]);
/// # Ok::<(), Error>(())
/// ```
pub fn threshold_both<T: ThresholdBoth, L: Layout>(
    src: impl Source<T, L>,
    dst: ViewMut<'_, T, L>,
    low: Limit<T, L>,
    high: Limit<T, L>,
    stream: Stream,
) -> Result<()> {
    let ([low, below], [high, above]) = (low.to_any(), high.to_any());
    threshold_both_any(src.to_any(), dst.into(), low, below, high, above, stream)
}

/// [`threshold_both`] for types that are known at run time. Each limit's levels are followed by its values.
pub fn threshold_both_any(
    src: AnySource<'_>,
    dst: AnyViewMut<'_>,
    low: AnyValues,
    below: AnyValues,
    high: AnyValues,
    above: AnyValues,
    stream: Stream,
) -> Result<()> {
    threshold_both_step(dst.pixel(), low, below, high, above)?.run(src, dst, stream)
}

/// [`threshold_both`] as a pipeline's step.
pub fn threshold_both_step(
    pixel: PixelType,
    low: AnyValues,
    below: AnyValues,
    high: AnyValues,
    above: AnyValues,
) -> Result<Step<'static>> {
    let (map, input) = (BOTH.get(pixel.element)?.with(()), |values| per_channel(values, pixel));
    Ok(Step::new(map, pixel, &[input(low)?, input(below)?, input(high)?, input(above)?]))
}

fn threshold_both_rows<T: Scalar>(rows: Rows<'_>, (): ()) {
    rows.apply(|x: T, low: T, below: T, high: T, above: T| {
        let rest = if x > high { above } else { x };
        if x < low { below } else { rest }
    });
}

#[cfg(test)]
mod tests {
    use oxpp_testing::*;

    use crate as ops;
    use crate::testing::*;

    on_each_device!(rust_only_wide_integers);

    fn rust_only_wide_integers(memory: Memory) {
        let settings = ops::ThresholdSettings { side: ops::Side::Above };
        check(
            memory,
            &[i32::MIN, 1 << 30, (1 << 30) + 1, i32::MAX],
            |src, dst| ops::threshold(src, dst, ops::Limit { levels: [1 << 30], values: [-7] }, settings, STREAM),
            |x: i32| if x > 1 << 30 { -7 } else { x },
        );
    }
}
