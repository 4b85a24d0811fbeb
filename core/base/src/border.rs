//! What a filter sees beyond the edge of its source.

use std::ops::Range;

use oxpp_kernels::params::{BORDER_CONSTANT, BORDER_MIRROR, BORDER_REFLECT, BORDER_REPLICATE, BORDER_WRAP};

use crate::{Element, Error, Layout, Point, Result, View};

/// The pixels outside an image whose row is `abc`. The patterns repeat as far as a window reaches.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Border {
    /// This value for each channel, saturated to the element type.
    Constant([f32; 4]),
    /// `aaa|abc|ccc`
    Replicate,
    /// `abc|abc|abc`
    Wrap,
    /// `cba|abc|cba`, with the edge pixel.
    Reflect,
    /// `bcb|abc|bab`, without the edge pixel, as `NPP_BORDER_MIRROR`.
    Mirror,
}

/// A filter's source: an image, the place in it of the first output, and what lies around it.
/// The destination gives the size of the region that is filtered.
#[derive(Clone, Copy, Debug)]
pub struct Bordered<'a, T, L> {
    pub(super) image: View<'a, T, L>,
    pub(super) offset: Point,
    /// `None` if real pixels surround the image.
    pub(super) border: Option<Border>,
}

impl<'a, T: Element, L: Layout> Bordered<'a, T, L> {
    /// Filters from `offset`, which must be a pixel of `image`. Real neighbours are used where the
    /// image has them, so the result is that crop of the whole image's result.
    pub fn new(image: View<'a, T, L>, offset: Point, border: Border) -> Result<Self> {
        if offset.x >= image.size().width || offset.y >= image.size().height {
            return Err(Error::OutOfBounds);
        }
        Ok(Self { image, offset, border: Some(border) })
    }

    /// Filters from the start of `roi`, reading around it as NPP's forms without `Border` do.
    ///
    /// # Safety
    /// Every pixel under every output's window must be as readable as `roi`'s own.
    pub unsafe fn unbounded(roi: View<'a, T, L>) -> Self {
        Self { image: roi, offset: Point::default(), border: None }
    }
}

/// A [`Border`] without its value. Twin of `border.cuh`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum BorderRule {
    Constant = BORDER_CONSTANT as isize,
    Replicate = BORDER_REPLICATE as isize,
    Wrap = BORDER_WRAP as isize,
    Reflect = BORDER_REFLECT as isize,
    Mirror = BORDER_MIRROR as isize,
}

impl Border {
    pub(crate) fn parts(self) -> (BorderRule, [f32; 4]) {
        match self {
            Self::Constant(value) => (BorderRule::Constant, value),
            Self::Replicate => (BorderRule::Replicate, [0.0; 4]),
            Self::Wrap => (BorderRule::Wrap, [0.0; 4]),
            Self::Reflect => (BorderRule::Reflect, [0.0; 4]),
            Self::Mirror => (BorderRule::Mirror, [0.0; 4]),
        }
    }
}

impl BorderRule {
    pub fn is_constant(self) -> bool {
        self == Self::Constant
    }

    pub fn wraps(self) -> bool {
        self == Self::Wrap
    }

    /// The coordinates below `size` from the least that stands for one of `wanted` to the greatest.
    pub fn reach(self, wanted: Range<i64>, size: usize) -> Range<usize> {
        let (Range { start, end }, last) = (wanted, size as i64 - 1);
        let hull = match self {
            _ if start >= 0 && end <= last + 1 => [start, end - 1],
            Self::Constant | Self::Replicate => [start, end - 1],
            Self::Wrap => [0, last],
            Self::Reflect | Self::Mirror => [start.min(2 * last - (end - 1)), (end - 1).max(-start)],
        };
        let [least, greatest] = hull.map(|i| i.min(last).max(0) as usize);
        least..(greatest + 1).min(size)
    }

    /// The coordinate below `size` that stands for `i`, or `None` where the constant does.
    #[inline]
    pub fn index(self, i: i64, size: usize) -> Option<usize> {
        let size = size as i64;
        let bounce = |period: i64, far: i64| Some(i.rem_euclid(period)).map(|i| if i < size { i } else { far - i });
        let index = match self {
            _ if (0..size).contains(&i) => Some(i),
            Self::Constant => None,
            Self::Replicate => Some(i.clamp(0, size - 1)),
            Self::Wrap => Some(i.rem_euclid(size)),
            Self::Reflect => bounce(2 * size, 2 * size - 1),
            Self::Mirror => bounce((2 * size - 2).max(1), 2 * size - 2),
        };
        index.map(|i| i as usize)
    }
}
