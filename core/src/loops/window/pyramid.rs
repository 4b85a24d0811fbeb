//! A pyramid's next layer on the CPU. Twin of `pyramid.cuh`, which says what each setting is.
//!
//! A smaller layer is the filtered source, sampled linearly at `x * rate`. A larger one follows NPP,
//! which lays the taps on the output's grid from one and a half source pixels back, and moves those
//! that fall before the output's own source pixel onto it.

use std::slice;

use bytemuck::{cast_slice, pod_read_unaligned};

use super::lanewise::map_row;
use super::linear::truncated;
use super::{Axis, Call};
use crate::cpu::store::Store;
use crate::cpu::{self, Token, dispatch};
use crate::numeric::Scalar;

const TASK_ROWS: usize = 32;
/// Output pixels across a task.
const STRIP: usize = 1024;

/// The source pixels of one output column or row.
struct Terms {
    first: i64,
    weights: Vec<f32>,
}

impl Terms {
    fn new(call: &Call, axis: &Axis, taps: &[f32], output: usize) -> Self {
        let (rate, up) = (f64::from(call.settings.values[0]), call.settings.mode != 0);
        let whole = if up { (output as f32 / rate as f32) as i64 } else { (output as f64 * rate) as i64 };
        let (mut weights, mut count) = (vec![0.0; taps.len() + 1], 0);
        for (i, tap) in taps.iter().enumerate() {
            let (near, share) = if up {
                let position = output as f64 - whole as f64 * rate + (i as f64 + 1.0 - axis.centre as f64) - 1.5 * rate;
                let near = ((position.max(0.0) / rate) as usize).min(taps.len() - 1);
                let beyond = position.max(0.0) - near as f64 * rate;
                (near, if beyond < 1.0 { (beyond / rate) as f32 } else { 1.0 })
            } else {
                (i, (output as f64 * rate - whole as f64) as f32)
            };
            weights[near] += tap * (1.0 - share);
            weights[near + 1] += tap * share;
            count = near + 1 + usize::from(share != 0.0);
        }
        weights.truncate(count);
        Self { first: axis.start + whole + if up { axis.centre as i64 } else { 0 }, weights }
    }

    fn end(&self) -> i64 {
        self.first + self.weights.len() as i64
    }
}

/// `line` starts at the first term of the first column.
fn filter_line(token: Token, line: &[f32], columns: &[Terms], out: &mut [f32]) {
    let channels = out.len() / columns.len();
    dispatch!(token, simd => for (terms, out) in columns.iter().zip(out.chunks_exact_mut(channels)) {
        let pixels = &line[(terms.first - columns[0].first) as usize * channels..];
        for (channel, out) in out.iter_mut().enumerate() {
            let mut sum = 0.0;
            for (i, weight) in terms.weights.iter().enumerate() {
                sum = pixels[i * channels + channel].mul_add(*weight, sum);
            }
            *out = sum;
        }
    });
}

fn add_line(token: Token, line: &[f32], weight: f32, sums: &mut [f32]) {
    dispatch!(token, simd => for (sum, value) in sums.iter_mut().zip(line) {
        *sum = value.mul_add(weight, *sum);
    });
}

/// # Safety
/// As for [`super::Filter::run`], in host memory, with elements `T` and `f32` taps.
pub unsafe fn layer<T: Scalar>(call: &Call) {
    let (size, channels, token) = (call.size, call.channels, Token::current());
    let table = call.taps[0].expect("a pyramid has taps");
    // SAFETY: the caller's promise.
    let taps = unsafe { slice::from_raw_parts(table.table.data.cast::<f32>(), table.count) };
    let constant = call.border_bits.map(|bits| pod_read_unaligned::<T>(&bits.to_le_bytes()[..size_of::<T>()]));
    let store = if call.keep_alpha { Store::KeepAlpha { pixel_bytes: 4 * size_of::<T>() } } else { Store::Plain };
    let bands = size.height.div_ceil(TASK_ROWS);
    let cost = (size.width * size.height * channels).saturating_mul(4 * taps.len());
    cpu::share(bands * size.width.div_ceil(STRIP), cost, &|tasks| {
        for task in tasks {
            let (left, top) = (task / bands * STRIP, task % bands * TASK_ROWS);
            let weigh = |axis, outputs: std::ops::Range<usize>| {
                outputs.map(|i| Terms::new(call, axis, taps, i)).collect::<Vec<_>>()
            };
            let columns = weigh(&call.x, left..size.width.min(left + STRIP));
            let rows = weigh(&call.y, top..size.height.min(top + TASK_ROWS));
            let reach = |terms: &[Terms]| terms[0].first..terms.iter().map(Terms::end).fold(i64::MIN, i64::max);
            let places: Vec<_> = reach(&columns).map(|x| call.border.index(x, call.x.size)).collect();
            let count = columns.len() * channels;

            let (mut line, mut lines) = (Vec::new(), vec![0.0; reach(&rows).count() * count]);
            for (y, out) in reach(&rows).zip(lines.chunks_exact_mut(count)) {
                // SAFETY: the caller vouches for the source's rows.
                let source = call
                    .border
                    .index(y, call.y.size)
                    .map(|y| unsafe { slice::from_raw_parts(call.src.row(y).cast::<T>(), call.x.size * channels) });
                line.clear();
                for place in &places {
                    let pixel = source.zip(*place).map_or(&constant[..], |(source, x)| &source[x * channels..]);
                    line.extend(pixel[..channels].iter().map(|value| value.cast::<f32>()));
                }
                filter_line(token, &line, &columns, out);
            }

            let (mut sums, mut results) = (vec![0.0; count], vec![T::zeroed(); count]);
            for (y, terms) in (top..).zip(&rows) {
                sums.fill(0.0);
                for (line, weight) in
                    lines.chunks_exact(count).skip((terms.first - rows[0].first) as usize).zip(&terms.weights)
                {
                    add_line(token, line, *weight, &mut sums);
                }
                map_row(token, &sums, &mut results, truncated::<T>);
                // SAFETY: the caller vouches for the output, and this part belongs to this task alone.
                let out = unsafe {
                    slice::from_raw_parts_mut(
                        call.dst.row(y).add(left * channels * size_of::<T>()),
                        count * size_of::<T>(),
                    )
                };
                store.write(token, cast_slice(&results), out);
            }
        }
    });
}
