//! Sums and extremes of rectangles on the CPU, one axis at a time. Twin of `runs.cuh`.

use std::ops;

use fearless_simd::{Simd, SimdBase};
use oxpp_base::os::memory::Gather;
use oxpp_base::simd::dispatch;
use oxpp_base::simd::store::Buffer;

use super::fold::{Lane, Step, Term, fold, load};
use super::params::RUN;
use super::rows::{Block, padded};

/// Shorter windows than this do not all share a middle.
const SHARING_WINDOW: usize = RUN - 1;

/// Each window of a run is a suffix of its first terms, a middle that all share, and a prefix of its last.
#[inline(always)]
fn share_middle<V: Copy>(
    window: usize,
    identity: V,
    term: impl Fn(usize) -> V,
    join: impl Fn(V, V) -> V,
    mut keep: impl FnMut(usize, V),
) {
    let mut suffixes = [identity; RUN];
    for r in (0..RUN - 1).rev() {
        suffixes[r] = join(suffixes[r + 1], term(r));
    }
    let mut middle = identity;
    for j in RUN - 1..window {
        middle = join(middle, term(j));
    }
    keep(0, join(suffixes[0], middle));
    for (r, suffix) in suffixes.into_iter().enumerate().skip(1) {
        middle = join(middle, term(window + r - 1));
        keep(r, join(suffix, middle));
    }
}

/// The results of a block's columns, halo and all, in a padded row for each output row.
pub fn combine_columns<'a, F: Step, A: Lane>(block: &Block<'_, A>, identity: A, out: &'a mut Buffer) -> Vec<&'a [A]> {
    let call = block.call;
    let count = (block.width + call.x.window - 1) * call.channels;
    let pitch = padded::<A>(count + RUN * call.channels) | (64 / size_of::<A>());
    let out = out.first::<A>(RUN * pitch);
    if call.y.window < SHARING_WINDOW {
        let terms: Vec<_> = (0..call.y.window).map(|row| Term { row, offset: 0, tap: () }).gather();
        for (r, out) in out.chunks_exact_mut(pitch).take(block.count).enumerate() {
            fold::<F, A>(block.token, &block.rows[r..], &terms, identity, out, count);
        }
    } else {
        dispatch!(block.token, simd => share_columns::<_, F, A>(simd, block.rows, identity, out, count));
    }
    out.chunks_exact(pitch).take(block.count).collect()
}

#[inline(always)]
fn share_columns<S: Simd, F: Step, A: Lane>(simd: S, rows: &[&[A]], identity: A, out: &mut [A], count: usize) {
    let (lanes, pitch) = (A::Vector::<S>::LEN, out.len() / RUN);
    let (length, identity) = (count.next_multiple_of(lanes), A::Vector::<S>::splat(simd, identity));
    assert!(length <= pitch && rows.len() >= RUN + SHARING_WINDOW - 1 && rows.iter().all(|row| length <= row.len()));
    for x in (0..length).step_by(lanes) {
        share_middle(
            rows.len() + 1 - RUN,
            identity,
            // SAFETY: a run's windows cover exactly these rows, and the assertion covers their length.
            #[inline(always)]
            |j| unsafe { load::<S, A, A>(simd, rows.get_unchecked(j), x) },
            #[inline(always)]
            |a, b| F::take(a, b),
            // SAFETY: `out` has a row for each window of the run, and the assertion covers their length.
            #[inline(always)]
            |r, result| result.store_slice(unsafe { out.get_unchecked_mut(r * pitch + x..r * pitch + x + lanes) }),
        );
    }
}

/// A row's float sums, in the GPU's order.
pub fn sum_row<'a, A: Lane + ops::Add<Output = A>>(
    block: &Block<'_, A>,
    row: &[A],
    scratch: &'a mut Buffer,
) -> &'a [A] {
    let (token, width, channels, count) = (block.token, block.call.x.window, block.call.channels, block.scalars());
    let (zero, out) = (A::default(), scratch.first::<A>(padded::<A>(count + RUN * channels)));
    if width < SHARING_WINDOW {
        let terms: Vec<_> = (0..width).map(|place| Term { row: 0, offset: place * channels, tap: () }).gather();
        fold::<super::fold::Add, A>(token, &[row], &terms, zero, out, count);
        return out;
    }
    let part = super::gpu::two_pass_part(size_of::<A>(), channels);
    for left in (0..width).step_by(part) {
        let window = part.min(width - left);
        for first in (0..count).step_by(RUN * channels).flat_map(|first| first..first + channels) {
            let (row, out) = (&row[first + left * channels..], &mut out[first..]);
            let mut keep = |r: usize, sum: A| out[r * channels] = if left == 0 { sum } else { out[r * channels] + sum };
            if window < SHARING_WINDOW {
                (0..RUN).for_each(|r| keep(r, (r..r + window).fold(zero, |sum, j| sum + row[j * channels])));
            } else {
                share_middle(window, zero, |j| row[j * channels], |a, b| a + b, keep);
            }
        }
    }
    out
}
