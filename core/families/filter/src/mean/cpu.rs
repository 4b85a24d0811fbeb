//! Means and sums of rectangles on the CPU.

use std::ops;

use oxpp_base::numeric::Scalar;
use oxpp_base::simd::dispatch;
use oxpp_base::simd::store::CHUNK;
use oxpp_loops::window::fold::Add;
use oxpp_loops::window::fold::Lane;
use oxpp_loops::window::lanewise::map_row;
use oxpp_loops::window::runs::{combine_columns, sum_row};
use oxpp_loops::window::spans::Spans;
use oxpp_loops::window::{Block, HostCall, Load, load_reals, padded};

use super::terms::MeanTerms;
use crate::division::{Division, Exact, load_integers};

const COST: usize = 4;

pub fn integer_mean<T: Scalar>(call: &HostCall<'_>, terms: MeanTerms) {
    let largest = (1_u64 << (8 * size_of::<T>())) - 1;
    let bound = call.area() as u64 * largest + u64::from(terms.quotient.bias.unsigned_abs());
    let division = Division::new(terms.quotient, bound);
    match bound {
        ..=0x7fff_ffff if size_of::<T>() == 1 && call.x.window as u64 * largest <= 0x7fff => {
            mean_of_bytes(call, division)
        }
        ..=0x7fff_ffff => mean_in::<T, i32>(call, division),
        _ => mean_in::<T, i64>(call, division),
    }
}

fn mean_in<T: Scalar, A: Exact>(call: &HostCall<'_>, division: Division) {
    call.walk(COST, load_integers::<T, A>(), &|block, [columns, spans, spare, ..]| {
        let (rows, mut spans) =
            (combine_columns::<Add, A>(block, A::default(), columns), Spans::new::<Add, A>(block, spans));
        dispatch!(block.token, simd => for (r, row) in rows.iter().enumerate() {
            let (sums_from, division) = (spans.of_row::<_, Add>(simd, row), division);
            block.store_each(simd, r, spare, #[inline(always)] |first| {
                division.of_chunk::<_, A, T>(simd, &sums_from(first))
            });
        });
    });
}

/// A window's sum is that of the window above, plus the row that enters less the row that leaves. The
/// sums of those differences fit in 16 bits, which doubles the lanes.
fn mean_of_bytes(call: &HostCall<'_>, division: Division) {
    let (height, halo) = (call.y.window, (call.x.window - 1) * call.channels);
    call.walk::<u8>(COST, Load::Copied, &|block, [differences, spans, sums, spare, ..]| {
        let reach = block.scalars() + halo;
        let (differences, mut spans) =
            (differences.first::<i16>(padded::<i16>(reach)), Spans::new::<Add, u8>(block, spans));
        let sums = sums.first::<[i32; CHUNK]>(block.scalars().div_ceil(CHUNK));
        // Between blocks, the sums lack their window's last row.
        if !block.continues {
            sums.fill([0; CHUNK]);
        }
        let entering = if block.continues { height - 1 } else { 0 }..=height - 1 + block.count;
        dispatch!(block.token, simd => for row in entering {
            let (enters, leaves) = (Some(row).filter(|row| row + 1 < height + block.count), row.checked_sub(height));
            subtract_rows(block, [enters, leaves], &mut differences[..reach.next_multiple_of(CHUNK)]);
            let (changes_from, division) = (spans.of_row::<_, Add>(simd, differences), division);
            match (row + 1).checked_sub(height).filter(|r| *r < block.count) {
                Some(r) => block.store_each(simd, r, spare, #[inline(always)] |first| {
                    division.of_chunk::<_, i32, u8>(simd, &add_changes(changes_from(first), &mut sums[first / CHUNK]))
                }),
                None => for (chunk, sums) in sums.iter_mut().enumerate() {
                    add_changes(changes_from(chunk * CHUNK), sums);
                },
            }
        });
    });
}

/// One of the block's rows less another. An absent one is zeros.
#[inline(always)]
fn subtract_rows(block: &Block<'_, u8>, [enters, leaves]: [Option<usize>; 2], differences: &mut [i16]) {
    let row = |row: usize| &block.rows[row][..differences.len()];
    match (enters.map(row), leaves.map(row)) {
        (Some(new), Some(old)) => {
            for ((difference, new), old) in differences.iter_mut().zip(new).zip(old) {
                *difference = i16::from(*new) - i16::from(*old);
            }
        }
        (new, old) => {
            let sign = if new.is_some() { 1 } else { -1 };
            for (difference, value) in differences.iter_mut().zip(new.or(old).unwrap_or_default()) {
                *difference = sign * i16::from(*value);
            }
        }
    }
}

#[inline(always)]
fn add_changes(changes: [i16; CHUNK], sums: &mut [i32; CHUNK]) -> [i32; CHUNK] {
    let mut results = *sums;
    for (sum, change) in results.iter_mut().zip(changes) {
        *sum += i32::from(change);
    }
    *sums = results;
    results
}

/// Sums in `A`, multiplied by the terms' scale.
pub fn scaled_sum<T: Scalar, A: Lane + Scalar + ops::Add<Output = A> + ops::Mul<Output = A>>(
    call: &HostCall<'_>,
    terms: MeanTerms,
) {
    let scale: A = terms.scale.cast();
    call.walk(COST, load_reals::<T, A>(), &|block, [columns, sums, results, ..]| {
        for (r, row) in combine_columns::<Add, A>(block, A::default(), columns).into_iter().enumerate() {
            let results = results.first::<A>(block.scalars());
            map_row(block.token, sum_row(block, row, sums), results, move |sum| sum * scale);
            block.store(r, results);
        }
    });
}
