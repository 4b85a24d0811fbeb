//! Filters whose terms are not plain products, on the CPU. Twin of `adaptive.cuh`, which says what each
//! setting is, and of the grey-scale part of `morphology.cuh`.

use super::Call;
use super::fold::{Term, taps, terms};
use super::lanewise::zip_rows;
use super::linear::truncated;
use super::rows::{load_reals, walk};
use oxpp_base::simd::{Token, dispatch};
use oxpp_base::numeric::Scalar;

const LOWEST_POWER: f32 = -125.0;
/// The GPU's products of 8-bit weights are exact down to twice this power.
const LOWEST_BYTE_POWER: f32 = -40.0;

/// 2 to a power that is not positive, within 3e-7. Lower powers than `floor` count as that.
#[inline(always)]
fn decay(power: f32, floor: f32) -> f32 {
    const SHIFTER: f32 = 1.5 / f32::EPSILON;
    let power = if power > floor { power } else { floor };
    let shifted = power + SHIFTER;
    let f = power - (shifted - SHIFTER);
    let high = 0.001_326_472_f32.mul_add(f, 0.009_671_513).mul_add(f, 0.055_507_33).mul_add(f, 0.240_222_42);
    #[allow(clippy::approx_constant, reason = "it is fitted, and is not ln 2")]
    let near = high.mul_add(f, 0.693_147).mul_add(f, 1.0);
    f32::from_bits(near.to_bits().wrapping_add(shifted.to_bits() << 23))
}

fn squared_distance(call: &Call, column: usize, row: usize) -> f32 {
    (column.abs_diff(call.x.centre).pow(2) + row.abs_diff(call.y.centre).pow(2)) as f32
}

/// A row of outputs' own pixels and their two sums.
struct Sums<'a> {
    token: Token,
    centres: &'a [f32],
    first: &'a mut [f32],
    second: &'a mut [f32],
}

impl Sums<'_> {
    /// `add(centre, value, first, second)`
    #[inline(always)]
    fn add(&mut self, values: &[f32], add: impl Fn(f32, f32, &mut f32, &mut f32)) {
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
    fn finish<T: Scalar>(&self, out: &mut [T], finish: impl Fn(f32, f32, f32) -> f32) {
        zip_rows(self.token, [self.centres, self.first, self.second], out, move |[centre, first, second]| {
            truncated(finish(centre, first, second))
        });
    }
}

/// The first sums begin at `start`, and `add` gets each term's values and tap.
unsafe fn accumulate<T: Scalar>(
    call: &Call,
    terms: &[Term<f32>],
    start: f32,
    add: &(dyn Fn(&mut Sums<'_>, &[f32], f32) + Sync),
    finish: &(dyn Fn(&mut Sums<'_>, &mut [T]) + Sync),
) {
    // SAFETY: the caller's promise.
    unsafe {
        walk(call, terms.len(), load_reals::<T, f32>(), &|block, [first, second, results, ..]| {
            let count = block.scalars();
            for r in 0..block.count {
                let centres = &block.rows[r + call.y.centre][call.x.centre * call.channels..][..count];
                let mut sums =
                    Sums { token: block.token, centres, first: first.first(count), second: second.first(count) };
                sums.first.fill(start);
                sums.second.fill(0.0);
                terms.iter().for_each(|term| add(&mut sums, &block.rows[r + term.row][term.offset..], term.tap));
                let results = results.first(count);
                finish(&mut sums, results);
                block.store(r, results);
            }
        });
    }
}

fn add_byte_neighbours(sums: &mut Sums<'_>, values: &[f32], sharpness: f32, tap: f32) {
    sums.add(
        values,
        #[inline(always)]
        move |centre, value, sum, weights| {
            let weight = tap * decay((value - centre) * (value - centre) * sharpness, LOWEST_BYTE_POWER);
            (*sum, *weights) = (weight.mul_add(value, *sum), *weights + weight);
        },
    );
}

fn add_neighbours(sums: &mut Sums<'_>, values: &[f32], sharpness: f32, power: f32) {
    sums.add(
        values,
        #[inline(always)]
        move |centre, value, sum, weights| {
            let difference = value - centre;
            let weight = decay((difference * difference).mul_add(sharpness, power), LOWEST_POWER);
            (*sum, *weights) = (weight.mul_add(difference, *sum), *weights + weight);
        },
    );
}

/// # Safety
/// As for [`super::Filter::run`], in host memory, with elements `T`.
pub unsafe fn bilateral<T: Scalar>(call: &Call) {
    let ([sharpness, falloff, ..], step) = (call.settings.values, call.settings.mode as usize);
    let is_byte = size_of::<T>() == 1;
    let terms = terms(call, |column, row| {
        let power = falloff * squared_distance(call, column, row);
        (column % step == 0 && row % step == 0).then(|| if is_byte { decay(power, LOWEST_BYTE_POWER) } else { power })
    });
    let add = if is_byte { add_byte_neighbours } else { add_neighbours };
    // SAFETY: the caller's promise.
    unsafe {
        accumulate::<T>(call, &terms, 0.0, &|sums, values, tap| add(sums, values, sharpness, tap), &|sums, out| {
            sums.finish(out, move |centre, sum, weights| {
                sum / weights + if size_of::<T>() == 1 { 1.0 / 1024.0 } else { centre }
            })
        });
    }
}

fn add_moments(sums: &mut Sums<'_>, values: &[f32], _: f32) {
    sums.add(values, move |centre, value, sum, squares| {
        (*sum, *squares) = (*sum + (value - centre), (value - centre).mul_add(value - centre, *squares));
    });
}

/// # Safety
/// As for [`super::Filter::run`], in host memory, with elements `T`.
pub unsafe fn wiener<T: Scalar>(call: &Call) {
    let scale = call.settings.scale as f32;
    // A multiple of every number of channels.
    const RUN: usize = 384;
    let noises: [f32; RUN] = std::array::from_fn(|i| call.settings.values[i % call.channels]);
    let finish = |sums: &mut Sums<'_>, out: &mut [T]| {
        for (x, out) in (0..).step_by(RUN).zip(out.chunks_mut(RUN)) {
            let rows = [&sums.centres[x..], &sums.first[x..], &sums.second[x..], &noises];
            zip_rows(
                sums.token,
                rows,
                out,
                #[inline(always)]
                move |[centre, sum, squares, noise]| {
                    let mean = sum * scale;
                    let variance = (squares * scale - mean * mean).max(0.0);
                    truncated(if noise == 0.0 { variance } else { mean.mul_add(noise / variance.max(noise), centre) })
                },
            );
        }
    };
    // SAFETY: the caller's promise.
    unsafe { accumulate(call, &terms(call, |_, _| Some(1.0)), 0.0, &add_moments, &finish) }
}

fn add_detail(sums: &mut Sums<'_>, values: &[f32], tap: f32) {
    sums.add(values, move |centre, value, sum, _| *sum = tap.mul_add(centre - value, *sum));
}

/// # Safety
/// As for [`super::Filter::run`], in host memory, with elements `T`.
pub unsafe fn unsharp<T: Scalar>(call: &Call) {
    let ([falloff, amount, threshold, _], scale) = (call.settings.values, call.settings.scale as f32);
    let terms = terms(call, |column, row| Some(decay(falloff * squared_distance(call, column, row), LOWEST_POWER)));
    let sharpen = move |centre: f32, sum: f32, _| match sum * scale {
        detail if detail.abs() >= threshold => amount.mul_add(detail, centre),
        _ => centre,
    };
    // SAFETY: the caller's promise.
    unsafe { accumulate::<T>(call, &terms, 0.0, &add_detail, &|sums, out| sums.finish(out, sharpen)) }
}

/// # Safety
/// As for [`super::Filter::run`], in host memory, with elements `T` and taps `K`.
pub unsafe fn gray_maximum<T: Scalar, K: Scalar>(call: &Call) {
    // SAFETY: the caller's promise.
    let (sign, tap_at) = (call.settings.values[0], unsafe { taps::<K>(call) }.expect("grey morphology has a mask"));
    let terms = terms(call, |column, row| Some(sign * tap_at(column, row).cast::<f32>()));
    let add = |sums: &mut Sums<'_>, values: &[f32], tap: f32| {
        sums.add(values, move |_, value, most, _| {
            *most = if value * sign + tap > *most { value * sign + tap } else { *most }
        });
    };
    // SAFETY: the caller's promise.
    unsafe {
        accumulate::<T>(call, &terms, f32::NEG_INFINITY, &add, &|sums, out| {
            sums.finish(out, move |_, most, _| most * sign + 0.0)
        });
    }
}
