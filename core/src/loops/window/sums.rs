//! Means and sums of rectangles on the CPU. Twin of `rectangles.cuh`.

use std::ops;

use super::Call;
use super::fold::{Add, Lane};
use super::lanewise::map_row;
use super::linear::{Exact, divide, load_integers};
use super::rows::{Load, load_reals, walk};
use super::runs::{Windows, combine_columns, combine_row, sum_row};
use crate::numeric::Scalar;

const COST: usize = 4;

/// # Safety
/// As for [`super::Filter::run`], in host memory, with integer elements `T`.
pub unsafe fn integer_mean<T: Scalar>(call: &Call) {
    let largest = (1_u64 << (8 * size_of::<T>())) - 1;
    let bound = call.area() as u64 * largest + u64::from(call.settings.bias.unsigned_abs());
    let span = (call.y.window * Windows::longest_span(call.x.window)) as u64 * largest;
    // SAFETY: the caller's promise.
    unsafe {
        match bound {
            ..=0x7fff if size_of::<T>() == 1 => mean_in::<T, u8, i16, i16>(call, bound, None),
            ..=0x7fff_ffff if size_of::<T>() == 1 && span <= 0xffff => mean_in::<T, u8, u16, i32>(call, bound, None),
            ..=0x7fff_ffff => mean_in::<T, i32, i32, i32>(call, bound, load_integers::<T, i32>()),
            _ => mean_in::<T, i64, i64, i64>(call, bound, load_integers::<T, i64>()),
        }
    }
}

/// `W` holds a pixel, `C` the sum of a few columns, and `A` a window's.
unsafe fn mean_in<T: Scalar, W: Lane + Into<C>, C: Lane + Into<A>, A: Exact>(call: &Call, bound: u64, load: Load<W>) {
    // SAFETY: the caller's promise.
    unsafe {
        walk(call, COST, load, &|block, [columns, spans, sums, results]| {
            for (r, row) in combine_columns::<Add, W, C>(block, C::default(), columns).into_iter().enumerate() {
                let sums = combine_row::<Add, C, A>(Windows::of(block), row, C::default(), [spans, sums]);
                let results = results.first::<T>(block.scalars());
                divide(call, bound, block.token, &sums[..results.len()], results);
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
        walk(call, COST, load_reals::<T, A>(), &|block, [columns, sums, results, _]| {
            for (r, row) in combine_columns::<Add, A, A>(block, A::default(), columns).into_iter().enumerate() {
                let results = results.first::<A>(block.scalars());
                map_row(block.token, sum_row(Windows::of(block), row, sums), results, move |sum| sum * scale);
                block.store(r, results);
            }
        });
    }
}
