//! Any window, with weights that are floats. Twin of `windows.cuh`.

use oxpp_base::Result;
use oxpp_base::numeric::Scalar;
use oxpp_base::simd::dispatch;
use oxpp_base::simd::store::CHUNK;
use oxpp_loops::window::fold::{self, Term};
use oxpp_loops::window::{HostCall, LOW_TILE_ROWS, TILE_ROWS, TILE_WIDTH, WindowKernel, WindowLaunch, load_reals};

use super::params::BilateralTerms;
use super::weights::{LOWEST_BYTE_POWER, TERM_COST, byte_weight, chunk_at};
use crate::adaptive::{LOWEST_POWER, decay, squared_distance};
use crate::rounding::finished;

/// Its weights take so long that a small image is best spread thinnest, in low tiles.
pub fn on_gpu(launch: WindowLaunch<'_>, kernel: WindowKernel<BilateralTerms>, terms: BilateralTerms) -> Result<()> {
    launch.in_turns(kernel, terms, [TILE_WIDTH, TILE_ROWS].map(|side| side as usize), LOW_TILE_ROWS as usize)
}

/// The places that are sampled, each with `tap_of` its distance's power.
fn samples(call: &HostCall<'_>, terms: BilateralTerms, tap_of: fn(f32) -> f32) -> Vec<Term<f32>> {
    let step = terms.step as usize;
    fold::terms(call, |column, row| {
        (column % step == 0 && row % step == 0)
            .then(|| tap_of(terms.distance_falloff * squared_distance(call, column, row)))
    })
}

/// A chunk's two sums stay in registers, from zero through `add(centre, value, tap, sums)` for each term to
/// `finish(centre, sums)`.
#[inline(always)]
fn accumulate<T: Scalar>(
    call: &HostCall<'_>,
    terms: &[Term<f32>],
    add: impl Fn(f32, f32, f32, [f32; 2]) -> [f32; 2] + Copy + Sync,
    finish: impl Fn(f32, [f32; 2]) -> T + Copy + Sync,
) {
    call.walk(TERM_COST * terms.len(), load_reals::<T, f32>(), &|block, [spare, ..]| {
        let (call, add, finish) = (block.call, add, finish);
        dispatch!(block.token, simd => for r in 0..block.count {
            let rows = &block.rows[r..];
            block.store_each(simd, r, spare, #[inline(always)] |x| {
                let centres = *chunk_at(rows[call.y.centre], call.x.centre * call.channels + x);
                let (mut sums, mut weights) = ([0.0; CHUNK], [0.0; CHUNK]);
                for &Term { row, offset, tap } in terms {
                    let values = chunk_at(rows[row], offset + x);
                    for i in 0..CHUNK {
                        [sums[i], weights[i]] = add(centres[i], values[i], tap, [sums[i], weights[i]]);
                    }
                }
                let mut results = [T::zeroed(); CHUNK];
                for i in 0..CHUNK {
                    results[i] = finish(centres[i], [sums[i], weights[i]]);
                }
                results
            });
        });
    });
}

pub fn of_bytes(call: &HostCall<'_>, terms: BilateralTerms) {
    let BilateralTerms { value_falloff, lift, rounder, .. } = terms;
    accumulate::<u8>(
        call,
        &samples(call, terms, |power| decay(power, LOWEST_BYTE_POWER)),
        #[inline(always)]
        move |centre, value, tap, [sum, weights]| {
            let weight = tap * byte_weight(value - centre, value_falloff);
            [weight.mul_add(value, sum), weights + weight]
        },
        #[inline(always)]
        move |_, [sum, weights]| finished(sum / weights + lift, rounder),
    );
}

/// It sums differences, so that a flat image keeps its level.
pub fn of_wider<T: Scalar>(call: &HostCall<'_>, terms: BilateralTerms) {
    let BilateralTerms { value_falloff, rounder, .. } = terms;
    accumulate::<T>(
        call,
        &samples(call, terms, |power| power),
        #[inline(always)]
        move |centre, value, power, [sum, weights]| {
            let difference = value - centre;
            let weight = decay((difference * difference).mul_add(value_falloff, power), LOWEST_POWER);
            [weight.mul_add(difference, sum), weights + weight]
        },
        #[inline(always)]
        move |centre, [sum, weights]| finished(sum / weights + centre, rounder),
    );
}
