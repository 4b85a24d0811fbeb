//! Runs a [`Formula`] over a band, in vectors of floats that never leave their registers.
//!
//! From a vector of one component, a lane takes a word of four pixels. Their four phases are separate vectors, so where
//! chroma is subsampled, two of those have the same, and it is converted once.

use fearless_simd::prelude::*;
use oxpp_base::simd::blockwise::{BLOCK, pack};
use oxpp_base::simd::channels::has_byte_shuffle;
use oxpp_base::simd::dispatch;
use oxpp_base::simd::words::{self, Widener};

use super::ahead::Ahead;
use super::band::Band;
use super::formula::{Decode, Evaluator, Formula};
use super::shape::Shape;
use super::stretch::{STEP, Stretch};

impl Stretch<'_> {
    /// As [`convert_bytes`](Self::convert_bytes).
    #[inline(always)]
    pub fn apply<const K: usize>(self, formula: impl Formula<K>) -> usize {
        self.apply_in_phases::<K, false, false>(formula)
    }

    /// The same for a source in any subsampling.
    #[inline(always)]
    pub fn decode(self, formula: impl Decode) -> usize {
        match self.columns_share_chroma {
            true => self.apply_in_phases::<3, true, true>(formula),
            false => self.apply_in_phases::<3, true, false>(formula),
        }
    }

    #[inline(always)]
    fn apply_in_phases<const K: usize, const DECODES: bool, const SHARES: bool>(
        mut self,
        formula: impl Formula<K>,
    ) -> usize {
        let (band, token, ahead) = (self.take_band(K), self.token, self.ahead);
        dispatch!(token, simd => {
            let evaluator = Evaluator::new(simd, formula);
            if !fuse::<_, K, DECODES, SHARES>(&band, ahead, evaluator) {
                band.walk::<K>(token, ahead, #[inline(always)] |_, [lines, _], results| {
                    apply_to_step::<_, K, SHARES>(&evaluator, lines, results)
                });
            }
        });
        K
    }
}

/// Returns whether the band has a pair of shapes with a loop of its own.
#[inline(always)]
fn fuse<S: Simd, const K: usize, const DECODES: bool, const SHARES: bool>(
    band: &Band,
    ahead: &Ahead,
    evaluator: Evaluator<S, impl Formula<K>, K>,
) -> bool {
    use Shape::*;
    macro_rules! fuse {
        ($rows:literal, $from:expr => $to:expr) => {
            band.fuse::<S, $rows>(
                evaluator.simd,
                ahead,
                [$from, $to],
                #[inline(always)]
                |[a, b, c, _]| three_of::<S, K>(apply_to_vectors::<S, K, SHARES>(&evaluator, [a, b, c])),
            )
        };
    }
    if const { K == 1 } {
        fuse_interleaved::<S, K, 3, 1>(band, ahead, Planes(1), evaluator)
            || fuse_interleaved::<S, K, 4, 1>(band, ahead, Planes(1), evaluator)
    } else if SHARES {
        // A reader takes single rows, into planes.
        fuse!(2, ChromaPairs => Threes)
            || fuse!(2, ChromaPlanes => Threes)
            || fuse!(1, ChromaPairs => Planes(3))
            || fuse!(1, ChromaPlanes => Planes(3))
    } else if DECODES {
        fuse_interleaved::<S, K, 3, 1>(band, ahead, Threes, evaluator) || fuse!(1, Planes(3) => Planes(3))
    } else {
        fuse_interleaved::<S, K, 3, 1>(band, ahead, Threes, evaluator)
            || fuse_interleaved::<S, K, 3, 2>(band, ahead, ChromaPlanes, evaluator)
    }
}

/// For a source of `N` channels, which need not be parted before they are widened.
#[inline(always)]
fn fuse_interleaved<S: Simd, const K: usize, const N: usize, const ROWS: usize>(
    band: &Band,
    ahead: &Ahead,
    to: Shape,
    evaluator: Evaluator<S, impl Formula<K>, K>,
) -> bool {
    let (simd, mut channels) = (evaluator.simd, [0; 4]);
    for (place, component) in (0..).zip(band.source.order) {
        channels[usize::from(component)] = place;
    }
    let widener = Widener::<S, N>::new(simd, [channels[0], channels[1], channels[2]]);
    band.fuse_reading::<S, _, ROWS>(
        simd,
        ahead,
        [if N == 3 { Shape::Threes } else { Shape::Fours }, to],
        // SAFETY: it is given pixels of the source, which has `N` channels.
        #[inline(always)]
        |row, x| unsafe { widener.read(row[0].add(N * x)) },
        #[inline(always)]
        |components| {
            let numbers = evaluator.at(components);
            let mut results = [S::u8s::splat(simd, 0); K];
            for (result, numbers) in results.iter_mut().zip(&numbers) {
                *result = words::to_bytes(simd, *numbers);
            }
            three_of::<S, K>(results)
        },
    )
}

#[inline(always)]
fn three_of<S: Simd, const K: usize>(results: [S::u8s; K]) -> [S::u8s; 3] {
    [results[0], results[1 % K], results[2 % K]]
}

#[inline(always)]
fn apply_to_step<S: Simd, const K: usize, const SHARES: bool>(
    evaluator: &Evaluator<S, impl Formula<K>, K>,
    [a, b, c, _]: [&[u8; STEP]; 4],
    mut results: [&mut [u8; STEP]; K],
) {
    let (simd, lanes) = (evaluator.simd, S::u8s::LEN);
    for x in (0..STEP / lanes).map(|vector| vector * lanes) {
        let [a, b, c] = [&a[x..][..lanes], &b[x..][..lanes], &c[x..][..lanes]];
        let components = [S::u8s::from_slice(simd, a), S::u8s::from_slice(simd, b), S::u8s::from_slice(simd, c)];
        let vectors = apply_to_vectors::<S, K, SHARES>(evaluator, components);
        for (result, vector) in results.iter_mut().zip(&vectors) {
            vector.store_slice(&mut result[x..][..lanes]);
        }
    }
}

#[inline(always)]
fn apply_to_vectors<S: Simd, const K: usize, const SHARES: bool>(
    evaluator: &Evaluator<S, impl Formula<K>, K>,
    [a, b, c]: [S::u8s; 3],
) -> [S::u8s; K] {
    let simd = evaluator.simd;
    let numbers =
        evaluator.at([phases::<S, false>(simd, a), phases::<S, SHARES>(simd, b), phases::<S, SHARES>(simd, c)]);
    let mut results = [a; K];
    for (result, numbers) in results.iter_mut().zip(&numbers) {
        *result = words_of(simd, *numbers);
    }
    results
}

/// With `SHARES`, odd pixels take the one before.
#[inline(always)]
fn phases<S: Simd, const SHARES: bool>(simd: S, bytes: S::u8s) -> [S::i32s; 4] {
    if !has_byte_shuffle::<S>() {
        // SSE2 is quicker with quarters. It only walks, so each pixel has its chroma.
        let (low, high) = bytes.widen();
        let ((a, b), (c, d)) = (low.widen(), high.widen());
        return [a.bitcast(), b.bitcast(), c.bitcast(), d.bitcast()];
    }
    let [first, third] = [phase(simd, bytes, 0), phase(simd, bytes, 2)];
    let [second, fourth] = if SHARES { [first, third] } else { [phase(simd, bytes, 1), phase(simd, bytes, 3)] };
    [first, second, third, fourth]
}

/// Byte `index` of each word.
#[inline(always)]
fn phase<S: Simd>(simd: S, bytes: S::u8s, index: usize) -> S::i32s {
    let picked = if matches!(index, 1 | 2) {
        bytes.swizzle_dyn_within_blocks(S::u8s::from_fn(
            simd,
            #[inline(always)]
            |i| if i % 4 == 0 { (i % BLOCK + index) as u8 } else { 0x80 },
        ))
    } else {
        ((S::u32s::from_bytes(bytes) >> (8 * index as u32)) & 0xff).to_bytes()
    };
    S::i32s::from_bytes(picked)
}

/// Saturates, and undoes [`phases`].
#[inline(always)]
fn words_of<S: Simd>(simd: S, phases: [S::i32s; 4]) -> S::u8s {
    // Each block has four of each phase, side by side.
    let bytes = pack(simd, phases);
    if !has_byte_shuffle::<S>() {
        return bytes;
    }
    bytes.swizzle_dyn_within_blocks(S::u8s::from_fn(
        simd,
        #[inline(always)]
        |i| (i % 4 * 4 + i % BLOCK / 4) as u8,
    ))
}
