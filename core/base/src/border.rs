//! What a filter sees beyond the edge of its source.

use std::ops::Range;

use crate::settings;

settings! {
    /// Which pixels stand outside an image whose row is `abc`. The patterns repeat as far as a window reaches.
    enum Border {
        /// One value for each channel.
        Constant = 1,
        /// `aaa|abc|ccc`
        Replicate = 2,
        /// `abc|abc|abc`
        Wrap = 3,
        /// `bcb|abc|bab`, without the edge pixel.
        Mirror = 4,
        /// `cba|abc|cba`, with the edge pixel.
        Reflect = 5,
    }

    /// What a filter sees outside its source.
    struct BorderFill {
        /// Which pixels stand there.
        rule: Border = Border::Replicate,
        /// For a constant border, each channel's value. It is saturated to the element type.
        value: [f32; 4] = [0.0; 4],
    }
}

impl BorderFill {
    /// `aaa|abc|ccc`
    pub const REPLICATE: Self = Self::by(Border::Replicate);
    /// `abc|abc|abc`
    pub const WRAP: Self = Self::by(Border::Wrap);
    /// `bcb|abc|bab`
    pub const MIRROR: Self = Self::by(Border::Mirror);
    /// `cba|abc|cba`
    pub const REFLECT: Self = Self::by(Border::Reflect);

    /// This value for each channel.
    pub const fn constant(value: [f32; 4]) -> Self {
        Self { rule: Border::Constant, value }
    }

    /// By a rule. A constant one is zero.
    pub const fn by(rule: Border) -> Self {
        Self { rule, value: [0.0; 4] }
    }
}

impl From<Border> for BorderFill {
    fn from(rule: Border) -> Self {
        Self::by(rule)
    }
}

/// Twin of `border.cuh`.
impl Border {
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
