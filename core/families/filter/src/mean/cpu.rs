//! Means and sums of rectangles on the CPU. Integer sums are exact, so a window's is that of the window above, plus the
//! row that enters less the row that leaves.

use std::any::TypeId;

use fearless_simd::{Bytes, Simd, SimdBase};
use oxpp_base::numeric::Scalar;
use oxpp_base::simd::dispatch;
use oxpp_base::simd::store::CHUNK;
use oxpp_loops::window::fold::{self, Add, Lane};
use oxpp_loops::window::lanewise::map_chunk;
use oxpp_loops::window::row_sums::store_sums;
use oxpp_loops::window::runs::combine_columns;
use oxpp_loops::window::spans::Spans;
use oxpp_loops::window::squares::{ROWS, Squares, square_side, store_squares};
use oxpp_loops::window::{Block, HostCall, Load, load_reals, padded};

use super::terms::MeanTerms;
use crate::convolve::small_taps;
use crate::division::{Division, Exact, ShortDivision};

const COST: usize = 2;
/// Up to this area, and at 5x5, a mean of bytes is faster as a convolution.
const SMALL_AREA: usize = 16;

pub fn integer_mean<T: Scalar + Sync>(call: &HostCall<'_>, MeanTerms { quotient, .. }: MeanTerms) {
    let (largest, is_byte) = ((1_u64 << (8 * size_of::<T>())) - 1, size_of::<T>() == 1);
    let bound = call.area() as u64 * largest + u64::from(quotient.bias.unsigned_abs());
    let division = Division::new(quotient, bound);
    match (bound, ShortDivision::by(quotient.divisor.value)) {
        (..=0x7fff, Some(division)) if is_byte && call.area() > SMALL_AREA && square_side(call) != Some(5) => {
            slide_columns::<u8, i16>(call, ShortMean { bias: quotient.bias as i16, division })
        }
        (..=0x7fff, _) if is_byte => small_taps::convolve(call, &fold::terms(call, |_, _| Some(1)), quotient),
        (..=0x7fff_ffff, _) if is_byte && call.x.window as u64 * largest <= 0x7fff => slide_windows(call, division),
        (..=0x7fff_ffff, _) => slide_columns::<T, i32>(call, division),
        _ => slide_columns::<T, i64>(call, division),
    }
}

/// From a chunk's sums to its means.
trait Divide<A, T>: Copy + Sync {
    fn means<S: Simd>(self, simd: S, sums: &[A; CHUNK]) -> [T; CHUNK];
}

impl<A: Exact, T: Scalar> Divide<A, T> for Division {
    #[inline(always)]
    fn means<S: Simd>(self, simd: S, sums: &[A; CHUNK]) -> [T; CHUNK] {
        self.of_chunk(simd, sums)
    }
}

#[derive(Clone, Copy)]
struct ShortMean {
    bias: i16,
    division: ShortDivision,
}

impl Divide<i16, u8> for ShortMean {
    #[inline(always)]
    fn means<S: Simd>(self, simd: S, sums: &[i16; CHUNK]) -> [u8; CHUNK] {
        let (lanes, division, mut means) = (S::i16s::LEN, self.division.unhoisted(), *sums);
        for means in means.chunks_exact_mut(lanes) {
            division.of_magnitudes(simd, (S::i16s::from_slice(simd, means) + self.bias).max(0)).store_slice(means);
        }
        map_chunk(&means, Scalar::cast)
    }
}

/// Slides the columns' sums, which are of type `A`.
fn slide_columns<T: Scalar + Sync, A: Exact>(call: &HostCall<'_>, divide: impl Divide<A, T>) {
    let halo = (call.x.window - 1) * call.channels;
    call.walk::<T>(COST * size_of::<A>() / 2, Load::Copied, &|block, [columns, spans, spare, ..]| {
        let (reach, mut spans) = ((block.scalars() + halo).next_multiple_of(CHUNK), Spans::new::<Add, T>(block, spans));
        let columns = columns.first::<A>(padded::<A>(reach));
        // Between blocks, the sums lack their window's last row.
        if !block.continues {
            columns.fill(A::default());
        }
        dispatch!(block.token, simd => for (rows, r) in steps(block) {
            add_difference(block, rows, &mut columns[..reach], A::plus);
            if let Some(r) = r {
                let (sums_from, divide) = (spans.of_row::<_, Add>(simd, columns), divide);
                block.store_each(simd, r, spare, #[inline(always)] |first| divide.means(simd, &sums_from(first)));
            }
        });
    });
}

/// Slides whole windows' sums of bytes. The sums of a row's changes fit in 16 bits, which doubles the lanes.
fn slide_windows(call: &HostCall<'_>, division: Division) {
    let halo = (call.x.window - 1) * call.channels;
    call.walk::<u8>(2 * COST, Load::Copied, &|block, [differences, spans, sums, spare, ..]| {
        let (reach, mut spans) =
            ((block.scalars() + halo).next_multiple_of(CHUNK), Spans::new::<Add, u8>(block, spans));
        let differences = differences.first::<i16>(padded::<i16>(reach));
        let sums = sums.first::<[i32; CHUNK]>(block.scalars().div_ceil(CHUNK));
        // Between blocks, the sums lack their window's last row.
        if !block.continues {
            sums.fill([0; CHUNK]);
        }
        dispatch!(block.token, simd => for (rows, r) in steps(block) {
            add_difference(block, rows, &mut differences[..reach], #[inline(always)] |_, change| change as i16);
            let (changes_from, division) = (spans.of_row::<_, Add>(simd, differences), division);
            match r {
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

#[inline(always)]
fn add_changes(changes: [i16; CHUNK], sums: &mut [i32; CHUNK]) -> [i32; CHUNK] {
    let mut results = *sums;
    for i in 0..CHUNK {
        results[i] = results[i].plus(changes[i].into());
    }
    *sums = results;
    results
}

/// The rows that enter and leave at each step down a block, and the output row whose window that makes.
#[inline(always)]
fn steps<T>(block: &Block<'_, T>) -> impl Iterator<Item = ([Option<usize>; 2], Option<usize>)> {
    let (above, count) = (block.call.y.window - 1, block.count);
    (if block.continues { above } else { 0 }..above + count + 1).map(move |row| {
        let enters = Some(row).filter(|&row| row < above + count);
        ([enters, row.checked_sub(above + 1)], enters.and_then(|row| row.checked_sub(above)))
    })
}

/// Gives `add` each value of `out`, and one of the block's rows less another. An absent one is zeros.
#[inline(always)]
fn add_difference<T: Scalar, A: Copy>(
    block: &Block<'_, T>,
    [enters, leaves]: [Option<usize>; 2],
    out: &mut [A],
    add: impl Fn(A, i32) -> A,
) {
    let row = |row: usize| block.rows[row][..out.len()].as_chunks::<CHUNK>().0;
    match (enters.map(row), leaves.map(row)) {
        (Some(new), Some(old)) => {
            for ((out, new), old) in out.as_chunks_mut::<CHUNK>().0.iter_mut().zip(new).zip(old) {
                let mut sums = *out;
                for i in 0..CHUNK {
                    sums[i] = add(sums[i], new[i].cast::<i32>() - old[i].cast::<i32>());
                }
                *out = sums;
            }
        }
        (new, old) => {
            let sign = if new.is_some() { 1 } else { -1 };
            for (out, value) in out.iter_mut().zip(new.or(old).unwrap_or_default().as_flattened()) {
                *out = add(*out, sign * value.cast::<i32>());
            }
        }
    }
}

/// Sums in `A`, multiplied by the terms' scale.
pub fn scaled_sum<T: Scalar, A: Lane + Scalar>(call: &HostCall<'_>, terms: MeanTerms) {
    match square_side(call).filter(|_| TypeId::of::<T>() == TypeId::of::<f32>()) {
        Some(3) => return of_squares::<3>(call, terms.scale as f32),
        Some(5) => return of_squares::<5>(call, terms.scale as f32),
        _ => {}
    }
    let scale: A = terms.scale.cast();
    let cost = 2 * COST + (call.x.window + call.y.window) / 32;
    call.walk(cost, load_reals::<T, A>(), &|block, [columns, a, b, c, _]| {
        store_sums(block, &combine_columns::<Add, A>(block, A::default(), columns), scale, [a, b, c])
    });
}

fn of_squares<const SIDE: usize>(call: &HostCall<'_>, scale: f32) {
    call.walk_squares::<f32>(COST, Load::InPlace, &|block, [spare, ..]| {
        dispatch!(block.token, simd => {
            store_squares(simd, block, spare, #[inline(always)] move |squares| {
                of_square::<_, SIDE>(simd, squares, scale)
            })
        })
    })
}

/// Columns are summed first, as on the GPU.
#[inline(always)]
fn of_square<S: Simd, const SIDE: usize>(
    simd: S,
    squares: Squares<'_, S, f32, SIDE>,
    scale: f32,
) -> [[S::u8s; 1]; ROWS] {
    let mut sums = [S::f32s::splat(simd, 0.0); ROWS];
    for column in 0..SIDE {
        let values = squares.column(column);
        for (r, sum) in sums.iter_mut().enumerate() {
            let mut of_column = values[r];
            for value in &values[r + 1..r + SIDE] {
                of_column += *value;
            }
            *sum += of_column;
        }
    }
    let [a, b, c, d] = sums;
    [[(a * scale).to_bytes()], [(b * scale).to_bytes()], [(c * scale).to_bytes()], [(d * scale).to_bytes()]]
}
