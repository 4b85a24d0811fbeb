//! Reduces columns or rows on the CPU. A few hundred values are folded in a narrow type, and those totals as `f64`s.

use std::ops::{Add, Range};

use oxpp_base::numeric::Scalar;
use oxpp_base::os::memory::{self, Gather};
use oxpp_base::simd::store::prefetch_ahead;
use oxpp_base::simd::{Token, dispatch};
use oxpp_base::{AnyView, AnyViewMut};
use oxpp_loops::reduce::{Field, host_row, host_row_mut, reduce_shared};

use crate::pass::share_rows;
use crate::reals::Line;

/// A sum of this many bytes fits 16 bits.
const MOST_TERMS: usize = 256;
/// Columns whose totals stay in the first cache.
const STRIPE: usize = 4096;
/// Lanes that go along a row, and the fewest that are still whole pixels of any layout.
const LANES: usize = 96;
const FEWEST_LANES: usize = 12;
/// Results of rows that are converted together.
const BATCH: usize = 64;

const SUM: u8 = 0;
const MIN: u8 = 1;
const MAX: u8 = 2;

type Store = fn(Token, &[f64], Line<f64>, &mut [u8]);

/// One way of folding one type.
pub struct Folds {
    /// Each of those elements of up to `MOST_TERMS` rows.
    columns: fn(Token, &AnyView<'_>, Range<usize>, Range<usize>) -> Vec<f64>,
    /// Each channel of each of those rows.
    rows: fn(Token, &AnyView<'_>, Range<usize>, &mut [f64]),
    join: fn(&mut [f64], &[f64]),
}

impl Folds {
    /// Sums, minima and maxima. A `Sum` holds that of `MOST_TERMS` values.
    pub const fn each<T: Total, Sum: Total + From<T>>() -> [Self; 3] {
        [Self::of::<T, Sum, SUM>(), Self::of::<T, T, MIN>(), Self::of::<T, T, MAX>()]
    }

    const fn of<T: Total, A: Total + From<T>, const HOW: u8>() -> Self {
        Self { columns: columns::<T, A, HOW>, rows: rows::<T, A, HOW>, join: join::<f64, f64, HOW> }
    }
}

pub trait Total: Scalar + Field + Add<Output = Self> + Into<f64> {}

impl<T: Scalar + Field + Add<Output = T> + Into<f64>> Total for T {}

#[inline(always)]
fn start<A: Total, const HOW: u8>() -> A {
    [A::zeroed(), A::HIGHEST, A::LOWEST][HOW as usize]
}

#[inline(always)]
fn folded<A: Total, const HOW: u8>(total: A, value: A) -> A {
    match HOW {
        SUM => total + value,
        MIN if value < total => value,
        MAX if value > total => value,
        _ => total,
    }
}

#[inline(always)]
fn join<T: Total + Into<A>, A: Total, const HOW: u8>(totals: &mut [A], values: &[T]) {
    for (total, &value) in totals.iter_mut().zip(values) {
        *total = folded::<A, HOW>(*total, value.into());
    }
}

fn columns<T: Total, A: Total + From<T>, const HOW: u8>(
    token: Token,
    src: &AnyView<'_>,
    columns: Range<usize>,
    rows: Range<usize>,
) -> Vec<f64> {
    let mut totals = memory::filled(start::<A, HOW>(), columns.len());
    dispatch!(token, simd => {
        let totals = &mut totals[..];
        for y in rows.clone().step_by(4).take(rows.len() / 4) {
            let row = |below: usize| &host_row::<T>(src, y + below)[columns.start..][..totals.len()];
            let four = [row(0), row(1), row(2), row(3)];
            for x in 0..totals.len() {
                let mut total = totals[x];
                for row in four {
                    total = folded::<A, HOW>(total, A::from(row[x]));
                }
                totals[x] = total;
            }
        }
    });
    for y in rows.end - rows.len() % 4..rows.end {
        join::<T, A, HOW>(&mut totals, &host_row(src, y)[columns.clone()]);
    }
    totals.into_iter().map(Into::into).gather()
}

fn rows<T: Total, A: Total + From<T>, const HOW: u8>(
    token: Token,
    src: &AnyView<'_>,
    rows: Range<usize>,
    results: &mut [f64],
) {
    let channels = src.pixel().layout.channels();
    dispatch!(token, simd => for (y, result) in rows.zip(results.chunks_mut(channels)) {
        let mut totals = [start::<f64, HOW>(); FEWEST_LANES];
        for piece in host_row::<T>(src, y).chunks(MOST_TERMS * FEWEST_LANES) {
            let lanes: [A; LANES / 2] = halved::<A, HOW, _>(&fold_piece::<T, A, HOW>(piece));
            let lanes: [A; LANES / 4] = halved::<A, HOW, _>(&lanes);
            join::<A, f64, HOW>(&mut totals, &halved::<A, HOW, FEWEST_LANES>(&lanes));
        }
        if channels == 3 {
            result.copy_from_slice(&halved::<f64, HOW, 3>(&halved::<f64, HOW, 6>(&totals)));
            continue;
        }
        let of_third = |i: usize| folded::<f64, HOW>(folded::<f64, HOW>(totals[i], totals[i + 4]), totals[i + 8]);
        let four = [of_third(0), of_third(1), of_third(2), of_third(3)];
        let two = halved::<f64, HOW, 2>(&four);
        match channels {
            4 => result.copy_from_slice(&four),
            2 => result.copy_from_slice(&two),
            _ => result[0] = folded::<f64, HOW>(two[0], two[1]),
        }
    });
}

/// Its end is its last whole round, less what has been taken, so that the lanes stay in registers.
#[inline(always)]
fn fold_piece<T: Total, A: Total + From<T>, const HOW: u8>(piece: &[T]) -> [A; LANES] {
    let (mut lanes, (rounds, rest)) = ([start::<A, HOW>(); LANES], piece.as_chunks::<LANES>());
    let Some(last) = piece.last_chunk::<LANES>() else {
        join::<T, A, HOW>(&mut lanes, rest);
        return lanes;
    };
    let taken = (LANES - rest.len()) as u8;
    for lane in 0..LANES {
        let value = folded::<A, HOW>(lanes[lane], A::from(last[lane]));
        lanes[lane] = if lane as u8 >= taken { value } else { lanes[lane] };
    }
    for round in rounds {
        prefetch_ahead(round.as_ptr().cast(), size_of_val(round));
        join::<T, A, HOW>(&mut lanes, round);
    }
    lanes
}

/// Folds the second `N` lanes into the first.
#[inline(always)]
fn halved<A: Total, const HOW: u8, const N: usize>(lanes: &[A]) -> [A; N] {
    let mut lower = *lanes.first_chunk().expect("there are twice as many");
    join::<A, A, HOW>(&mut lower, &lanes[N..]);
    lower
}

fn finish(token: Token, totals: &mut [f64], divisor: f64, store: Store, to: &mut [u8]) {
    if divisor != 1.0 {
        totals.iter_mut().for_each(|total| *total /= divisor);
    }
    store(token, totals, Line::identity(), to);
}

/// # Safety
/// The images must share no bytes.
pub unsafe fn to_row(folds: &Folds, src: AnyView<'_>, dst: &mut AnyViewMut<'_>, divisor: f64, store: Store) {
    let (token, height, bytes) = (Token::current(), src.size().height, dst.pixel().element.bytes());
    // SAFETY: `dst` is borrowed mutably, and is apart from the source.
    let results = unsafe { host_row_mut::<u8>(&dst.plane(), 0) };
    for (x, results) in (0..).step_by(STRIPE).zip(results.chunks_mut(STRIPE * bytes)) {
        let (count, rows_of) = (results.len() / bytes, |band| band * MOST_TERMS..height.min((band + 1) * MOST_TERMS));
        let of_band = |band| (folds.columns)(token, &src, x..x + count, rows_of(band));
        let join = |mut totals: Vec<f64>, others: Vec<f64>| {
            (folds.join)(&mut totals, &others);
            totals
        };
        let cost = count * src.pixel().element.bytes() * height;
        let mut totals = reduce_shared(height.div_ceil(MOST_TERMS), cost, of_band, join).expect("it is not empty");
        finish(token, &mut totals, divisor, store, results);
    }
}

/// # Safety
/// The images must share no bytes.
pub unsafe fn to_column(folds: &Folds, src: AnyView<'_>, dst: &mut AnyViewMut<'_>, divisor: f64, store: Store) {
    let (token, channels, dst) = (Token::current(), src.pixel().layout.channels(), dst.plane());
    share_rows(dst.height, src.plane().row_bytes, &|rows| {
        let (mut totals, mut results) = ([0.0; 4 * BATCH], [0_u64; 4 * BATCH]);
        for rows in rows.clone().step_by(BATCH).map(|y| y..rows.end.min(y + BATCH)) {
            let (totals, results) = (&mut totals[..rows.len() * channels], bytemuck::cast_slice_mut(&mut results));
            (folds.rows)(token, &src, rows.clone(), totals);
            finish(token, totals, divisor, store, results);
            for (y, result) in rows.zip(results.chunks(dst.row_bytes)) {
                // SAFETY: `dst` is borrowed mutably and is apart from the source, and this row is this task's alone.
                unsafe { host_row_mut::<u8>(&dst, y) }.copy_from_slice(result);
            }
        }
    });
}
