//! Sizes, places and rectangles, in pixels.

use std::fmt;

use crate::settings;

settings! {
    /// A width and a height in pixels.
    #[derive(Eq, Hash)]
    struct Size {
        /// Pixels in a row.
        width: usize = 0,
        /// Rows.
        height: usize = 0,
    }

    /// A pixel's place, from the top left.
    #[derive(Eq, Hash)]
    struct Point {
        /// The column.
        x: usize = 0,
        /// The row.
        y: usize = 0,
    }

    /// A region of interest.
    #[derive(Eq, Hash)]
    struct Rect {
        /// Its top left pixel.
        origin: Point = Point::new(0, 0),
        /// Its extent.
        size: Size = Size::new(0, 0),
    }
}

impl Size {
    /// Width first.
    #[inline]
    pub const fn new(width: usize, height: usize) -> Self {
        Self { width, height }
    }

    /// Whether it holds no pixel.
    #[inline]
    pub const fn is_empty(self) -> bool {
        self.width == 0 || self.height == 0
    }
}

impl fmt::Display for Size {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}x{}", self.width, self.height)
    }
}

impl Point {
    /// Column first.
    #[inline]
    pub const fn new(x: usize, y: usize) -> Self {
        Self { x, y }
    }
}

impl Rect {
    /// In the order of `NppiRect`'s fields.
    #[inline]
    pub const fn new(x: usize, y: usize, width: usize, height: usize) -> Self {
        Self { origin: Point::new(x, y), size: Size::new(width, height) }
    }
}
