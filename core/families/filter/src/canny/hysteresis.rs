//! Keeps the weak pixels that reach a strong one, 8-connected, by a path of any length.
//!
//! A detector marks pixels in words of bits. The CPU floods those, and the GPU joins runs of them by a union-find.

use std::ops::ControlFlow;
use std::slice;

use fearless_simd::prelude::*;
use fearless_simd::{mask8x64, u8x64};
use oxpp_base::cuda::{DevicePlane, Divisor, Launcher};
use oxpp_base::simd::{Token, dispatch};
use oxpp_base::{Error, Location, Plane, Result, Size, Stream, cpu};
use oxpp_loops::flood::{Flood, Marks};

use super::params::*;
use crate::catalog;

/// Flooding a word, or writing its pixels, takes as long as moving this many bytes.
const WORD_COST: usize = 128;

/// What a byte holds for a weak pixel.
pub const WEAK: u8 = 1;
/// And for a strong one.
pub const STRONG: u8 = 3;

/// The candidates are the members, and the strong ones' runs are reached.
pub fn marks_of(bytes: &[u8; Marks::PIXELS]) -> Marks {
    let bits = |bit: u32| {
        let gather = |eight: &[u8; 8]| u64::from_le_bytes(*eight) >> bit & 0x0101_0101_0101_0101;
        let eights = bytes.as_chunks().0;
        u64::from_le_bytes(std::array::from_fn(|i| {
            (gather(&eights[i]).wrapping_mul(0x0102_0408_1020_4080) >> 56) as u8
        }))
    };
    let mut marks = Marks { reached: 0, members: bits(0) };
    marks.reach(bits(1));
    marks
}

/// The working memory of one call.
pub struct Hysteresis {
    /// Rows of words with no gaps. On the CPU, they are [`Marks`].
    pub marks: Plane,
    /// On the GPU, the union-find's parent of each run of weak pixels. A row's length is that of one word's.
    pub parents: Plane,
}

/// How a back end lays out that memory.
struct Words {
    across: usize,
    down: usize,
    bytes: usize,
    /// The most runs of a word that need a parent.
    slots: usize,
}

impl Words {
    fn new(Size { width, height }: Size, location: Location) -> Self {
        let (columns, bytes) = (MARK_PIXELS as usize, MARK_BYTES as usize);
        match location {
            Location::Host => {
                Self { across: width.div_ceil(Marks::PIXELS), down: height, bytes: size_of::<Marks>(), slots: 0 }
            }
            Location::Device => Self {
                across: width.div_ceil(columns),
                down: height.div_ceil(2),
                bytes,
                slots: width.min(columns).div_ceil(2),
            },
        }
    }
}

impl Hysteresis {
    /// The most aligned chunks that a row of the output touches.
    fn chunks_across(width: usize) -> usize {
        (width + KEEP_PIXELS as usize - 1).div_ceil(KEEP_PIXELS as usize)
    }

    /// The memory that it takes. The GPU takes more than the CPU.
    pub fn bytes(size: Size, location: Location) -> usize {
        let Words { across, down, bytes, slots } = Words::new(size, location);
        across.saturating_mul(down).saturating_mul(bytes + slots * size_of::<u32>()).saturating_add(size_of::<u32>())
    }

    /// `data` is where the images are, is aligned for [`Marks`] and holds [`Self::bytes`].
    pub fn at(data: *mut u8, size: Size, location: Location) -> Result<Self> {
        let Words { across, down, bytes, slots } = Words::new(size, location);
        let threads = if location == Location::Host { 0 } else { Self::chunks_across(size.width) * size.height };
        if across * down * slots >= u32::MAX as usize || threads > Plane::LIMIT {
            return Err(Error::TooLarge);
        }
        let row_bytes = across * bytes;
        let marks = Plane { data, step: row_bytes as isize, row_bytes, height: down, location };
        let parents = Plane { data: marks.row(down), row_bytes: slots * size_of::<u32>(), height: 1, ..marks };
        Ok(Self { marks, parents })
    }

    /// The most runs of a word that have a parent.
    pub fn slots(&self) -> u32 {
        (self.parents.row_bytes / size_of::<u32>()) as u32
    }

    /// Writes 255 for each pixel that is kept, and 0 for the others.
    ///
    /// # Safety
    /// A detector must have filled the working memory, and `dst` be writable bytes of the size that it was made for.
    pub unsafe fn finish(&self, dst: Plane, stream: Stream) -> Result<()> {
        let (Words { across, slots, .. }, height) = (Words::new(dst.size(1), dst.location), dst.height);
        if dst.location == Location::Host {
            // SAFETY: the marks are filled, and `dst` is writable.
            return cpu::run(stream, || unsafe { self.finish_on_cpu(across, &dst) });
        }
        let chunks_across = Self::chunks_across(dst.row_bytes);
        let params = HysteresisParams {
            marks: self.marks.data,
            parents: self.parents.data,
            dst: DevicePlane::new(&dst, 1),
            height: height as u32,
            slots: slots as u32,
            words_across: Divisor::new(across as u32),
            chunks_across: Divisor::new(chunks_across as u32),
        };
        let launcher = Launcher::new(stream, dst.data)?;
        // SAFETY: both kernels take `HysteresisParams`, and stay within the working memory and `dst`.
        unsafe {
            let tiles = across * height.div_ceil(MARK_ROWS as usize);
            launcher.launch(catalog::JoinWeakRuns::KERNEL, tiles, JOIN_THREADS, &params)?;
            let blocks = (chunks_across * height).div_ceil(KEEP_THREADS as usize);
            launcher.launch(catalog::WriteKeptRuns::KERNEL, blocks, KEEP_THREADS, &params)
        }
    }

    /// Threads flood their own bands of rows. What crosses between bands is then followed from their edges.
    ///
    /// # Safety
    /// As for [`Self::finish`], in host memory.
    unsafe fn finish_on_cpu(&self, across: usize, dst: &Plane) {
        let (band, cost) = ((cpu::TASK_COST / WORD_COST).div_ceil(across).max(32), across * dst.height * WORD_COST);
        let (bands, rows_of) =
            (dst.height.div_ceil(band), |task: usize| task * band..dst.height.min((task + 1) * band));
        // SAFETY: the rows are filled marks with no gaps, and no two borrows of them are live at once.
        let words = |rows: std::ops::Range<usize>| unsafe {
            slice::from_raw_parts_mut(self.marks.row(rows.start).cast::<Marks>(), rows.len() * across)
        };
        cpu::share(bands, cost, &|tasks| {
            for words in tasks.map(|task| words(rows_of(task))) {
                sweep_down(words, across);
                flood(words, across, (0..words.len() / across).rev());
            }
        });
        let edges = (1..bands).flat_map(|task| [task * band - 1, task * band]);
        flood(words(0..dst.height), across, edges);
        cpu::share(bands, cost, &|tasks| {
            let token = Token::current();
            for y in tasks.flat_map(rows_of) {
                // SAFETY: the row is writable, and this task's alone.
                let row = unsafe { slice::from_raw_parts_mut(dst.row(y), dst.row_bytes) };
                dispatch!(token, simd => write_reached(simd, words(y..y + 1), row));
            }
        });
    }
}

#[inline(always)]
fn write_reached<S: Simd>(simd: S, words: &[Marks], row: &mut [u8]) {
    let ((whole, rest), [set, clear]) = (row.as_chunks_mut(), [u8x64::splat(simd, 255), u8x64::splat(simd, 0)]);
    for (to, marks) in whole.iter_mut().zip(words) {
        mask8x64::from_bitmask(simd, marks.reached).select(set, clear).store_array(to);
    }
    if let Some(marks) = words.get(whole.len()) {
        rest.copy_from_slice(&mask8x64::from_bitmask(simd, marks.reached).select(set, clear).as_slice()[..rest.len()]);
    }
}

/// Reaches the runs that touch a reached one above. That is most of those that will be, and far quicker than a flood.
fn sweep_down(words: &mut [Marks], across: usize) {
    for y in 1..words.len() / across {
        let (above, own) = words[(y - 1) * across..][..2 * across].split_at_mut(across);
        for (x, own) in own.iter_mut().enumerate() {
            own.reach(touched_by(above, x));
        }
    }
}

/// Reaches the runs of `rows` that touch a reached one, and whatever is connected to them.
fn flood(words: &mut [Marks], across: usize, rows: impl Iterator<Item = usize>) {
    let mut flood = Flood::new(across, true);
    for y in rows {
        for x in 0..across {
            let row = |y: usize| words.get(y.wrapping_mul(across)..).and_then(|rest| rest.get(..across));
            if words[y * across + x].members == words[y * across + x].reached {
                continue;
            }
            let around = [y.wrapping_sub(1), y, y + 1].map(|y| row(y).map_or(0, |row| touched_by(row, x)));
            if words[y * across + x].reach(around[0] | around[1] | around[2]) {
                _ = flood.spread(words, y, x..x + 1, |_, _| ControlFlow::Continue(()));
            }
        }
    }
}

/// The columns of word `x` that are at most one from a reached pixel of `row`.
#[inline(always)]
fn touched_by(row: &[Marks], x: usize) -> u64 {
    let (own, beside) = (row[x].reached, |x: usize| row.get(x).map_or(0, |word| word.reached));
    own | own << 1 | own >> 1 | beside(x.wrapping_sub(1)) >> 63 | beside(x + 1) << 63
}
