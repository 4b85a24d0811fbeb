//! Folds a tile on the CPU. Each of a fixed number of lanes takes every so many elements of a row, so it
//! keeps to one channel, and its sum is the same at any vector width.

use oxpp_base::Element;
use oxpp_base::simd::store::{OnLines, Prefetcher};
use oxpp_base::simd::{Token, dispatch};

use super::passes::{LANES, RUNS, Rest, passes, prefetch_round};
use super::walk::{CHANNELS, Tile, Walk};

const FIELDS: usize = 5;

/// How a field starts, and how two of its values combine.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Merge {
    #[default]
    Sum,
    /// The greatest of magnitudes.
    Peak,
    Least,
    Greatest,
    /// One of the channel's two constants, which the fold leaves as it is.
    Constant(usize),
}

/// A field of one channel. An integer is in both forms.
#[derive(Clone, Copy, Default)]
pub struct Total {
    merge: Merge,
    pub exact: Option<i128>,
    pub real: f64,
}

/// One channel's fields, in the order of the fold's.
pub type ChannelTotals = [Total; FIELDS];
/// Each channel's.
pub type Totals = [ChannelTotals; CHANNELS];
/// Two numbers for each channel, which a fold gets through [`Merge::Constant`].
pub type Constants = [[f64; 2]; CHANNELS];
/// A reduction's CPU function.
pub type Fold = fn(Lanes<'_>) -> Totals;

impl Total {
    pub(super) fn merge(&mut self, other: Self) {
        match self.merge {
            Merge::Sum => {
                self.exact = self.exact.zip(other.exact).map(|(own, other)| own + other);
                self.real = self.exact.map_or(self.real + other.real, |exact| exact as f64);
            }
            Merge::Peak | Merge::Greatest if other.real > self.real => *self = other,
            Merge::Least if other.real < self.real => *self = other,
            _ => {}
        }
    }
}

/// A type that lanes hold.
pub trait Field: Copy + PartialOrd + 'static {
    /// Saturates.
    fn from_real(value: f64) -> Self;
    /// `set` for all ones and `clear` for zero. It works on bits, which no compiler turns into a branch.
    fn choose(choice: i8, set: Self, clear: Self) -> Self;
    /// Of the lanes of one channel.
    fn total(lanes: &[Self], channels: usize, merge: Merge) -> Total;
}

macro_rules! fields {
    ($($type:ty: $bits:ty, $sum:ty, $exact:literal;)*) => {$(
        impl Field for $type {
            #[inline]
            fn from_real(value: f64) -> Self {
                value as Self
            }

            #[inline(always)]
            fn choose(choice: i8, set: Self, clear: Self) -> Self {
                let (set, clear): ($bits, $bits) = (bytemuck::cast(set), bytemuck::cast(clear));
                bytemuck::cast(clear ^ ((set ^ clear) & <$bits>::from(choice)))
            }

            #[inline(never)]
            fn total(lanes: &[Self], channels: usize, merge: Merge) -> Total {
                let values = lanes.iter().step_by(channels).map(|&lane| lane as $sum);
                let total = match merge {
                    Merge::Sum => values.reduce(|total, value| total + value),
                    Merge::Least => values.reduce(<$sum>::min),
                    _ => values.reduce(<$sum>::max),
                };
                let total = total.expect("each channel has lanes");
                Total { merge, exact: $exact.then_some(total as i128), real: total as f64 }
            }
        }
    )*};
}

fields! {
    u8: i8, i64, true;
    i8: i8, i64, true;
    u16: i16, i64, true;
    i16: i16, i64, true;
    i32: i32, i64, true;
    i64: i64, i64, true;
    f32: i32, f64, false;
    f64: i64, f64, false;
}

/// What a reduction's CPU function is handed.
pub struct Lanes<'a> {
    pub(super) token: Token,
    pub(super) walk: &'a Walk<'a>,
    pub(super) tile: Tile,
    pub(super) constants: &'a Constants,
}

impl Lanes<'_> {
    /// Folds each chosen element of both images into `N` fields, by `add`, which must be inlined.
    #[inline(always)]
    pub fn fold<T: Element, F: Field, const N: usize>(
        self,
        merges: [Merge; N],
        add: impl Fn([F; N], T, T) -> [F; N],
    ) -> Totals {
        let mut aligned = OnLines([[F::from_real(0.0); LANES]; N]);
        let fields = &mut aligned.0;
        for (lanes, merge) in fields.iter_mut().zip(merges) {
            self.start(lanes, merge);
        }
        let (mut rest, soon) = (Rest::new(), Prefetcher::for_this_processor());
        dispatch!(self.token, simd => for pass in passes(self.walk, &self.tile) {
            let (a, b) = (pass.runs::<T>(self.walk, 0), pass.runs::<T>(self.walk, 1));
            for round in 0..pass.rounds {
                let (a, b) = (nth(a, round), nth(b, round));
                for run in a {
                    prefetch_round(soon, run);
                }
                for lane in 0..LANES {
                    let mut values = gather(fields, lane);
                    for run in 0..RUNS {
                        values = add(values, a[run][lane], b[run][lane]);
                    }
                    for k in 0..N {
                        fields[k][lane] = values[k];
                    }
                }
            }
            rest.begin(&pass);
            while let Some(([a, b], chosen)) = rest.next(self.walk) {
                for ((a, b), chosen) in a.iter().zip(b).zip(chosen) {
                    for lane in 0..LANES {
                        let before = gather(fields, lane);
                        let after = add(before, a[lane], b[lane]);
                        for k in 0..N {
                            fields[k][lane] = F::choose(chosen[lane], after[k], before[k]);
                        }
                    }
                }
            }
        });
        self.totals(fields, &merges)
    }

    #[inline(never)]
    fn start<F: Field>(&self, lanes: &mut [F; LANES], merge: Merge) {
        match merge {
            Merge::Sum | Merge::Peak => {}
            Merge::Least => lanes.fill(F::from_real(f64::INFINITY)),
            Merge::Greatest => lanes.fill(F::from_real(f64::NEG_INFINITY)),
            Merge::Constant(which) => {
                let constants = self.constants[..self.walk.channels()].iter().cycle();
                lanes.iter_mut().zip(constants).for_each(|(lane, pair)| *lane = F::from_real(pair[which]));
            }
        }
    }

    #[inline(never)]
    fn totals<F: Field>(&self, fields: &[[F; LANES]], merges: &[Merge]) -> Totals {
        let mut totals = Totals::default();
        for (channel, totals) in totals[..self.walk.channels()].iter_mut().enumerate() {
            for ((total, lanes), merge) in totals.iter_mut().zip(fields).zip(merges) {
                *total = F::total(&lanes[channel..], self.walk.channels(), *merge);
            }
        }
        totals
    }
}

#[inline(always)]
fn nth<T>(runs: [&[[T; LANES]]; RUNS], round: usize) -> [&[T; LANES]; RUNS] {
    [&runs[0][round], &runs[1][round], &runs[2][round], &runs[3][round]]
}

#[inline(always)]
fn gather<F: Field, const N: usize>(fields: &[[F; LANES]; N], lane: usize) -> [F; N] {
    let mut values = [fields[0][lane]; N];
    for k in 1..N {
        values[k] = fields[k][lane];
    }
    values
}
