//! A window's size and anchor.

use oxpp_base::{Error, Point, Result, Size, settings};

/// The most taps on one axis, and pixels along a window's side. Integer sums of this many cannot overflow.
pub const MAX_TAPS: usize = 65_535;
/// The most pixels in a window.
pub const MAX_WINDOW_AREA: usize = 1 << 24;

settings! {
    /// A rectangle of source pixels around each output's own.
    #[derive(Eq)]
    struct Window {
        /// At most 65,535 pixels along a side, and from 1 to 16,777,216 in all.
        size: Size = Size::new(3, 3),
        /// The place in it of the output's own pixel, from its top left.
        anchor: Point = Point::new(1, 1),
    }
}

impl Window {
    /// `anchor` is the column and row of the output's own pixel. It is refused as by [`check`](Self::check).
    pub fn new(size: Size, anchor: [i32; 2]) -> Result<Self> {
        let [x, y] = anchor.map(|at| at.try_into().unwrap_or(usize::MAX));
        Self { size, anchor: Point::new(x, y) }.check()
    }

    /// With the anchor at half its width and height, rounded down.
    pub fn centred(size: Size) -> Result<Self> {
        Self { size, anchor: Point::new(size.width / 2, size.height / 2) }.check()
    }

    /// A centred square, which the call checks.
    pub const fn square(side: usize) -> Self {
        Self { size: Size::new(side, side), anchor: Point::new(side / 2, side / 2) }
    }

    /// Itself, unless a filter would refuse it.
    ///
    /// # Errors
    /// [`Error::TapCount`] if it is empty or too large, and [`Error::Anchor`] if its anchor is outside it.
    #[inline]
    pub fn check(self) -> Result<Self> {
        self.check_within(MAX_WINDOW_AREA)
    }

    pub(super) fn check_within(self, most_pixels: usize) -> Result<Self> {
        let Self { size: Size { width, height }, anchor } = self;
        if width.max(height) > MAX_TAPS {
            return Err(Error::TapCount { count: width.max(height), rule: "at most 65,535 along each side" });
        }
        if !(1..=most_pixels).contains(&self.area()) {
            return Err(Error::TapCount { count: self.area(), rule: "1 to 16,777,216" });
        }
        match [(width, anchor.x), (height, anchor.y)].into_iter().find(|(side, at)| at >= side) {
            Some((count, _)) => Err(Error::Anchor { count }),
            None => Ok(self),
        }
    }

    /// Its pixels.
    #[inline]
    pub fn area(self) -> usize {
        self.size.width.saturating_mul(self.size.height)
    }

    /// Turned by half a circle about the output's own pixel.
    pub fn turned(self) -> Self {
        let opposite = |side: usize, at: usize| side.wrapping_sub(1).wrapping_sub(at);
        let Self { size, anchor } = self;
        Self { size, anchor: Point::new(opposite(size.width, anchor.x), opposite(size.height, anchor.y)) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn windows_have_limits() {
        let is_taken = |width, height| Window::centred(Size::new(width, height)).is_ok();
        assert!(is_taken(1, 65_535) && is_taken(4096, 4096));
        assert!(!is_taken(0, 3) && !is_taken(1, 65_536) && !is_taken(4097, 4096));
        assert_eq!(Window::new(Size::new(3, 2), [-1, 0]), Err(Error::Anchor { count: 3 }));
    }
}
