//! Convolutions of bytes with a few small taps, which all stay in registers. So little arithmetic is bound by
//! memory, which likes one row at a time.

use fearless_simd::{Simd, SimdBase};

use super::Call;
use super::fold::Term;
use super::lanewise::map_chunk;
use super::linear::Division;
use super::rows::{Block, CHUNK, Load, walk};
use crate::cpu::blockwise::{dot_bytes, in_order, zip_high, zip_low};
use crate::cpu::dispatch;
use crate::cpu::store::Buffer;
use crate::numeric::Scalar;

pub const MOST_TERMS: usize = 10;

/// Without a division, the sums are only saturated.
///
/// # Safety
/// As for [`super::Filter::run`], in host memory, from bytes to `D`.
pub unsafe fn convolve<D: Scalar>(call: &Call, terms: &[Term<i32>], division: Option<Division>) {
    let weigh = match terms.len() {
        ..=4 => weigh::<D, 2>,
        5 | 6 => weigh::<D, 3>,
        _ => weigh::<D, { MOST_TERMS / 2 }>,
    };
    let mut pairs = [[Term { row: 0, offset: 0, tap: 0 }; 2]; MOST_TERMS / 2];
    for (narrow, &Term { row, offset, tap }) in pairs.as_flattened_mut().iter_mut().zip(terms) {
        *narrow = Term { row, offset, tap: i8::try_from(tap).expect("the sums fit 16 bits") };
    }
    // SAFETY: the caller's promise.
    unsafe { walk::<u8>(call, 1, Load::InPlace, &|block, [spare, ..]| weigh(block, &pairs, division, spare)) }
}

fn weigh<D: Scalar, const PAIRS: usize>(
    block: &Block<'_, u8>,
    pairs: &[[Term<i8>; 2]],
    division: Option<Division>,
    spare: &mut Buffer,
) {
    dispatch!(block.token, simd => for r in 0..block.count {
        let (mut rows, mut taps, division) = ([[&[][..]; 2]; PAIRS], [[0; 2]; PAIRS], division);
        for (i, term) in pairs[..PAIRS].as_flattened().iter().enumerate() {
            let chunks = block.rows[r + term.row][term.offset..].as_chunks::<CHUNK>().0;
            (rows[i / 2][i % 2], taps[i / 2][i % 2]) = (&chunks[..block.scalars().div_ceil(CHUNK)], term.tap);
        }
        block.store_each(simd, r, spare, #[inline(always)] |first| {
            let sums = sum_chunk(simd, &rows, &taps, first / CHUNK);
            match division {
                Some(division) => division.of_chunk::<_, i16, D>(simd, &sums),
                None => map_chunk(&sums, i16::cast),
            }
        });
    });
}

#[inline(always)]
fn sum_chunk<S: Simd, const PAIRS: usize>(
    simd: S,
    rows: &[[&[[u8; CHUNK]]; 2]; PAIRS],
    taps: &[[i8; 2]; PAIRS],
    chunk: usize,
) -> [i16; CHUNK] {
    let (lanes, mut sums) = (S::u8s::LEN, [0; CHUNK]);
    for first in (0..CHUNK / lanes).map(|vector| vector * lanes) {
        let mut halves = [S::i16s::splat(simd, 0); 2];
        for ([a, b], &taps) in rows.iter().zip(taps) {
            let a = S::u8s::from_slice(simd, &a[chunk][first..][..lanes]);
            let b = S::u8s::from_slice(simd, &b[chunk][first..][..lanes]);
            halves[0] += dot_bytes(simd, zip_low::<S>(a, b), taps);
            halves[1] += dot_bytes(simd, zip_high::<S>(a, b), taps);
        }
        for (half, ordered) in in_order(simd, halves).into_iter().enumerate() {
            ordered.store_slice(&mut sums[first + half * lanes / 2..][..lanes / 2]);
        }
    }
    sums
}
