//! The least, the greatest and the middle pixel of a window.

use super::{Images, Window, window_operation};
use crate::loops::separable::Weights;
use crate::loops::window::extremes::maximum;
use crate::loops::window::median::median;
use crate::loops::window::{Filter, MedianKernels, Plan, kernel};
use oxpp_base::numeric::Scalar;
use crate::ops::Bordered;
use oxpp_base::{Layout, Result, Stream, ViewMut};

macro_rules! maxima {
    ($type:tt) => {
        Plan::Maximum { masked: kernel!(MaskedMaximum<$type>), rectangle: Some(kernel!(RectangleMaximum<$type>)) }
    };
}

window_operation! {
    /// The element types of [`filter_min`], [`filter_max`] and morphology.
    Extremes {
        u8: maxima!(u8), maximum::<u8>;
        u16: maxima!(u16), maximum::<u16>;
        i16: maxima!(u16), maximum::<u16>;
        f32: maxima!(f32), maximum::<i32>;
        f64: Plan::Maximum { masked: kernel!(MaskedMaximum<f64>), rectangle: None }, maximum::<i64>;
    }
}

/// The bits of a word that make signed integers compare as unsigned ones.
fn sign_flip<T: Scalar>() -> u32 {
    if T::INTEGER && T::from_i32(-1) != T::zeroed() { 0x8000_8000 } else { 0 }
}

/// An element type's minimum or maximum.
#[derive(Clone, Copy)]
pub(super) struct Extreme {
    filter: &'static Filter,
    flip: u32,
}

impl Extreme {
    pub fn greatest<T: Extremes>() -> Self {
        Self { filter: T::FILTER, flip: sign_flip::<T>() }
    }

    pub fn least<T: Extremes>() -> Self {
        Self { filter: T::FILTER, flip: sign_flip::<T>() ^ if T::INTEGER { u32::MAX } else { 1 << 31 } }
    }

    /// The images must be of this extreme's type, and any mask of `u8`.
    pub fn run(self, images: &Images, window: Window, mask: Option<Weights>, stream: Stream) -> Result<()> {
        let mut call = images.call(window);
        (call.taps[0], call.settings.flip) = (mask, self.flip);
        // SAFETY: the views vouch for the images and the mask.
        unsafe { self.filter.run(&call, stream) }
    }
}

/// The least pixel of each window. It passes over NaN, and orders -0 below +0.
pub fn filter_min<T: Extremes, L: Layout>(
    src: Bordered<'_, T, L>,
    dst: ViewMut<'_, T, L>,
    window: Window,
    stream: Stream,
) -> Result<()> {
    Extreme::least::<T>().run(&Images::new(src, dst), window, None, stream)
}

/// The greatest pixel of each window. It passes over NaN, and orders -0 below +0.
pub fn filter_max<T: Extremes, L: Layout>(
    src: Bordered<'_, T, L>,
    dst: ViewMut<'_, T, L>,
    window: Window,
    stream: Stream,
) -> Result<()> {
    Extreme::greatest::<T>().run(&Images::new(src, dst), window, None, stream)
}

macro_rules! medians {
    ($key:tt, $histogram:expr) => {
        Plan::Median(MedianKernels {
            square: [kernel!(SquareMedian<$key, 3>), kernel!(SquareMedian<$key, 5>), kernel!(SquareMedian<$key, 7>)],
            small: [kernel!(SmallMedian<$key, 16>), kernel!(SmallMedian<$key, 32>)],
            histogram: $histogram,
            ranked: kernel!(RankedMedian<$key>),
            bisected: kernel!(BisectedMedian<$key>),
        })
    };
}

window_operation! {
    /// The element types of [`filter_median`].
    Median {
        u8: medians!(u8, Some(kernel!(HistogramMedian))), median::<u8>;
        u16: medians!(u16, None), median::<u16>;
        i16: medians!(u16, None), median::<u16>;
        f32: medians!(u32, None), median::<i32>;
    }
}

/// The median of each window, in each channel. An even window gives the mean of its middle two, which for
/// integers is rounded as NPP's is. Floats are in the order of [`f32::total_cmp`].
pub fn filter_median<T: Median, L: Layout>(
    src: Bordered<'_, T, L>,
    dst: ViewMut<'_, T, L>,
    window: Window,
    stream: Stream,
) -> Result<()> {
    fn run(filter: &Filter, images: &Images, window: Window, flip: u32, stream: Stream) -> Result<()> {
        let mut call = images.call(window);
        call.settings.flip = flip;
        // SAFETY: the views vouch for the images, and the trait for their types.
        unsafe { filter.run(&call, stream) }
    }
    run(T::FILTER, &Images::new(src, dst), window, sign_flip::<T>(), stream)
}
