//! Filters that weigh each pixel against the output's own. Integer results are truncated.

use std::f32::consts::LOG2_E;

use super::{Images, Window, full_scale, require, window_operation};
use crate::loops::window::{Filter, Plan, adaptive, kernel};
use crate::ops::Bordered;
use oxpp_base::{Layout, Result, Size, Stream, ViewMut};

/// The farthest that a bilateral or unsharp filter reaches, in pixels.
const FARTHEST_REACH: usize = 2047;

/// The power of two, for each unit of squared distance, of a Gaussian with this variance.
fn falloff(variance: f32) -> f32 {
    (-0.5 * LOG2_E / variance).max(f32::MIN)
}

fn square(reach: usize) -> Result<Window> {
    Window::centred(Size::new(2 * reach + 1, 2 * reach + 1))
}

/// The settings of [`filter_bilateral`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bilateral {
    /// The samples on each side of the output's own pixel. The window is square.
    pub radius: usize,
    /// Pixels from one sample to the next.
    pub step: usize,
    /// The square of the sigma by which differences in value are weighed.
    pub value_variance: f32,
    /// The square of the sigma by which distances in pixels are weighed.
    pub distance_variance: f32,
}

window_operation! {
    /// The element types of [`filter_bilateral`].
    FilterBilateral {
        u8: Plan::Centred(kernel!(Bilateral<u8>)), adaptive::bilateral::<u8>;
        u16: Plan::Centred(kernel!(Bilateral<u16>)), adaptive::bilateral::<u16>;
        f32: Plan::Centred(kernel!(Bilateral<f32>)), adaptive::bilateral::<f32>;
    }
}

/// The mean of each window, weighed by Gaussians of distance and of difference. Channels are independent.
pub fn filter_bilateral<T: FilterBilateral, L: Layout>(
    src: Bordered<'_, T, L>,
    dst: ViewMut<'_, T, L>,
    settings: Bilateral,
    stream: Stream,
) -> Result<()> {
    fn run(filter: &Filter, images: &Images, settings: Bilateral, stream: Stream) -> Result<()> {
        let Bilateral { radius, step, value_variance, distance_variance } = settings;
        let reach = radius.saturating_mul(step);
        require((1..=FARTHEST_REACH).contains(&reach), "the radius times the step", "from 1 to 2,047")?;
        require(value_variance > 0.0 && distance_variance > 0.0, "each squared sigma", "positive")?;
        let mut call = images.centred_call(square(reach)?);
        call.settings.values = [falloff(value_variance), falloff(distance_variance), 0.0, 0.0];
        call.settings.mode = step as u32;
        // SAFETY: the views vouch for the images, and the trait for their types.
        unsafe { filter.run(&call, stream) }
    }
    run(T::FILTER, &Images::new(src, dst), settings, stream)
}

window_operation! {
    /// The element types of [`filter_wiener`].
    FilterWiener {
        u8: Plan::Centred(kernel!(Wiener<u8>)), adaptive::wiener::<u8>;
        i16: Plan::Centred(kernel!(Wiener<i16>)), adaptive::wiener::<i16>;
        f32: Plan::Centred(kernel!(Wiener<f32>)), adaptive::wiener::<f32>;
    }
}

/// Moves each pixel toward its window's mean, by the share of the window's variance that is noise.
///
/// As in NPP, the anchor counts from the window's bottom right. `noise` is each channel's variance, for
/// integers as a share of the largest value's square. A channel whose noise is 0 gets the variances.
pub fn filter_wiener<T: FilterWiener, L: Layout>(
    src: Bordered<'_, T, L>,
    dst: ViewMut<'_, T, L>,
    window: Window,
    noise: L::Values<f32>,
    stream: Stream,
) -> Result<()> {
    fn run(filter: &Filter, images: &Images, window: Window, noise: &[f32], unit: f32, stream: Stream) -> Result<()> {
        require(
            noise.iter().all(|noise| (0.0..f32::INFINITY).contains(noise)),
            "the noise",
            "finite and not negative",
        )?;
        let mut call = images.centred_call(window.turned());
        call.settings.values.iter_mut().zip(noise).for_each(|(value, noise)| *value = noise * unit * unit);
        call.settings.scale = (window.area() as f64).recip();
        // SAFETY: the views vouch for the images, and the trait for their types.
        unsafe { filter.run(&call, stream) }
    }
    let unit = if T::INTEGER { full_scale::<T>() } else { 1.0 };
    run(T::FILTER, &Images::new(src, dst), window, noise.as_ref(), unit, stream)
}

/// The settings of [`filter_unsharp`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Unsharp {
    /// The blur's reach in pixels, which is rounded up.
    pub radius: f32,
    /// The blur's standard deviation in pixels.
    pub sigma: f32,
    /// The share of the detail that is added.
    pub amount: f32,
    /// Less detail than this is left alone. In integers, as in NPP, it is a share of half the type's largest value.
    pub threshold: f32,
}

window_operation! {
    /// The element types of [`filter_unsharp`].
    FilterUnsharp {
        u8: Plan::Centred(kernel!(Unsharp<u8>)), adaptive::unsharp::<u8>;
        u16: Plan::Centred(kernel!(Unsharp<u16>)), adaptive::unsharp::<u16>;
        i16: Plan::Centred(kernel!(Unsharp<i16>)), adaptive::unsharp::<i16>;
        f32: Plan::Centred(kernel!(Unsharp<f32>)), adaptive::unsharp::<f32>;
    }
}

/// Adds to each pixel its detail: its difference from a Gaussian blur.
pub fn filter_unsharp<T: FilterUnsharp, L: Layout>(
    src: Bordered<'_, T, L>,
    dst: ViewMut<'_, T, L>,
    settings: Unsharp,
    stream: Stream,
) -> Result<()> {
    fn run(filter: &Filter, images: &Images, settings: Unsharp, unit: f32, stream: Stream) -> Result<()> {
        let Unsharp { radius, sigma, amount, threshold } = settings;
        require((0.0..=FARTHEST_REACH as f32).contains(&radius), "the radius", "from 0 to 2,047")?;
        require(sigma > 0.0, "the sigma", "positive")?;
        let (reach, falloff) = (radius.ceil() as i32, falloff(sigma * sigma));
        let mut call = images.centred_call(square(reach as usize)?);
        call.settings.values = [falloff, amount, threshold * unit, 0.0];
        let line: f64 = (-reach..=reach).map(|i| (f64::from(falloff) * f64::from(i * i)).exp2()).sum();
        call.settings.scale = line.powi(-2);
        // SAFETY: the views vouch for the images, and the trait for their types.
        unsafe { filter.run(&call, stream) }
    }
    run(T::FILTER, &Images::new(src, dst), settings, if T::INTEGER { 0.5 * full_scale::<T>() } else { 1.0 }, stream)
}
