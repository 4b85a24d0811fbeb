//! A mean that keeps edges.

mod pairs;
mod params;
#[cfg(test)]
mod tests;
mod weights;
mod windows;

use oxpp_base::numeric::Scalar;
use oxpp_base::{
    AnyViewMut, BorderFill, ElementType, Layout, Result, Stream, Table, ViewMut, require, settings, type_table,
};
use oxpp_loops::window::{AnyFilterSource, CheckedCall, FilterSource, Window, WindowFilter};

pub use self::params::*;
use crate::adaptive::{FARTHEST_REACH, falloff};
use crate::catalog;
use crate::rounding::rounder;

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

type_table! {
    /// The element types of [`filter_bilateral`].
    trait FilterBilateral: Scalar;
    static BILATERAL: Table<ElementType, WindowFilter<BilateralTerms>> {
        [u8] => WindowFilter::new::<T, T>(
            |launch, terms| match PairTerms::of(launch.call(), terms) {
                Some(terms) => pairs::on_gpu(launch, terms),
                None => windows::on_gpu(launch, catalog::Bilateral::<T>::KERNEL, terms),
            },
            |call, terms| match PairTerms::of(call, terms) {
                Some(terms) => pairs::on_cpu(call, terms),
                None => windows::of_bytes(call, terms),
            },
        );
        [u16, f32] => WindowFilter::new::<T, T>(
            |launch, terms| windows::on_gpu(launch, catalog::Bilateral::<T>::KERNEL, terms),
            windows::of_wider::<T>,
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
        lift: if truncates { 1.0 / (1 << LIFT_SHIFT) as f32 } else { 0.0 },
        rounder: rounder(truncates),
    };
    filter.run(CheckedCall::new(src, dst, Window::square(2 * reach + 1), border)?, terms, stream)
}
