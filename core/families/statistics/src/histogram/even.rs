//! Bins that divide a range of integers evenly.

use std::ops::Range;

use oxpp_base::{settings, shared_types};

settings! {
    /// How bins divide a range of integers whose length is no multiple of their count.
    enum BinSpacing {
        /// Each has the same width, with its fraction. A value's bin is `(value - lower) * bins / (upper - lower)`,
        /// rounded down.
        Equal,
        /// Each has a whole width, and the first few are one wider than the rest.
        WiderFirst,
        /// Each has the same whole width, rounded up, so the last ones are cut short or empty.
        RoundedUp,
    }
}

shared_types! {
    /// Finds a value's bin by multiplying. With `above` for the value less `lowest`, the bin is
    /// `(above + offset) * reciprocal / 2^64 + above * bins_per_value`.
    struct EvenBins {
        /// 2^64 over a bin's width, less its whole multiples of 2^64.
        reciprocal: u64,
        /// What takes its place in the wider bins, where the offset is 1.
        wider_reciprocal: u64,
        /// The lowest level.
        lowest: i32,
        /// How far the highest is above it.
        span: u32,
        /// The wider bins' widths together.
        wider_span: u32,
        /// It is added modulo 2^32.
        offset: u32,
        /// It is 0 unless there are more bins than values.
        bins_per_value: u32,
    }
}

impl BinSpacing {
    /// The least value of bin `index`, of one or more `bins`.
    pub(super) fn level(self, range: &Range<i32>, bins: usize, index: usize) -> i32 {
        let (span, bins, index) = (i128::from(range.end) - i128::from(range.start), bins as i128, index as i128);
        let above = match self {
            Self::Equal => (index * span + bins - 1).div_euclid(bins),
            Self::WiderFirst => index * (span / bins) + (span % bins).clamp(-index, index),
            Self::RoundedUp => span.signum() * (index * ((span.abs() + bins - 1) / bins)).min(span.abs()),
        };
        (i128::from(range.start) + above) as i32
    }
}

impl EvenBins {
    /// There are one or more `bins`. An empty range has no values.
    pub fn new(range: Range<i32>, bins: u32, spacing: BinSpacing) -> Self {
        let span = if range.is_empty() { 0 } else { range.end.abs_diff(range.start) };
        let (width, wider) =
            if spacing == BinSpacing::RoundedUp { (span.div_ceil(bins), 0) } else { (span / bins, span % bins) };
        let bare = Self { lowest: range.start, span, ..Self::default() };
        if spacing == BinSpacing::Equal && wider != 0 {
            // Rounded up, it adds less than `1 / span` to any quotient, which then has the right whole part.
            let reciprocal = (u128::from(bins % span) << 64).div_ceil(span.into()) as u64;
            return Self { reciprocal, bins_per_value: bins / span, ..bare };
        }
        let width = u64::from(width);
        Self {
            reciprocal: u64::MAX / width.max(1),
            wider_reciprocal: u64::MAX / (width + 1),
            wider_span: (u64::from(wider) * (width + 1)) as u32,
            offset: 1_u32.wrapping_sub(wider),
            ..bare
        }
    }

    #[inline(always)]
    pub fn bin_of(&self, value: i32) -> Option<u32> {
        let above =
            Some(value.wrapping_sub(self.lowest) as u32).filter(|above| value >= self.lowest && *above < self.span)?;
        let (offset, reciprocal) =
            if above < self.wider_span { (1, self.wider_reciprocal) } else { (self.offset, self.reciprocal) };
        let bin = (u128::from(above.wrapping_add(offset)) * u128::from(reciprocal)) >> 64;
        Some(bin as u32 + above * self.bins_per_value)
    }
}
