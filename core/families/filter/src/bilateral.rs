//! A mean that keeps edges.

use oxpp_base::numeric::Scalar;
use oxpp_base::{
    AnyViewMut, BorderFill, ElementType, Layout, Result, Stream, Table, ViewMut, require, settings, shared_types,
    type_table,
};
use oxpp_loops::window::fold;
use oxpp_loops::window::{AnyFilterSource, CheckedCall, FilterSource, HostCall, Window, WindowFilter};

use crate::adaptive::{FARTHEST_REACH, LOWEST_POWER, Sums, accumulate, decay, falloff, squared_distance};
use crate::catalog;
use crate::rounding::rounder;

/// The GPU's products of 8-bit weights are exact down to twice this power.
const LOWEST_BYTE_POWER: f32 = -40.0;

settings! {
    /// The settings of a bilateral filter.
    struct BilateralSettings {
        /// The samples on each side of the output's own pixel. Times the step, it is from 1 to 2,047.
        radius: usize = 2,
        /// Pixels from one sample to the next.
        step: usize = 1,
        /// The square of the sigma by which differences in value are weighed. It is positive.
        value_variance: f32 = 900.0,
        /// The square of the sigma by which distances in pixels are weighed. It is positive.
        distance_variance: f32 = 4.0,
        /// What stands outside the source.
        border: BorderFill = BorderFill::REPLICATE,
        /// Whether integer results drop their fraction. Otherwise they are rounded to the nearest.
        truncates: bool = false,
    }
}

shared_types! {
    /// A weight is 2 to the power of the sum of two squares, each times its falloff.
    struct BilateralTerms {
        /// Pixels from one sample to the next.
        step: u32,
        /// Of the difference from the output's own pixel.
        value_falloff: f32,
        /// Of the distance from it.
        distance_falloff: f32,
        /// Added to a mean of bytes, so that truncation does not take a flat image to the level below.
        lift: f32,
        /// See `rounding`.
        rounder: f32,
    }
}

type_table! {
    /// The element types of [`filter_bilateral`].
    trait FilterBilateral: Scalar;
    static BILATERAL: Table<ElementType, WindowFilter<BilateralTerms>> {
        [u8, u16, f32] => WindowFilter::new::<T, T>(
            |launch, terms| launch.in_centred_windows(catalog::Bilateral::<T>::KERNEL, terms),
            on_cpu::<T>,
        );
    }
}

/// Writes to `dst` the mean of each square window of `src`, weighed by Gaussians of distance and of difference.
/// Channels are independent.
///
/// # Errors
/// [`Setting`](oxpp_base::Error::Setting) if one is outside the range that its field gives.
///
/// ```
/// # use oxpp_base::*; use oxpp_filter as ops;
/// let (src, mut dst) = (View::<u8, C1>::from_row(&[10, 12, 10, 200, 200])?, [0; 5]);
/// ops::filter_bilateral(src, ViewMut::from_row(&mut dst)?, ops::BilateralSettings::DEFAULT, Stream::DEFAULT)?;
/// assert_eq!(dst, [10, 11, 11, 200, 200]);
/// # Ok::<(), Error>(())
/// ```
pub fn filter_bilateral<'a, T: FilterBilateral, L: Layout>(
    src: impl Into<FilterSource<'a, T, L>>,
    dst: ViewMut<'_, T, L>,
    settings: BilateralSettings,
    stream: Stream,
) -> Result<()> {
    filter_bilateral_any(src.into().into(), dst.into(), settings, stream)
}

/// [`filter_bilateral`] for types that are known at run time.
pub fn filter_bilateral_any(
    src: AnyFilterSource<'_>,
    dst: AnyViewMut<'_>,
    settings: BilateralSettings,
    stream: Stream,
) -> Result<()> {
    let filter = BILATERAL.get(src.pixel().element)?;
    let BilateralSettings { radius, step, value_variance, distance_variance, border, truncates } = settings;
    let reach = radius.saturating_mul(step);
    require((1..=FARTHEST_REACH).contains(&reach), "the radius times the step", "from 1 to 2,047")?;
    require(value_variance > 0.0 && distance_variance > 0.0, "each squared sigma", "positive")?;
    let terms = BilateralTerms {
        step: step as u32,
        value_falloff: falloff(value_variance),
        distance_falloff: falloff(distance_variance),
        lift: if truncates { 1.0 / 1024.0 } else { 0.0 },
        rounder: rounder(truncates),
    };
    filter.run(CheckedCall::new(src, dst, Window::square(2 * reach + 1), border)?, terms, stream)
}

fn on_cpu<T: Scalar>(call: &HostCall<'_>, terms: BilateralTerms) {
    let BilateralTerms { step, value_falloff, distance_falloff, lift, rounder } = terms;
    let (step, is_byte) = (step as usize, size_of::<T>() == 1);
    let places = fold::terms(call, |column, row| {
        let power = distance_falloff * squared_distance(call, column, row);
        (column % step == 0 && row % step == 0).then(|| if is_byte { decay(power, LOWEST_BYTE_POWER) } else { power })
    });
    let add = if is_byte { add_byte_neighbours } else { add_neighbours };
    accumulate::<T>(call, &places, 0.0, &|sums, values, tap| add(sums, values, value_falloff, tap), &|sums, out| {
        sums.finish(out, rounder, move |centre, sum, weights| {
            sum / weights + if size_of::<T>() == 1 { lift } else { centre }
        })
    });
}

fn add_byte_neighbours(sums: &mut Sums<'_>, values: &[f32], sharpness: f32, tap: f32) {
    sums.add(
        values,
        #[inline(always)]
        move |centre, value, sum, weights| {
            let weight = tap * decay((value - centre) * (value - centre) * sharpness, LOWEST_BYTE_POWER);
            (*sum, *weights) = (weight.mul_add(value, *sum), *weights + weight);
        },
    );
}

fn add_neighbours(sums: &mut Sums<'_>, values: &[f32], sharpness: f32, power: f32) {
    sums.add(
        values,
        #[inline(always)]
        move |centre, value, sum, weights| {
            let difference = value - centre;
            let weight = decay((difference * difference).mul_add(sharpness, power), LOWEST_POWER);
            (*sum, *weights) = (weight.mul_add(difference, *sum), *weights + weight);
        },
    );
}

#[cfg(test)]
mod tests {
    use crate::testing::*;

    on_each_device!(means_keep_edges);

    fn format<T: FilterBilateral, L: Layout>(memory: Memory, scene: &Scene) {
        let (reach, value_variance) = (scene.window.width / 2, if size_of::<T>() == 2 { 4e8 } else { 3000.0 });
        let step = if reach % 3 == 0 { 3 } else { 1 };
        let settings = BilateralSettings {
            radius: reach / step,
            step,
            value_variance,
            distance_variance: 9.0,
            border: scene.border(),
            truncates: scene.truncates,
        };
        check::<T, L, T, L>(
            memory,
            scene,
            &|src, dst, _| filter_bilateral(src, dst, settings, STREAM),
            rounding::<T>(),
            &|spot| {
                weighed_mean(scene.places().filter(|(x, y)| x % step as isize == 0 && y % step as isize == 0).map(
                    |(x, y)| {
                        let value = spot.at((x, y));
                        (
                            value,
                            bell((value - spot.at((0, 0))).powi(2), value_variance.into())
                                * bell((x * x + y * y) as f64, 9.0),
                        )
                    },
                ))
            },
        );
    }

    fn means_keep_edges(memory: Memory) {
        each_scene_both_ways(
            memory,
            &[(3, 3), (5, 5), (7, 7), (9, 9), (19, 19)],
            true,
            &[format::<u8, C3>, format::<u16, C1>, format::<f32, C3>],
        );
    }
}
