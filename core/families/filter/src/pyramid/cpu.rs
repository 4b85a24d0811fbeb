//! A pyramid's next layer on the CPU.
//!
//! A smaller layer is the filtered source, sampled linearly at `x * rate`. In a larger one, source pixel `i`
//! lies at output `i * rate`, and weighs as the taps do at its distance.

use std::ops::Range;
use std::slice;

use bytemuck::{cast_slice, pod_read_unaligned};
use oxpp_base::cpu;
use oxpp_base::numeric::Scalar;
use oxpp_base::os::memory;
use oxpp_base::os::memory::Gather;
use oxpp_base::simd::store::{Buffer, Store};
use oxpp_base::simd::{Token, dispatch};
use oxpp_loops::window::lanewise::map_row;
use oxpp_loops::window::{Axis, HostCall, WindowCall};

use super::params::PyramidTerms;
use crate::fir;
use crate::rounding::finished;

const TASK_ROWS: usize = 32;
/// Output pixels across a task.
const STRIP: usize = 512;
/// Beyond this rate, summing at every source pixel wastes more than vectors gain.
const WIDEST_STRIDE: i64 = 8;

/// The source pixels of one output column or row.
struct Terms {
    first: i64,
    weights: Vec<f32>,
}

impl Terms {
    fn new(step: PyramidTerms, axis: &Axis, taps: &[f32], output: usize) -> Self {
        let rate = f64::from(step.rate);
        if step.enlarges {
            Self::enlarging(axis, taps, rate, output as f64)
        } else {
            Self::shrinking(axis, taps, output as f64 * rate)
        }
    }

    fn shrinking(axis: &Axis, taps: &[f32], position: f64) -> Self {
        let (share, mut weights) = (position.fract() as f32, memory::filled(0.0, taps.len() + 1));
        for (i, tap) in taps.iter().enumerate() {
            weights[i] += tap * (1.0 - share);
            weights[i + 1] += tap * share;
        }
        weights.truncate(taps.len() + usize::from(share != 0.0));
        Self { first: axis.start + position as i64, weights }
    }

    fn enlarging(axis: &Axis, taps: &[f32], rate: f64, output: f64) -> Self {
        // The taps fall to zero one place beyond their ends, and at least as far away as the next source pixel.
        let places = axis.centre as f64 + 1.0;
        let reach = places.max(rate);
        let (first, last) = (((output - reach) / rate).floor() + 1.0, ((output + reach) / rate).ceil() - 1.0);
        let tap = |place: f64| if place >= 1.0 { taps.get(place as usize - 1).map_or(0.0, |&tap| tap) } else { 0.0 };
        let weight = |i: usize| {
            let place = ((first + i as f64) * rate - output) * (places / reach) + places;
            let share = (place - place.floor()) as f32;
            tap(place.floor()) * (1.0 - share) + tap(place.floor() + 1.0) * share
        };
        let mut weights = (0..=(last - first) as usize).map(weight).gather();
        let [total, own] = [taps, &weights].map(|terms| terms.iter().fold(0.0, |sum, &term| sum + f64::from(term)));
        let (gain, even) = (total / own, total / weights.len() as f64);
        weights
            .iter_mut()
            .for_each(|weight| *weight = if own == 0.0 { even } else { f64::from(*weight) * gain } as f32);
        Self { first: axis.start + axis.centre as i64 + first as i64, weights }
    }

    fn end(&self) -> i64 {
        self.first + self.weights.len() as i64
    }
}

/// A strip's columns.
struct Across {
    columns: Vec<Terms>,
    channels: usize,
    /// The source pixels that they take.
    reach: Range<i64>,
    /// Set if all have the same weights, and start this many pixels apart. Every source pixel then gets a sum, in
    /// whole vectors, and the outputs are picked from those at the end.
    stride: Option<usize>,
}

impl Across {
    fn new(columns: Vec<Terms>, channels: usize) -> Self {
        let stride = columns
            .get(1)
            .map(|second| second.first - columns[0].first)
            .filter(|stride| (1..=WIDEST_STRIDE).contains(stride));
        let alike = |a: &[f32], b: &[f32]| cast_slice::<f32, u32>(a) == cast_slice::<f32, u32>(b);
        let repeats = |&stride: &i64| {
            columns
                .windows(2)
                .all(|pair| pair[1].first - pair[0].first == stride && alike(&pair[0].weights, &pair[1].weights))
        };
        Self { stride: stride.filter(repeats).map(|stride| stride as usize), reach: reach(&columns), columns, channels }
    }

    /// The sums that a line gets.
    fn sums(&self) -> usize {
        let outputs = self.columns.len() * self.channels;
        self.stride.map_or(outputs, |stride| (outputs * stride).next_multiple_of(fir::SLACK))
    }

    /// The scalars that a line needs room for.
    fn line_length(&self) -> usize {
        self.sums() + (self.reach.end - self.reach.start) as usize * self.channels
    }

    /// Converts what the columns take of a source row, or of one that is all `constant`.
    fn load<T: Scalar>(
        &self,
        call: &WindowCall<'_>,
        token: Token,
        source: Option<&[T]>,
        constant: &[T],
        line: &mut [f32],
    ) {
        let (Range { start, end }, channels) = (self.reach.clone(), self.channels);
        let inside =
            if source.is_some() { 0.clamp(start, end)..(call.x.size as i64).clamp(start, end) } else { end..end };
        let place = |x: i64| (x - start) as usize * channels;
        if let Some(source) = source.filter(|_| !inside.is_empty()) {
            map_row(
                token,
                &source[inside.start as usize * channels..],
                &mut line[place(inside.start)..place(inside.end)],
                T::cast,
            );
        }
        for x in (start..inside.start).chain(inside.end..end) {
            let pixel =
                source.zip(call.border.index(x, call.x.size)).map_or(constant, |(source, x)| &source[x * channels..]);
            line[place(x)..][..channels].iter_mut().zip(pixel).for_each(|(to, value)| *to = value.cast());
        }
    }

    fn filter(&self, token: Token, line: &[f32], out: &mut [f32]) {
        let (columns, channels) = (&self.columns, self.channels);
        if self.stride.is_some() {
            let out = out.as_chunks_mut::<{ fir::SLACK }>().0;
            return dispatch!(token, simd => fir::filter_row(simd, line, channels, &columns[0].weights, out));
        }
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

    /// Moves the outputs to the start of their row's sums.
    fn pick(&self, sums: &mut [f32]) {
        fn pixels<const C: usize>(sums: &mut [f32], count: usize, stride: usize) {
            let pixels = sums.as_chunks_mut::<C>().0;
            (0..count).for_each(|x| pixels[x] = pixels[x * stride]);
        }
        if let Some(stride) = self.stride {
            [pixels::<1>, pixels::<2>, pixels::<3>, pixels::<4>][self.channels - 1](sums, self.columns.len(), stride);
        }
    }
}

fn reach(terms: &[Terms]) -> Range<i64> {
    terms[0].first..terms.iter().map(Terms::end).fold(i64::MIN, i64::max)
}

fn add_line(token: Token, line: &[f32], weight: f32, sums: &mut [f32]) {
    dispatch!(token, simd => for (sum, value) in sums.iter_mut().zip(line) {
        *sum = value.mul_add(weight, *sum);
    });
}

pub fn layer<T: Scalar>(host: &HostCall<'_>, step: PyramidTerms) {
    let (call, token): (&WindowCall<'_>, _) = (host, Token::current());
    let (size, channels, taps) = (call.size, call.channels, &(0..call.x.window).map(host.taps::<f32>(0)).gather()[..]);
    assert!(call.element_bytes == size_of::<T>() && call.dst.row_bytes == size.width * channels * size_of::<T>());
    let constant = call.border_bits.map(|bits| pod_read_unaligned::<T>(&bits.to_le_bytes()[..size_of::<T>()]));
    let store = if call.keep_alpha { Store::KeepAlpha { pixel_bytes: 4 * size_of::<T>() } } else { Store::Plain };
    let (bands, PyramidTerms { scale, rounder, .. }) = (size.height.div_ceil(TASK_ROWS), step);
    let cost = (size.width * size.height * channels).saturating_mul(4 * taps.len());
    cpu::share(bands * size.width.div_ceil(STRIP), cost, &|tasks| {
        let [mut line, mut lines] = <[Buffer; 2]>::default();
        for task in tasks {
            let (left, top) = (task / bands * STRIP, task % bands * TASK_ROWS);
            let weigh = |axis, outputs: Range<usize>| outputs.map(|i| Terms::new(step, axis, taps, i)).gather();
            let across = Across::new(weigh(&call.x, left..size.width.min(left + STRIP)), channels);
            let rows = weigh(&call.y, top..size.height.min(top + TASK_ROWS));
            let (count, pitch) = (across.columns.len() * channels, across.sums());

            let (line, lines) = (line.first(across.line_length()), lines.first(reach(&rows).count() * pitch));
            for (y, out) in reach(&rows).zip(lines.chunks_exact_mut(pitch)) {
                // SAFETY: the border's index is a row of the source, whose elements have `T`'s size.
                let source = call
                    .border
                    .index(y, call.y.size)
                    .map(|y| unsafe { slice::from_raw_parts(call.src.row(y).cast::<T>(), call.x.size * channels) });
                across.load(call, token, source, &constant, line);
                across.filter(token, line, out);
            }

            let (mut sums, mut results) = (memory::filled(0.0, pitch), memory::filled(T::zeroed(), count));
            for (y, terms) in (top..).zip(&rows) {
                sums.fill(0.0);
                for (line, weight) in
                    lines.chunks_exact(pitch).skip((terms.first - rows[0].first) as usize).zip(&terms.weights)
                {
                    add_line(token, line, *weight, &mut sums);
                }
                across.pick(&mut sums);
                map_row(token, &sums, &mut results, move |sum| finished::<T>(sum * scale, rounder));
                // SAFETY: the assertion keeps it within the output, and this part belongs to this task alone.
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
