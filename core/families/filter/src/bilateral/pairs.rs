//! Small windows of bytes, whose weights are integers. Twin of `pairs.cuh`.
//!
//! Their sums may be taken in any order, and two pixels weigh each other alike, so each pair's weight is found once.

use std::ops::Range;

use oxpp_base::Result;
use oxpp_base::cuda::WARP;
use oxpp_base::simd::dispatch;
use oxpp_base::simd::store::CHUNK;
use oxpp_loops::window::{Block, HostCall, TILE_THREADS, WindowCall, WindowLaunch};

use super::params::*;
use super::weights::{LOWEST_BYTE_POWER, TERM_COST, byte_weight, chunk_at};
use crate::adaptive::decay;
use crate::catalog;
use crate::division::load_integers;

const SIDE: usize = PAIRED_RADIUS as usize + 1;
const TAP_SCALE: f32 = (1_u128 << PAIR_TAP_SHIFT) as f32;
/// Scalars across a piece, whose sums and weights stay in the first cache.
const PIECE: usize = 7 * CHUNK;
/// Weights that are found together, which hides the latency of their polynomial.
const BATCH: usize = 32;
const SHIFTER: f32 = 1.0 / f32::EPSILON;

impl PairTerms {
    /// `None` for a call whose weights are floats.
    pub fn of(call: &WindowCall<'_>, terms: BilateralTerms) -> Option<Self> {
        let tap = |i: usize| {
            let power = terms.distance_falloff * ((i / SIDE).pow(2) + (i % SIDE).pow(2)) as f32;
            decay(power, LOWEST_BYTE_POWER) * ((1 << PAIR_WEIGHT_BITS) as f32 / TAP_SCALE)
        };
        (terms.step == 1 && call.x.centre < SIDE).then(|| Self {
            value_falloff: terms.value_falloff,
            lift_shift: if terms.rounder == 0.0 { LIFT_SHIFT } else { 1 },
            taps: std::array::from_fn(tap),
        })
    }
}

pub fn on_gpu(launch: WindowLaunch<'_>, terms: PairTerms) -> Result<()> {
    let kernels = [
        catalog::PairedBilateral::<1>::KERNEL,
        catalog::PairedBilateral::<2>::KERNEL,
        catalog::PairedBilateral::<3>::KERNEL,
        catalog::PairedBilateral::<4>::KERNEL,
    ];
    let (call, warps) = (launch.call(), TILE_THREADS as usize / WARP);
    let (kernel, strips) =
        (kernels[call.x.centre - 1], call.size.width.div_ceil(PAIRED_STRIP as usize) * call.channels);
    let (multiprocessors, radius) = (launch.launcher().multiprocessors(kernel)?, call.x.centre);
    let rows_of = |blocks: u32| {
        let bands = multiprocessors * blocks as usize / strips.div_ceil(warps);
        call.size.height.div_ceil(bands.max(1))
    };
    // One wave of blocks. A band also meets the rows below it, so a small image gets fewer and taller ones.
    let most = if radius == 1 { LEAST_PAIRED_BLOCKS } else { PAIRED_BLOCKS };
    let rows = (3..=most).rev().map(rows_of).find(|rows| *rows >= 4 * radius).unwrap_or(rows_of(2));
    launch.in_grid(kernel, terms, TILE_THREADS, strips, [warps, rows])
}

pub fn on_cpu(call: &HostCall<'_>, terms: PairTerms) {
    call.walk(TERM_COST * call.area() / 2, load_integers::<u8, i32>(), &|block, [sums, weights, results, ..]| {
        let (scalars, pitch) = (block.scalars(), block.scalars().next_multiple_of(CHUNK));
        let (sums, weights) = (sums.first(SIDE), weights.first(2 * SIDE - 1));
        let results = results.first::<u8>(block.count * pitch);
        for left in (0..pitch).step_by(PIECE) {
            let piece = Piece { block, terms, columns: left..pitch.min(left + PIECE) };
            dispatch!(block.token, simd => piece.filter(sums, weights, results));
        }
        results.chunks_exact(pitch).enumerate().for_each(|(r, row)| block.store(r, &row[..scalars]));
    });
}

/// The sums of a piece's weighed pixels, and of their weights.
type Sums = [[i32; PIECE]; 2];
/// The weights of the pairs that are one way apart and have a pixel in a row of a piece.
type Weights = [i32; PIECE + CHUNK];

/// Some whole chunks of a block's columns.
struct Piece<'a> {
    block: &'a Block<'a, i32>,
    terms: PairTerms,
    columns: Range<usize>,
}

impl Piece<'_> {
    /// Each row meets itself and those below it. Then its sums are complete.
    #[inline(always)]
    fn filter(&self, sums: &mut [Sums], weights: &mut [Weights], results: &mut [u8]) {
        let (radius, channels, count) = (self.block.call.x.centre, self.block.call.channels, self.columns.len());
        let (outputs, middle) = (radius..radius + self.block.count, radius * channels);
        let row = |y: usize| &self.block.rows[y][self.columns.start..];
        for y in 0..outputs.end {
            for down in (0..=radius).rev().filter(|down| y + down >= radius) {
                let (upper, lower) = (row(y), row(y + down));
                if down == radius {
                    start(&mut sums[(y + down) % SIDE], &lower[middle..][..count]);
                }
                // By the lower pixel's column in the upper one's window. A row's pairs start from the leftmost.
                let places = if down == 0 { radius + 1 } else { 0 }..2 * radius + 1;
                for place in places.clone() {
                    let (apart, tap) = (place.abs_diff(radius), self.terms.taps[down * SIDE + place.abs_diff(radius)]);
                    let firsts = [(2 * radius - place).min(radius), place.min(radius)].map(|x| x * channels);
                    let pairs = &mut weights[place][..(count + apart * channels).next_multiple_of(BATCH)];
                    weigh(&upper[firsts[0]..], &lower[firsts[1]..], self.terms.value_falloff, tap * TAP_SCALE, pairs);
                }
                for (own, others, is_upper) in [(y, lower, true), (y + down, upper, false)] {
                    if outputs.contains(&own) {
                        let terms = places.clone().map(|place| {
                            let column = if is_upper { place } else { 2 * radius - place };
                            (&weights[place][column.saturating_sub(radius) * channels..], &others[column * channels..])
                        });
                        add(&mut sums[own % SIDE], count, terms);
                    }
                }
            }
            if let Some(r) = y.checked_sub(radius) {
                let first = r * (results.len() / self.block.count);
                finish(&sums[y % SIDE], self.terms.lift_shift, &mut results[first..][self.columns.clone()]);
            }
        }
    }
}

#[inline(always)]
fn start([sums, weights]: &mut Sums, own: &[i32]) {
    for ((sum, weight), value) in sums.iter_mut().zip(weights).zip(own) {
        (*sum, *weight) = (value << PAIR_WEIGHT_BITS, 1 << PAIR_WEIGHT_BITS);
    }
}

#[inline(always)]
fn weigh(upper: &[i32], lower: &[i32], falloff: f32, tap: f32, weights: &mut [i32]) {
    let pairs = upper[..weights.len()].as_chunks::<BATCH>().0.iter().zip(lower[..weights.len()].as_chunks::<BATCH>().0);
    for (weights, (a, b)) in weights.as_chunks_mut::<BATCH>().0.iter_mut().zip(pairs) {
        let mut found = [0; BATCH];
        for i in 0..BATCH {
            found[i] = nearest(byte_weight(a[i].wrapping_sub(b[i]) as f32, falloff).mul_add(tap, SHIFTER));
        }
        *weights = found;
    }
}

/// Each term is a row of weights and a row of values.
#[inline(always)]
fn add<'a>([sums, weights]: &mut Sums, count: usize, terms: impl Iterator<Item = (&'a [i32], &'a [i32])> + Clone) {
    let chunks = sums[..count].as_chunks_mut::<CHUNK>().0.iter_mut().zip(weights.as_chunks_mut::<CHUNK>().0);
    for (index, (sums, weights)) in chunks.enumerate() {
        let (mut sum, mut weight) = (*sums, *weights);
        for (factors, values) in terms.clone() {
            let (factors, values) = (chunk_at(factors, index * CHUNK), chunk_at(values, index * CHUNK));
            for i in 0..CHUNK {
                sum[i] = sum[i].wrapping_add(factors[i].wrapping_mul(values[i]));
                weight[i] = weight[i].wrapping_add(factors[i]);
            }
        }
        (*sums, *weights) = (sum, weight);
    }
}

/// The nearest integer to a rough quotient is the whole quotient, or one more.
#[inline(always)]
fn finish([sums, weights]: &Sums, lift_shift: u32, results: &mut [u8]) {
    for (result, (sum, &weight)) in results.iter_mut().zip(sums.iter().zip(weights)) {
        let sum = sum.wrapping_add(weight.wrapping_shr(lift_shift));
        let near = nearest((sum.cast_unsigned() / 2).cast_signed() as f32 / (weight >> 1) as f32 + SHIFTER);
        *result = near.wrapping_add(sum.wrapping_sub(near.wrapping_mul(weight)) >> 31) as u8;
    }
}

/// The integer that is nearest to a number, from its sum with [`SHIFTER`].
#[inline(always)]
fn nearest(shifted: f32) -> i32 {
    (shifted.to_bits() ^ SHIFTER.to_bits()).cast_signed()
}
