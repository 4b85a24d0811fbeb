//! What the CPU knows of some pixels of each channel, and the types in which its lanes hold that.

use bytemuck::Pod;
use fearless_simd::prelude::*;
use fearless_simd::{f32x16, f64x8, i8x16, i8x32, i8x64, i16x32, i32x16, i64x8, u8x64, u16x32, u32x16, u64x2};
use oxpp_base::simd::{Token, dispatch};

use super::walk::CHANNELS;

const FIELDS: usize = 5;
/// Of 64 bytes, in a field's lanes. Three are whole pixels of any layout.
pub const VECTORS: usize = 3;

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
    Constant(u8),
}

/// A field of one channel.
#[derive(Clone, Copy, Default)]
pub struct Total {
    whole: i128,
    /// An integer is rounded to this.
    pub real: f64,
    tile: u32,
    merge: Merge,
    is_exact: bool,
}

/// One channel's fields, in the order of the fold's.
pub type ChannelTotals = [Total; FIELDS];
/// Each channel's.
pub type Totals = [ChannelTotals; CHANNELS];
/// Two numbers for each channel, which a fold gets through [`Merge::Constant`].
pub type Constants = [[f64; 2]; CHANNELS];

/// Sums of nothing.
pub const NO_TOTALS: Totals =
    [[Total { whole: 0, real: 0.0, tile: 0, merge: Merge::Sum, is_exact: false }; FIELDS]; CHANNELS];

impl Total {
    /// A sum of integers.
    #[inline]
    pub fn of_sum(sum: i64) -> Self {
        Self { whole: sum.into(), real: sum as f64, is_exact: true, ..NO_TOTALS[0][0] }
    }

    /// The value, if the lanes held integers.
    #[inline]
    pub fn exact(&self) -> Option<i128> {
        self.is_exact.then_some(self.whole)
    }

    /// No earlier tile holds this extreme.
    #[inline]
    pub fn first_tile(&self) -> usize {
        self.tile as usize
    }

    /// `other` is of a later `tile`.
    pub(super) fn merge(&mut self, other: &Self, tile: usize) {
        let other = Self { tile: tile.try_into().unwrap_or(u32::MAX), ..*other };
        match self.merge {
            Merge::Sum => {
                self.whole += other.whole;
                self.real = match i64::try_from(self.whole) {
                    _ if !self.is_exact => self.real + other.real,
                    // This conversion is one instruction, and the other a call.
                    Ok(short) => short as f64,
                    Err(_) => self.whole as f64,
                };
            }
            Merge::Peak | Merge::Greatest if other.real > self.real => *self = other,
            Merge::Least if other.real < self.real => *self = other,
            _ => {}
        }
    }
}

/// A type that lanes hold.
pub trait Field: Pod + PartialOrd {
    /// All lanes, and those of one vector.
    type Lanes: Pod + AsRef<[Self]> + AsMut<[Self]>;
    type Part: Copy + AsRef<[Self]> + AsMut<[Self]>;
    type Vector<S: Simd>: Copy;
    const LANES: usize = size_of::<Self::Lanes>() / size_of::<Self>();
    const IS_EXACT: bool;
    const LOWEST: Self;
    const HIGHEST: Self;

    fn splat<S: Simd>(simd: S, value: Self) -> Self::Vector<S>;
    fn from_part<S: Simd>(simd: S, part: Self::Part) -> Self::Vector<S>;
    fn to_part<S: Simd>(vector: Self::Vector<S>) -> Self::Part;
    fn load<S: Simd>(simd: S, lanes: &Self::Lanes) -> [Self::Vector<S>; VECTORS];
    fn store<S: Simd>(vectors: [Self::Vector<S>; VECTORS]) -> Self::Lanes;
    /// Saturates.
    fn from_real(value: f64) -> Self;
    /// `set` in the lanes whose byte is not zero, and `clear` in the others.
    fn choose<S: Simd>(simd: S, chosen: &[u8], set: Self::Vector<S>, clear: Self::Vector<S>) -> Self::Vector<S>;
    /// Sets one field of each of the `totals`' channels.
    fn total(token: Token, lanes: &Self::Lanes, merge: Merge, totals: &mut [ChannelTotals], field: usize);
}

/// Each channel's combination of its lanes, in a fixed order. `PART` is a third of them.
#[inline(always)]
fn combined<F: Copy, W: Copy, const PART: usize>(
    lanes: &[F],
    channels: usize,
    widen: impl Fn(F) -> W,
    combine: impl Fn(W, W) -> W,
) -> [W; CHANNELS] {
    if channels == 3 {
        let (pixels, of) = (lanes.as_chunks::<3>().0, |channel: usize| widen(lanes[channel % 3]));
        let add = |sums: [W; CHANNELS], pixel: &[F; 3]| std::array::from_fn(|c| combine(sums[c], widen(pixel[c % 3])));
        return pixels[1..].iter().fold(std::array::from_fn(of), add);
    }
    let mut folded = [widen(lanes[0]); PART];
    for i in 0..PART {
        folded[i] = combine(combine(widen(lanes[i]), widen(lanes[PART + i])), widen(lanes[2 * PART + i]));
    }
    for half in [32, 16, 8, 4] {
        for i in 0..if half < PART { half } else { 0 } {
            folded[i] = combine(folded[i], folded[half + i]);
        }
    }
    match channels {
        4 => [folded[0], folded[1], folded[2], folded[3]],
        _ => {
            let (even, odd) = (combine(folded[0], folded[2]), combine(folded[1], folded[3]));
            [if channels == 1 { combine(even, odd) } else { even }, odd, even, odd]
        }
    }
}

/// All ones in the lanes of `bytes` bytes whose byte of `chosen` is not zero.
#[inline(always)]
fn lane_mask<S: Simd>(simd: S, chosen: &[u8], bytes: usize) -> u8x64<S> {
    macro_rules! ones {
        ($vector:ident, $bytes:expr) => {{
            let zeros = $vector::splat(simd, 0);
            $vector::from_slice(simd, bytemuck::cast_slice($bytes))
                .simd_eq(zeros)
                .select(zeros, $vector::splat(simd, -1))
        }};
    }
    macro_rules! widened {
        ($vector:expr) => {{
            let (lower, upper) = $vector.widen();
            lower.combine(upper)
        }};
    }
    match bytes {
        1 => ones!(i8x64, chosen).to_bytes(),
        2 => widened!(ones!(i8x32, chosen)).to_bytes(),
        4 => widened!(widened!(ones!(i8x16, chosen))).to_bytes(),
        _ => {
            let twice = u64x2::splat(simd, bytemuck::pod_read_unaligned(chosen)).to_bytes();
            widened!(widened!(ones!(i8x16, twice.as_slice()).widen().0)).to_bytes()
        }
    }
}

macro_rules! fields {
    ($($type:ty: $vector:ident, $sum:ty, $exact:literal;)*) => {$(
        impl Field for $type {
            type Lanes = [Self; VECTORS * 64 / size_of::<Self>()];
            type Part = [Self; 64 / size_of::<Self>()];
            type Vector<S: Simd> = $vector<S>;
            const IS_EXACT: bool = $exact;
            const LOWEST: Self = f64::NEG_INFINITY as Self;
            const HIGHEST: Self = f64::INFINITY as Self;

            #[inline(always)]
            fn splat<S: Simd>(simd: S, value: Self) -> $vector<S> {
                $vector::splat(simd, value)
            }

            #[inline(always)]
            fn from_part<S: Simd>(simd: S, part: Self::Part) -> $vector<S> {
                $vector::load_array(simd, part)
            }

            #[inline(always)]
            fn to_part<S: Simd>(vector: $vector<S>) -> Self::Part {
                vector.to_array()
            }

            #[inline(always)]
            fn load<S: Simd>(simd: S, lanes: &Self::Lanes) -> [$vector<S>; VECTORS] {
                let [a, b, c]: [Self::Part; VECTORS] = bytemuck::cast(*lanes);
                [Self::from_part(simd, a), Self::from_part(simd, b), Self::from_part(simd, c)]
            }

            #[inline(always)]
            fn store<S: Simd>([a, b, c]: [$vector<S>; VECTORS]) -> Self::Lanes {
                bytemuck::cast([a.to_array(), b.to_array(), c.to_array()])
            }

            #[inline]
            fn from_real(value: f64) -> Self {
                value as Self
            }

            #[inline(always)]
            fn choose<S: Simd>(simd: S, chosen: &[u8], set: $vector<S>, clear: $vector<S>) -> $vector<S> {
                let kept = lane_mask(simd, chosen, size_of::<Self>());
                $vector::from_bytes((set.to_bytes() & kept) | (clear.to_bytes() & !kept))
            }

            #[inline(never)]
            fn total(token: Token, lanes: &Self::Lanes, merge: Merge, totals: &mut [ChannelTotals], field: usize) {
                const PART: usize = 64 / size_of::<$type>();
                let (channels, wide) = (totals.len(), |lane: Self| lane as $sum);
                let of = |value: $sum| Total { whole: if $exact { value as i128 } else { 0 }, real: value as f64, tile: 0, merge, is_exact: $exact };
                // Only the order of a float sum matters.
                if channels == 1 && ($exact || merge != Merge::Sum) {
                    totals[0][field] = of(dispatch!(token, simd => {
                        let [a, b, c] = Self::load(simd, lanes);
                        match merge {
                            Merge::Sum => lanes.iter().map(|&lane| wide(lane)).sum(),
                            Merge::Least => wide(a.min(b).min(c).reduce_min()),
                            _ => wide(a.max(b).max(c).reduce_max()),
                        }
                    }));
                    return;
                }
                let values = match merge {
                    Merge::Sum => combined::<_, _, PART>(lanes, channels, wide, |a, b| a + b),
                    Merge::Least => combined::<_, _, PART>(lanes, channels, |lane| lane, |a, b| if a < b { a } else { b }).map(wide),
                    _ => combined::<_, _, PART>(lanes, channels, |lane| lane, |a, b| if a > b { a } else { b }).map(wide),
                };
                totals.iter_mut().zip(values).for_each(|(totals, value)| totals[field] = of(value));
            }
        }
    )*};
}

fields! {
    u8: u8x64, i64, true;
    i8: i8x64, i64, true;
    u16: u16x32, i64, true;
    i16: i16x32, i64, true;
    u32: u32x16, i64, true;
    i32: i32x16, i64, true;
    i64: i64x8, i64, true;
    f32: f32x16, f64, false;
    f64: f64x8, f64, false;
}
