use std::fmt;

/// A width and a height in pixels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Size {
    /// Pixels in a row.
    pub width: usize,
    /// Rows.
    pub height: usize,
}

impl Size {
    /// Width first.
    pub const fn new(width: usize, height: usize) -> Self {
        Self { width, height }
    }

    /// Whether it holds no pixel.
    pub const fn is_empty(self) -> bool {
        self.width == 0 || self.height == 0
    }
}

impl fmt::Display for Size {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}x{}", self.width, self.height)
    }
}

/// A pixel's place, from the top left.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Point {
    /// The column.
    pub x: usize,
    /// The row.
    pub y: usize,
}

impl Point {
    /// Column first.
    pub const fn new(x: usize, y: usize) -> Self {
        Self { x, y }
    }
}

/// A region of interest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Rect {
    /// Its top left pixel.
    pub origin: Point,
    /// Its extent.
    pub size: Size,
}

impl Rect {
    /// In the order of `NppiRect`'s fields.
    pub const fn new(x: usize, y: usize, width: usize, height: usize) -> Self {
        Self { origin: Point::new(x, y), size: Size::new(width, height) }
    }
}
