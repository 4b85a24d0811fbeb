//! Dilation and erosion. As in NPP, no mask is mirrored.

use std::marker::PhantomData;

use super::rank::Extreme;
use super::{Extremes, Images, Window, window_operation};
use crate::loops::separable::Weights;
use crate::loops::window::adaptive::gray_maximum;
use crate::loops::window::{Filter, Plan, kernel};
use crate::ops::Bordered;
use oxpp_base::{C1, Element, Layout, Result, Stream, View, ViewMut};

/// A window with an entry for each pixel, which must be where the images are.
#[derive(Clone, Copy)]
pub struct Mask<'a, K = u8> {
    entries: Weights,
    pub(super) window: Window,
    borrow: PhantomData<&'a K>,
}

impl<'a, K: Element> Mask<'a, K> {
    /// The first row of `table` holds the window's rows, one after another.
    pub fn new(table: View<'a, K, C1>, window: Window) -> Result<Self> {
        Ok(Self { entries: window.entries(table, false)?, window, borrow: PhantomData })
    }
}

impl Mask<'_> {
    pub(super) fn apply(self, extreme: Extreme, images: &Images, stream: Stream) -> Result<()> {
        extreme.run(images, self.window, Some(self.entries), stream)
    }
}

/// The greatest pixel under the mask's nonzero entries.
pub fn dilate<T: Extremes, L: Layout>(
    src: Bordered<'_, T, L>,
    dst: ViewMut<'_, T, L>,
    mask: Mask<'_>,
    stream: Stream,
) -> Result<()> {
    mask.apply(Extreme::greatest::<T>(), &Images::new(src, dst), stream)
}

/// The least pixel under the mask's nonzero entries.
pub fn erode<T: Extremes, L: Layout>(
    src: Bordered<'_, T, L>,
    dst: ViewMut<'_, T, L>,
    mask: Mask<'_>,
    stream: Stream,
) -> Result<()> {
    mask.apply(Extreme::least::<T>(), &Images::new(src, dst), stream)
}

window_operation! {
    /// The element types of [`gray_dilate`] and [`gray_erode`], with masks of type `K`.
    GrayMorphology<K> {
        u8, i32: Plan::Window(kernel!(GrayMaximum<u8>)), gray_maximum::<u8, i32>;
        f32, f32: Plan::Window(kernel!(GrayMaximum<f32>)), gray_maximum::<f32, f32>;
    }
}

fn run_gray(
    filter: &Filter,
    images: &Images,
    entries: Weights,
    window: Window,
    sign: f32,
    stream: Stream,
) -> Result<()> {
    let mut call = images.call(window);
    (call.taps[0], call.settings.values[0]) = (Some(entries), sign);
    // SAFETY: the views vouch for the images and the mask, and the trait for their types.
    unsafe { filter.run(&call, stream) }
}

/// The greatest sum of a pixel and its entry of the mask, saturated.
pub fn gray_dilate<T: GrayMorphology<K>, K: Element, L: Layout>(
    src: Bordered<'_, T, L>,
    dst: ViewMut<'_, T, L>,
    mask: Mask<'_, K>,
    stream: Stream,
) -> Result<()> {
    run_gray(T::FILTER, &Images::new(src, dst), mask.entries, mask.window, 1.0, stream)
}

/// The least sum of a pixel and its entry of the mask, saturated. As in NPP, the entry is added.
pub fn gray_erode<T: GrayMorphology<K>, K: Element, L: Layout>(
    src: Bordered<'_, T, L>,
    dst: ViewMut<'_, T, L>,
    mask: Mask<'_, K>,
    stream: Stream,
) -> Result<()> {
    run_gray(T::FILTER, &Images::new(src, dst), mask.entries, mask.window, -1.0, stream)
}
