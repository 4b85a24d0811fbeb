//! Cuts a tile into blocks whose rows are at least a round of the CPU's lanes. Most tiles are one block, so the loop over
//! rows has nothing left to decide.
//!
//! The cuts depend on the tile's size alone, unless the order cannot change the totals.

use std::mem::MaybeUninit;
use std::{ptr, slice};

use fearless_simd::{Simd, SimdBase, u8x16};
use oxpp_base::Location;
use oxpp_base::simd::blockwise::BLOCK;
use oxpp_base::simd::store::{CACHE_LINE, OnLines};
use oxpp_base::simd::{Token, dispatch};

use super::walk::{Tile, Walk};

/// The most elements in a round.
pub const MOST_LANES: usize = 192;
/// Room for short rows of each image, side by side. It holds a round of any type.
const PACKED_BYTES: usize = 3072;
const MOST_CHOICES: usize = 32 * MOST_LANES;
/// A row of this many rounds repays a block that only reaches the next cache line.
const LONG_ROUNDS: usize = 32;

/// Rows of both images.
#[derive(Clone, Copy)]
pub struct Block {
    pub start: [*const u8; 2],
    pub steps: [isize; 2],
    /// A byte for each element, which is not zero if that counts. Null if all do.
    pub choices: *const u8,
    pub choice_step: isize,
    /// In elements. It is whole pixels.
    pub width: usize,
    pub height: usize,
}

/// Room for what a block does not find in the images.
pub struct Spare {
    packed: OnLines<[[u8; PACKED_BYTES]; 2]>,
    choices: OnLines<[u8; MOST_CHOICES]>,
}

pub struct Blocks<'a> {
    walk: &'a Walk<'a>,
    token: Token,
    lanes: usize,
    is_exact: bool,
    /// The tile, with its rows joined if they may be. Its choices are the mask's, which has a byte for each pixel.
    whole: Block,
    /// Where the next block starts.
    x: usize,
    y: usize,
}

impl<'a> Blocks<'a> {
    #[inline(never)]
    pub fn new(walk: &'a Walk<'a>, tile: &Tile, token: Token, lanes: usize, is_exact: bool) -> Self {
        assert!(
            walk.location() == Location::Host && lanes <= MOST_LANES && lanes * walk.element_bytes() <= PACKED_BYTES
        );
        let (x, y, width, height) = (tile.columns.start, tile.rows.start, tile.columns.len(), tile.rows.len());
        let (width, height) = if is_exact && walk.is_contiguous() { (width * height, 1) } else { (width, height) };
        let mask = walk.mask().map(|mask| mask.plane());
        let whole = Block {
            start: [walk.address(0, x, y), walk.address(1, x, y)],
            steps: [walk.source(0).plane().step, walk.source(1).plane().step],
            choices: mask.map_or(ptr::null(), |mask| mask.row(y).wrapping_add(x / walk.channels())),
            choice_step: mask.map_or(0, |mask| mask.step),
            width,
            height,
        };
        Self { walk, token, lanes, is_exact, whole, x: 0, y: 0 }
    }

    #[inline(always)]
    pub fn is_done(&self) -> bool {
        self.y >= self.whole.height
    }

    /// It is valid until `spare` is used again.
    #[inline(never)]
    pub fn next(&mut self, spare: &mut MaybeUninit<Spare>) -> Block {
        let (lanes, x, y, channels) = (self.lanes, self.x, self.y, self.walk.channels());
        let (left, below, is_masked) = (self.whole.width - x, self.whole.height - y, self.walk.is_masked());
        if self.whole.width < lanes {
            return self.packed(spare);
        }
        let (width, height) = match is_masked && channels > 1 {
            // What is left of the row is then still a round.
            true if left > MOST_CHOICES => (MOST_CHOICES - MOST_LANES, 1),
            true if x == 0 => (left, below.min(MOST_CHOICES / left)),
            true => (left, 1),
            false if self.is_exact && (x, below) == (0, 1) && left >= LONG_ROUNDS * lanes => (self.head(), 1),
            false => (left, below),
        };
        let block = Block { width, height, ..self.rest() };
        (self.x, self.y) = if width == left { (0, y + height) } else { (x + width, y) };
        if !is_masked || channels == 1 {
            return block;
        }
        // SAFETY: it is a place within `spare`.
        let choices = unsafe { &raw mut (*spare.as_mut_ptr()).choices }.cast::<u8>();
        // SAFETY: the block lies in the mask, and has no more elements than there is room for.
        unsafe { self.spread(&block, choices) };
        Block { choices, choice_step: width as isize, ..block }
    }

    /// The tile from where the next block starts. Its size is still the whole's.
    #[inline(always)]
    fn rest(&self) -> Block {
        let (x, y, Block { start, steps, choices, choice_step, .. }) = (self.x, self.y, self.whole);
        let at =
            |first: *const u8, step: isize, bytes: usize| first.wrapping_offset(y as isize * step).wrapping_add(bytes);
        let start = [0, 1].map(|image| at(start[image], steps[image], x * self.walk.bytes_of(image)));
        let choices = if choices.is_null() { choices } else { at(choices, choice_step, x / self.walk.channels()) };
        Block { start, choices, ..self.whole }
    }

    /// Whole pixels, from a round on, that end on a cache line. It is the whole row if that is aligned, or cannot be.
    fn head(&self) -> usize {
        let (first, bytes) = (self.rest().start[0].addr(), self.walk.bytes_of(0));
        let least = self.lanes + (first + self.lanes * bytes).wrapping_neg() % CACHE_LINE / bytes;
        let mut heads = (0..3).map(|line| least + line * CACHE_LINE / bytes);
        let head = if first % CACHE_LINE == 0 { None } else { heads.find(|head| head % self.walk.channels() == 0) };
        head.unwrap_or(self.whole.width)
    }

    /// Copies short rows into one, which is padded to whole rounds.
    fn packed(&mut self, spare: &mut MaybeUninit<Spare>) -> Block {
        let room = PACKED_BYTES / self.walk.element_bytes() / self.lanes * self.lanes;
        let rows = Block { height: (room / self.whole.width).min(self.whole.height - self.y), ..self.rest() };
        let (count, spare) = (rows.width * rows.height, spare.as_mut_ptr());
        let width = count.next_multiple_of(self.lanes);
        let source = |image: usize| (rows.start[image], rows.steps[image], self.walk.bytes_of(image));
        self.y += rows.height;
        // SAFETY: the rows lie in the images and the mask. With their padding they are at most `room` elements, which
        // fit each part of `spare`.
        unsafe {
            let (mut start, choices) = ([ptr::null(); 2], (&raw mut (*spare).choices).cast::<u8>());
            for image in 0..2 {
                if image == 1 && source(0) == source(1) {
                    start[1] = start[0];
                    continue;
                }
                let (to, bytes) = ((&raw mut (*spare).packed.0[image]).cast::<u8>(), self.walk.bytes_of(image));
                for y in 0..rows.height {
                    let from = rows.start[image].offset(y as isize * rows.steps[image]);
                    to.add(y * rows.width * bytes).copy_from_nonoverlapping(from, rows.width * bytes);
                }
                to.add(count * bytes).write_bytes(0, (width - count) * bytes);
                start[image] = to;
            }
            if rows.choices.is_null() {
                choices.write_bytes(1, count)
            } else {
                self.spread(&rows, choices)
            }
            choices.add(count).write_bytes(0, width - count);
            Block { start, steps: [0; 2], choices, choice_step: 0, width, height: 1 }
        }
    }

    /// Writes each pixel's byte of the mask once for each channel, row after row.
    ///
    /// # Safety
    /// The block's choices must be the mask's, and `to` must have room for its elements.
    unsafe fn spread(&self, block: &Block, to: *mut u8) {
        #[inline(always)]
        fn repeat<S: Simd, const N: usize>(simd: S, mask: &[u8], to: &mut [MaybeUninit<u8>]) {
            let Some(last) = mask.len().checked_sub(BLOCK) else {
                return to.iter_mut().enumerate().for_each(|(i, place)| *place = MaybeUninit::new(mask[i / N]));
            };
            for first in (0..last + BLOCK).step_by(BLOCK).map(|first| first.min(last)) {
                let (bytes, to) = (u8x16::from_slice(simd, &mask[first..][..BLOCK]), &mut to[first * N..][..BLOCK * N]);
                for part in 0..N {
                    let order = u8x16::from_fn(
                        simd,
                        #[inline(always)]
                        |i| ((part * BLOCK + i) / N) as u8,
                    );
                    let repeated = bytes.swizzle_dyn_within_blocks(order).to_array().map(MaybeUninit::new);
                    to[part * BLOCK..][..BLOCK].copy_from_slice(&repeated);
                }
            }
        }
        let (channels, pixels) = (self.walk.channels(), block.width / self.walk.channels());
        dispatch!(self.token, simd => for y in 0..block.height {
            // SAFETY: the mask has those pixels, and there is room for their elements.
            let (mask, to) = unsafe {(
                slice::from_raw_parts(block.choices.offset(y as isize * block.choice_step), pixels),
                slice::from_raw_parts_mut(to.add(y * block.width).cast(), block.width),
            )};
            match channels {
                1 => repeat::<_, 1>(simd, mask, to),
                2 => repeat::<_, 2>(simd, mask, to),
                3 => repeat::<_, 3>(simd, mask, to),
                _ => repeat::<_, 4>(simd, mask, to),
            }
        });
    }
}
