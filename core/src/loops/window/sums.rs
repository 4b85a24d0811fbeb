//! Means and sums of rectangles on the CPU. Twin of `rectangles.cuh`.

use std::ops;

use super::Call;
use super::fold::{Add, Lane};
use super::lanewise::{map_row, zip_rows};
use super::linear::{Exact, divide, load_integers};
use super::rows::{Load, load_reals, padded, walk};
use super::runs::{Windows, combine_columns, combine_row, sum_row};
use crate::cpu::dispatch;
use crate::numeric::Scalar;

const COST: usize = 4;

/// # Safety
/// As for [`super::Filter::run`], in host memory, with integer elements `T`.
pub unsafe fn integer_mean<T: Scalar>(call: &Call) {
    let largest = (1_u64 << (8 * size_of::<T>())) - 1;
    let bound = call.area() as u64 * largest + u64::from(call.settings.bias.unsigned_abs());
    // SAFETY: the caller's promise.
    unsafe {
        match bound {
            ..=0x7fff_ffff if size_of::<T>() == 1 && call.x.window as u64 * largest <= 0x7fff => {
                mean_of_bytes(call, bound)
            }
            ..=0x7fff_ffff => mean_in::<T, i32>(call, bound),
            _ => mean_in::<T, i64>(call, bound),
        }
    }
}

unsafe fn mean_in<T: Scalar, A: Exact>(call: &Call, bound: u64) {
    // SAFETY: the caller's promise.
    unsafe {
        walk(call, COST, load_integers::<T, A>(), &|block, [columns, spans, sums, results, ..]| {
            for (r, row) in combine_columns::<Add, A>(block, A::default(), columns).into_iter().enumerate() {
                let sums = combine_row::<Add, A>(Windows::of(block), row, A::default(), [spans, sums]);
                let results = results.first::<T>(block.scalars());
                divide(call, bound, block.token, &sums[..results.len()], results);
                block.store(r, results);
            }
        });
    }
}

/// A window's sum is that of the window above, plus the row that enters less the row that leaves. The
/// sums of those differences fit in 16 bits, which doubles the lanes.
unsafe fn mean_of_bytes(call: &Call, bound: u64) {
    #[inline(always)]
    fn add_changes(changes: &[i16], sums: &mut [i32]) {
        sums.iter_mut().zip(changes).for_each(|(sum, change)| *sum += i32::from(*change));
    }

    let height = call.y.window;
    // SAFETY: the caller's promise.
    unsafe {
        walk::<u8>(call, COST, Load::Copied, &|block, [differences, spans, changes, sums, results]| {
            let (token, count) = (block.token, block.scalars());
            let reach = count + (call.x.window - 1) * call.channels;
            let (sums, results) = (sums.first::<i32>(count), results.first::<u8>(count));
            let mut slide = |enters: Option<usize>, leaves: Option<usize>, sums: &mut [i32]| {
                let row = differences.first::<i16>(padded::<i16>(reach));
                let rows = [enters.or(leaves), leaves.or(enters)].map(|row| block.rows[row.unwrap_or(0)]);
                let [a, b] = [enters, leaves].map(|row| if row.is_some() { u8::MAX } else { 0 });
                zip_rows(token, rows, &mut row[..reach], move |[new, old]| i16::from(new & a) - i16::from(old & b));
                let changes = combine_row::<Add, i16>(Windows::of(block), row, 0, [spans, changes]);
                dispatch!(token, simd => add_changes(changes, sums));
            };
            // Between blocks, the sums lack their window's last row.
            if !block.continues {
                sums.fill(0);
                (0..height - 1).for_each(|row| slide(Some(row), None, sums));
            }
            for r in 0..block.count {
                slide(Some(r + height - 1), r.checked_sub(1), sums);
                divide(call, bound, token, sums, results);
                block.store(r, results);
            }
            slide(None, Some(block.count - 1), sums);
        });
    }
}

/// Sums in `A`, multiplied by the call's scale.
///
/// # Safety
/// As for [`super::Filter::run`], in host memory, from elements `T` to `A`.
pub unsafe fn scaled_sum<T: Scalar, A: Lane + Scalar + ops::Add<Output = A> + ops::Mul<Output = A>>(call: &Call) {
    let scale: A = call.settings.scale.cast();
    // SAFETY: the caller's promise.
    unsafe {
        walk(call, COST, load_reals::<T, A>(), &|block, [columns, sums, results, ..]| {
            for (r, row) in combine_columns::<Add, A>(block, A::default(), columns).into_iter().enumerate() {
                let results = results.first::<A>(block.scalars());
                map_row(block.token, sum_row(Windows::of(block), row, sums), results, move |sum| sum * scale);
                block.store(r, results);
            }
        });
    }
}
