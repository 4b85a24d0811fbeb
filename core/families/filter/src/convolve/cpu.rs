//! Convolutions on the CPU. A tap of zero is skipped.

use std::any::{Any, TypeId};
use std::ops::Mul;

use bytemuck::{cast_slice, cast_slice_mut};
use oxpp_base::numeric::{Scalar, truncate_f64};
use oxpp_base::os::memory::Gather;
use oxpp_base::simd::{Token, half};
use oxpp_loops::window::fold;
use oxpp_loops::window::fold::{Lane, Term};
use oxpp_loops::window::lanewise::{map_row, truncate_row};
use oxpp_loops::window::squares::square_side;
use oxpp_loops::window::{HostCall, Load, load_reals, padded};

use super::terms::ConvolveTerms;
use super::{float_squares, small_taps};
use crate::division::{Division, Exact, Quotient, load_integers};
use crate::weigh::{ROWS, Stacks};

/// Multiply-adds that take as long as moving a byte.
const TERMS_PER_COST: usize = 4;

/// Bytes of sums that are made and stored at a time, so that they stay in the first-level cache, and
/// memory is busy while the next are made.
const PIECE_BYTES: usize = 1536;

/// Makes output elements, given as bytes, from sums. `None` stores the sums themselves.
type Finish<'a, A> = Option<&'a (dyn Fn(Token, &[A], &mut [u8]) + Sync)>;

fn convolve<A: Lane>(call: &HostCall<'_>, terms: &[Term<A>], load: Load<'_, A>, finish: Finish<'_, A>) {
    let (stacks, channels, output_pixel) = (Stacks::new(terms), call.channels, call.dst.row_bytes / call.size.width);
    let piece = PIECE_BYTES / size_of::<A>() / channels;
    let pitch = padded::<A>(piece * channels);
    call.walk(terms.len() / TERMS_PER_COST, load, &|block, [sums, results, ..]| {
        let (sums, results) = (sums.first(ROWS * pitch), results.first(piece * output_pixel));
        for (top, x) in
            (0..block.count).step_by(ROWS).flat_map(|top| (0..block.width).step_by(piece).map(move |x| (top, x)))
        {
            let pixels = x..block.width.min(x + piece);
            let (count, rows) = (pixels.len() * channels, &block.rows[top..top + ROWS + block.call.y.window - 1]);
            stacks.weigh(block.token, rows, x * channels..x * channels + count, sums, pitch);
            for (r, sums) in (top..block.count).zip(sums.chunks_exact(pitch)) {
                let results = finish.map_or(cast_slice(&sums[..count]), |finish| {
                    finish(block.token, &sums[..count], &mut results[..pixels.len() * output_pixel]);
                    &results[..pixels.len() * output_pixel]
                });
                block.store_part(r, pixels.clone(), results);
            }
        }
    });
}

pub fn with_floats<S: Scalar, D: Scalar, K: Scalar, A: Lane + Scalar + Mul<Output = A>>(
    call: &HostCall<'_>,
    given: ConvolveTerms,
) {
    let tap_at = call.window_taps::<K>().expect("a convolution has taps");
    let terms =
        fold::terms(call, |column, row| Some(tap_at(column, row).cast::<A>()).filter(|tap| *tap != A::default()));
    let (scale, rounder, narrow_rounder): (A, f64, f32) = (given.scale.cast(), given.rounder, given.rounder as f32);
    if let Some(side @ (3 | 5)) = square_side(call)
        && let Some(terms) = (&terms as &dyn Any).downcast_ref::<Vec<Term<f32>>>()
        && TypeId::of::<(S, D)>() == TypeId::of::<(f32, f32)>()
    {
        let convolve = if side == 3 { float_squares::convolve::<3> } else { float_squares::convolve::<5> };
        return convolve(call, terms, given.scale as f32, terms.len() / TERMS_PER_COST);
    }
    let finish = |token, sums: &[A], out: &mut [u8]| match (D::INTEGER, size_of::<D>()) {
        // No filter of halves has a scale.
        (false, 2) => half::narrow(token, cast_slice(sums), cast_slice_mut(out)),
        (false, _) => map_row(token, sums, cast_slice_mut(out), move |sum| (sum * scale).cast::<D>()),
        (true, 4) => map_row(token, sums, cast_slice_mut(out), move |sum| {
            truncate_f64::<D>(sum.cast::<f64>() + rounder - rounder)
        }),
        (true, _) => truncate_row::<A, D>(token, sums, cast_slice_mut(out), move |sum| {
            sum.cast::<f32>() + narrow_rounder - narrow_rounder
        }),
    };
    let is_plain = !D::INTEGER && size_of::<D>() == size_of::<A>() && given.scale == 1.0;
    convolve::<A>(call, &terms, load_reals::<S, A>(), (!is_plain).then_some(&finish))
}

pub fn with_integers<S: Scalar, D: Scalar>(call: &HostCall<'_>, given: ConvolveTerms) {
    fn in_lanes<D: Scalar, A: Exact>(
        call: &HostCall<'_>,
        terms: &[Term<i32>],
        quotient: Quotient,
        bound: u64,
        load: Load<'_, A>,
    ) {
        let division = Division::new(quotient, bound);
        let finish = |token, sums: &[A], out: &mut [u8]| division.of_row::<A, D>(token, sums, cast_slice_mut(out));
        convolve(call, &in_type(terms), load, Some(&finish))
    }

    let quotient = given.quotient;
    let tap_at = call.window_taps::<i32>().expect("a convolution has taps");
    let terms = fold::terms(call, |column, row| Some(tap_at(column, row)).filter(|tap| *tap != 0));
    let weight: u64 = terms.iter().map(|term| u64::from(term.tap.unsigned_abs())).sum();
    let bound = weight.saturating_mul(1 << (8 * size_of::<S>())).saturating_add(quotient.bias.unsigned_abs().into());
    match bound {
        ..=0x7fff if TypeId::of::<S>() == TypeId::of::<u8>() => small_taps::convolve(call, &terms, quotient),
        ..=0x7fff_ffff => in_lanes::<D, i32>(call, &terms, quotient, bound, load_integers::<S, i32>()),
        _ => in_lanes::<D, i64>(call, &terms, quotient, bound, load_integers::<S, i64>()),
    }
}

fn in_type<A: Exact>(terms: &[Term<i32>]) -> Vec<Term<A>> {
    terms.iter().map(|&Term { row, offset, tap }| Term { row, offset, tap: A::wrapped(tap) }).gather()
}
