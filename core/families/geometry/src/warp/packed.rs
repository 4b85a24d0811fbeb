//! Interpolates the pixels whose windows lie inside the source. A row of a window is one load or a few, and the
//! arithmetic is then across the run. Its results are those of `sampler`.

use std::any::TypeId;

use fearless_simd::{Bytes, Simd, SimdBase, SimdCvtFloat, SimdCvtTruncate, SimdFloat};
use oxpp_base::Plane;
use oxpp_base::simd::blockwise::{BLOCK, turn};
use oxpp_base::simd::picks::{load_pieces, load_word_fours, load_word_pairs};
use oxpp_base::simd::reorder::{close_up, store_first};
use oxpp_base::simd::{Token, dispatch};
use oxpp_loops::sample::{Sample, byte_sums, times_plus};

use super::positions::RUN;
use super::taps::Taps;

#[inline(always)]
fn is<T: 'static, Other: 'static>() -> bool {
    TypeId::of::<T>() == TypeId::of::<Other>()
}

/// Whether it takes these scalars.
#[inline(always)]
pub fn suits<T: Sample>() -> bool {
    is::<T, u8>() || is::<T, u16>() || is::<T, i16>() || is::<T, f32>()
}

/// What it loads for a row of a window that has this many bytes.
pub const fn loaded(bytes: usize) -> usize {
    if bytes <= 4 {
        4
    } else if bytes <= 8 {
        8
    } else {
        bytes.next_multiple_of(BLOCK)
    }
}

/// Makes the inner pixels. Whole vectors of them go to `image`, if there is one, and have their bits returned. The
/// others go to `pixels`.
///
/// # Safety
/// `src` must be readable pixels that it [`suits`], and the taps placed for what is [`loaded`] of `TAPS` of them.
/// The run's sampled pixels must be writable at `image`, and all of them at `pixels`.
#[inline(always)]
pub unsafe fn interpolate<T: Sample, const C: usize, const TAPS: usize>(
    token: Token,
    src: &Plane,
    taps: &Taps,
    image: Option<*mut [T; C]>,
    pixels: *mut [T; C],
) -> u64 {
    // SAFETY: the caller's promises are passed on.
    dispatch!(token, simd => unsafe { at_level::<_, T, C, TAPS>(simd, src, taps, image, pixels) })
}

/// # Safety
/// As for [`interpolate`].
#[inline(always)]
unsafe fn at_level<S: Simd, T: Sample, const C: usize, const TAPS: usize>(
    simd: S,
    &Plane { data, step, .. }: &Plane,
    taps: &Taps,
    image: Option<*mut [T; C]>,
    pixels: *mut [T; C],
) -> u64 {
    let (lanes, mut written) = (S::f32s::LEN, 0);
    for first in (0..RUN / lanes).map(|vector| vector * lanes) {
        let bits = (u64::MAX >> (RUN - lanes)) << first;
        if taps.inner & bits == 0 {
            continue;
        }
        let offsets = &taps.offsets[first..][..lanes];
        let totals = sum_window::<S, T, C>(
            #[inline(always)]
            |fused| {
                let mut totals = [S::f32s::splat(simd, 0.0); C];
                for j in 0..TAPS {
                    let row = data.wrapping_offset(j as isize * step);
                    // SAFETY: what is loaded of each row of a window is readable at every offset.
                    let sums = unsafe { sum_row::<S, T, C, TAPS>(simd, fused, row, offsets, &taps.weights[0], first) };
                    let weight = S::f32s::from_slice(simd, &taps.weights[1][j][first..][..lanes]);
                    for c in 0..C {
                        totals[c] =
                            if j == 0 { weight * sums[c] } else { times_plus::<S>(fused, weight, sums[c], totals[c]) };
                    }
                }
                totals
            },
        );
        let whole = image.filter(|_| taps.inner & bits == bits);
        written |= if whole.is_some() { bits } else { 0 };
        // SAFETY: the image has room for these pixels if all are sampled, and `pixels` has for any.
        unsafe { store::<S, T, C, TAPS>(simd, totals, whole.unwrap_or(pixels).add(first).cast()) };
    }
    written
}

#[inline(always)]
fn sum_window<S: Simd, T: Sample, const C: usize>(make: impl Fn(bool) -> [S::f32s; C]) -> [S::f32s; C] {
    if const { size_of::<T>() == 1 } { byte_sums::<S, C>(make) } else { make(true) }
}

/// Each channel's sum along the row of taps at each offset. Their weights are from pixel `first` of the run on.
///
/// # Safety
/// What is [`loaded`] must be readable at each offset from `row`.
#[inline(always)]
unsafe fn sum_row<S: Simd, T: Sample, const C: usize, const TAPS: usize>(
    simd: S,
    fused: bool,
    row: *const u8,
    offsets: &[i32],
    weights: &[[f32; RUN]; 6],
    first: usize,
) -> [S::f32s; C] {
    let (bytes, mut sums) = (const { loaded(TAPS * size_of::<[T; C]>()) }, [S::f32s::splat(simd, 0.0); C]);
    let mut words = [S::u32s::splat(simd, 0); 4];
    // Written out, so that every index is a constant.
    macro_rules! add_words {
        ($($word:literal)*) => {$(
            if const { 4 * $word < TAPS * size_of::<[T; C]>() } {
                if const { 4 * $word % BLOCK == 0 } {
                    // SAFETY: this block is among those that are loaded.
                    words = unsafe { load_words(simd, row.wrapping_add(4 * $word), offsets, bytes) };
                }
                add_word::<S, T, C, TAPS>(simd, fused, $word, words[$word % 4], weights, first, &mut sums);
            }
        )*};
    }
    add_words!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23);
    sums
}

/// Adds the scalars in word `index` of each row of taps.
#[inline(always)]
fn add_word<S: Simd, T: Sample, const C: usize, const TAPS: usize>(
    simd: S,
    fused: bool,
    index: usize,
    words: S::u32s,
    weights: &[[f32; RUN]; 6],
    first: usize,
    sums: &mut [S::f32s; C],
) {
    for i in 0..4 / size_of::<T>() {
        let scalar = 4 * index / size_of::<T>() + i;
        let (tap, c) = (scalar / C, scalar % C);
        if tap < TAPS {
            let weight = S::f32s::from_slice(simd, &weights[tap][first..][..S::f32s::LEN]);
            let value = value::<S, T>(words, (i * size_of::<T>()) as u32);
            sums[c] = if tap == 0 { weight * value } else { times_plus::<S>(fused, weight, value, sums[c]) };
        }
    }
}

/// A vector for each word of the 4, 8 or 16 `bytes` at each offset. More than that count as 16.
///
/// # Safety
/// They must be readable.
#[inline(always)]
unsafe fn load_words<S: Simd>(simd: S, row: *const u8, offsets: &[i32], bytes: usize) -> [S::u32s; 4] {
    let at = |i: usize| row.wrapping_offset(offsets[i] as isize);
    // SAFETY: each piece has the bytes that are readable at an offset.
    unsafe {
        if bytes == 4 {
            return [S::u32s::from_bytes(load_pieces::<S, 4>(simd, at)); 4];
        }
        if bytes == 8 {
            let [low, high] = load_word_pairs(simd, at);
            return [low, high, low, high];
        }
        load_word_fours(simd, at)
    }
}

/// The scalar at this byte of each word.
#[inline(always)]
fn value<S: Simd, T: Sample>(words: S::u32s, byte: u32) -> S::f32s {
    let bits = 8 * size_of::<T>().min(4) as u32;
    if is::<T, f32>() {
        words.bitcast()
    } else if is::<T, i16>() {
        S::f32s::float_from((words << (16 - 8 * byte)).bitcast::<S::i32s>() >> 16)
    } else {
        S::f32s::float_from(((words >> (8 * byte)) & (u32::MAX >> (32 - bits))).bitcast::<S::i32s>())
    }
}

/// The bits of each sum's scalar.
#[inline(always)]
fn finish<S: Simd, T: Sample, const TAPS: usize>(simd: S, sums: S::f32s) -> S::u32s {
    if is::<T, f32>() {
        return sums.bitcast();
    }
    if is::<T, i16>() {
        let raised = sums + S::f32s::splat(simd, 0.5).copysign(sums);
        return (S::i32s::truncate_from(raised.max(-32768.0).min(32767.0)) & 0xffff).bitcast();
    }
    // Two taps have no negative weight, so they never saturate.
    let (raised, most) = (sums + 0.5, if is::<T, u8>() { 255.0 } else { 65535.0 });
    S::i32s::truncate_from(if TAPS == 2 { raised } else { raised.max(0.0).min(most) }).bitcast()
}

/// # Safety
/// A pixel for each lane must be writable.
#[inline(always)]
unsafe fn store<S: Simd, T: Sample, const C: usize, const TAPS: usize>(simd: S, sums: [S::f32s; C], to: *mut u8) {
    let (pixel, mut words) = (size_of::<[T; C]>(), [S::u8s::splat(simd, 0); BLOCK]);
    for (c, &sum) in sums.iter().enumerate() {
        let byte = c * size_of::<T>();
        words[byte / 4 % 4] |= (finish::<S, T, TAPS>(simd, sum) << (byte as u32 % 4 * 8)).to_bytes();
    }
    if pixel <= 4 {
        let bytes = match pixel {
            1 => close_up::<S, 1>(simd, words[0]),
            2 => close_up::<S, 2>(simd, words[0]),
            3 => close_up::<S, 3>(simd, words[0]),
            _ => words[0],
        };
        // SAFETY: these are the lanes' pixels.
        return unsafe {
            match pixel * S::f32s::LEN {
                // One masked store is quicker than two plain ones.
                count @ 48 => store_first::<S>(bytes, count, to),
                count => to.copy_from_nonoverlapping(bytes.as_slice().as_ptr(), count),
            }
        };
    }
    turn::<S, 4>(&mut words);
    for lane in 0..S::f32s::LEN {
        // SAFETY: it is the lane's pixel, which starts a block.
        unsafe {
            to.add(lane * pixel)
                .copy_from_nonoverlapping(words[lane % 4].as_slice()[lane / 4 * BLOCK..].as_ptr(), pixel)
        };
    }
}

#[cfg(test)]
mod tests;
