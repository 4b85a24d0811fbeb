//! The taps along a row of bytes, picked out two at a time for each output scalar.

use std::ops::Range;

use bytemuck::Pod;
use fearless_simd::{Simd, SimdBase};
use oxpp_base::os::memory;
use oxpp_base::simd::Token;
use oxpp_base::simd::picks::{self, Picks};
use oxpp_base::simd::reorder::{pack_in_order, store_first};
use oxpp_base::simd::store::Buffer;

use super::axis::TapTable;
use crate::resize_as::OPENCV_PRECISION;

/// Its lists go by vector of output scalars, then by pair of taps, then by lane. The last vector is padded.
pub struct TapPairs {
    /// The level that it is for.
    pub token: Token,
    /// Scalars in an output row.
    pub outputs: usize,
    /// Pairs of taps for each.
    pub pairs: usize,
    pub picks: Picks,
    pub weights: Buffer,
}

impl TapPairs {
    /// For a source of `width` pixels, whose edge repeats. `weigh` gives an output's weights from the table's: at
    /// least `each` values, which are listed as the pairs are.
    pub fn new<W: Pod, const N: usize>(
        columns: &TapTable,
        width: usize,
        channels: usize,
        each: usize,
        weigh: impl Fn(&[f32]) -> [W; N],
    ) -> Self {
        let (token, outputs, pairs) = (Token::current(), columns.spans.len() * channels, columns.taps.div_ceil(2));
        let (lanes, mut weights) = (picks::lanes(token), Buffer::default());
        let padded = outputs.next_multiple_of(lanes);
        let (mut offsets, listed) = (memory::filled([0; 2], padded * pairs), weights.first::<W>(padded * each));
        let place =
            |x: usize, entry: usize, entries: usize| (x & !(lanes - 1)) * entries + entry * lanes + (x & (lanes - 1));
        for (output, span) in columns.spans.iter().enumerate() {
            let scalars = output * channels..(output + 1) * channels;
            for pair in 0..pairs {
                let pixel = |tap: usize| (span.first + tap.min(columns.taps - 1) as isize).clamp(0, width as isize - 1);
                let firsts = [2 * pair, 2 * pair + 1].map(|tap| pixel(tap) as usize * channels);
                for (channel, x) in scalars.clone().enumerate() {
                    offsets[place(x, pair, pairs)] = firsts.map(|first| (first + channel) as u32);
                }
            }
            for (entry, weight) in weigh(columns.weights(output)).into_iter().enumerate().take(each) {
                scalars.clone().for_each(|x| listed[place(x, entry, each)] = weight);
            }
        }
        for (x, pair) in (outputs..padded).flat_map(|x| (0..pairs).map(move |pair| (x, pair))) {
            offsets[place(x, pair, pairs)] = offsets[place(outputs - 1, pair, pairs)];
        }
        Self { token, outputs, pairs, picks: Picks::new(token, &offsets, width * channels), weights }
    }
}

/// Weights that OpenCV's fixed point holds exactly, as its integers. Those that are missing are zero.
#[inline(always)]
pub fn in_pairs<const PAIRS: usize>(weights: &[f32]) -> [[i16; 2]; PAIRS] {
    // This sum has the integer in its last bits.
    let whole = |weight: &f32| (weight + (3 << (22 - OPENCV_PRECISION)) as f32).to_bits() as i16;
    std::array::from_fn(|pair| [0, 1].map(|i| weights.get(2 * pair + i).map_or(0, whole)))
}

/// Vector `index` of a list.
///
/// # Safety
/// The list must hold it.
#[inline(always)]
pub unsafe fn vector_at<S: Simd, V: SimdBase<S>>(simd: S, list: &[V::Element], index: usize) -> V {
    // SAFETY: the list holds the vector.
    V::from_slice(simd, unsafe { list.get_unchecked(index * V::LEN..(index + 1) * V::LEN) })
}

/// Saturates these `scalars` of a row to bytes, from `to` on. They start on a vector, and `make` gives each of the
/// row's vectors that they reach.
///
/// # Safety
/// As many bytes must be writable at `to`.
#[inline(always)]
pub unsafe fn store_bytes<S: Simd>(simd: S, scalars: Range<usize>, to: *mut u8, make: impl Fn(usize) -> S::i32s) {
    let (width, lanes, count) = (S::u8s::LEN, S::i32s::LEN, scalars.len());
    let (mut vector, mut done) = (scalars.start / lanes, 0);
    while done + width <= count {
        let bytes = pack_in_order(simd, [make(vector), make(vector + 1), make(vector + 2), make(vector + 3)]);
        // SAFETY: the vector ends within the writable bytes.
        unsafe { to.add(done).copy_from_nonoverlapping(bytes.as_slice().as_ptr(), width) };
        (vector, done) = (vector + 4, done + width);
    }
    while done < count {
        let sums = make(vector);
        // SAFETY: these end within the writable bytes.
        unsafe { store_first::<S>(pack_in_order(simd, [sums; 4]), lanes.min(count - done), to.add(done)) };
        (vector, done) = (vector + 1, done + lanes);
    }
}
