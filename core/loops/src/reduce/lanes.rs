//! Folds a tile on the CPU. Each of a fixed number of lanes takes every so many elements of a row, so it
//! keeps to one channel, and its sum is the same at any vector width.

use std::mem::MaybeUninit;
use std::slice;

use fearless_simd::{Simd, SimdBase};
use oxpp_base::Element;
use oxpp_base::simd::blockwise::sum_distances;
use oxpp_base::simd::store::{CACHE_LINE, OnLines, Prefetcher};
use oxpp_base::simd::{Token, dispatch};

use super::blocks::{Block, Blocks, MOST_LANES};
use super::totals::{Constants, Field, Merge, NO_TOTALS, Totals, VECTORS};
use super::walk::{Tile, Walk};

/// A stretch of it is the choices of a round's last few elements.
static EDGES: &[u8] = [[0; MOST_LANES], [0xff; MOST_LANES]].as_flattened();

/// Smaller images are likely to be in a near cache, and are not prefetched.
const UNCACHED_BYTES: usize = 1536 << 10;

/// A reduction's CPU function.
pub type Fold = fn(Lanes<'_>) -> Totals;

/// What a reduction's CPU function is handed.
#[derive(Clone)]
pub struct Lanes<'a> {
    pub token: Token,
    pub(super) walk: &'a Walk<'a>,
    pub(super) tile: Tile,
    pub(super) constants: &'a Constants,
}

impl Lanes<'_> {
    /// In memory, alpha too.
    #[inline]
    pub fn channels(&self) -> usize {
        self.walk.channels()
    }

    /// How many of the tile's pixels count. Just after a fold, its mask is still in the cache.
    pub fn chosen_pixels(&self) -> usize {
        let (Tile { columns, rows }, channels) = (&self.tile, self.channels());
        let tile = Tile { columns: columns.start / channels..columns.end / channels, rows: rows.clone() };
        let Some(mask) = self.walk.mask() else { return tile.columns.len() * rows.len() };
        let walk = &Walk::new([mask; 2], None).expect("an image agrees with itself");
        dispatch!(self.token, simd => Lanes { token: self.token, walk, tile, constants: self.constants }.count_nonzero(simd))
    }

    #[inline(always)]
    fn count_nonzero<S: Simd>(&self, simd: S) -> usize {
        let (width, zeros, mut count) = (S::u8s::LEN, S::u8s::splat(simd, 0), S::u64s::splat(simd, 0));
        self.for_each_round(
            VECTORS * width,
            true,
            #[inline(always)]
            |bytes: &[u8], _: &[u8], chosen| {
                let mut ones = zeros;
                for first in [0, width, 2 * width] {
                    let mut bytes = S::u8s::from_slice(simd, &bytes[first..][..width]).min(S::u8s::splat(simd, 1));
                    if let Some(chosen) = chosen {
                        bytes = bytes.min(S::u8s::from_slice(simd, &chosen[first..][..width]));
                    }
                    ones += bytes;
                }
                count += sum_distances(simd, ones, zeros);
            },
        );
        count.reduce_sum() as usize
    }

    /// Folds each chosen element of both images into `N` fields, by `add`, which must be inlined.
    #[inline(always)]
    pub fn fold<A: Element, B: Element, F: Field, const N: usize>(
        self,
        merges: [Merge; N],
        add: impl Fn([F; N], A, B) -> [F; N],
    ) -> Totals {
        let is_exact = F::IS_EXACT || !merges.contains(&Merge::Sum);
        let mut lanes = [bytemuck::Zeroable::zeroed(); N];
        dispatch!(self.token, simd => {
            // Plain arrays would be split into scalars before the compiler looks for vectors.
            let mut fields = [[F::splat(simd, F::zeroed()); VECTORS]; N];
            for k in 0..N {
                fields[k] = self.start::<_, F>(simd, merges[k]);
            }
            self.for_each_round(
                F::LANES,
                is_exact,
                #[inline(always)]
                |a: &[A], b: &[B], chosen| {
                    add_vector::<_, A, B, F, N, 0>(simd, &mut fields, a, b, chosen, &add);
                    add_vector::<_, A, B, F, N, 1>(simd, &mut fields, a, b, chosen, &add);
                    add_vector::<_, A, B, F, N, 2>(simd, &mut fields, a, b, chosen, &add);
                },
            );
            for k in 0..N {
                lanes[k] = F::store(fields[k]);
            }
        });
        let mut totals = NO_TOTALS;
        for (field, merge) in merges.into_iter().enumerate().filter(|(_, merge)| !matches!(merge, Merge::Constant(_))) {
            F::total(self.token, &lanes[field], merge, &mut totals[..self.walk.channels()], field);
        }
        totals
    }

    /// Gives `visit` each round of `lanes` elements of both images. If only some count, it also gets a byte for each, which
    /// is zero for the others. `lanes` is whole pixels, and at most 192 elements. `is_exact` says that their order does
    /// not matter.
    #[inline(always)]
    pub fn for_each_round<A: Element, B: Element>(
        &self,
        lanes: usize,
        is_exact: bool,
        mut visit: impl FnMut(&[A], &[B], Option<&[u8]>),
    ) {
        assert!(self.walk.source(0).pixel().element == A::TYPE && self.walk.source(1).pixel().element == B::TYPE);
        let is_uncached = self.walk.cost() >= UNCACHED_BYTES;
        let (mut spare, mut both) = (MaybeUninit::uninit(), OnLines([0; MOST_LANES]));
        let mut blocks = Blocks::new(self.walk, &self.tile, self.token, lanes, is_exact);
        while !blocks.is_done() {
            let Block { start: [mut a, mut b], steps, mut choices, choice_step, width, height } =
                blocks.next(&mut spare);
            let (has_choices, has_two, last) = (!choices.is_null(), a != b, width - lanes);
            // The end of a row is its last whole round, less what has been taken.
            let (unchosen, edge) = (
                if has_choices { 0 } else { width / lanes * lanes },
                &EDGES[MOST_LANES - lanes + width % lanes..][..lanes],
            );
            for _ in 0..height {
                let round = |first: usize| {
                    // SAFETY: a block's rows are readable and hold these types, and no round starts after the last.
                    let (a, b) = unsafe {
                        (
                            slice::from_raw_parts(a.cast::<A>().add(first), lanes),
                            slice::from_raw_parts(b.cast::<B>().add(first), lanes),
                        )
                    };
                    if is_uncached {
                        prefetch_after(a);
                        if has_two {
                            prefetch_after(b);
                        }
                    }
                    (a, b)
                };
                let mut first = 0;
                while first < unchosen {
                    let (a, b) = round(first);
                    visit(a, b, None);
                    first += lanes;
                }
                while first < width {
                    let (a, b) = round(first.min(last));
                    let mut chosen = edge;
                    if has_choices {
                        // SAFETY: there is a choice for each element of the row.
                        chosen = unsafe { slice::from_raw_parts(choices.add(first.min(last)), lanes) };
                        if first > last {
                            for lane in 0..lanes {
                                both.0[lane] = chosen[lane] & edge[lane];
                            }
                            chosen = &both.0[..lanes];
                        }
                    }
                    visit(a, b, Some(chosen));
                    first += lanes;
                }
                (a, b, choices) =
                    (a.wrapping_offset(steps[0]), b.wrapping_offset(steps[1]), choices.wrapping_offset(choice_step));
            }
        }
    }

    #[inline(always)]
    fn start<S: Simd, F: Field>(&self, simd: S, merge: Merge) -> [F::Vector<S>; VECTORS] {
        let first = match merge {
            Merge::Sum | Merge::Peak => F::zeroed(),
            Merge::Least => F::HIGHEST,
            Merge::Greatest => F::LOWEST,
            Merge::Constant(which) if self.channels() == 1 => F::from_real(self.constants[0][usize::from(which)]),
            Merge::Constant(which) => return F::load(simd, &self.each_constant::<F>(which.into())),
        };
        [F::splat(simd, first); VECTORS]
    }

    #[inline(never)]
    fn each_constant<F: Field>(&self, which: usize) -> F::Lanes {
        let (mut lanes, constants) =
            (<F::Lanes as bytemuck::Zeroable>::zeroed(), &self.constants[..self.walk.channels()]);
        lanes
            .as_mut()
            .iter_mut()
            .zip(constants.iter().cycle())
            .for_each(|(lane, pair)| *lane = F::from_real(pair[which]));
        lanes
    }
}

/// Adds a round's elements to vector `V` of each field.
#[inline(always)]
fn add_vector<S: Simd, A: Copy, B: Copy, F: Field, const N: usize, const V: usize>(
    simd: S,
    fields: &mut [[F::Vector<S>; VECTORS]; N],
    a: &[A],
    b: &[B],
    chosen: Option<&[u8]>,
    add: &impl Fn([F; N], A, B) -> [F; N],
) {
    let width = F::LANES / VECTORS;
    let mut parts = [F::to_part(fields[0][V]); N];
    for k in 1..N {
        parts[k] = F::to_part(fields[k][V]);
    }
    for lane in 0..width {
        let (mut before, at) = ([parts[0].as_ref()[lane]; N], V * width + lane);
        for k in 1..N {
            before[k] = parts[k].as_ref()[lane];
        }
        let after = add(before, a[at], b[at]);
        for k in 0..N {
            parts[k].as_mut()[lane] = after[k];
        }
    }
    for k in 0..N {
        let after = F::from_part(simd, parts[k]);
        fields[k][V] = match chosen {
            Some(chosen) => F::choose(simd, &chosen[V * width..][..width], after, fields[k][V]),
            None => after,
        };
    }
}

/// Asks for what the row holds a while after this round.
#[inline(always)]
fn prefetch_after<T>(round: &[T]) {
    const DISTANCE: usize = 8192;
    for line in 0..size_of_val(round).div_ceil(CACHE_LINE) {
        Prefetcher::FIRST_CACHE.fetch(round.as_ptr().wrapping_byte_add(DISTANCE + line * CACHE_LINE).cast());
    }
}
