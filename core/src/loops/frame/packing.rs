//! Moves components between one plane's bytes and rows of their own, by byte shuffles.
//!
//! A group is as many pixels as one component of them fills 16 bytes. Tables say where each byte of it
//! goes, so one body serves every packing, subsampling and element size.

use std::ops::Range;

use fearless_simd::{Simd, SimdBase, SimdCombine, SimdSplit, u8x16, u8x32};

use super::{Format, Planes};
use crate::cpu::{Token, dispatch};

const VECTOR: usize = 16;
/// A subsampled plane's last group is read or written as a whole vector, up to this far beyond its end.
pub const SLACK: usize = VECTOR;
/// Both SSSE3 and NEON give zero for it.
const ELSEWHERE: u8 = 0x80;

/// For each byte of each output vector, its index within each input vector, twice over.
type Indices = [[[u8; 2 * VECTOR]; 4]; 4];

pub struct Packing {
    /// Which places of the format's order the plane holds.
    pub places: Range<usize>,
    /// The plane's bytes for one group.
    stride: usize,
    indices: Indices,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    Unpack,
    Pack,
}

impl Packing {
    pub fn of_planes(frame: &Planes, direction: Direction) -> Vec<Self> {
        (0..frame.format.planes())
            .map(|plane| Self::new(frame.format, plane, frame.element.size(), direction))
            .collect()
    }

    fn new(format: Format, plane: usize, element: usize, direction: Direction) -> Self {
        let pixels = VECTOR / element;
        let elements = pixels / format.group_of(plane).width * format.lanes(plane);
        let count = if format.planes() == 1 { format.components } else { format.lanes(plane) };
        let mut packing =
            Self { places: plane..plane + count, stride: elements * element, indices: [[[ELSEWHERE; _]; _]; _] };
        for i in (0..elements).filter(|_| elements != pixels || count > 1) {
            let (place, first) = format.element(plane, i);
            let shared =
                if direction == Direction::Unpack && place > 0 { format.subsampling().group().width } else { 1 };
            for byte in 0..shared * element {
                let packed = i * element + byte % element;
                let (packed, apart) = ((packed / VECTOR, packed % VECTOR), (place - plane, first * element + byte));
                let (to, from) = if direction == Direction::Pack { (packed, apart) } else { (apart, packed) };
                for half in [0, VECTOR] {
                    packing.indices[to.0][from.0][half + to.1] = from.1 as u8;
                }
            }
        }
        packing
    }

    /// Whether the plane is one component at full resolution, which needs no shuffle.
    pub fn is_plain(&self) -> bool {
        self.places.len() == 1 && self.stride == VECTOR
    }

    /// The plane's bytes for `bytes` of one component.
    pub fn packed_bytes(&self, bytes: usize) -> usize {
        bytes * self.stride / VECTOR
    }

    /// The same with the slack that it needs.
    pub fn touched_bytes(&self, bytes: usize) -> usize {
        self.packed_bytes(bytes) + VECTOR.saturating_sub(self.stride)
    }

    /// Fills the first `bytes` of each component, which are whole pairs of groups.
    pub fn unpack(&self, token: Token, packed: &[u8], components: [&mut [u8]; 4], bytes: usize) {
        let vectors = self.stride.div_ceil(VECTOR);
        assert!(packed.len() >= self.touched_bytes(bytes) && components.iter().all(|row| row.len() >= bytes));
        let shuffle = match (vectors, self.places.len()) {
            (1, 1) => shuffle::<1, 1, false>,
            (1, 2) => shuffle::<1, 2, false>,
            (2, 2) => shuffle::<2, 2, false>,
            (2, 3) => shuffle::<2, 3, false>,
            (3, 3) => shuffle::<3, 3, false>,
            _ => shuffle::<4, 4, false>,
        };
        // SAFETY: the slices hold these groups.
        unsafe { shuffle(token, self, [packed.as_ptr(); 4], components.map(<[u8]>::as_mut_ptr), bytes / (2 * VECTOR)) }
    }

    /// The reverse. Subsampled components give the first element of each group of pixels.
    pub fn pack(&self, token: Token, components: [&[u8]; 4], packed: &mut [u8], bytes: usize) {
        let vectors = self.stride.div_ceil(VECTOR);
        assert!(packed.len() >= self.touched_bytes(bytes) && components.iter().all(|row| row.len() >= bytes));
        let shuffle = match (self.places.len(), vectors) {
            (1, 1) => shuffle::<1, 1, true>,
            (2, 1) => shuffle::<2, 1, true>,
            (2, 2) => shuffle::<2, 2, true>,
            (3, 2) => shuffle::<3, 2, true>,
            (3, 3) => shuffle::<3, 3, true>,
            _ => shuffle::<4, 4, true>,
        };
        // SAFETY: the slices hold these groups.
        unsafe { shuffle(token, self, components.map(<[u8]>::as_ptr), [packed.as_mut_ptr(); 4], bytes / (2 * VECTOR)) }
    }
}

/// Takes two groups at a time, one in each half of a vector.
///
/// # Safety
/// The packed side's first pointer, and each of the other side's components, must have `pairs` pairs of groups.
unsafe fn shuffle<const FROM: usize, const TO: usize, const PACK: bool>(
    token: Token,
    packing: &Packing,
    from: [*const u8; 4],
    to: [*mut u8; 4],
    pairs: usize,
) {
    // SAFETY: the caller's promise.
    dispatch!(token, simd => unsafe { shuffle_at_level::<_, FROM, TO, PACK>(simd, packing, from, to, pairs) });
}

/// # Safety
/// As for `shuffle`.
#[inline(always)]
unsafe fn shuffle_at_level<S: Simd, const FROM: usize, const TO: usize, const PACK: bool>(
    simd: S,
    packing: &Packing,
    from: [*const u8; 4],
    to: [*mut u8; 4],
    pairs: usize,
) {
    let vectors = if PACK { TO } else { FROM };
    let stride = if vectors > 1 { vectors * VECTOR } else { packing.stride };
    let mut tables = [[u8x32::splat(simd, 0); TO]; FROM];
    for (vector, tables) in tables.iter_mut().enumerate() {
        for (table, indices) in tables.iter_mut().zip(&packing.indices) {
            *table = u8x32::from_slice(simd, &indices[vector]);
        }
    }
    for pair in 0..pairs {
        let mut results = [u8x32::splat(simd, 0); TO];
        for (vector, tables) in tables.iter().enumerate() {
            let half = |group: usize| from[0].wrapping_add(group * stride + vector * VECTOR).cast::<[u8; VECTOR]>();
            // SAFETY: the caller's promise.
            let source = unsafe {
                match PACK {
                    true => u8x32::from_slice(simd, &*from[vector].cast::<[u8; 2 * VECTOR]>().add(pair)),
                    false => {
                        u8x16::from_slice(simd, &*half(2 * pair)).combine(u8x16::from_slice(simd, &*half(2 * pair + 1)))
                    }
                }
            };
            for (result, table) in results.iter_mut().zip(tables) {
                *result |= pick(source, *table);
            }
        }
        for (vector, result) in results.into_iter().enumerate() {
            // SAFETY: the caller's promise. Where groups overlap, the later one is written last.
            unsafe {
                if PACK {
                    let ((low, high), to) = (result.split(), to[0].add(2 * pair * stride + vector * VECTOR));
                    to.copy_from_nonoverlapping(low.as_slice().as_ptr(), VECTOR);
                    to.add(stride).copy_from_nonoverlapping(high.as_slice().as_ptr(), VECTOR);
                } else {
                    to[vector].add(pair * 2 * VECTOR).copy_from_nonoverlapping(result.as_slice().as_ptr(), 2 * VECTOR);
                }
            }
        }
    }
}

#[inline(always)]
fn pick<S: Simd>(source: u8x32<S>, indices: u8x32<S>) -> u8x32<S> {
    let picked = source.swizzle_dyn_within_blocks(indices);
    // Only SSE2's shuffle, which is emulated, needs to be told about `ELSEWHERE`.
    if cfg!(target_arch = "x86_64") && S::u8s::LEN == VECTOR { picked & ((indices >> 7) - 1) } else { picked }
}
