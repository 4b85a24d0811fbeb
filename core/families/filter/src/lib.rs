//! Filters of a two-dimensional window. The source is a [`Bordered`], and
//! the destination gives the size of the region that is filtered.

mod adaptive;
mod convolve;
mod edges;
mod fixed;
mod mean;
mod morphology;
mod opening;
mod pyramid;
mod rank;
mod subpixel;

pub use adaptive::*;
pub use convolve::*;
pub use edges::*;
pub use fixed::*;
pub use mean::*;
pub use morphology::*;
pub use opening::*;
pub use pyramid::*;
pub use rank::*;
pub use subpixel::*;

use super::operand::bytes;
use super::{Border, Bordered, MAX_TAPS};
use crate::loops::separable::Weights;
use crate::loops::window::{Axis, Call, Settings};
use oxpp_base::numeric::Scalar;
use oxpp_base::{C1, Element, Error, Layout, Plane, Point, Result, Size, View, ViewMut};

/// The most pixels in a window. A side has at most [`MAX_TAPS`].
pub const MAX_WINDOW_AREA: usize = 1 << 24;

/// A rectangle of source pixels around each output's own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Window {
    size: Size,
    anchor: [i64; 2],
}

impl Window {
    /// `anchor` is the column and row, from the window's top left, of the output's own pixel, and must be
    /// inside the window.
    pub fn new(size: Size, anchor: [i32; 2]) -> Result<Self> {
        let count = size.width.max(size.height);
        if count > MAX_TAPS {
            return Err(Error::TapCount { count, rule: "at most 65,535 along each side" });
        }
        let area = size.width.saturating_mul(size.height);
        if !(1..=MAX_WINDOW_AREA).contains(&area) {
            return Err(Error::TapCount { count: area, rule: "1 to 16,777,216" });
        }
        match [size.width, size.height].into_iter().zip(anchor).find(|&(side, at)| !(0..side as i32).contains(&at)) {
            Some((count, _)) => Err(Error::Anchor { count }),
            None => Ok(Self { size, anchor: anchor.map(i64::from) }),
        }
    }

    /// With the anchor at half its width and height, rounded down.
    pub fn centred(size: Size) -> Result<Self> {
        Self::new(size, [size.width, size.height].map(|side| (side / 2) as i32))
    }

    /// Its width and height.
    pub fn size(self) -> Size {
        self.size
    }

    fn area(self) -> usize {
        self.size.width * self.size.height
    }

    /// With the anchor counted from the bottom right.
    fn turned(self) -> Self {
        let [x, y] = self.anchor;
        Self { anchor: [self.size.width as i64 - 1 - x, self.size.height as i64 - 1 - y], ..self }
    }

    /// The first row of `table`, which must have an entry for each pixel.
    fn entries<K: Element>(self, table: View<'_, K, C1>, reversed: bool) -> Result<Weights> {
        match if table.size().is_empty() { 0 } else { table.size().width } {
            given if given < self.area() => Err(Error::TooFewValues { given, needed: self.area() }),
            _ => Ok(Weights { table: table.plane, count: self.area(), reversed }),
        }
    }
}

/// A call's images without their types, so that what follows is compiled once.
#[derive(Clone, Copy)]
struct Images {
    src: Plane,
    offset: Point,
    border: Option<Border>,
    dst: Plane,
    size: Size,
    channels: usize,
    keep_alpha: bool,
    element_bytes: usize,
    /// The bits of the source element nearest to a value.
    bits_of: fn(f32) -> u64,
}

impl Images {
    fn new<S: Scalar, L: Layout, D: Element, M: Layout>(src: Bordered<'_, S, L>, dst: ViewMut<'_, D, M>) -> Self {
        Self { keep_alpha: M::WRITTEN < M::CHANNELS, ..Self::with_plane(src, dst.plane, dst.as_view().size()) }
    }

    fn with_plane<S: Scalar, L: Layout>(src: Bordered<'_, S, L>, dst: Plane, size: Size) -> Self {
        fn bits_of<S: Scalar>(value: f32) -> u64 {
            bytes(&S::from_f32(value))[0]
        }
        Self {
            src: src.image.plane,
            offset: src.offset,
            border: src.border,
            dst,
            size,
            channels: L::CHANNELS,
            keep_alpha: false,
            element_bytes: size_of::<S>(),
            bits_of: bits_of::<S>,
        }
    }

    fn pixel_bytes(&self) -> usize {
        self.channels * self.element_bytes
    }

    /// A call whose images the views vouch for, with `Bordered::unbounded`'s caller for the rest.
    fn call(&self, window: Window) -> Call {
        let ([left, above], whole) = (window.anchor, self.src.size(self.pixel_bytes()));
        let axis = |offset: usize, before: i64, size, window, outputs| match self.border {
            Some(_) => Axis { start: offset as i64 - before, size, window, centre: 0, lead: 0 },
            // The source is then exactly the windows' footprint, so no border is ever reached.
            None => Axis { start: 0, size: outputs + window - 1, window, centre: 0, lead: 0 },
        };
        let (border, values) = self.border.unwrap_or(Border::Replicate).parts();
        Call {
            src: match self.border {
                Some(_) => self.src,
                None => self.src.translated(-left as isize * self.pixel_bytes() as isize, -above as isize),
            },
            dst: self.dst,
            size: self.size,
            x: axis(self.offset.x, left, whole.width, window.size.width, self.size.width),
            y: axis(self.offset.y, above, whole.height, window.size.height, self.size.height),
            channels: self.channels,
            element_bytes: self.element_bytes,
            keep_alpha: self.keep_alpha,
            border,
            border_bits: values.map(self.bits_of),
            taps: [None; 2],
            taps_travel: false,
            settings: Settings { scale: 1.0, ..Settings::default() },
            vectors: [None; 4],
        }
    }

    /// The same for a filter that looks at the output's own pixel.
    fn centred_call(&self, window: Window) -> Call {
        let mut call = self.call(window);
        [call.x.centre, call.y.centre] = window.anchor.map(|anchor| anchor as usize);
        call
    }

    /// The source pixels at the outputs' own places, which must all be in the image.
    fn own_pixels(&self) -> Result<Plane> {
        if self.size.is_empty() {
            return Ok(self.dst);
        }
        self.src.roi(oxpp_base::Rect { origin: self.offset, size: self.size }, self.pixel_bytes())
    }
}

/// Declares a filter's trait, and implements it with each type's kernels and CPU function.
macro_rules! window_operation {
    ($(#[$doc:meta])* $name:ident$(<$($parameter:ident),+>)? { $($type:ty $(, $argument:ty)*: $gpu:expr, $cpu:expr;)* }) => {
        $(#[$doc])*
        pub trait $name$(<$($parameter),+>)?: $oxpp_base::numeric::Scalar {
            #[doc(hidden)]
            const FILTER: &'static $crate::loops::window::Filter;
        }
        $(impl $name<$($argument),*> for $type {
            const FILTER: &'static $crate::loops::window::Filter = $crate::loops::window::filter!($gpu, $cpu);
        })*
    };
}
use window_operation;

fn require(holds: bool, name: &'static str, rule: &'static str) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::Setting { name, rule }) }
}

/// The largest value of an element type.
fn full_scale<T: Scalar>() -> f32 {
    T::from_f32(f32::MAX).cast()
}
