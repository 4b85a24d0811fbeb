//! Drops every second pixel of a row, or interleaves two rows, at any size of pixel.

use bytemuck::{Pod, cast_slice, cast_slice_mut};
use fearless_simd::{Simd, SimdBase};
use oxpp_base::simd::blockwise::BLOCK;
use oxpp_base::simd::reorder::store_first;
use oxpp_base::simd::store::CACHE_LINE;
use oxpp_base::simd::{Token, dispatch, picks};

/// Bytes that may be loaded after a row's last pixel.
pub const SPARE: usize = 2 * CACHE_LINE;

/// How each vector of a result is picked from a vector of each of two rows.
pub struct Weave {
    token: Token,
    interleaves: bool,
    channels: usize,
    order: [u8; CACHE_LINE],
    /// The bytes that a vector moves on by in those rows, and in the result. They are zero if vectors do not serve.
    strides: [usize; 2],
}

impl Weave {
    /// For pixels of `channels` scalars of type `T`.
    pub fn new<T>(interleaves: bool, channels: usize) -> Self {
        let (token, pixel) = (Token::current(), channels * size_of::<T>());
        // SSE2 has no byte shuffle.
        let width = Some(4 * picks::lanes(token)).filter(|&width| width > BLOCK || !cfg!(target_arch = "x86_64"));
        let width = width.unwrap_or(0);
        let order = std::array::from_fn(|i| match (i / pixel, i % pixel) {
            (at, byte) if interleaves => (at % 2 * width + at / 2 * pixel + byte) as u8,
            (at, byte) => (2 * at * pixel + byte) as u8,
        });
        let smaller = width / (pixel << usize::from(interleaves)) * pixel;
        let strides = if interleaves { [smaller, 2 * smaller] } else { [2 * smaller, smaller] };
        Self { token, interleaves, channels, order, strides }
    }

    /// Fills `to` with the even pixels of `row`, which has [`SPARE`] bytes after them.
    pub fn evens<T: Pod>(&self, row: &[T], to: &mut [T]) {
        self.run([row, &row[4 * picks::lanes(self.token) / size_of::<T>()..]], to);
    }

    /// Fills `to` with a pixel of each of the `rows` in turn. Each has [`SPARE`] bytes after them.
    pub fn run<T: Pod>(&self, rows: [&[T]; 2], to: &mut [T]) {
        if self.strides[0] > 0 {
            return self.in_vectors(rows.map(cast_slice), cast_slice_mut(to));
        }
        let singly = [Self::singly::<T, 1>, Self::singly::<T, 2>, Self::singly::<T, 3>, Self::singly::<T, 4>];
        singly[self.channels - 1](self, rows, to);
    }

    fn singly<T: Pod, const C: usize>(&self, rows: [&[T]; 2], to: &mut [T]) {
        let ([first, second], to) = (rows.map(|row| row.as_chunks::<C>().0), to.as_chunks_mut::<C>().0);
        if self.interleaves {
            for (to, (first, second)) in to.as_chunks_mut().0.iter_mut().zip(first.iter().zip(second)) {
                *to = [*first, *second];
            }
        } else {
            to.iter_mut().zip(first.as_chunks::<2>().0).for_each(|(to, pair)| *to = pair[0]);
        }
    }

    fn in_vectors(&self, rows: [&[u8]; 2], to: &mut [u8]) {
        #[inline(always)]
        fn at_level<S: Simd>(simd: S, weave: &Weave, [first, second]: [&[u8]; 2], to: &mut [u8]) {
            let (width, [taken, given]) = (S::u8s::LEN, weave.strides);
            let (order, mut from, mut done) = (S::u8s::from_slice(simd, &weave.order[..width]), 0, 0);
            while done < to.len() {
                let woven = S::u8s::from_slice(simd, &first[from..from + width])
                    .concat_swizzle_dyn(S::u8s::from_slice(simd, &second[from..from + width]), order);
                // The next store overwrites a vector's spare bytes.
                match to.get_mut(done..done + width) {
                    Some(whole) => woven.store_slice(whole),
                    // SAFETY: these are the row's last bytes, and fewer than a vector has.
                    None => unsafe { store_first::<S>(woven, to.len() - done, to[done..].as_mut_ptr()) },
                }
                (from, done) = (from + taken, done + given);
            }
        }
        dispatch!(self.token, simd => at_level(simd, self, rows, to));
    }
}
