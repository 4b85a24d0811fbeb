//! Adaptive smoothing of noise whose variance is known.

use oxpp_base::numeric::Scalar;
use oxpp_base::{
    AnyValues, AnyViewMut, BorderFill, ElementType, Layout, Result, Stream, Table, ViewMut, require, settings,
    shared_types, type_table,
};
use oxpp_loops::window::fold;
use oxpp_loops::window::lanewise::zip_rows;
use oxpp_loops::window::{AnyFilterSource, CheckedCall, FilterSource, HostCall, Window, WindowFilter};

use crate::adaptive::{Sums, accumulate};
use crate::catalog;
use crate::rounding::{finished, rounder};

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
            on_cpu::<T>,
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

fn add_moments(sums: &mut Sums<'_>, values: &[f32], _: f32) {
    sums.add(values, move |centre, value, sum, squares| {
        (*sum, *squares) = (*sum + (value - centre), (value - centre).mul_add(value - centre, *squares));
    });
}

fn on_cpu<T: Scalar>(call: &HostCall<'_>, terms: WienerTerms) {
    let WienerTerms { noise, reciprocal_area: scale, rounder } = terms;
    // A multiple of every number of channels.
    const PERIOD: usize = 384;
    let noises: [f32; PERIOD] = std::array::from_fn(|i| noise[i % call.channels]);
    let finish = |sums: &mut Sums<'_>, out: &mut [T]| {
        for (x, out) in (0..).step_by(PERIOD).zip(out.chunks_mut(PERIOD)) {
            let rows = [&sums.centres[x..], &sums.first[x..], &sums.second[x..], &noises];
            zip_rows(
                sums.token,
                rows,
                out,
                #[inline(always)]
                move |[centre, sum, squares, noise]| {
                    let mean = sum * scale;
                    let variance = (squares * scale - mean * mean).max(0.0);
                    let smoothed = mean.mul_add(noise / variance.max(noise), centre);
                    finished(if noise == 0.0 { variance } else { smoothed }, rounder)
                },
            );
        }
    };
    accumulate(call, &fold::terms(call, |_, _| Some(1.0)), 0.0, &add_moments, &finish)
}

#[cfg(test)]
mod tests {
    use crate::testing::*;

    on_each_device!(noise_is_smoothed, no_noise_gives_a_copy);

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
