//! Folds a tile on the CPU. Each of a fixed number of lanes takes every so many elements of a row, so it
//! keeps to one channel, and its sum is the same at any vector width.

use std::slice;

use fearless_simd::Simd;
use oxpp_base::Element;
use oxpp_base::simd::store::{CACHE_LINE, Prefetcher};
use oxpp_base::simd::{Token, dispatch};

use super::passes::{Passes, Spare};
use super::totals::{Constants, Field, Merge, NO_TOTALS, Totals, VECTORS};
use super::walk::{Tile, Walk};

/// Smaller images are likely to be in a near cache, and are not prefetched.
const UNCACHED_BYTES: usize = 512 << 10;

/// A reduction's CPU function.
pub type Fold = fn(Lanes<'_>) -> Totals;

/// What a reduction's CPU function is handed.
pub struct Lanes<'a> {
    pub token: Token,
    pub(super) walk: &'a Walk<'a>,
    pub(super) tile: Tile,
    pub(super) constants: &'a Constants,
}

impl Lanes<'_> {
    /// Whether neighbouring elements may be added together.
    #[inline]
    pub fn has_one_channel(&self) -> bool {
        self.walk.channels() == 1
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

    /// Gives `visit` each round of `lanes` elements of both images. If only some count, it also gets a choice for each:
    /// all ones, or zero. `lanes` is whole pixels, and at most 192 elements or 768 bytes. `is_exact` says
    /// that their order does not matter.
    #[inline(always)]
    pub fn for_each_round<A: Element, B: Element>(
        &self,
        lanes: usize,
        is_exact: bool,
        mut visit: impl FnMut(&[A], &[B], Option<&[i8]>),
    ) {
        assert!(self.walk.source(0).pixel().element == A::TYPE && self.walk.source(1).pixel().element == B::TYPE);
        let (mut spare, soon) =
            (Spare::new(), (self.walk.cost() >= UNCACHED_BYTES).then(Prefetcher::for_this_processor));
        let mut passes = Passes::new(self.walk, &self.tile, lanes, is_exact);
        while !passes.is_done() {
            let pass = passes.next(&mut spare);
            // SAFETY: a pass's rounds are readable, and hold these types.
            let round = |first: usize| unsafe {
                let (a, b) = (pass.start[0].cast::<A>().add(first), pass.start[1].cast::<B>().add(first));
                (slice::from_raw_parts(a, lanes), slice::from_raw_parts(b, lanes))
            };
            for (a, b) in (0..pass.rounds).map(|index| round(index * lanes)) {
                if let Some(soon) = soon {
                    prefetch_after(soon, a);
                    if pass.start[0] != pass.start[1] {
                        prefetch_after(soon, b);
                    }
                }
                visit(a, b, None);
            }
            for first in (0..pass.chosen_rounds).map(|index| index * lanes) {
                let (a, b) = round(pass.first_chosen + first);
                // SAFETY: there is a choice for each element of the chosen rounds.
                visit(a, b, Some(unsafe { slice::from_raw_parts(pass.choices.add(first), lanes) }));
            }
        }
    }

    #[inline(always)]
    fn start<S: Simd, F: Field>(&self, simd: S, merge: Merge) -> [F::Vector<S>; VECTORS] {
        let first = match merge {
            Merge::Sum | Merge::Peak => F::zeroed(),
            Merge::Least => F::HIGHEST,
            Merge::Greatest => F::LOWEST,
            Merge::Constant(which) if self.has_one_channel() => F::from_real(self.constants[0][usize::from(which)]),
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
    chosen: Option<&[i8]>,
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
            parts[k].as_mut()[lane] = match chosen {
                Some(chosen) => F::choose(chosen[at], after[k], before[k]),
                None => after[k],
            };
        }
    }
    for k in 0..N {
        fields[k][V] = F::from_part(simd, parts[k]);
    }
}

/// Asks for what the row holds a while after this round.
#[inline(always)]
fn prefetch_after<T>(soon: Prefetcher, round: &[T]) {
    const DISTANCE: usize = 2048;
    for line in 0..size_of_val(round).div_ceil(CACHE_LINE) {
        soon.fetch(round.as_ptr().wrapping_byte_add(DISTANCE + line * CACHE_LINE).cast());
    }
}
