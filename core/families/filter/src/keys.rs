//! Elements as integers that are in the same order, for extremes and medians on the CPU.

use fearless_simd::{Bytes, Simd};
use oxpp_base::ElementType;
use oxpp_base::simd::Token;
use oxpp_base::simd::store::Buffer;
use oxpp_loops::window::fold::Lane;
use oxpp_loops::window::lanewise::map_row;
use oxpp_loops::window::squares::ROWS;
use oxpp_loops::window::{Block, Load};

/// An integer that has an element's bits, or a key in the same order as the elements.
pub trait Key: Lane + Ord {
    /// What no key is below.
    const LEAST: Self;

    /// That of the least finite element, which is what a mask that selects nothing gives.
    const LEAST_FINITE: Self = Self::LEAST;

    fn flipped(self, flip: u32) -> Self;

    /// From a vector of keys to their elements' bytes.
    fn bytes_of<S: Simd>(keys: Self::Vector<S>, flip: u32) -> S::u8s;

    /// The same for each of a square filter's rows.
    #[inline(always)]
    fn rows_of<S: Simd>([a, b, c, d]: [Self::Vector<S>; ROWS], flip: u32) -> [[S::u8s; 1]; ROWS] {
        let bytes = Self::bytes_of::<S>;
        [[bytes(a, flip)], [bytes(b, flip)], [bytes(c, flip)], [bytes(d, flip)]]
    }

    /// A vector of keys, from rows that [`keys_in_place`] gave.
    #[inline(always)]
    fn keys_of<S: Simd>(values: Self::Vector<S>, _flip: u32) -> Self::Vector<S> {
        values
    }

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

            #[inline(always)]
            fn bytes_of<S: Simd>(keys: Self::Vector<S>, flip: u32) -> S::u8s {
                (keys ^ flip as Self).to_bytes()
            }

            #[inline(always)]
            fn keys_of<S: Simd>(values: Self::Vector<S>, flip: u32) -> Self::Vector<S> {
                values ^ flip as Self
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
            fn bytes_of<S: Simd>(keys: Self::Vector<S>, flip: u32) -> S::u8s {
                (keys ^ ((keys >> (Self::BITS - 1)) & Self::MAX) ^ Self::flipped(0, flip)).to_bytes()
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

/// `load`, or `plain` if that would change nothing.
pub fn keys_by<'a, K>(
    flip: u32,
    plain: Load<'a, K>,
    load: &'a (impl Fn(Token, &[u8], &mut [K]) + Sync),
) -> Load<'a, K> {
    if is_plain::<K>(flip) { plain } else { Load::Converted(load) }
}

/// `load`, unless [`Key::keys_of`] does its work in registers.
pub fn keys_in_place<K>(load: &(impl Fn(Token, &[u8], &mut [K]) + Sync)) -> Load<'_, K> {
    keys_by(0, Load::InPlace, load)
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
