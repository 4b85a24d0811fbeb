//! Means and sums of rectangles on the CPU. Twin of `rectangles.cuh`.

use std::ops;

use super::Call;
use super::fold::{Add, Lane};
use super::linear::{Exact, divide, load_integers};
use super::rows::{Load, load_reals, map_row, padded, walk};
use super::runs::{Windows, combine_columns, combine_row, sum_row};
use crate::numeric::Scalar;

const COST: usize = 4;

/// # Safety
/// As for [`super::Filter::run`], in host memory, with integer elements `T`.
pub unsafe fn integer_mean<T: Scalar>(call: &Call) {
    let largest = (1_u64 << (8 * size_of::<T>())) - 1;
    let bound = call.area() as u64 * largest + u64::from(call.settings.bias.unsigned_abs());
    let short_columns = size_of::<T>() == 1 && call.y.window as u64 * largest <= 0x7fff;
    // SAFETY: the caller's promise.
    unsafe {
        match bound {
            ..=0x7fff if short_columns => mean_in::<T, i16, i16>(call, bound, load_integers::<T, i16>),
            ..=0x7fff_ffff if short_columns => mean_in::<T, i16, i32>(call, bound, load_integers::<T, i16>),
            ..=0x7fff_ffff => mean_in::<T, i32, i32>(call, bound, load_integers::<T, i32>),
            _ => mean_in::<T, i64, i64>(call, bound, load_integers::<T, i64>),
        }
    }
}

/// `C` holds a column's sum, and `A` a window's.
unsafe fn mean_in<T: Scalar, C: Exact, A: Exact + From<C>>(call: &Call, bound: u64, load: Load<C>) {
    // SAFETY: the caller's promise.
    unsafe {
        walk(call, COST, load, &|block, [columns, widened, sums, results]| {
            let (token, count) = (block.token, block.scalars());
            let reach = count + (call.x.window - 1) * call.channels;
            for (r, row) in combine_columns::<Add, C>(block, C::default(), columns).into_iter().enumerate() {
                let row: &[A] = if size_of::<A>() == size_of::<C>() {
                    bytemuck::cast_slice(row)
                } else {
                    let widened = widened.first(padded(reach));
                    map_row(token, &row[..reach], widened, A::from);
                    widened
                };
                let sums = combine_row::<Add, A>(Windows::of(block), row, A::default(), sums);
                let results = results.first::<T>(count);
                divide(call, bound, token, &sums[..count], results);
                block.store(r, results);
            }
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
        walk(call, COST, load_reals::<T, A>, &|block, [columns, sums, results, _]| {
            for (r, row) in combine_columns::<Add, A>(block, A::default(), columns).into_iter().enumerate() {
                let results = results.first::<A>(block.scalars());
                map_row(block.token, sum_row(Windows::of(block), row, sums), results, move |sum| sum * scale);
                block.store(r, results);
            }
        });
    }
}
