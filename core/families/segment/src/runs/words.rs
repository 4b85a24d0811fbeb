//! Between 64 scalars and the bits of a word, on the CPU. The first scalar has the lowest bit.

use std::mem::MaybeUninit;

use fearless_simd::prelude::*;
use fearless_simd::{mask8x64, mask16x32, mask32x16, u8x32, u8x64, u16x32, u32x8, u32x16};
use oxpp_base::Element;

pub const WORD: usize = u64::BITS as usize;

#[inline(always)]
pub fn add_with_carry(a: u64, b: u64, carry: bool) -> (u64, bool) {
    let sum = u128::from(a) + u128::from(b) + u128::from(carry);
    (sum as u64, sum >> 64 != 0)
}

/// An unsigned scalar.
pub trait WordScalar: Element + Copy + Into<u32> + Sync {
    /// The nearest value.
    fn saturating_from(number: u32) -> Self;

    fn equal<S: Simd>(simd: S, a: &[Self; WORD], b: &[Self; WORD]) -> u64;

    fn within<S: Simd>(simd: S, values: &[Self; WORD], low: &[Self; WORD], high: &[Self; WORD]) -> u64;

    /// Copies those that have a bit.
    fn blend<S: Simd>(simd: S, bits: u64, from: &[Self; WORD], to: &mut [Self; WORD]);
}

macro_rules! word_scalars {
    ($($scalar:ty: $vector:ident, $mask:ident, $lanes:literal;)*) => {$(
        impl WordScalar for $scalar {
            #[inline(always)]
            fn saturating_from(number: u32) -> Self {
                Self::try_from(number).unwrap_or(Self::MAX)
            }

            #[inline(always)]
            fn equal<S: Simd>(simd: S, a: &[Self; WORD], b: &[Self; WORD]) -> u64 {
                let mut bits = 0;
                for i in 0..WORD / $lanes {
                    let a = $vector::from_slice(simd, &a[i * $lanes..][..$lanes]);
                    bits |= a.simd_eq($vector::from_slice(simd, &b[i * $lanes..][..$lanes])).to_bitmask() << (i * $lanes);
                }
                bits
            }

            #[inline(always)]
            fn within<S: Simd>(simd: S, values: &[Self; WORD], low: &[Self; WORD], high: &[Self; WORD]) -> u64 {
                let mut bits = 0;
                for i in 0..WORD / $lanes {
                    let values = $vector::from_slice(simd, &values[i * $lanes..][..$lanes]);
                    let low = $vector::from_slice(simd, &low[i * $lanes..][..$lanes]);
                    let high = $vector::from_slice(simd, &high[i * $lanes..][..$lanes]);
                    bits |= (values - low).simd_le(high - low).to_bitmask() << (i * $lanes);
                }
                bits
            }

            #[inline(always)]
            fn blend<S: Simd>(simd: S, bits: u64, from: &[Self; WORD], to: &mut [Self; WORD]) {
                for i in 0..WORD / $lanes {
                    let (from, to) = ($vector::from_slice(simd, &from[i * $lanes..][..$lanes]), &mut to[i * $lanes..][..$lanes]);
                    let chosen = $mask::from_bitmask(simd, bits >> (i * $lanes));
                    chosen.select(from, $vector::from_slice(simd, to)).store_slice(to);
                }
            }
        }
    )*};
}

word_scalars! {
    u8: u8x64, mask8x64, 64;
    u16: u16x32, mask16x32, 32;
    u32: u32x16, mask32x16, 16;
}

/// The bits of a row's word `index` that lie within its `width`.
#[inline(always)]
pub fn bits_within(width: usize, index: usize) -> u64 {
    u64::MAX >> ((index + 1) * WORD).saturating_sub(width)
}

/// Each set bit's place, from the lowest.
#[inline(always)]
pub fn places(mut bits: u64) -> impl Iterator<Item = u32> {
    std::iter::from_fn(
        #[inline(always)]
        move || {
            let place = (bits != 0).then_some(bits.trailing_zeros());
            bits &= bits.wrapping_sub(1);
            place
        },
    )
}

/// The 64 scalars of `row` from `start` on, with zeros for those beyond either end.
#[inline(always)]
pub fn word_at<'a, T: WordScalar>(row: &'a [T], start: isize, spare: &'a mut MaybeUninit<[T; WORD]>) -> &'a [T; WORD] {
    #[cold]
    fn padded<'a, T: WordScalar>(row: &[T], start: isize, spare: &'a mut MaybeUninit<[T; WORD]>) -> &'a [T; WORD] {
        let (skipped, from) = (start.min(0).unsigned_abs(), row.get(start.max(0) as usize..).unwrap_or_default());
        let count = from.len().min(WORD - skipped);
        let word = spare.write([T::saturating_from(0); WORD]);
        word[skipped..][..count].copy_from_slice(&from[..count]);
        word
    }
    row.get(start as usize..).and_then(<[T]>::first_chunk).unwrap_or_else(|| padded(row, start, spare))
}

/// The pixels of the first row's word `index` that equal the second's: those at their places, or `to_the_left` of them.
/// What lies beyond a row is zeros.
#[inline(always)]
pub fn equal_at<S: Simd, T: WordScalar>(simd: S, [row, other]: [&[T]; 2], index: usize, to_the_left: bool) -> u64 {
    let (x, [spare, other_spare]) = ((index * WORD) as isize, &mut [MaybeUninit::uninit(); 2]);
    T::equal(simd, word_at(row, x, spare), word_at(other, x - isize::from(to_the_left), other_spare))
}

/// The pixels of a row's word `index` that differ from the one on their left. The row's first does.
#[inline(always)]
pub fn run_starts<S: Simd, T: WordScalar>(simd: S, row: &[T], index: usize) -> u64 {
    (!equal_at(simd, [row, row], index, true) | u64::from(index == 0)) & bits_within(row.len(), index)
}

/// For each byte of starts, the places of its bits.
static PLACES: [[u32; 8]; 256] = {
    let (mut table, mut i) = ([[0; 8]; 256], 0_usize);
    while i < 256 * 8 {
        let (byte, place) = (i / 8, i % 8);
        table[byte][(byte & ((1 << place) - 1)).count_ones() as usize] = place as u32;
        i += 1;
    }
    table
};

/// Writes `first` plus each set bit's place to the start of `to`, and may write anything to the rest.
#[inline(always)]
pub fn write_places<S: Simd>(simd: S, bits: u64, first: u32, to: &mut [u32]) {
    match to.first_chunk_mut::<{ WORD + 8 }>() {
        Some(to) if bits.count_ones() > 2 => {
            for (i, byte) in bits.to_le_bytes().into_iter().enumerate() {
                let earlier = (bits & ((1 << (8 * i)) - 1)).count_ones() as usize;
                let places = u32x8::from_slice(simd, &PLACES[usize::from(byte)]) + first.wrapping_add(8 * i as u32);
                places.store_slice(&mut to[earlier..][..8]);
            }
        }
        Some(to) => {
            to[0] = first.wrapping_add(bits.trailing_zeros());
            to[1] = first.wrapping_add((bits & bits.wrapping_sub(1)).trailing_zeros());
        }
        None => places(bits).zip(to).for_each(|(place, to)| *to = first + place),
    }
}

/// For the starts among the last seven of eight pixels, the bytes of each pixel's run among eight `u32`s.
static RUN_BYTES: [[u8; 32]; 128] = {
    let (mut table, mut i) = ([[0; 32]; 128], 0_usize);
    while i < 128 * 32 {
        let (starts, byte) = (i / 32, i % 32);
        table[starts][byte] = (4 * (starts & ((1 << (byte / 4)) - 1)).count_ones() as usize + byte % 4) as u8;
        i += 1;
    }
    table
};

/// Gives each pixel of a word its run's value. `values` begins with that of the first pixel's run.
#[inline(always)]
pub fn spread_over_runs<S: Simd>(simd: S, starts: u64, values: &[u32], to: &mut [u32; WORD]) {
    let later = starts >> 1;
    match values.first_chunk::<{ WORD + 8 }>() {
        _ if later == 0 => *to = [values[0]; WORD],
        Some(values) => {
            for (i, to) in to.as_chunks_mut::<8>().0.iter_mut().enumerate() {
                let run = (later & ((1 << (8 * i)) - 1)).count_ones() as usize;
                let bytes = u8x32::from_slice(simd, &RUN_BYTES[(later >> (8 * i)) as usize % 128]);
                u32x8::from_slice(simd, &values[run..][..8]).swizzle_dyn(bytes).store_slice(to);
            }
        }
        None => (0..WORD).for_each(|i| to[i] = values[(later & ((1 << i) - 1)).count_ones() as usize]),
    }
}
