//! Minima and maxima on the CPU. Twin of `morphology.cuh`. Each is a maximum, after the call's `flip`.

use bytemuck::cast_slice;

use super::Call;
use super::fold::{Lane, Larger, fold, taps, terms};
use super::rows::{map_row, padded, walk};
use super::runs::{Windows, combine_columns, combine_row};
use crate::cpu::Token;

/// An integer that has an element's bits, or a key in the same order as the elements.
pub trait Key: Lane + Ord {
    /// What no key is below.
    const LEAST: Self;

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
    let selected = unsafe { taps::<u8>(call) }.map(|mask| terms(call, |x, y| (mask(x, y) != 0).then_some(K::LEAST)));
    let sparse = selected.filter(|terms| terms.len() < call.area());
    let (flip, cost) = (call.settings.flip, sparse.as_ref().map_or(1, |terms| terms.len() * size_of::<K>() / 16));
    // SAFETY: the caller's promise.
    unsafe {
        walk(call, cost, load_keys::<K>, &|block, [columns, keys, results, _]| {
            let (token, count) = (block.token, block.scalars());
            let mut store = |r: usize, keys: &[K]| {
                let results = results.first::<K>(count);
                map_row(token, keys, results, move |key| key.reordered().flipped(flip));
                block.store(r, results);
            };
            match &sparse {
                Some(terms) => (0..block.count).for_each(|r| {
                    let keys = keys.first(padded(count));
                    fold::<Larger, K>(token, &block.rows[r..], terms, K::LEAST, keys, count);
                    store(r, keys);
                }),
                None => {
                    for (r, row) in combine_columns::<Larger, K>(block, K::LEAST, columns).into_iter().enumerate() {
                        store(r, combine_row::<Larger, K>(Windows::of(block), row, K::LEAST, keys));
                    }
                }
            }
        });
    }
}
