//! Sums and extremes of a rectangle's columns on the CPU. Twin of `runs.cuh`.

use fearless_simd::{Simd, SimdBase};
use oxpp_base::os::memory::Gather;
use oxpp_base::simd::dispatch;
use oxpp_base::simd::store::Buffer;

use super::block::Block;
use super::fold::{Lane, Step, Term, fold, load};
use super::params::RUN;
use super::rows::padded;

/// Shorter windows than this do not all share a middle.
pub const SHARING_WINDOW: usize = RUN - 1;
/// Where the terms' order does not matter, shorter windows share theirs in runs of this many.
const SHORT_RUN: usize = 4;
/// From this height on, middles are made first and along the rows, since their terms come from the farther caches.
const TALL_WINDOW: usize = 3 * RUN;

/// Each of a run's `N` windows is a suffix of its first terms, a middle that all share, and a prefix of its last. The
/// middle has the terms from `N - 1` to the first window's end.
#[inline(always)]
pub(super) fn share_middle<V: Copy, const N: usize>(
    window: usize,
    [identity, mut middle]: [V; 2],
    term: impl Fn(usize) -> V,
    join: impl Fn(V, V) -> V,
    mut keep: impl FnMut(usize, V),
) {
    let mut suffixes = [identity; N];
    for r in (0..N - 1).rev() {
        suffixes[r] = join(suffixes[r + 1], term(r));
    }
    keep(0, join(suffixes[0], middle));
    for (r, suffix) in suffixes.iter().enumerate().skip(1) {
        middle = join(middle, term(window + r - 1));
        keep(r, join(*suffix, middle));
    }
}

/// The results of a block's columns, halo and all, in a padded row for each output row.
pub fn combine_columns<'a, F: Step, A: Lane>(block: &Block<'_, A>, identity: A, out: &'a mut Buffer) -> Vec<&'a [A]> {
    let (call, height) = (block.call, block.call.y.window);
    let count = (block.width + call.x.window - 1) * call.channels;
    let pitch = padded::<A>(count + RUN * call.channels) | (64 / size_of::<A>());
    let out = out.first::<A>(RUN * pitch);
    let terms_from = |first| (first..height).map(|row| Term { row, offset: 0, tap: () }).gather();
    if height >= SHARING_WINDOW {
        if height >= TALL_WINDOW {
            fold::<F, A>(block.token, block.rows, &terms_from(RUN - 1), identity, &mut out[..pitch], count);
        }
        dispatch!(block.token, simd => share_columns::<_, F, A, RUN>(simd, block.rows, identity, out, count));
    } else if F::REPEATS && height >= SHORT_RUN - 1 {
        dispatch!(block.token, simd => for (run, out) in out.chunks_exact_mut(SHORT_RUN * pitch).enumerate() {
            let rows = &block.rows[run * SHORT_RUN..][..SHORT_RUN + height - 1];
            share_columns::<_, F, A, SHORT_RUN>(simd, rows, identity, out, count);
        });
    } else {
        let terms = terms_from(0);
        for (r, out) in out.chunks_exact_mut(pitch).take(block.count).enumerate() {
            fold::<F, A>(block.token, &block.rows[r..], &terms, identity, out, count);
        }
    }
    out.chunks_exact(pitch).take(block.count).collect()
}

/// `out` has `N` rows. The first starts with a tall window's middles.
#[inline(always)]
fn share_columns<S: Simd, F: Step, A: Lane, const N: usize>(
    simd: S,
    rows: &[&[A]],
    identity: A,
    out: &mut [A],
    count: usize,
) {
    let (lanes, pitch, window) = (A::Vector::<S>::LEN, out.len() / N, rows.len() + 1 - N);
    let (length, identity) = (count.next_multiple_of(lanes), A::Vector::<S>::splat(simd, identity));
    assert!(length <= pitch && rows.len() >= 2 * (N - 1) && rows.iter().all(|row| length <= row.len()));
    for x in (0..length).step_by(lanes) {
        let mut middle = identity;
        if window >= TALL_WINDOW {
            middle = SimdBase::from_slice(simd, &out[x..x + lanes]);
        } else {
            for row in &rows[N - 1..window] {
                // SAFETY: the assertion covers the rows' length.
                middle = F::take(middle, unsafe { load::<S, A, A>(simd, row, x) });
            }
        }
        share_middle::<_, N>(
            window,
            [identity, middle],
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
