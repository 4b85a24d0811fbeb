//! Convolution with any taps.

use std::marker::PhantomData;
use std::num::NonZeroI32;

use super::{Images, Window, window_operation};
use crate::loops::separable::Weights;
use crate::loops::window::linear::{with_floats, with_integers};
use crate::loops::window::{Filter, Plan, kernel, small};
use crate::ops::Bordered;
use oxpp_base::{C1, Element, Layout, Result, Stream, View, ViewMut, f16};

/// The weights of a convolution: `dst(x, y) = sum of taps(i, j) * src(x + anchor.x - i, y + anchor.y - j)`.
///
/// They must be where the images are, except that up to 25 `i32` or `f32` taps in host memory serve
/// either device. A tap of zero is skipped, so an infinite pixel under it does no harm.
#[derive(Clone, Copy)]
pub struct Taps2d<'a, K> {
    weights: Weights,
    window: Window,
    divisor: i32,
    borrow: PhantomData<&'a K>,
}

impl<'a, K: Element> Taps2d<'a, K> {
    /// The first row of `table` holds the window's rows, one after another.
    pub fn new(table: View<'a, K, C1>, window: Window) -> Result<Self> {
        Ok(Self { weights: window.entries(table, true)?, window: window.turned(), divisor: 1, borrow: PhantomData })
    }
}

impl Taps2d<'_, i32> {
    /// Divides each sum, which is exact, and truncates.
    pub fn divided_by(self, divisor: NonZeroI32) -> Self {
        Self { divisor: divisor.get(), ..self }
    }
}

window_operation! {
    /// The element types that [`convolve`] turns into `D`, with taps of type `K`.
    Convolve<D, K> {
        u8, u8, i32: small!(SmallConvolveExact<u8, u8> for 3 x 3, 5 x 1 else Plan::Window(kernel!(ConvolveExact<u8, u8>))), with_integers::<u8, u8>;
        u16, u16, i32: small!(SmallConvolveExact<u16, u16> for 3 x 3, 5 x 1 else Plan::Window(kernel!(ConvolveExact<u16, u16>))), with_integers::<u16, u16>;
        i16, i16, i32: small!(SmallConvolveExact<i16, i16> for 3 x 3, 5 x 1 else Plan::Window(kernel!(ConvolveExact<i16, i16>))), with_integers::<i16, i16>;
        u8, i16, i32: small!(SmallConvolveExact<u8, i16> for 3 x 3 else Plan::Window(kernel!(ConvolveExact<u8, i16>))), with_integers::<u8, i16>;
        i8, i16, i32: small!(SmallConvolveExact<i8, i16> for 3 x 3 else Plan::Window(kernel!(ConvolveExact<i8, i16>))), with_integers::<i8, i16>;
        u8, u8, f32: small!(SmallConvolve<u8, u8> for 3 x 3 else Plan::Window(kernel!(Convolve<u8, u8>))), with_floats::<u8, u8, f32, f32>;
        i8, i8, f32: Plan::Window(kernel!(Convolve<i8, i8>)), with_floats::<i8, i8, f32, f32>;
        u16, u16, f32: small!(SmallConvolve<u16, u16> for 3 x 3 else Plan::Window(kernel!(Convolve<u16, u16>))), with_floats::<u16, u16, f32, f32>;
        i16, i16, f32: small!(SmallConvolve<i16, i16> for 3 x 3 else Plan::Window(kernel!(Convolve<i16, i16>))), with_floats::<i16, i16, f32, f32>;
        i32, i32, f32: Plan::Window(kernel!(Convolve<i32, i32>)), with_floats::<i32, i32, f32, f64>;
        u8, i16, f32: Plan::Window(kernel!(Convolve<u8, i16>)), with_floats::<u8, i16, f32, f32>;
        i8, i16, f32: Plan::Window(kernel!(Convolve<i8, i16>)), with_floats::<i8, i16, f32, f32>;
        f16, f16, f32: Plan::Window(kernel!(Convolve<f16, f16>)), with_floats::<f16, f16, f32, f32>;
        f32, f32, f32: small!(SmallConvolve<f32, f32> for 3 x 3 else Plan::Window(kernel!(Convolve<f32, f32>))), with_floats::<f32, f32, f32, f32>;
        f64, f64, f64: Plan::Window(kernel!(Convolve<f64, f64>)), with_floats::<f64, f64, f64, f64>;
    }
}

/// Convolves the source. As in NPP, integer results are truncated, and saturate.
pub fn convolve<S: Convolve<D, K>, D: Element, K: Element, L: Layout>(
    src: Bordered<'_, S, L>,
    dst: ViewMut<'_, D, L>,
    taps: Taps2d<'_, K>,
    stream: Stream,
) -> Result<()> {
    fn run(filter: &Filter, images: &Images, taps: Taps2d<'_, ()>, tap_bytes: usize, stream: Stream) -> Result<()> {
        let mut call = images.call(taps.window);
        (call.taps[0], call.taps_travel) = (Some(taps.weights), tap_bytes == 4);
        call.divide_by(taps.divisor);
        // SAFETY: the views vouch for the images and taps, and the trait for their types.
        unsafe { filter.run(&call, stream) }
    }
    let Taps2d { weights, window, divisor, .. } = taps;
    let taps = Taps2d { weights, window, divisor, borrow: PhantomData };
    run(S::FILTER, &Images::new(src, dst), taps, size_of::<K>(), stream)
}
