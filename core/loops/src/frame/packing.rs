//! Moves components between one plane's bytes and rows of their own.
//!
//! A group is as many pixels as one component of them fills a vector. A permutation says where each byte of it
//! goes, so one body serves every packing, subsampling and element size.

use std::ops::Range;

use fearless_simd::{Simd, SimdBase, SimdSplit, u8x32};
use oxpp_base::simd::blockwise::join;
use oxpp_base::simd::permute::{NARROW, Permutation, is_wide};
use oxpp_base::simd::store::{CACHE_LINE, store_lines};
use oxpp_base::simd::{Token, dispatch};

use super::format::Format;
use super::params::Arrangement;
use super::planes::Planes;
use super::ten_bits;

/// A subsampled plane's last group is read or written as a whole vector, up to this far beyond its end.
pub const SLACK: usize = CACHE_LINE;
/// Every format repeats after this many pixels.
const PERIOD: usize = 4;

pub struct Packing {
    /// Which places of the format's order the plane holds.
    pub places: Range<usize>,
    /// The plane's elements for [`PERIOD`] pixels.
    elements: usize,
    /// The packed bytes that a shuffle touches beyond the last pixel's.
    slack: usize,
    token: Token,
    permutation: Permutation,
    shuffle: Shuffle,
}

/// From the packed bytes to the components, or back.
type Shuffle = unsafe fn(&Packing, *mut u8, &[*mut u8], usize, bool);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    Unpack,
    Pack,
}

impl Packing {
    pub fn of_planes(token: Token, frame: &Planes, direction: Direction) -> Vec<Self> {
        let packing = |plane| Self::new(token, frame.format, plane, frame.element.size(), direction);
        (0..frame.format.planes()).map(packing).collect()
    }

    fn new(token: Token, format: Format, plane: usize, element: usize, direction: Direction) -> Self {
        if format.has_ten_bits() {
            return Self::of_ten_bits(token, format.arrangement == Arrangement::Uyvp, direction);
        }
        let elements = PERIOD / format.group_of(plane).width * format.lanes(plane);
        let count = if format.planes() == 1 { format.components } else { format.lanes(plane) };
        let mut permutation = Permutation::new(token);
        let width = permutation.width;
        for i in (0..elements).filter(|_| elements != PERIOD || count > 1) {
            let (place, first) = format.element(plane, i);
            let shared =
                if direction == Direction::Unpack && place > 0 { format.subsampling().group().width } else { 1 };
            for byte in 0..shared * element {
                let (packed, apart) = (i * element + byte % element, (place - plane) * width + first * element + byte);
                for period in 0..width / element / PERIOD {
                    let (packed, apart) = (packed + period * elements * element, apart + period * PERIOD * element);
                    let (to, from) = if direction == Direction::Pack { (packed, apart) } else { (apart, packed) };
                    permutation.take(to, from);
                }
            }
        }
        let shuffle: [Shuffle; 2] = match (elements.div_ceil(PERIOD), count) {
            (1, 1) => [shuffle::<1, 1, false>, shuffle::<1, 1, true>],
            (1, 2) => [shuffle::<1, 2, false>, shuffle::<2, 1, true>],
            (2, 2) => [shuffle::<2, 2, false>, shuffle::<2, 2, true>],
            (2, 3) => [shuffle::<2, 3, false>, shuffle::<3, 2, true>],
            (3, 3) => [shuffle::<3, 3, false>, shuffle::<3, 3, true>],
            _ => [shuffle::<4, 4, false>, shuffle::<4, 4, true>],
        };
        let (slack, shuffle) = (width.saturating_sub(width * elements / PERIOD), shuffle[direction as usize]);
        Self { places: plane..plane + count, elements, slack, token, permutation, shuffle }
    }

    /// Four pixels have as many bytes as five `u16`s.
    fn of_ten_bits(token: Token, is_big_endian: bool, direction: Direction) -> Self {
        let shuffle: [Shuffle; 2] = match is_big_endian {
            true => [shuffle_bits::<true, false>, shuffle_bits::<true, true>],
            false => [shuffle_bits::<false, false>, shuffle_bits::<false, true>],
        };
        let (permutation, shuffle) = (Permutation::new(token), shuffle[direction as usize]);
        Self { places: 0..3, elements: 5, slack: ten_bits::OVERREACH, token, permutation, shuffle }
    }

    /// Whether the plane is one component at full resolution, which needs no shuffle.
    pub fn is_plain(&self) -> bool {
        self.places.len() == 1 && self.elements == PERIOD
    }

    /// The plane's bytes for `bytes` of one component.
    pub fn packed_bytes(&self, bytes: usize) -> usize {
        bytes * self.elements / PERIOD
    }

    /// The same with the slack that it needs.
    pub fn touched_bytes(&self, bytes: usize) -> usize {
        self.packed_bytes(bytes) + self.slack
    }

    /// Whether packing can store past the caches at `packed`.
    pub fn can_stream(&self, packed: *mut u8) -> bool {
        packed.addr().is_multiple_of(CACHE_LINE)
    }

    /// Moves `bytes` of each of the plane's components, which are whole cache lines, in its direction. Subsampled
    /// components give the first element of each group of pixels.
    ///
    /// # Safety
    /// The components must have those bytes, and `packed` the ones that they touch. One side must be writable, and
    /// apart from the other. `streaming` is for packing without slack, where it [can](Self::can_stream).
    #[inline(always)]
    pub unsafe fn shuffle(&self, packed: *mut u8, components: &[*mut u8], bytes: usize, streaming: bool) {
        // SAFETY: both sides have `bytes` of each component, which are this many whole lines.
        unsafe { (self.shuffle)(self, packed, components, bytes / CACHE_LINE, streaming) }
    }
}

/// # Safety
/// As for [`Packing::shuffle`], with `lines` cache lines of each component.
unsafe fn shuffle<const FROM: usize, const TO: usize, const PACK: bool>(
    packing: &Packing,
    packed: *mut u8,
    components: &[*mut u8],
    lines: usize,
    streaming: bool,
) {
    // SAFETY: the same lines of the same memory, at the token's level.
    dispatch!(packing.token, simd => unsafe {
        shuffle_at_level::<_, FROM, TO, PACK>(simd, packing, packed, components, lines, streaming)
    });
}

/// # Safety
/// As for `shuffle`. It has slack, so it is never asked to stream.
unsafe fn shuffle_bits<const BIG_ENDIAN: bool, const PACK: bool>(
    packing: &Packing,
    packed: *mut u8,
    components: &[*mut u8],
    lines: usize,
    _: bool,
) {
    // SAFETY: the components have these lines, and `packed` their bytes and the slack.
    unsafe {
        match PACK {
            true => ten_bits::pack::<BIG_ENDIAN>(packing.token, packed, components, lines),
            false => ten_bits::unpack::<BIG_ENDIAN>(packing.token, packed, components, lines),
        }
    }
}

/// Where a subsampled plane's groups overlap, the later one is written last.
///
/// # Safety
/// As for `shuffle`.
#[inline(always)]
unsafe fn shuffle_at_level<S: Simd, const FROM: usize, const TO: usize, const PACK: bool>(
    simd: S,
    packing: &Packing,
    packed: *mut u8,
    components: &[*mut u8],
    lines: usize,
    streaming: bool,
) {
    let (vectors, width) = (if PACK { TO } else { FROM }, if is_wide::<S>() { CACHE_LINE } else { NARROW });
    let stride = if vectors > 1 { vectors * width } else { packing.packed_bytes(width) };
    let (mut rows, count) = ([packed; 4], if PACK { FROM } else { TO });
    rows[..count].copy_from_slice(&components[..count]);
    let place = |is_packed: bool, group: usize, vector: usize| match is_packed {
        true => packed.wrapping_add(group * stride + vector * width),
        false => rows[vector].wrapping_add(group * width),
    };
    let (source, output) = (|group, vector| place(!PACK, group, vector), |group, vector| place(PACK, group, vector));
    // SAFETY: the groups cover `lines` lines of each component, and the packed bytes that those touch. Only the
    // writable side is stored to, and streamed only where it is aligned.
    unsafe {
        if is_wide::<S>() {
            let permutation = packing.permutation.wide::<S, FROM, TO>(simd);
            for group in 0..lines {
                for (vector, result) in permutation.apply(|vector| *source(group, vector).cast()).iter().enumerate() {
                    store_lines(simd, result.as_ptr(), output(group, vector), CACHE_LINE, PACK && streaming);
                }
            }
            return;
        }
        let permutation = packing.permutation.narrow::<S, FROM, TO>(simd).unfilled(simd);
        for group in (0..lines * CACHE_LINE / NARROW / 2).map(|pair| 2 * pair) {
            let results = permutation.apply(
                #[inline(always)]
                |vector| {
                    let [low, high] = [source(group, vector), source(group + 1, vector)];
                    match PACK {
                        true => u8x32::from_slice(simd, &*low.cast::<[u8; 2 * NARROW]>()),
                        false => join(simd, *low.cast(), *high.cast()),
                    }
                },
            );
            if PACK && streaming {
                // The two groups are neighbours, and go out in order, so that each line is finished before the next.
                let part = |i: usize| results[i % TO].as_slice().as_chunks::<NARROW>().0[i / TO];
                for pair in 0..TO {
                    let both = join(simd, part(2 * pair), part(2 * pair + 1));
                    store_lines(simd, both.as_slice().as_ptr(), output(group, 2 * pair), 2 * NARROW, true);
                }
                continue;
            }
            for (vector, result) in results.into_iter().enumerate() {
                if PACK {
                    let (low, high) = result.split();
                    output(group, vector).copy_from_nonoverlapping(low.as_slice().as_ptr(), NARROW);
                    output(group + 1, vector).copy_from_nonoverlapping(high.as_slice().as_ptr(), NARROW);
                } else {
                    output(group, vector).copy_from_nonoverlapping(result.as_slice().as_ptr(), 2 * NARROW);
                }
            }
        }
    }
}
