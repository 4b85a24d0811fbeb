//! Makes one scale's images from those before, on the CPU.

use fearless_simd::f32x16;
use fearless_simd::prelude::*;
use oxpp_base::numeric::Scalar;
use oxpp_base::os::memory::{self, Gather};
use oxpp_base::simd::{Token, dispatch};
use oxpp_base::{Border, cpu};
use oxpp_loops::reduce::{host_row, host_row_mut};

use super::call::Images;
use super::scales::Shrink;

/// Elements that are filtered together, in registers.
const RUN: usize = 48;

fn mirror(i: isize, size: usize) -> usize {
    Border::Reflect.index(i as i64, size).expect("only a constant border has no index")
}

/// # Safety
/// `dst` must be writable, and nothing else may use it meanwhile.
pub unsafe fn shrink<T: Scalar>(src: &Images<'_>, dst: &Images<'_>, filter: Shrink) {
    let (token, channels, factor, reach) = (Token::current(), src.channels, filter.factor(), filter.taps() / 2);
    let taps = filter.taps();
    let (elements, padded) = (src.size.width * channels, src.size.width + reach + taps);
    let weights: Vec<f32> = (0..taps).map(|k| filter.tap(k)).gather();
    cpu::share(2 * dst.size.height, 2 * dst.size.height * elements * taps, &|rows| {
        let mut columns = memory::filled(0.0, padded * channels + RUN);
        let (mut filtered, mut inputs) =
            (memory::filled([0.0; RUN], elements.div_ceil(RUN) + 1), memory::filled(&[][..], taps));
        for (image, y) in rows.map(|row| (row / dst.size.height, row % dst.size.height)) {
            for (k, input) in inputs.iter_mut().enumerate() {
                *input = host_row::<T>(
                    &src.views[image],
                    mirror((y * factor + k) as isize - reach as isize, src.size.height),
                );
            }
            dispatch!(token, simd => filter_columns(simd, &inputs, &weights, &mut columns[reach * channels..][..elements]));
            for x in (0..reach).chain(reach + src.size.width..padded) {
                let from = (reach + mirror(x as isize - reach as isize, src.size.width)) * channels;
                columns.copy_within(from..from + channels, x * channels);
            }
            // SAFETY: the image is writable, and this row is this task's alone.
            let outputs = unsafe { host_row_mut::<f32>(&dst.views[image].plane(), y) };
            dispatch!(token, simd => {
                // Filtering every pixel in whole vectors is faster than picking the ones that are kept first.
                let runs = (((dst.size.width - 1) * factor + 1) * channels).div_ceil(RUN);
                for (run, sums) in filtered[..runs].iter_mut().enumerate() {
                    weighted_sum(simd, &weights, #[inline(always)] |k| &columns[run * RUN + k * channels..], sums);
                }
                keep_every(factor, channels, filtered.as_flattened(), outputs);
                let divisor = filter.divisor();
                outputs.iter_mut().for_each(|output| *output /= divisor);
            });
        }
    });
}

/// The sum of each tap's weight times the start of its `input`, in the taps' order.
#[inline(always)]
fn weighted_sum<'a, S: Simd, T: Scalar>(
    simd: S,
    weights: &[f32],
    input: impl Fn(usize) -> &'a [T],
    sums: &mut [f32; RUN],
) {
    let mut vectors = [f32x16::splat(simd, 0.0); RUN / 16];
    for (k, &weight) in weights.iter().enumerate() {
        for (sum, values) in vectors.iter_mut().zip(input(k)[..RUN].as_chunks::<16>().0) {
            *sum += f32x16::from_fn(
                simd,
                #[inline(always)]
                |lane| values[lane].cast(),
            ) * weight;
        }
    }
    for (vector, sums) in vectors.iter().zip(sums.chunks_exact_mut(16)) {
        vector.store_slice(sums);
    }
}

#[inline(always)]
fn filter_columns<S: Simd, T: Scalar>(simd: S, rows: &[&[T]], weights: &[f32], sums: &mut [f32]) {
    let Some(last) = sums.len().checked_sub(RUN) else {
        for (x, sum) in sums.iter_mut().enumerate() {
            *sum = rows.iter().zip(weights).fold(0.0, |sum, (row, weight)| sum + weight * row[x].cast::<f32>());
        }
        return;
    };
    for x in (0..last + RUN).step_by(RUN).map(|x| x.min(last)) {
        weighted_sum(
            simd,
            weights,
            #[inline(always)]
            |k| &rows[k][x..],
            sums[x..].first_chunk_mut().expect("a run is left"),
        );
    }
}

/// Copies the first of each `factor` pixels.
#[inline(always)]
fn keep_every(factor: usize, channels: usize, from: &[f32], to: &mut [f32]) {
    if (factor, channels) == (2, 1) {
        return to.iter_mut().zip(from.as_chunks::<2>().0).for_each(|(to, pair)| *to = pair[0]);
    }
    for channel in 0..channels {
        let kept = from[channel..].iter().step_by(factor * channels);
        to[channel..].iter_mut().step_by(channels).zip(kept).for_each(|(to, from)| *to = *from);
    }
}
