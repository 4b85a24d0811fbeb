//! Adaptive smoothing of noise whose variance is known.

mod cpu;

use oxpp_base::numeric::Scalar;
use oxpp_base::{
    AnyValues, AnyViewMut, BorderFill, ElementType, Layout, Result, Stream, Table, ViewMut, require, settings,
    shared_types, type_table,
};
use oxpp_loops::window::{AnyFilterSource, CheckedCall, FilterSource, Window, WindowFilter};

use crate::catalog;
use crate::rounding::rounder;

settings! {
    /// The settings of a Wiener filter.
    struct WienerSettings {
        /// The pixels around each output's own.
        window: Window = Window::square(3),
        /// What stands outside the source.
        border: BorderFill = BorderFill::REPLICATE,
        /// Whether integer results drop their fraction. Otherwise they are rounded to the nearest.
        truncates: bool = false,
        /// Whether a channel whose noise is 0 gets its windows' variances. Otherwise it is copied.
        measures_variance: bool = false,
    }
}

shared_types! {
    /// What a Wiener filter works from.
    struct WienerTerms {
        /// Each channel's variance of noise. One of 0 gets the windows' variances.
        noise: [f32; 4],
        /// One over the window's pixels.
        reciprocal_area: f32,
        /// See `rounding`.
        rounder: f32,
    }
}

type_table! {
    /// The element types of [`filter_wiener`].
    trait FilterWiener: Scalar;
    static WIENER: Table<ElementType, WindowFilter<WienerTerms>> {
        [u8, i16, f32] => WindowFilter::new::<T, T>(
            |launch, terms| launch.in_centred_windows(catalog::Wiener::<T>::KERNEL, terms),
            cpu::wiener::<T>,
        );
    }
}

/// Moves each pixel of `src` toward its window's mean, by the share of the window's variance that is noise. `noise` is
/// each channel's variance, in squared levels.
///
/// # Errors
/// [`TapCount`](oxpp_base::Error::TapCount) or [`Anchor`](oxpp_base::Error::Anchor) for a window that [`Window::check`]
/// refuses. [`Setting`](oxpp_base::Error::Setting) for a noise that is negative or not finite.
///
/// ```
/// # use oxpp_base::*; use oxpp_filter as ops;
/// let (src, mut dst) = (View::<u8, C1>::from_row(&[10, 16, 10])?, [0; 3]);
/// ops::filter_wiener(src, ViewMut::from_row(&mut dst)?, [100.0], ops::WienerSettings::DEFAULT, Stream::DEFAULT)?;
/// assert_eq!(dst, [12, 12, 12]);
/// # Ok::<(), Error>(())
/// ```
pub fn filter_wiener<'a, T: FilterWiener, L: Layout>(
    src: impl Into<FilterSource<'a, T, L>>,
    dst: ViewMut<'_, T, L>,
    noise: L::Values<f32>,
    settings: WienerSettings,
    stream: Stream,
) -> Result<()> {
    filter_wiener_any(src.into().into(), dst.into(), AnyValues::new(noise.as_ref()), settings, stream)
}

/// [`filter_wiener`] for types that are known at run time.
pub fn filter_wiener_any(
    src: AnyFilterSource<'_>,
    dst: AnyViewMut<'_>,
    noise: AnyValues,
    settings: WienerSettings,
    stream: Stream,
) -> Result<()> {
    let (filter, written) = (WIENER.get(src.pixel().element)?, src.pixel().layout.written());
    let WienerSettings { window, border, truncates, measures_variance } = settings;
    let [given, _]: [[f32; 4]; 2] = bytemuck::cast(noise.of_type(ElementType::F32, written)?.words());
    require(given.iter().all(|noise| (0.0..f32::INFINITY).contains(noise)), "the noise", "finite and not negative")?;
    let noise = given.map(|noise| if noise == 0.0 && !measures_variance { f32::MIN_POSITIVE } else { noise });
    let terms =
        WienerTerms { noise, reciprocal_area: (window.area() as f64).recip() as f32, rounder: rounder(truncates) };
    filter.run(CheckedCall::new(src, dst, window, border)?, terms, stream)
}

#[cfg(test)]
mod tests {
    use crate::testing::*;

    on_each_device!(noise_is_smoothed, bytes_keep_their_float_sums, no_noise_gives_a_copy);

    fn format<T: FilterWiener>(memory: Memory, scene: &Scene) {
        let (noise, unit): (_, f64) =
            if T::INTEGER { ([0.01, 0.05, 0.3], T::from_f32(f32::MAX).cast()) } else { ([9.0, 3e3, 2e4], 1.0) };
        let levels = noise.map(|noise: f32| noise * (unit * unit) as f32);
        let settings = WienerSettings {
            window: scene.window(),
            border: scene.border(),
            truncates: scene.truncates,
            measures_variance: true,
        };
        let run: Run<'_, T, C3, T, C3> = &|src, dst, _| filter_wiener(src, dst, levels, settings, STREAM);
        check(memory, scene, run, rounding::<T>(), &|spot| {
            let mean_of =
                |term: &dyn Fn(f64) -> f64| weighed_mean(scene.places().map(|(x, y)| (term(spot.at((x, y))), 1.0)));
            let mean = mean_of(&|value| value);
            let (variance, noise) =
                (mean_of(&|value| (value - mean).powi(2)), f64::from(noise[spot.channel]) * unit * unit);
            mean + (1.0 - noise / variance).max(0.0) * (spot.at((0, 0)) - mean)
        });
    }

    fn noise_is_smoothed(memory: Memory) {
        each_scene_both_ways(memory, &WINDOWS[..9], false, &[format::<u8>, format::<i16>, format::<f32>]);
    }

    /// On noise, the squares of these windows are exact, rounded by at most 1, and rounded by more.
    fn bytes_keep_their_float_sums(memory: Memory) {
        fn format(memory: Memory, scene: &Scene) {
            let Scene { window: Size { width, height }, anchor, .. } = *scene;
            let (noise, scale) = (6000_f32, (scene.area() as f64).recip() as f32);
            let settings = WienerSettings {
                window: scene.window(),
                border: scene.border(),
                truncates: true,
                ..Default::default()
            };
            let run: Run<'_, u8, C1, u8, C1> = &|src, dst, _| filter_wiener(src, dst, [noise], settings, STREAM);
            let elements = crate::testing::noise::<u8>(9, scene.image.width * scene.image.height);
            let values = elements.iter().map(|value| f64::from(*value)).collect();
            let picture = Picture { values, size: scene.image, channels: 1, border: scene.border(), outside: [0.0; 4] };
            let want = |x: usize, y: usize| {
                let at = |i: usize, j: usize| {
                    picture.at((x + i) as isize - anchor[0] as isize, (y + j) as isize - anchor[1] as isize, 0) as f32
                };
                let (centre, mut sum, mut squares) = (at(anchor[0] as usize, anchor[1] as usize), 0.0, 0.0);
                for (top, i) in (0..height).step_by(16).flat_map(|top| (0..width).map(move |i| (top, i))) {
                    for difference in (top..height.min(top + 16)).map(|j| at(i, j) - centre) {
                        (sum, squares) = (sum + difference, difference.mul_add(difference, squares));
                    }
                }
                let mean = sum * scale;
                mean.mul_add(noise / (squares * scale - mean * mean).max(noise), centre) as u8
            };
            let size = scene.roi.size;
            let wanted: Vec<_> = (0..size.width * size.height).map(|i| want(i % size.width, i / size.width)).collect();
            for_each_setting(memory, || {
                let rows = results(memory, scene, &elements, run);
                let inner = rows.chunks(size.width + 2).skip(1).take(size.height).flat_map(|row| &row[1..=size.width]);
                assert_same(&inner.copied().collect::<Vec<_>>(), &wanted, |_| format!("{scene:?}"));
            });
        }
        let size = Size::new(150, 37);
        for side in [9, 51, 91] {
            let scene = scenes_of((side, side), false).next().unwrap();
            format(
                memory,
                &Scene {
                    image: size,
                    roi: Rect { size, ..Rect::default() },
                    border: Some(BorderFill::MIRROR),
                    ..scene
                },
            );
        }
    }

    fn no_noise_gives_a_copy(memory: Memory) {
        fn format(memory: Memory, scene: &Scene) {
            let settings = WienerSettings { window: scene.window(), border: scene.border(), ..Default::default() };
            check::<u8, C1, u8, C1>(
                memory,
                scene,
                &|src, dst, _| filter_wiener(src, dst, [0.0], settings, STREAM),
                0.0,
                &|spot| spot.at((0, 0)),
            );
        }
        each_scene(memory, &WINDOWS[..2], false, &[format]);
    }
}
