//! Sharpening by an unsharp mask.

use fearless_simd::{Simd, SimdFloat};
use oxpp_base::numeric::Scalar;
use oxpp_base::{
    AnyViewMut, BorderFill, ElementType, Layout, Result, Stream, Table, ViewMut, require, settings, shared_types,
    type_table,
};
use oxpp_loops::window::fold;
use oxpp_loops::window::{AnyFilterSource, CheckedCall, FilterSource, HostCall, Window, WindowFilter};

use crate::adaptive::{FARTHEST_REACH, LOWEST_POWER, decay, falloff, squared_distance};
use crate::catalog;
use crate::centred::{Summand, accumulate};
use crate::rounding::rounder;

settings! {
    /// The settings of an unsharp mask.
    struct UnsharpSettings {
        /// The blur's reach in pixels, from 0 to 2,047. It is rounded up.
        radius: f32 = 3.0,
        /// The blur's standard deviation in pixels. It is positive.
        sigma: f32 = 1.0,
        /// The share of the detail that is added.
        amount: f32 = 1.0,
        /// Less detail than this many levels is left alone.
        threshold: f32 = 0.0,
        /// What stands outside the source.
        border: BorderFill = BorderFill::REPLICATE,
        /// Whether integer results drop their fraction. Otherwise they are rounded to the nearest.
        truncates: bool = false,
    }
}

shared_types! {
    /// What an unsharp mask works from.
    struct UnsharpTerms {
        /// A tap is 2 to the power of this times its squared distance.
        falloff: f32,
        /// One over the taps' sum.
        normaliser: f32,
        /// As in the settings.
        amount: f32,
        /// As in the settings.
        threshold: f32,
        /// See `rounding`.
        rounder: f32,
    }
}

type_table! {
    /// The element types of [`filter_unsharp`].
    trait FilterUnsharp: Scalar;
    static UNSHARP: Table<ElementType, WindowFilter<UnsharpTerms>> {
        [u8, u16, i16, f32] => WindowFilter::new::<T, T>(
            |launch, terms| launch.in_centred_windows(catalog::Unsharp::<T>::KERNEL, terms),
            on_cpu::<T>,
        );
    }
}

/// Writes to `dst` each pixel of `src` plus its detail: its difference from a Gaussian blur.
///
/// # Errors
/// [`Setting`](oxpp_base::Error::Setting) if one is outside the range that its field gives.
///
/// ```
/// # use oxpp_base::*; use oxpp_filter as ops;
/// let (src, mut dst) = (View::<u8, C1>::from_row(&[100, 100, 200, 200])?, [0; 4]);
/// ops::filter_unsharp(src, ViewMut::from_row(&mut dst)?, ops::UnsharpSettings::DEFAULT, Stream::DEFAULT)?;
/// assert_eq!(dst, [94, 70, 230, 206]);
/// # Ok::<(), Error>(())
/// ```
pub fn filter_unsharp<'a, T: FilterUnsharp, L: Layout>(
    src: impl Into<FilterSource<'a, T, L>>,
    dst: ViewMut<'_, T, L>,
    settings: UnsharpSettings,
    stream: Stream,
) -> Result<()> {
    filter_unsharp_any(src.into().into(), dst.into(), settings, stream)
}

/// [`filter_unsharp`] for types that are known at run time.
pub fn filter_unsharp_any(
    src: AnyFilterSource<'_>,
    dst: AnyViewMut<'_>,
    settings: UnsharpSettings,
    stream: Stream,
) -> Result<()> {
    let filter = UNSHARP.get(src.pixel().element)?;
    let UnsharpSettings { radius, sigma, amount, threshold, border, truncates } = settings;
    require((0.0..=FARTHEST_REACH as f32).contains(&radius), "the radius", "from 0 to 2,047")?;
    require(sigma > 0.0, "the sigma", "positive")?;
    let (reach, falloff) = (radius.ceil() as i32, falloff(sigma * sigma));
    let line: f64 = (-reach..=reach).map(|i| (f64::from(falloff) * f64::from(i * i)).exp2()).sum();
    let terms =
        UnsharpTerms { falloff, normaliser: line.powi(-2) as f32, amount, threshold, rounder: rounder(truncates) };
    filter.run(CheckedCall::new(src, dst, Window::square(2 * reach as usize + 1), border)?, terms, stream)
}

#[derive(Clone, Copy)]
struct Detail;

impl Summand for Detail {
    #[inline(always)]
    fn add<S: Simd>(self, centre: S::f32s, value: S::f32s, tap: S::f32s, [sum, _]: &mut [S::f32s; 2]) {
        *sum = tap.mul_add_precise(centre - value, *sum);
    }
}

fn on_cpu<T: Scalar>(call: &HostCall<'_>, terms: UnsharpTerms) {
    let UnsharpTerms { falloff, normaliser, amount, threshold, rounder } = terms;
    let places =
        fold::terms(call, |column, row| Some(decay(falloff * squared_distance(call, column, row), LOWEST_POWER)));
    let sharpen = move |centre: f32, sum: f32| match sum * normaliser {
        detail if detail.abs() >= threshold => amount.mul_add(detail, centre),
        _ => centre,
    };
    accumulate::<T>(call, &places, Detail, &|sums, out| sums.finish(out, rounder, sharpen))
}

#[cfg(test)]
mod tests {
    use crate::testing::*;

    on_each_device!(detail_is_added);

    fn format<T: FilterUnsharp, L: Layout>(memory: Memory, scene: &Scene) {
        let settings = UnsharpSettings {
            radius: (scene.window.width / 2) as f32 - 0.3,
            sigma: 2.0,
            amount: 0.7,
            threshold: 0.0,
            border: scene.border(),
            truncates: scene.truncates,
        };
        check::<T, L, T, L>(
            memory,
            scene,
            &|src, dst, _| filter_unsharp(src, dst, settings, STREAM),
            rounding::<T>(),
            &|spot| {
                let blur =
                    weighed_mean(scene.places().map(|(x, y)| (spot.at((x, y)), bell((x * x + y * y) as f64, 4.0))));
                spot.at((0, 0)) + 0.7 * (spot.at((0, 0)) - blur)
            },
        );
    }

    fn detail_is_added(memory: Memory) {
        each_scene_both_ways(
            memory,
            &[(3, 3), (5, 5), (7, 7), (9, 9), (19, 19)],
            true,
            &[format::<u8, AC4>, format::<f32, C1>],
        );
    }
}
