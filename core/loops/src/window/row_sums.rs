//! Float sums along rows on the CPU, in the GPU's order. A short window takes its terms in turn. In a long one,
//! each sum of a run goes on from the one before, so the rows are transposed, and a vector's lanes are rows.

use std::convert::identity;

use bytemuck::{cast_slice, cast_slice_mut};
use fearless_simd::{Simd, SimdBase};
use oxpp_base::simd::blockwise::{BLOCK, from_blocks, turn};
use oxpp_base::simd::dispatch;
use oxpp_base::simd::store::{Buffer, CHUNK};

use super::block::Block;
use super::fold::{Lane, load};
use super::gpu::two_pass_part;
use super::params::RUN;
use super::rows::padded;
use super::runs::{SHARING_WINDOW, share_middle};

/// Runs whose middles are summed side by side, to hide an addition's latency.
const RUNS: usize = 4;

/// Stores the block's outputs: each window's sum of `columns`, times `scale`. Those have a padded row for each of
/// its rows.
pub fn store_sums<A: Lane>(block: &Block<'_, A>, columns: &[&[A]], scale: A, scratch: [&mut Buffer; 3]) {
    if block.call.x.window >= SHARING_WINDOW {
        return dispatch!(block.token, simd => store_transposed(simd, block, columns, scale, scratch));
    }
    let [spare, ..] = scratch;
    dispatch!(block.token, simd => for (r, row) in columns.iter().enumerate() {
        let (width, channels, scale) = (block.call.x.window, block.call.channels, scale);
        block.store_each(simd, r, spare, #[inline(always)] |first| {
            sum_in_turn(simd, &row[first..], width, channels, scale)
        });
    });
}

#[inline(always)]
fn sum_in_turn<S: Simd, A: Lane>(simd: S, row: &[A], width: usize, channels: usize, scale: A) -> [A; CHUNK] {
    let (lanes, mut results) = (A::Vector::<S>::LEN, [A::default(); CHUNK]);
    let group = CHUNK.min(8 * lanes);
    for (first, results) in (0..).step_by(group).zip(results.chunks_exact_mut(group)) {
        let mut sums = [A::Vector::<S>::splat(simd, A::default()); 8];
        for column in 0..width {
            for (sum, terms) in sums.iter_mut().zip(row[first + column * channels..][..group].chunks_exact(lanes)) {
                *sum += A::Vector::<S>::from_slice(simd, terms);
            }
        }
        for (sum, results) in sums.iter().zip(results.chunks_exact_mut(lanes)) {
            (*sum * scale).store_slice(results);
        }
    }
    results
}

#[inline(always)]
fn store_transposed<S: Simd, A: Lane>(
    simd: S,
    block: &Block<'_, A>,
    columns: &[&[A]],
    scale: A,
    [terms, sums, results]: [&mut Buffer; 3],
) {
    let (lanes, side, channels) = (A::Vector::<S>::LEN, BLOCK / size_of::<A>(), block.call.channels);
    let (count, halo) = (block.scalars(), (block.call.x.window - 1) * channels);
    let (length, pitch) = (count.next_multiple_of(RUNS * RUN * channels), padded::<A>(count) | (64 / size_of::<A>()));
    let (terms, sums) = (terms.first::<A>((length + halo + side) * lanes), sums.first::<A>(length * lanes));
    let results = results.first::<A>(lanes * pitch);
    for top in (0..block.count).step_by(lanes) {
        let reach = (count + halo).next_multiple_of(side);
        let rows: [&[[u8; BLOCK]]; RUN] =
            std::array::from_fn(|r| cast_slice(&columns[(top + r).min(block.count - 1)][..reach]));
        for (x, terms) in terms[..reach * lanes].chunks_exact_mut(side * lanes).enumerate() {
            let mut square = [S::u8s::splat(simd, 0); BLOCK];
            for (i, vector) in square[..side].iter_mut().enumerate() {
                *vector = from_blocks(
                    simd,
                    #[inline(always)]
                    |b| rows[b * side + i][x],
                );
            }
            turn_lanes::<S, A>(&mut square);
            for (vector, to) in square.iter().zip(terms.chunks_exact_mut(lanes)) {
                vector.store_slice(cast_slice_mut(to));
            }
        }

        sum_windows(simd, terms, block.call.x.window, channels, sums);

        for (x, sums) in sums[..count.next_multiple_of(side) * lanes].chunks_exact(side * lanes).enumerate() {
            let mut square = [S::u8s::splat(simd, 0); BLOCK];
            for (vector, sums) in square.iter_mut().zip(sums.chunks_exact(lanes)) {
                let scaled = A::Vector::<S>::from_slice(simd, sums) * scale;
                *vector = S::u8s::from_slice(simd, cast_slice(scaled.as_slice()));
            }
            turn_lanes::<S, A>(&mut square);
            for r in 0..lanes {
                let to: &mut [u8] = cast_slice_mut(&mut results[r * pitch + x * side..][..side]);
                to.copy_from_slice(&square[r % side].as_slice()[r / side * BLOCK..][..BLOCK]);
            }
        }
        for (r, row) in (top..block.count).zip(results.chunks_exact(pitch)) {
            block.store(r, row);
        }
    }
}

#[inline(always)]
fn turn_lanes<S: Simd, A>(square: &mut [S::u8s; BLOCK]) {
    if size_of::<A>() == 4 { turn::<S, 4>(square) } else { turn::<S, 8>(square) }
}

/// `terms` and `sums` have a vector for each scalar of a row. A long window is summed in parts, as the GPU's tiles are.
#[inline(always)]
fn sum_windows<S: Simd, A: Lane>(simd: S, terms: &[A], width: usize, channels: usize, sums: &mut [A]) {
    let (lanes, zero) = (A::Vector::<S>::LEN, A::Vector::<S>::splat(simd, A::default()));
    let (stride, part) = (channels * lanes, two_pass_part(size_of::<A>(), channels));
    for (group, sums) in sums.chunks_exact_mut(RUNS * RUN * stride).enumerate() {
        for (left, channel) in (0..width).step_by(part).flat_map(|left| (0..channels).map(move |c| (left, c))) {
            let (window, start) = (part.min(width - left), (group * RUNS * RUN + left) * stride + channel * lanes);
            let terms = &terms[start..][..(RUNS * RUN + window - 2) * stride + lanes];
            // SAFETY: `terms` was just cut to the last term of the group's last window.
            let term = identity(
                #[inline(always)]
                |j: usize| unsafe { load::<S, A, A>(simd, terms, j * stride) },
            );
            let mut keep = identity(
                #[inline(always)]
                |x: usize, sum: A::Vector<S>| {
                    let to = &mut sums[x * stride + channel * lanes..][..lanes];
                    if left == 0 { sum } else { A::Vector::<S>::from_slice(simd, to) + sum }.store_slice(to);
                },
            );
            if window < SHARING_WINDOW {
                for x in 0..RUNS * RUN {
                    let mut sum = zero;
                    for j in x..x + window {
                        sum += term(j);
                    }
                    keep(x, sum);
                }
                continue;
            }
            let mut middles = [zero; RUNS];
            for j in RUN - 1..window {
                for (run, middle) in middles.iter_mut().enumerate() {
                    *middle += term(run * RUN + j);
                }
            }
            for (run, middle) in middles.iter().enumerate() {
                share_middle::<_, RUN>(
                    window,
                    [zero, *middle],
                    #[inline(always)]
                    |j| term(run * RUN + j),
                    #[inline(always)]
                    |a, b| a + b,
                    #[inline(always)]
                    |r, sum| keep(run * RUN + r, sum),
                );
            }
        }
    }
}
