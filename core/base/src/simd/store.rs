//! Moving finished results from a small buffer into the image.

use std::sync::LazyLock;

use fearless_simd::Simd;

use super::Token;
pub use super::level::OnLines;
use crate::dispatch;
use crate::os::memory;

pub const CACHE_LINE: usize = 64;
/// Scalars that a loop makes in registers and stores at a time: whole cache lines, and whole pixels of four.
pub const CHUNK: usize = 64;
const PREFETCH_DISTANCE: usize = 2048;
/// A call that moves more than this would push its own output out of most caches anyway.
const STREAMING_BYTES: usize = 16 << 20;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Store {
    Plain,
    /// Past the caches, which saves reading each line before it is written.
    Streaming,
    /// All but the last quarter of each pixel.
    KeepAlpha {
        pixel_bytes: usize,
    },
}

impl Store {
    /// For a call that reads and writes `traffic` bytes, and does not read its output.
    pub fn dense(traffic: usize) -> Self {
        if cfg!(target_arch = "x86_64") && traffic >= STREAMING_BYTES { Self::Streaming } else { Self::Plain }
    }

    /// `to` starts at a pixel. Call [`finish`](Self::finish) before other threads read it.
    #[inline]
    pub fn write(self, token: Token, from: &[u8], to: &mut [u8]) {
        match self {
            Self::Plain => to.copy_from_slice(from),
            Self::Streaming => stream(token, from, to),
            Self::KeepAlpha { pixel_bytes } => dispatch!(token, simd => keep_alpha(pixel_bytes, from, to)),
        }
    }

    /// Writes `count` scalars as `make` gives them, a chunk from any scalar on, so that memory is busy during the
    /// arithmetic. To stream, the first chunk is cut short at a cache line.
    ///
    /// # Safety
    /// They must be writable at `to`, which starts at a pixel.
    #[inline(always)]
    pub unsafe fn write_chunks<S: Simd, T: bytemuck::Pod>(
        self,
        simd: S,
        token: Token,
        to: *mut T,
        count: usize,
        spare: &mut Buffer,
        mut make: impl FnMut(usize) -> [T; CHUNK],
    ) {
        let (streaming, blends) = (self == Self::Streaming, matches!(self, Self::KeepAlpha { .. }));
        let head = if streaming { to.addr().wrapping_neg() % CACHE_LINE / size_of::<T>() } else { 0 };
        let direct = if blends { 0..0 } else { head..(count + 1).saturating_sub(CHUNK) };
        // The others wait here: a chunk at either end, or all that are blended, which one call does faster.
        let spare = spare.first::<[T; CHUNK]>(if blends { count.div_ceil(CHUNK) } else { 1 });
        let (mut first, mut waiting) = (0, 0);
        while first < count {
            let results = make(first);
            if direct.contains(&first) {
                // SAFETY: `count` values are writable there. The chunk ends within `count`, and to stream starts on a line.
                unsafe {
                    store_lines(simd, results.as_ptr().cast(), to.add(first).cast(), size_of_val(&results), streaming)
                };
                first += CHUNK;
                continue;
            }
            spare[waiting] = results;
            let start = first - waiting * CHUNK;
            (first, waiting) = (count.min(if first < head { head } else { first + CHUNK }), waiting + 1);
            if waiting == spare.len() {
                let part: &[u8] = bytemuck::cast_slice(&spare.as_flattened()[..first - start]);
                // SAFETY: this part ends within the `count` values that are writable.
                self.write(token, part, unsafe { std::slice::from_raw_parts_mut(to.add(start).cast(), part.len()) });
                waiting = 0;
            }
        }
    }

    /// Asks for bytes that will be written soon, if the store reads them first.
    #[inline(always)]
    pub fn prepare(self, to: *const u8, bytes: usize) {
        if self != Self::Streaming {
            prefetch(to, bytes);
        }
    }

    pub fn finish(self) {
        #[cfg(target_arch = "x86_64")]
        if self == Self::Streaming {
            // SAFETY: every x86-64 processor has SSE.
            unsafe { std::arch::x86_64::_mm_sfence() };
        }
    }
}

#[inline(always)]
fn keep_alpha(pixel_bytes: usize, from: &[u8], to: &mut [u8]) {
    let kept: [u8; CACHE_LINE] = std::array::from_fn(
        #[inline(always)]
        |i| if (i & (pixel_bytes - 1)) * 4 >= pixel_bytes * 3 { 0xff } else { 0 },
    );
    let blend = |from: &[u8], to: &mut [u8]| {
        for ((to, from), kept) in to.iter_mut().zip(from).zip(&kept) {
            *to = (*to & kept) | (from & !kept);
        }
    };
    let ((from_lines, from_rest), (to_lines, to_rest)) =
        (from.as_chunks::<CACHE_LINE>(), to.as_chunks_mut::<CACHE_LINE>());
    for (from, to) in from_lines.iter().zip(to_lines) {
        let mut line = *to;
        blend(from, &mut line);
        *to = line;
    }
    blend(from_rest, to_rest);
}

/// Stores the first `bytes` of each pixel of `from`, or of those that `mask` selects, and touches
/// nothing else: other threads may be writing the rest.
///
/// # Safety
/// Those bytes must be writable at `to`.
pub unsafe fn store_some(from: &[u8], to: *mut u8, pixel_bytes: usize, bytes: usize, mask: Option<&[u8]>) {
    /// Masks are mostly runs of one value, which a group of this many takes at once.
    const GROUP: usize = 16;

    unsafe fn sized<const BYTES: usize>(from: &[u8], to: *mut u8, pixel_bytes: usize, mask: Option<&[u8]>) {
        let copy = |i: usize, to: *mut u8| {
            // SAFETY: pixel `i` is in `from`, and `to` is its place or the spare one.
            unsafe { to.copy_from_nonoverlapping(from.as_ptr().add(i * pixel_bytes), BYTES) }
        };
        let (place, mut spare) = (|i: usize| to.wrapping_add(i * pixel_bytes), [0; BYTES]);
        let Some(mask) = mask else { return (0..from.len() / pixel_bytes).for_each(|i| copy(i, place(i))) };
        for (first, group) in (0..).step_by(GROUP).zip(mask[..from.len() / pixel_bytes].chunks(GROUP)) {
            match group
                .first_chunk::<GROUP>()
                .map(|group| group.iter().map(|flag| u8::from(*flag != 0)).sum::<u8>() as usize)
            {
                Some(0) => {}
                // SAFETY: all of these pixels are selected, and are written whole.
                Some(GROUP) if BYTES == pixel_bytes => unsafe {
                    place(first).copy_from_nonoverlapping(from.as_ptr().add(first * BYTES), GROUP * BYTES)
                },
                // Choosing the address costs less than a branch that noise would mispredict.
                _ => (first..).zip(group).for_each(|(i, flag)| {
                    copy(i, std::hint::select_unpredictable(*flag != 0, place(i), spare.as_mut_ptr()))
                }),
            }
        }
    }

    let sized = match bytes {
        1 => sized::<1>,
        2 => sized::<2>,
        3 => sized::<3>,
        4 => sized::<4>,
        6 => sized::<6>,
        8 => sized::<8>,
        12 => sized::<12>,
        16 => sized::<16>,
        24 => sized::<24>,
        32 => sized::<32>,
        _ => unreachable!("no pixel has {bytes} bytes"),
    };
    // SAFETY: the function for this size stores the same bytes that this one may.
    unsafe { sized(from, to, pixel_bytes, mask) }
}

fn stream(token: Token, from: &[u8], to: &mut [u8]) {
    let head = to.as_ptr().align_offset(CACHE_LINE).min(to.len());
    let end = head + (to.len() - head) / CACHE_LINE * CACHE_LINE;
    for ends in [0..head, end..to.len()].into_iter().filter(|range| !range.is_empty()) {
        to[ends.clone()].copy_from_slice(&from[ends]);
    }
    let (from, to) = (&from[head..end], &mut to[head..end]);
    // SAFETY: the slices are whole lines of one length, and `to` is aligned.
    dispatch!(token, simd => unsafe { stream_lines(simd, from.as_ptr(), to.as_mut_ptr(), to.len()) });
}

/// Copies past the caches. [`Store::finish`] must follow before another thread reads the copy.
///
/// # Safety
/// `bytes` must be readable at `from`, and writable at `to`. They are whole cache lines there, or an
/// aligned half of one whose rest follows soon.
#[inline(always)]
unsafe fn stream_lines<S: Simd>(_: S, from: *const u8, to: *mut u8, bytes: usize) {
    // SAFETY: the bytes are readable and writable, `to` is aligned for a vector, and `S` proves the instructions for its own width.
    #[cfg(target_arch = "x86_64")]
    unsafe {
        use std::arch::x86_64::*;
        let width = <S::u8s as fearless_simd::SimdBase<S>>::LEN.min(bytes.max(CACHE_LINE / 2));
        for offset in (0..bytes / width).map(|i| i * width) {
            let (from, to) = (from.add(offset), to.add(offset));
            match width {
                64 => _mm512_stream_si512(to.cast(), from.cast::<__m512i>().read_unaligned()),
                32 => _mm256_stream_si256(to.cast(), from.cast::<__m256i>().read_unaligned()),
                _ => _mm_stream_si128(to.cast(), from.cast::<__m128i>().read_unaligned()),
            }
        }
    }
    // SAFETY: the bytes are readable at `from` and writable at `to`, and the two are apart.
    #[cfg(not(target_arch = "x86_64"))]
    unsafe {
        to.copy_from_nonoverlapping(from, bytes);
    }
}

/// Copies, past the caches if `streaming`.
///
/// # Safety
/// The bytes must be readable at `from` and writable at `to`, and to stream, as `stream_lines` asks.
#[inline(always)]
pub unsafe fn store_lines<S: Simd>(simd: S, from: *const u8, to: *mut u8, bytes: usize, streaming: bool) {
    // SAFETY: the bytes are readable and writable, and a caller that streams gives aligned lines.
    unsafe { if streaming { stream_lines(simd, from, to, bytes) } else { to.copy_from_nonoverlapping(from, bytes) } }
}

/// Asks for what follows these bytes at a distance that covers memory's latency.
#[inline(always)]
pub fn prefetch_ahead(address: *const u8, bytes: usize) {
    prefetch(address.wrapping_add(bytes.max(PREFETCH_DISTANCE)), bytes);
}

/// Asks for these bytes ahead of their use. Any address will do.
#[inline(always)]
pub fn prefetch(address: *const u8, bytes: usize) {
    for line in (0..bytes.div_ceil(CACHE_LINE)).map(|i| address.wrapping_add(i * CACHE_LINE)) {
        // SAFETY: a prefetch never faults.
        #[cfg(target_arch = "x86_64")]
        unsafe {
            std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T1 }>(line.cast());
        }
        // SAFETY: a prefetch never faults.
        #[cfg(target_arch = "aarch64")]
        unsafe {
            std::arch::asm!("prfm pldl2keep, [{}]", in(reg) line.addr(), options(nomem, nostack, preserves_flags));
        }
    }
}

/// Asks for lines that are needed soon, into the cache that serves this processor best.
#[derive(Clone, Copy)]
pub struct Prefetcher {
    into_first_cache: bool,
}

impl Prefetcher {
    /// For a loop that only reads, this is the faster on every processor.
    pub const FIRST_CACHE: Self = Self { into_first_cache: true };

    /// On AMD's cores, asking the second cache takes a quarter less time for an image in memory.
    #[inline]
    pub fn for_this_processor() -> Self {
        static IS_AMD: LazyLock<bool> = LazyLock::new(|| {
            #[cfg(target_arch = "x86_64")]
            #[allow(unused_unsafe, reason = "older compilers need it")]
            // SAFETY: every x86-64 processor has the instruction.
            return unsafe { std::arch::x86_64::__cpuid(0) }.ebx.to_le_bytes() == *b"Auth";
            #[cfg(not(target_arch = "x86_64"))]
            false
        });
        Self { into_first_cache: !*IS_AMD }
    }

    /// Any address will do.
    #[inline(always)]
    pub fn fetch(self, line: *const u8) {
        if !self.into_first_cache {
            return prefetch(line, 1);
        }
        // SAFETY: a prefetch never faults.
        unsafe {
            #[cfg(target_arch = "x86_64")]
            std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(line.cast());
            #[cfg(target_arch = "aarch64")]
            std::arch::asm!("prfm pldl1keep, [{}]", in(reg) line.addr(), options(nomem, nostack, preserves_flags));
        }
    }
}

/// Zeroed working memory that starts on a cache line.
#[derive(Default)]
pub struct Buffer {
    lines: Vec<Line>,
}

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(64))]
struct Line([u8; CACHE_LINE]);

impl Buffer {
    /// The first `count` values, which keep what was last written there.
    #[inline]
    pub fn first<T: bytemuck::Pod>(&mut self, count: usize) -> &mut [T] {
        let bytes = count * size_of::<T>();
        if self.lines.len() * CACHE_LINE < bytes {
            self.grow(bytes.div_ceil(CACHE_LINE));
        }
        bytemuck::cast_slice_mut(&mut bytemuck::cast_slice_mut::<_, u8>(&mut self.lines)[..bytes])
    }

    /// All that it holds, which may be more than was asked for.
    #[inline]
    pub fn values<T: bytemuck::Pod>(&self) -> &[T] {
        bytemuck::cast_slice(&self.lines)
    }

    /// Takes memory without touching it. A small buffer never fails, so a loop that works in place never has to repeat
    /// a task.
    pub fn reserve(&mut self, bytes: usize) {
        let more = bytes.div_ceil(CACHE_LINE).saturating_sub(self.lines.len());
        if bytes > memory::SMALL_BYTES {
            memory::reserve(&mut self.lines, more)
        } else {
            self.lines.reserve_exact(more)
        }
    }

    #[cold]
    fn grow(&mut self, lines: usize) {
        self.reserve(lines * CACHE_LINE);
        self.lines.resize(lines, Line([0; CACHE_LINE]));
    }
}
