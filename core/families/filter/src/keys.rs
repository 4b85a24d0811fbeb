//! Elements as integers that are in the same order, for extremes and medians on the CPU.

use oxpp_base::ElementType;
use oxpp_base::simd::Token;
use oxpp_base::simd::store::Buffer;
use oxpp_loops::window::fold::Lane;
use oxpp_loops::window::lanewise::map_row;
use oxpp_loops::window::{Block, Load};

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

/// The bits of a word that make signed integers compare as unsigned ones.
pub fn sign_flip(element: ElementType) -> u32 {
    if element.is_integer() && element.is_signed() { 0x8000_8000 } else { 0 }
}

/// Whether elements are their own keys.
fn is_plain<K>(flip: u32) -> bool {
    size_of::<K>() < 4 && flip == 0
}

/// `load`, unless it would change nothing.
pub fn keys_by<K>(flip: u32, load: &(impl Fn(Token, &[u8], &mut [K]) + Sync)) -> Load<'_, K> {
    if is_plain::<K>(flip) { Load::Copied } else { Load::Converted(load) }
}

/// Stores output row `r` from its keys.
pub fn store_keys<K: Key>(block: &Block<'_, K>, r: usize, flip: u32, keys: &[K], results: &mut Buffer) {
    if is_plain::<K>(flip) {
        return block.store(r, keys);
    }
    let results = results.first::<K>(block.scalars());
    map_row(block.token, keys, results, move |key| key.reordered().flipped(flip));
    block.store(r, results);
}
