//! Dilation, erosion, and what is made of them. As in NPP, no mask is mirrored.

use std::marker::PhantomData;

use super::rank::Extreme;
use super::{Extremes, Images, Window, window_operation};
use crate::cpu::store::Buffer;
use crate::cuda::Launcher;
use crate::loops::map::{Args, Input, Map, Rows, Written, map};
use crate::loops::separable::Weights;
use crate::loops::window::adaptive::gray_maximum;
use crate::loops::window::{Filter, Plan, kernel};
use crate::ops::{Border, Bordered};
use crate::{C1, Element, Error, Layout, Location, Plane, Point, Result, Size, Stream, View, ViewMut};

/// A window with an entry for each pixel, which must be where the images are.
#[derive(Clone, Copy)]
pub struct Mask<'a, K = u8> {
    entries: Weights,
    window: Window,
    borrow: PhantomData<&'a K>,
}

impl<'a, K: Element> Mask<'a, K> {
    /// The first row of `table` holds the window's rows, one after another.
    pub fn new(table: View<'a, K, C1>, window: Window) -> Result<Self> {
        Ok(Self { entries: window.entries(table, false)?, window, borrow: PhantomData })
    }
}

impl Mask<'_> {
    fn apply(self, extreme: Extreme, images: &Images, stream: Stream) -> Result<()> {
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

/// An operation of two steps. As in NPP, integer differences wrap.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Morph {
    /// The dilation of the erosion.
    Open,
    /// The erosion of the dilation.
    Close,
    /// The source less its opening.
    TopHat,
    /// The closing less the source.
    BlackHat,
    /// The dilation less the erosion.
    Gradient,
}

/// The element types of [`morph`].
pub trait Morphology: Extremes {
    #[doc(hidden)]
    const DIFFERENCE: &'static Map;
}

macro_rules! differences {
    ($($type:ty as $bits:tt: $subtract:expr;)*) => {$(
        impl Morphology for $type {
            const DIFFERENCE: &'static Map = map!(WrappingSub<$bits>, |rows: Rows<'_>| rows.apply($subtract));
        }
    )*};
}

differences! {
    u8 as u8: u8::wrapping_sub;
    u16 as u16: u16::wrapping_sub;
    i16 as u16: u16::wrapping_sub;
    f32 as f32: |a: f32, b: f32| a - b;
}

/// Runs both steps. `scratch` has the destination's size, and holds the first step's result.
///
/// The hats' region must lie within the source. With [`Border::Replicate`] the second step sees only the
/// region, and replicates its edge, as NPP's does. With any other border the result is a crop of the whole
/// image's, for which a region smaller than the image allocates more room, in stream order.
pub fn morph<T: Morphology, L: Layout>(
    src: Bordered<'_, T, L>,
    dst: ViewMut<'_, T, L>,
    scratch: ViewMut<'_, T, L>,
    kind: Morph,
    mask: Mask<'_>,
    stream: Stream,
) -> Result<()> {
    let steps = Steps { extremes: [Extreme::least::<T>(), Extreme::greatest::<T>()], mask, stream };
    steps.run(&Images::new(src, dst), scratch.plane, kind, T::DIFFERENCE)
}

struct Steps<'a> {
    /// The least and the greatest.
    extremes: [Extreme; 2],
    mask: Mask<'a>,
    stream: Stream,
}

impl Steps<'_> {
    fn run(mut self, images: &Images, scratch: Plane, kind: Morph, difference: &Map) -> Result<()> {
        if scratch.size(images.pixel_bytes()) != images.size {
            return Err(Error::SizeMismatch(images.size, scratch.size(images.pixel_bytes())));
        }
        if scratch.location != images.dst.location {
            return Err(Error::MixedMemory);
        }
        let operands = match kind {
            Morph::Open | Morph::Close => None,
            Morph::TopHat => Some([Input::Image(images.own_pixels()?), Input::Output]),
            Morph::BlackHat => Some([Input::Output, Input::Image(images.own_pixels()?)]),
            Morph::Gradient => Some([Input::Output, Input::Image(scratch)]),
        };
        if matches!(kind, Morph::Close | Morph::BlackHat) {
            self.extremes.reverse();
        }
        if kind == Morph::Gradient || images.size.is_empty() {
            self.apply(0, &Images { dst: scratch, ..*images })?;
            self.apply(1, images)?;
        } else {
            self.one_after_the_other(images, scratch)?;
        }
        let written = if images.keep_alpha { Written::ExceptAlpha } else { Written::All };
        operands
            .map_or(Ok(()), |operands| difference.run(&operands, &[images.dst], written, Args::default(), self.stream))
    }

    fn apply(&self, step: usize, images: &Images) -> Result<()> {
        self.mask.apply(self.extremes[step], images, self.stream)
    }

    fn one_after_the_other(&self, images: &Images, scratch: Plane) -> Result<()> {
        let (whole, window) = (images.src.size(images.pixel_bytes()), self.mask.window);
        // The first step's outputs that the second needs, along one axis: their start and their number.
        let needed = |offset: usize, outputs: usize, anchor: i64, side: usize, whole: usize| {
            let (first, end) = (offset as i64 - anchor, (offset + outputs + side - 1) as i64 - anchor);
            match images.border {
                None | Some(Border::Replicate) => (offset, outputs),
                _ if first < 0 || end > whole as i64 => (0, whole),
                _ => (first as usize, (end - first) as usize),
            }
        };
        let (x, width) = needed(images.offset.x, images.size.width, window.anchor[0], window.size.width, whole.width);
        let (y, height) =
            needed(images.offset.y, images.size.height, window.anchor[1], window.size.height, whole.height);
        let (size, row_bytes) = (Size::new(width, height), width * images.pixel_bytes());
        let through = |middle: Plane| {
            self.apply(0, &Images { dst: middle, offset: Point::new(x, y), size, keep_alpha: false, ..*images })?;
            let (offset, border) =
                (Point::new(images.offset.x - x, images.offset.y - y), images.border.or(Some(Border::Replicate)));
            self.apply(1, &Images { src: middle, offset, border, ..*images })
        };
        let over = |data| Plane { data, step: row_bytes as isize, row_bytes, height, ..scratch };
        match scratch.location {
            _ if size == images.size => through(scratch),
            Location::Host => {
                let mut room = Buffer::default();
                through(over(room.first::<u8>(row_bytes * height).as_mut_ptr()))
            }
            Location::Device => {
                let launcher = Launcher::new(self.stream, scratch.data)?;
                let room = launcher.scratch(row_bytes * height)?;
                through(over(room.data))
            }
        }
    }
}
