//! How a vector's worth of pixels of bytes goes between memory and a vector for each place of its format.

#![allow(clippy::needless_range_loop, reason = "the compiler unrolls counted loops, so the vectors stay in registers")]

use fearless_simd::{Bytes, Simd, SimdBase, SimdWiden};
use oxpp_base::simd::blockwise::dot_bytes;
use oxpp_base::simd::channels::{merge, split};
use oxpp_base::simd::store::{CACHE_LINE, prefetch_ahead, store_lines};

use super::format::{Format, Subsampling};
use super::params::{Arrangement, ChromaGathering};

/// Where each plane's row starts.
pub type Starts = [*mut u8; 4];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    /// This many, at full resolution.
    Planes(u8),
    Threes,
    Fours,
    /// These and the rest have chroma for every two columns.
    ChromaPlanes,
    ChromaPairs,
    Yuyv,
    Uyvy,
}

/// How results are stored.
#[derive(Clone, Copy, Default)]
pub struct Writing {
    /// Whether those that are aligned go past the caches.
    pub streams: bool,
    /// Whether the last of four interleaved channels keeps its value.
    pub keeps_alpha: bool,
    pub gathering: ChromaGathering,
}

impl Shape {
    /// `None` for a format that only tables can unpack.
    pub fn of(format: Format) -> Option<Self> {
        Some(match (format.arrangement, format.components) {
            _ if format.subsampling() == Subsampling::S411 => return None,
            (Arrangement::Planar, _) if format.is_subsampled() => Self::ChromaPlanes,
            (Arrangement::Planar, planes) => Self::Planes(planes as u8),
            (Arrangement::Interleaved, 3) => Self::Threes,
            (Arrangement::Interleaved, 4) => Self::Fours,
            (Arrangement::Semiplanar, _) => Self::ChromaPairs,
            (Arrangement::Yuyv, _) => Self::Yuyv,
            (Arrangement::Uyvy, _) => Self::Uyvy,
            _ => return None,
        })
    }

    #[inline(always)]
    pub fn is_subsampled(self) -> bool {
        !matches!(self, Self::Planes(_) | Self::Threes | Self::Fours)
    }

    #[inline(always)]
    pub fn places(self) -> usize {
        match self {
            Self::Planes(planes) => planes.into(),
            Self::Fours => 4,
            _ => 3,
        }
    }

    /// The first plane's, for each pixel.
    #[inline(always)]
    pub fn pixel_bytes(self) -> usize {
        match self {
            Self::Threes => 3,
            Self::Fours => 4,
            Self::Yuyv | Self::Uyvy => 2,
            _ => 1,
        }
    }

    /// The column at which a row of the first plane comes to a cache line, if one does.
    #[inline(always)]
    pub fn aligned_column(self, row: &Starts) -> usize {
        let gap = row[0].addr().wrapping_neg() % CACHE_LINE;
        // Three times 43 leaves 1.
        if self == Self::Threes { gap * 43 % CACHE_LINE } else { gap >> self.pixel_bytes().trailing_zeros() }
    }

    /// Asks for the first plane's bytes that come some way after these pixels.
    #[inline(always)]
    pub fn prefetch(self, row: &Starts, x: usize, pixels: usize) {
        prefetch_ahead(row[0].wrapping_add(x * self.pixel_bytes()), pixels * self.pixel_bytes());
    }

    /// The pixels from column `x` on. Places that it lacks are junk, and so is odd columns' chroma unless `repeats`.
    ///
    /// # Safety
    /// They must be readable, and start a group.
    #[inline(always)]
    pub unsafe fn read<S: Simd>(self, simd: S, row: &Starts, x: usize, repeats: bool) -> [S::u8s; 4] {
        // SAFETY: each load is within these pixels' bytes of its plane.
        unsafe {
            let pixels = row[0].add(x * self.pixel_bytes());
            let [a, b, c] = match self {
                Self::Planes(planes) => {
                    let mut places = [load(pixels); 4];
                    for place in 1..4 {
                        if place < usize::from(planes) {
                            places[place] = load(row[place].add(x));
                        }
                    }
                    return places;
                }
                Self::Fours => return split(simd, load(pixels)),
                Self::Threes => split(simd, load(pixels)),
                Self::ChromaPlanes => [
                    load(pixels),
                    spread::<S>(widened(simd, row[1].add(x / 2)), repeats),
                    spread::<S>(widened(simd, row[2].add(x / 2)), repeats),
                ],
                Self::ChromaPairs => from_pairs::<S>([load(pixels), load(row[1].add(x))], repeats),
                Self::Yuyv => from_pairs::<S>(split(simd, load(pixels)), repeats),
                Self::Uyvy => {
                    let [pairs, luma] = split(simd, load(pixels));
                    from_pairs::<S>([luma, pairs], repeats)
                }
            };
            [a, b, c, a]
        }
    }

    /// Writes the pixels from column `x` on, in one row or in two that share their chroma.
    ///
    /// # Safety
    /// They must be writable, and start a group.
    #[inline(always)]
    pub unsafe fn write<S: Simd, const ROWS: usize>(
        self,
        simd: S,
        rows: &[Starts; ROWS],
        x: usize,
        places: [[S::u8s; 4]; ROWS],
        Writing { streams, keeps_alpha, gathering }: Writing,
    ) {
        let (row, [a, b, c, _], lanes) = (&rows[0], places[0], S::u8s::LEN);
        // SAFETY: each access is within these pixels' bytes of its plane.
        unsafe {
            let pixels = row[0].add(x * self.pixel_bytes());
            match self {
                Self::Planes(planes) => {
                    for place in 0..4 {
                        if place < usize::from(planes) {
                            put(simd, [places[0][place]], row[place].add(x), streams);
                        }
                    }
                }
                Self::Threes => put(simd, merge(simd, [a, b, c]), pixels, streams),
                Self::Fours => {
                    let (mut merged, kept) = (merge(simd, places[0]), S::u32s::splat(simd, 0xff << 24).to_bytes());
                    for i in 0..if keeps_alpha { 4 } else { 0 } {
                        prefetch_ahead(pixels.add(i * lanes), lanes);
                        merged[i] = (merged[i] & !kept) | (load::<S::u8s>(pixels.add(i * lanes)) & kept);
                    }
                    put(simd, merged, pixels, streams);
                }
                Self::Yuyv => put(simd, merge(simd, [a, gather_pairs(simd, &places, gathering)]), pixels, streams),
                Self::Uyvy => put(simd, merge(simd, [gather_pairs(simd, &places, gathering), a]), pixels, streams),
                Self::ChromaPairs | Self::ChromaPlanes => {
                    for i in 0..ROWS {
                        put(simd, [places[i][0]], rows[i][0].add(x), streams);
                    }
                    if self == Self::ChromaPairs {
                        return put(simd, [gather_pairs(simd, &places, gathering)], row[1].add(x), streams);
                    }
                    let [first, second] = [gather(simd, &places, 1, gathering), gather(simd, &places, 2, gathering)];
                    let halves = first.to_bytes().unzip_low(second.to_bytes());
                    let (first, second) = halves.as_slice().split_at(lanes / 2);
                    // Half a vector is too little to stream.
                    for (to, samples) in [(row[1].add(x / 2), first), (row[2].add(x / 2), second)] {
                        prefetch_ahead(to, 1);
                        to.copy_from_nonoverlapping(samples.as_ptr(), lanes / 2);
                    }
                }
            }
        }
    }
}

/// # Safety
/// `V` must be vectors of a level in use, whose bytes are readable.
#[inline(always)]
pub unsafe fn load<V>(from: *const u8) -> V {
    // SAFETY: any bytes make a vector.
    unsafe { from.cast::<V>().read_unaligned() }
}

/// # Safety
/// The vectors' bytes must be writable at `to`.
#[inline(always)]
unsafe fn put<S: Simd, const N: usize>(simd: S, vectors: [S::u8s; N], to: *mut u8, streams: bool) {
    let lanes = S::u8s::LEN;
    let streams = streams && to.addr().is_multiple_of(lanes);
    for i in 0..N {
        // SAFETY: the bytes are writable, and are streamed only where they are aligned.
        unsafe { store_lines(simd, vectors[i].as_slice().as_ptr(), to.add(i * lanes), lanes, streams) };
    }
}

/// # Safety
/// Half a vector must be readable.
#[inline(always)]
unsafe fn widened<S: Simd>(simd: S, samples: *const u8) -> S::u16s {
    let mut half = S::u8s::splat(simd, 0);
    // SAFETY: these bytes are readable.
    unsafe { half.as_mut_slice().as_mut_ptr().copy_from_nonoverlapping(samples, S::u8s::LEN / 2) };
    half.widen().0
}

#[inline(always)]
fn spread<S: Simd>(samples: S::u16s, repeats: bool) -> S::u8s {
    if repeats { samples | samples << 8 } else { samples }.to_bytes()
}

#[inline(always)]
fn from_pairs<S: Simd>([luma, pairs]: [S::u8s; 2], repeats: bool) -> [S::u8s; 3] {
    let both = S::u16s::from_bytes(pairs);
    [luma, if repeats { spread::<S>(both & 0xff, true) } else { pairs }, spread::<S>(both >> 8, repeats)]
}

/// A sample of one chroma for every two columns. Twin of the kernel's `ChromaSums`.
#[inline(always)]
fn gather<S: Simd, const ROWS: usize>(
    simd: S,
    rows: &[[S::u8s; 4]; ROWS],
    place: usize,
    ChromaGathering { masks, bias, shift }: ChromaGathering,
) -> S::u16s {
    let mut sums = S::u16s::splat(simd, bias as u16);
    for i in 0..ROWS {
        sums += dot_bytes(simd, rows[i][place], bytemuck::cast(masks[i] as u16 & 0x0101)).bitcast::<S::u16s>();
    }
    sums >> shift
}

#[inline(always)]
fn gather_pairs<S: Simd, const ROWS: usize>(simd: S, rows: &[[S::u8s; 4]; ROWS], gathering: ChromaGathering) -> S::u8s {
    (gather(simd, rows, 1, gathering) | gather(simd, rows, 2, gathering) << 8).to_bytes()
}
