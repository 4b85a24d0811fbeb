//! A Gaussian blur.

use oxpp_base::{AnyViewMut, BorderFill, C1, Error, Layout, Result, Stream, View, ViewMut, require, settings};
use oxpp_loops::window::{AnyFilterSource, FilterSource, WINDOW_INLINE_TAPS};

use crate::convolve::ConvolveSettings;
use crate::separable::{Filter, filter_separable_any};
use crate::taps::AnyTaps;

/// The widest window, whose taps still go with a kernel's parameters.
const MOST_TAPS: usize = WINDOW_INLINE_TAPS as usize;

settings! {
    /// The settings of a Gaussian blur.
    struct GaussSettings {
        /// The square window's side: an odd number from 3 to 25.
        side: usize = 7,
        /// The standard deviation in pixels. It is positive.
        sigma: f64 = 1.0,
        /// What stands outside the source.
        border: BorderFill = BorderFill::REPLICATE,
        /// Whether integer results drop their fraction. Otherwise they are rounded to the nearest.
        truncates: bool = false,
    }
}

/// Blurs `src` with a Gaussian whose taps sum to one. For a wider one, give its taps to
/// [`filter_separable`](crate::filter_separable).
///
/// # Errors
/// [`TapCount`](Error::TapCount) for a bad side, and [`Setting`](Error::Setting) for a bad sigma.
///
/// ```
/// # use oxpp_base::*; use oxpp_filter as ops;
/// let (src, mut dst) = (View::<u8, C1>::from_row(&[0, 0, 100, 0, 0])?, [0; 5]);
/// ops::filter_gauss(src, ViewMut::from_row(&mut dst)?, ops::GaussSettings::DEFAULT, Stream::DEFAULT)?;
/// assert_eq!(dst, [5, 24, 40, 24, 5]);
/// # Ok::<(), Error>(())
/// ```
pub fn filter_gauss<'a, T: Filter<f32>, L: Layout>(
    src: impl Into<FilterSource<'a, T, L>>,
    dst: ViewMut<'_, T, L>,
    settings: GaussSettings,
    stream: Stream,
) -> Result<()> {
    filter_gauss_any(src.into().into(), dst.into(), settings, stream)
}

/// [`filter_gauss`] for types that are known at run time.
pub fn filter_gauss_any(
    src: AnyFilterSource<'_>,
    dst: AnyViewMut<'_>,
    settings: GaussSettings,
    stream: Stream,
) -> Result<()> {
    let GaussSettings { side, sigma, border, truncates } = settings;
    if !(3..=MOST_TAPS).contains(&side) || side.is_multiple_of(2) {
        return Err(Error::TapCount { count: side, rule: "an odd number from 3 to 25" });
    }
    require(sigma > 0.0, "the sigma", "positive")?;
    let height = |i: usize| if i < side { (-0.5 * (i.abs_diff(side / 2) as f64 / sigma).powi(2)).exp() } else { 0.0 };
    let curve: [f64; MOST_TAPS] = std::array::from_fn(height);
    // A sum a shade above one keeps truncation from taking a flat image to the level below.
    let total = if truncates && src.pixel().element.is_integer() { 1.0 + 2.0 * f64::from(f32::EPSILON) } else { 1.0 };
    let scale = total / curve[..side].iter().sum::<f64>();
    let weights = curve.map(|height| (height * scale) as f32);
    let taps = AnyTaps::centred(View::<f32, C1>::from_row(&weights[..side])?.into())?;
    filter_separable_any(src, dst, taps, taps, ConvolveSettings { border, truncates }, stream)
}

#[cfg(test)]
mod tests {
    use crate::testing::*;

    on_each_device!(gauss_keeps_flat_images, blurs);

    fn gauss_keeps_flat_images(memory: Memory) {
        fn check<T: Filter<f32> + Scalar>(memory: Memory, levels: &[T]) {
            for (side, truncates) in (3..=15).step_by(2).flat_map(|side| [(side, true), (side, false)]) {
                let settings = GaussSettings { side, sigma: 0.4 + 0.2 * side as f64, truncates, ..Default::default() };
                let rows: Vec<_> = levels.iter().flat_map(|level| [*level; 15]).collect();
                let size = Size::new(rows.len(), 1);
                let (src, mut dst) = (upload::<T, C1>(&rows, size, memory), Image::<T, C1>::new(size, memory).unwrap());
                filter_gauss(src.view(), dst.view_mut(), settings, STREAM).unwrap();
                let middles: Vec<_> = dst.view().to_vec(STREAM).unwrap().into_iter().skip(7).step_by(15).collect();
                assert_same(&middles, levels, |_| format!("side {side}"));
            }
        }
        check(memory, &Vec::from_iter(0..=u8::MAX));
        check(memory, &Vec::from_iter(0..=u16::MAX));
    }

    fn blurs(memory: Memory) {
        fn format<T: Filter<f32> + Scalar, L: Layout>(memory: Memory, scene: &Scene) {
            let settings = GaussSettings {
                side: scene.window.width,
                sigma: 2.0,
                border: scene.border(),
                truncates: scene.truncates,
            };
            check::<T, L, T, L>(
                memory,
                scene,
                &|src, dst, _| filter_gauss(src, dst, settings, STREAM),
                rounding::<T>(),
                &|spot| weighed_mean(scene.places().map(|(x, y)| (spot.at((x, y)), bell((x * x + y * y) as f64, 4.0)))),
            );
        }
        each_scene_both_ways(
            memory,
            &[(3, 3), (7, 7), (25, 25)],
            true,
            &[format::<u8, C3>, format::<i16, C1>, format::<f32, C1>],
        );
    }
}
