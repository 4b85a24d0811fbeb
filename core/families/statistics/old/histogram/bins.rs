//! Which bin a value falls in.

use std::hint::select_unpredictable;


use oxpp_loops::reduce::walk::host_row;
use oxpp_base::numeric::Scalar;
use oxpp_base::{Error, Location, Plane, Result};

/// One channel's bins.
pub struct Bins {
    /// A row of `i32`s, from a mutable view.
    pub(super) counts: Plane,
    levels: Levels,
}

pub enum Levels {
    Even(EvenLevels),
    /// A row of `i32`s or `f32`s, from a view.
    Table(Plane),
}

/// Integer levels. Where the bins cannot have one width, the first few are one wider.
#[derive(Clone, Copy)]
pub struct EvenLevels {
    lowest: i64,
    span: i64,
    /// Of the narrower bins. It and `wider` are negative if the levels descend.
    width: i64,
    wider: i64,
    /// `u64::MAX` over the wider bins' width, and over the others'.
    reciprocals: [u64; 2],
}

impl EvenLevels {
    pub fn new(lowest: i32, highest: i32, bins: usize) -> Self {
        let (span, bins) = (i64::from(highest) - i64::from(lowest), bins.max(1) as i64);
        let (width, wider) = (span / bins, span % bins);
        let reciprocals = [width + 1, width].map(|width| u64::MAX / width.max(1) as u64);
        Self { lowest: lowest.into(), span, width, wider, reciprocals }
    }

    pub fn level(&self, index: usize) -> i32 {
        let index = index as i64;
        (self.lowest + index * self.width + self.wider.clamp(-index, index)) as i32
    }

    fn wider_span(&self) -> i64 {
        self.wider * (self.width + 1)
    }

    #[inline(always)]
    fn bin_of(&self, value: i32) -> Option<usize> {
        let above = Some(i64::from(value) - self.lowest).filter(|above| (0..self.span).contains(above))?;
        let (dividend, kind) = if above < self.wider_span() { (above, 0) } else { (above - self.wider, 1) };
        Some((((dividend as u128 + 1) * u128::from(self.reciprocals[kind])) >> 64) as usize)
    }
}

impl Bins {
    pub fn new(counts: Plane, levels: Levels) -> Result<Self> {
        let bins = Self { counts, levels };
        let given = |plane: Plane| if plane.is_empty() { 0 } else { plane.row_bytes / 4 };
        match bins.levels {
            _ if counts.is_empty() => Err(Error::TooFewValues { given: 0, needed: 1 }),
            Levels::Table(table) if given(table) <= bins.count() => {
                Err(Error::TooFewValues { given: given(table), needed: bins.count() + 1 })
            }
            _ => Ok(bins),
        }
    }

    pub fn count(&self) -> usize {
        self.counts.row_bytes / size_of::<i32>()
    }

    pub fn locations(&self) -> [Location; 2] {
        let levels = if let Levels::Table(table) = &self.levels { table } else { &self.counts };
        [self.counts.location, levels.location]
    }

    /// The bin of each value, or `self.count()` for none. `L` is the type of a table's levels.
    pub fn find<L: Scalar>(&self, values: &[L], bins: &mut [u32]) {
        let (count, pairs) = (self.count(), values.iter().zip(bins.iter_mut()));
        let table = match &self.levels {
            Levels::Even(even) => {
                return pairs.for_each(|(value, bin)| *bin = even.bin_of(value.cast()).unwrap_or(count) as u32);
            }
            Levels::Table(table) => &host_row::<L>(table, 0)[..=count],
        };
        // All values take each step of the search together, so that their loads overlap.
        bins.fill(0);
        let mut left = count;
        while left > 1 {
            let half = left / 2;
            for (value, bin) in values.iter().zip(bins.iter_mut()) {
                *bin += select_unpredictable(table[count.min(*bin as usize + half)] <= *value, half as u32, 0);
            }
            left -= half;
        }
        for (value, bin) in values.iter().zip(bins) {
            *bin = select_unpredictable((*value >= table[0]) & (*value < table[count]), *bin, count as u32);
        }
    }

    pub fn describe(&self) -> HistogramBins {
        let bare = HistogramBins { counts: self.counts.data, bins: self.count() as u32, ..HistogramBins::default() };
        match self.levels {
            Levels::Table(table) => HistogramBins { levels: table.data, ..bare },
            Levels::Even(even) => HistogramBins {
                reciprocals: even.reciprocals,
                lowest: even.lowest as i32,
                span: even.span.max(0) as u32,
                wider: even.wider as u32,
                wider_span: even.wider_span() as u32,
                ..bare
            },
        }
    }
}
