//! What a reduction looks at, and where its results go.

use oxpp_base::{C1, View, ViewMut, settings};

/// A row with room for one result of each channel.
pub type Results<'a, T> = ViewMut<'a, T, C1>;

/// With one, only the pixels where it is not zero count.
pub type Mask<'a> = Option<View<'a, u8, C1>>;

settings! {
    /// The channels that have results. The result of a single one is the first of its row.
    enum ChannelSelection {
        /// All but alpha.
        All,
        /// Only the first.
        First,
        /// Only the second.
        Second,
        /// Only the third.
        Third,
        /// Only the fourth, even if it is alpha.
        Fourth,
    }
}

impl ChannelSelection {
    /// The single channel, counted from 0.
    pub(crate) fn index(self) -> Option<usize> {
        (self as usize).checked_sub(Self::First as usize)
    }
}
