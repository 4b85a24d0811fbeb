//! What the filters share that weigh each pixel against the output's own. Twin of `adaptive.cuh`.

use std::f32::consts::LOG2_E;

use oxpp_base::numeric::Scalar;
use oxpp_base::simd::{Token, dispatch};
use oxpp_loops::window::fold::Term;
use oxpp_loops::window::lanewise::zip_rows;
use oxpp_loops::window::{HostCall, WindowCall, load_reals};

use crate::rounding::finished;

/// The farthest that a bilateral or unsharp filter reaches, in pixels.
pub const FARTHEST_REACH: usize = 2047;
pub const LOWEST_POWER: f32 = -125.0;

/// The power of two, for each unit of squared distance, of a Gaussian with this variance.
pub fn falloff(variance: f32) -> f32 {
    (-0.5 * LOG2_E / variance).max(f32::MIN)
}

/// 2 to a power that is not positive, within 3e-7. Lower powers than `floor` count as that.
#[inline(always)]
pub fn decay(power: f32, floor: f32) -> f32 {
    const SHIFTER: f32 = 1.5 / f32::EPSILON;
    let power = if power > floor { power } else { floor };
    let shifted = power + SHIFTER;
    let f = power - (shifted - SHIFTER);
    let high = 0.001_326_472_f32.mul_add(f, 0.009_671_513).mul_add(f, 0.055_507_33).mul_add(f, 0.240_222_42);
    #[allow(clippy::approx_constant, reason = "it is fitted, and is not ln 2")]
    let near = high.mul_add(f, 0.693_147).mul_add(f, 1.0);
    f32::from_bits(near.to_bits().wrapping_add(shifted.to_bits() << 23))
}

pub fn squared_distance(call: &WindowCall<'_>, column: usize, row: usize) -> f32 {
    (column.abs_diff(call.x.centre).pow(2) + row.abs_diff(call.y.centre).pow(2)) as f32
}

/// A row of outputs' own pixels and their two sums.
pub struct Sums<'a> {
    pub token: Token,
    pub centres: &'a [f32],
    pub first: &'a mut [f32],
    pub second: &'a mut [f32],
}

impl Sums<'_> {
    /// `add(centre, value, first, second)`
    #[inline(always)]
    pub fn add(&mut self, values: &[f32], add: impl Fn(f32, f32, &mut f32, &mut f32)) {
        #[inline(always)]
        fn each(
            centres: &[f32],
            values: &[f32],
            a: &mut [f32],
            b: &mut [f32],
            add: impl Fn(f32, f32, &mut f32, &mut f32),
        ) {
            for ((centre, value), (a, b)) in centres.iter().zip(values).zip(a.iter_mut().zip(b)) {
                add(*centre, *value, a, b);
            }
        }
        dispatch!(self.token, simd => each(self.centres, values, self.first, self.second, add));
    }

    /// `finish(centre, first, second)`
    #[inline(always)]
    pub fn finish<T: Scalar>(&self, out: &mut [T], rounder: f32, finish: impl Fn(f32, f32, f32) -> f32) {
        zip_rows(self.token, [self.centres, self.first, self.second], out, move |[centre, first, second]| {
            finished(finish(centre, first, second), rounder)
        });
    }
}

/// The first sums begin at `start`, and `add` gets each term's values and tap.
pub fn accumulate<T: Scalar>(
    call: &HostCall<'_>,
    terms: &[Term<f32>],
    start: f32,
    add: &(dyn Fn(&mut Sums<'_>, &[f32], f32) + Sync),
    finish: &(dyn Fn(&mut Sums<'_>, &mut [T]) + Sync),
) {
    call.walk(terms.len(), load_reals::<T, f32>(), &|block, [first, second, results, ..]| {
        let (call, count) = (block.call, block.scalars());
        for r in 0..block.count {
            let centres = &block.rows[r + call.y.centre][call.x.centre * call.channels..][..count];
            let mut sums = Sums { token: block.token, centres, first: first.first(count), second: second.first(count) };
            sums.first.fill(start);
            sums.second.fill(0.0);
            terms.iter().for_each(|term| add(&mut sums, &block.rows[r + term.row][term.offset..], term.tap));
            let results = results.first(count);
            finish(&mut sums, results);
            block.store(r, results);
        }
    });
}
