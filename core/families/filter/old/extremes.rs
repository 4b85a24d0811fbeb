//! Minima and maxima on the CPU. Twin of `morphology.cuh`. Each is a maximum, after the call's `flip`.

use bytemuck::cast_slice;

use super::Call;
use super::fold::{Lane, Larger, fold, taps, terms};
use super::lanewise::map_row;
use super::rows::{Block, Load, padded, walk};
use super::runs::combine_columns;
use super::spans::Spans;
use oxpp_base::simd::store::Buffer;
use oxpp_base::simd::{Token, dispatch};

/// An integer that has an element's bits, or a key in the same order as the elements.
pub trait Key: Lane + Ord {
    /// What no key is below.
    const LEAST: Self;

    /// That of the least finite element, which is what a mask that selects nothing gives.
    const LEAST_FINITE: Self = Self::LEAST;

    fn flipped(self, flip: u32) -> Self;

    /// Turns bits into a key and back. Signed integers hold floats.
    #[inline(always)]
    fn reordered(self) -> Self {
        self
    }

    #[inline(always)]
    fn is_nan(self) -> bool {
        false
    }
}

macro_rules! keys {
    ($($unsigned:ty),*; $($signed:ty: $float:ty),*) => {
        $(impl Key for $unsigned {
            const LEAST: Self = 0;

            #[inline(always)]
            fn flipped(self, flip: u32) -> Self {
                self ^ flip as Self
            }
        })*
        $(impl Key for $signed {
            const LEAST: Self = <$float>::NEG_INFINITY.to_bits() as Self ^ Self::MAX;
            const LEAST_FINITE: Self = Self::LEAST + 1;

            #[inline(always)]
            fn flipped(self, flip: u32) -> Self {
                self ^ ((flip as Self) << (Self::BITS - 32))
            }

            #[inline(always)]
            fn reordered(self) -> Self {
                self ^ ((self >> (Self::BITS - 1)) & Self::MAX)
            }

            #[inline(always)]
            fn is_nan(self) -> bool {
                self & Self::MAX > <$float>::INFINITY.to_bits() as Self
            }
        })*
    };
}
keys!(u8, u16; i32: f32, i64: f64);

/// Whether the call's elements are their own keys.
fn is_plain<K>(call: &Call) -> bool {
    size_of::<K>() < 4 && call.settings.flip == 0
}

/// `load`, unless it would change nothing.
pub(super) fn keys_by<K>(call: &Call, load: fn(&Call, Token, &[u8], &mut [K])) -> Load<K> {
    if is_plain::<K>(call) { Load::Copied } else { Load::Converted(load) }
}

/// Stores output row `r` from its keys.
pub(super) fn store_keys<K: Key>(block: &Block<'_, K>, r: usize, keys: &[K], results: &mut Buffer) {
    if is_plain::<K>(block.call) {
        return block.store(r, keys);
    }
    let (flip, results) = (block.call.settings.flip, results.first::<K>(block.scalars()));
    map_row(block.token, keys, results, move |key| key.reordered().flipped(flip));
    block.store(r, results);
}

fn load_keys<K: Key>(call: &Call, token: Token, from: &[u8], to: &mut [K]) {
    let flip = call.settings.flip;
    map_row(
        token,
        cast_slice(from),
        to,
        move |bits: K| if bits.is_nan() { K::LEAST } else { bits.flipped(flip).reordered() },
    );
}

/// The extreme of the window, or of the part that its mask selects.
///
/// # Safety
/// As for [`super::Filter::run`], in host memory, with elements of `K`'s size and any mask of `u8`.
pub unsafe fn maximum<K: Key>(call: &Call) {
    // SAFETY: the caller's promise.
    let selected = unsafe { taps::<u8>(call) }.map(|mask| terms(call, |x, y| (mask(x, y) != 0).then_some(())));
    let sparse = selected.filter(|terms| terms.len() < call.area());
    let cost = sparse.as_ref().map_or(1, |terms| terms.len() * size_of::<K>() / 16);
    // SAFETY: the caller's promise.
    unsafe {
        walk(call, cost, keys_by(call, load_keys::<K>), &|block, [columns, spans, keys, results, ..]| match &sparse {
            Some(terms) => (0..block.count).for_each(|r| {
                let keys = keys.first(padded::<K>(block.scalars()));
                let start = if terms.is_empty() { K::LEAST_FINITE } else { K::LEAST };
                fold::<Larger, K>(block.token, &block.rows[r..], terms, start, keys, block.scalars());
                store_keys(block, r, keys, results);
            }),
            None => {
                let (rows, flip) = (combine_columns::<Larger, K>(block, K::LEAST, columns), call.settings.flip);
                let mut spans = Spans::new::<Larger, K>(block, spans);
                dispatch!(block.token, simd => for (r, row) in rows.iter().enumerate() {
                    let (keys_from, flip) = (spans.of_row::<_, Larger>(simd, row), flip);
                    block.store_each(simd, r, results, #[inline(always)] |first| {
                        let mut keys = keys_from(first);
                        for key in &mut keys {
                            *key = key.reordered().flipped(flip);
                        }
                        keys
                    });
                });
            }
        });
    }
}
