//! A Wiener filter on the CPU.

use std::any::TypeId;

use fearless_simd::{Simd, SimdBase, SimdFloat};
use oxpp_base::numeric::Scalar;
use oxpp_base::os::memory::Gather;
use oxpp_base::simd::dispatch;
use oxpp_base::simd::store::{Buffer, CHUNK};
use oxpp_loops::window::fold::{self, Add, Term, load};
use oxpp_loops::window::lanewise::zip_rows;
use oxpp_loops::window::spans::Spans;
use oxpp_loops::window::{Block, HostCall, load_reals, padded};

use super::WienerTerms;
use crate::centred::{Summand, Sums, accumulate, centres};
use crate::rounding::finished;

/// The windows of bytes whose sums slide. Smaller ones are faster term by term, and larger ones' squares pass 31 bits.
const SLIDING_AREAS: std::ops::RangeInclusive<usize> = 36..=1 << 15;
const SLIDING_COST: usize = 24;
/// A float sum of whole numbers is exact up to this.
const EXACT_SUM: i32 = 1 << f32::MANTISSA_DIGITS;
/// Up to this, adding a square errs by at most 1, since a square is a multiple of 4 or one more.
const NEAR_SUM: i32 = 4 * EXACT_SUM;
/// Vectors that are summed side by side, to hide a multiply-add's latency.
const SETTLED_TOGETHER: usize = 4;
/// A multiple of every number of channels.
const PERIOD: usize = 384;

/// The sums of the pixels' differences from the output's own, and of their squares.
#[derive(Clone, Copy)]
struct Moments;

impl Summand for Moments {
    const HAS_TWO: bool = true;

    #[inline(always)]
    fn add<S: Simd>(self, centre: S::f32s, value: S::f32s, _: S::f32s, [sum, squares]: &mut [S::f32s; 2]) {
        let difference = value - centre;
        (*sum, *squares) = (*sum + difference, difference.mul_add_precise(difference, *squares));
    }
}

pub fn wiener<T: Scalar>(call: &HostCall<'_>, terms: WienerTerms) {
    let noises: [f32; PERIOD] = std::array::from_fn(|i| terms.noise[i % call.channels]);
    let places = fold::terms(call, |_, _| Some(1.0));
    if TypeId::of::<T>() == TypeId::of::<u8>() && SLIDING_AREAS.contains(&call.area()) {
        return sliding(call, &places, &|sums, out| finish(sums, terms, &noises, out));
    }
    accumulate::<T>(call, &places, Moments, &|sums, out| finish(sums, terms, &noises, out))
}

fn finish<T: Scalar>(sums: Sums<'_>, terms: WienerTerms, noises: &[f32; PERIOD], out: &mut [T]) {
    let WienerTerms { reciprocal_area: scale, rounder, .. } = terms;
    for (x, out) in (0..).step_by(PERIOD).zip(out.chunks_mut(PERIOD)) {
        zip_rows(
            sums.token,
            [&sums.centres[x..], &sums.first[x..], &sums.second[x..], noises],
            out,
            #[inline(always)]
            move |[centre, sum, squares, noise]| {
                let mean = sum * scale;
                let variance = (squares * scale - mean * mean).max(0.0);
                let smoothed = mean.mul_add(noise / variance.max(noise), centre);
                finished(if noise == 0.0 { variance } else { smoothed }, rounder)
            },
        );
    }
}

/// Makes the moments of bytes from exact sums that slide. Those are the float sums too, unless the squares pass
/// [`EXACT_SUM`]. A result only rises or only falls with the squares, so it still stands if it is the same at both
/// bounds of their rounding error. The few others are summed term by term.
fn sliding(call: &HostCall<'_>, terms: &[Term<f32>], finish: &(dyn Fn(Sums<'_>, &mut [u8]) + Sync)) {
    call.walk(SLIDING_COST, load_reals::<u8, f32>(), &|block, [columns, spans, more_spans, moments, results]| {
        let mut windows = Windows::new(block, columns, [spans, more_spans]);
        let (token, count, pitch) = (block.token, block.scalars(), padded::<f32>(block.scalars()));
        let (first, squares) = moments.first::<f32>(3 * pitch).split_at_mut(pitch);
        let ((lows, highs), (results, others)) =
            (squares.split_at_mut(pitch), results.first(2 * count).split_at_mut(count));
        for (r, centres) in (0..block.count).map(|r| (r, centres(block, r))) {
            let is_exact = windows.moments(block, r, [first, lows, highs]);
            finish(Sums { token, centres, first, second: lows }, results);
            if !is_exact {
                finish(Sums { token, centres, first, second: highs }, others);
                if results != others {
                    dispatch!(token, simd => settle(simd, block, r, terms, [results, others], lows));
                    finish(Sums { token, centres, first, second: lows }, results);
                }
            }
            block.store(r, results);
        }
    });
}

/// Sums row `r`'s squares term by term, in each vector whose two results differ.
#[inline(always)]
fn settle<S: Simd>(
    simd: S,
    block: &Block<'_, f32>,
    r: usize,
    terms: &[Term<f32>],
    results: [&[u8]; 2],
    squares: &mut [f32],
) {
    let (lanes, rows) = (S::f32s::LEN, &block.rows[r..r + block.call.y.window]);
    let pairs = results[0].chunks(lanes).zip(results[1].chunks(lanes));
    let doubts = (0..).step_by(lanes).zip(pairs).filter(|(_, (low, high))| low != high).map(|(x, _)| x).gather();
    assert!(rows[0].len() >= results[0].len() + lanes + (block.call.x.window - 1) * block.call.channels);
    for doubts in doubts.chunks(SETTLED_TOGETHER) {
        let (mut places, zero) = ([doubts[0]; SETTLED_TOGETHER], S::f32s::splat(simd, 0.0));
        let (mut own, mut sums) = ([zero; SETTLED_TOGETHER], [[zero; 2]; SETTLED_TOGETHER]);
        places[..doubts.len()].copy_from_slice(doubts);
        for (own, x) in own.iter_mut().zip(places) {
            *own = SimdBase::from_slice(simd, &centres(block, r)[x..x + lanes]);
        }
        for term in terms {
            let row = rows[term.row];
            for i in 0..SETTLED_TOGETHER {
                // SAFETY: the rows have one length, and the assertion covers the last vector's last term.
                Moments.add::<S>(
                    own[i],
                    unsafe { load::<S, f32, f32>(simd, row, places[i] + term.offset) },
                    zero,
                    &mut sums[i],
                );
            }
        }
        for ([_, sum], x) in sums.iter().zip(places) {
            sum.store_slice(&mut squares[x..x + lanes]);
        }
    }
}

/// The sums of a block's pixels and of their squares, a row of windows at a time.
struct Windows<'a> {
    /// Between rows, and between blocks, they lack their window's last row.
    columns: [&'a mut [i32]; 2],
    spans: [Spans<'a, i32>; 2],
    reach: usize,
}

impl<'a> Windows<'a> {
    fn new(block: &Block<'_, f32>, columns: &'a mut Buffer, spans: [&'a mut Buffer; 2]) -> Self {
        let reach = block.scalars() + (block.call.x.window - 1) * block.call.channels;
        let pitch = padded::<i32>(reach);
        let (sums, squares) = columns.first::<i32>(2 * pitch).split_at_mut(pitch);
        if !block.continues {
            sums.fill(0);
            squares.fill(0);
            dispatch!(block.token, simd => for row in &block.rows[..block.call.y.window - 1] {
                add_row(&row[..reach], 1, sums, squares);
            });
        }
        Self { columns: [sums, squares], spans: spans.map(|spans| Spans::new::<Add, f32>(block, spans)), reach }
    }

    /// Makes row `r`'s sums of differences, and the least and the greatest that its float sums of squares can be. It
    /// says whether those are the same. Rows are taken in order.
    fn moments(&mut self, block: &Block<'_, f32>, r: usize, out: [&mut [f32]; 3]) -> bool {
        let Self { columns: [sums, squares], spans: [sum_spans, square_spans], reach } = self;
        let (area, chunks) = (block.call.area() as i32, block.scalars().div_ceil(CHUNK));
        // The addition that passes a power of two may err by one more.
        let near = area + 1;
        // Any addition errs by at most half an epsilon of the total. The rest covers the bounds' own rounding.
        let share = (area + area / 256 + 8) as f32 * f32::EPSILON / 2.0;
        let [firsts, lows, highs] = out.map(|row| &mut row.as_chunks_mut::<CHUNK>().0[..chunks]);
        let own = &centres(block, r).as_chunks::<CHUNK>().0[..chunks];
        dispatch!(block.token, simd => {
            add_row(&block.rows[r + block.call.y.window - 1][..*reach], 1, sums, squares);
            let mut largest = 0;
            {
                let sums_from = sum_spans.of_row::<_, Add>(simd, sums);
                let squares_from = square_spans.of_row::<_, Add>(simd, squares);
                for chunk in 0..chunks {
                    let (sums, squares, own) = (sums_from(chunk * CHUNK), squares_from(chunk * CHUNK), own[chunk]);
                    let mut moments = [[0.0; CHUNK]; 3];
                    for i in 0..CHUNK {
                        let centre = level(own[i]);
                        let sum = sums[i].wrapping_sub(area * centre);
                        let squares = squares[i].wrapping_sub(centre.wrapping_mul(sums[i].wrapping_add(sum)));
                        let slack = if squares <= EXACT_SUM { 0 } else { near };
                        let (slack, share) = if squares <= NEAR_SUM - near { (slack, 0.0) } else { (0, share) };
                        largest = largest.max(squares);
                        moments[0][i] = sum as f32;
                        moments[1][i] = squares.wrapping_sub(slack) as f32 * (1.0 - share);
                        moments[2][i] = squares.wrapping_add(slack) as f32 * (1.0 + share);
                    }
                    [firsts[chunk], lows[chunk], highs[chunk]] = moments;
                }
            }
            add_row(&block.rows[r][..*reach], -1, sums, squares);
            largest <= EXACT_SUM
        })
    }
}

/// The byte that a float was made from. The sum's last bits are that whole number.
#[inline(always)]
fn level(value: f32) -> i32 {
    ((value + 1.0 / f32::EPSILON).to_bits() & 255) as i32
}

#[inline(always)]
fn add_row(row: &[f32], sign: i32, sums: &mut [i32], squares: &mut [i32]) {
    for ((value, sum), squares) in row.iter().zip(sums).zip(squares) {
        let level = level(*value);
        (*sum, *squares) = (*sum + sign * level, *squares + sign * level * level);
    }
}
