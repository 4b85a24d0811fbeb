//! The watershed on the CPU. Twin of `watershed.cuh`.
//!
//! A pixel is open while it has no arrow. Two open neighbours are equal, since neither has a lower neighbour, so after the
//! first step across a plateau only bits are needed.

use std::ops::Range;
use std::slice;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64};

use oxpp_base::simd::{Token, dispatch};
use oxpp_base::{Element, Plane, Scratch, Size};

use super::{WatershedBoundaries, WatershedCall};
use crate::Connectivity;
use crate::bands::{bits_of, each_band, ones, with_neighbours};
use crate::runs::words::WORD;
use crate::union_find::UnionFind;

/// An arrow numbers the 3 x 3 pixels around its own in rows, so one that points at itself is open.
const OPEN: u8 = 4;
/// A pass over a pixel takes as long as moving this many bytes.
const PIXEL_COST: usize = 8;

/// The element of a height.
pub(super) trait Height: Element + Ord + Into<u32> {
    const HIGHEST: Self;
}

impl Height for u8 {
    const HIGHEST: Self = Self::MAX;
}

impl Height for u16 {
    const HIGHEST: Self = Self::MAX;
}

/// The bytes of the parents, the levels, the arrows and the three planes of bits.
fn parts(Size { width, height }: Size) -> [usize; 6] {
    let (framed, words) = ((width + 1) * (height + 2) + 1 + WORD, (width.div_ceil(WORD) + 1) * (height + 2) + 1);
    [4 * width * height, 2 * framed, framed, 8 * words, 8 * words, 8 * words]
        .map(|bytes| bytes.next_multiple_of(Scratch::ALIGNMENT))
}

pub(super) fn scratch_bytes(size: Size) -> usize {
    parts(size).iter().sum()
}

/// Rows with one more item between them, and a row above and below. Each item then has all its neighbours.
#[derive(Clone, Copy)]
struct Framed<T> {
    data: *mut T,
    width: usize,
}

// SAFETY: it only describes memory, and whoever reads or writes through it argues for that.
unsafe impl<T> Sync for Framed<T> {}

impl<T: Copy> Framed<T> {
    #[inline(always)]
    fn at(self, x: usize, y: usize) -> *mut T {
        self.data.wrapping_add((y + 1) * (self.width + 1) + 1 + x)
    }

    /// Fills the frame around `height` rows, and `slack` items after it.
    unsafe fn fill_frame(self, height: usize, slack: usize, value: T) {
        // SAFETY: the caller owns the frame and the slack.
        unsafe {
            (0..self.width + 2).for_each(|i| self.data.add(i).write(value));
            (0..height).for_each(|y| self.at(self.width, y).write(value));
            (0..self.width + 1 + slack).for_each(|x| self.at(x, height).write(value));
        }
    }

    /// What `arrow` points at, from a word's pixels. They may pass the row's end.
    #[inline(always)]
    unsafe fn toward<'a>(self, arrow: u8, x: usize, y: usize) -> &'a [T; WORD] {
        // SAFETY: the caller sees that nothing writes them, and the frame and its slack cover them.
        unsafe { &*self.at(x, y).offset(offset_of(arrow, self.width + 1)).cast() }
    }
}

#[inline(always)]
fn offset_of(arrow: u8, stride: usize) -> isize {
    (isize::from(arrow / 3) - 1) * stride as isize + isize::from(arrow % 3) - 1
}

/// A bit for each pixel, framed by words of zeros.
#[derive(Clone, Copy)]
struct Bits<'a> {
    words: &'a [AtomicU64],
    across: usize,
}

impl<'a> Bits<'a> {
    /// Row `y`, with a word of the frame at each end. `y` counts from the frame's row.
    #[inline(always)]
    fn framed_row(self, y: usize) -> &'a [AtomicU64] {
        &self.words[y * (self.across + 1)..][..self.across + 2]
    }

    #[inline(always)]
    fn word(self, word: usize, y: usize) -> &'a AtomicU64 {
        &self.framed_row(y + 1)[word + 1]
    }

    /// For each arrow, the pixels of a word from which it points at a set bit.
    #[inline(always)]
    fn around(self, word: usize, y: usize) -> [u64; 9] {
        let mut around = [0; 9];
        for (row, shifted) in around.as_chunks_mut::<3>().0.iter_mut().enumerate() {
            let [left, own, right] = [0, 1, 2].map(|i| self.framed_row(y + row)[word + i].load(Relaxed));
            *shifted = [own << 1 | left >> (WORD - 1), own, own >> 1 | right << (WORD - 1)];
        }
        around
    }
}

struct Basins<'a> {
    size: Size,
    /// The arrows that water may follow, with the preferred first.
    arrows: &'static [u8],
    /// For each pixel, one further down its path.
    parents: &'a [AtomicU32],
    open: Bits<'a>,
}

/// # Safety
/// The call's memory must be the host's, and its images of `T`.
pub(super) unsafe fn run<T: Height>(call: &WatershedCall) {
    let (size @ Size { width, height }, mut next) = (call.size, call.scratch);
    let [parents, levels, arrows, open, front, next_front] = parts(size).map(|bytes| {
        let after = next.wrapping_add(bytes);
        (std::mem::replace(&mut next, after), bytes)
    });
    let (levels, arrows) = (Framed { data: levels.0.cast::<T>(), width }, Framed { data: arrows.0, width });
    // SAFETY: the parts are aligned, apart and within the scratch memory. Each pass writes only its own band's rows, of
    // parts that it does not read.
    unsafe {
        let [open, front, next_front] = [open, front, next_front].map(|(data, bytes)| {
            data.write_bytes(0, bytes);
            Bits { words: slice::from_raw_parts(data.cast(), bytes / 8), across: width.div_ceil(WORD) }
        });
        let basins = Basins {
            size,
            arrows: match call.settings.connectivity {
                Connectivity::Four => &[1, 3, 5, 7],
                Connectivity::Eight => &[0, 1, 2, 3, 5, 6, 7, 8],
            },
            parents: slice::from_raw_parts(parents.0.cast(), width * height),
            open,
        };
        levels.fill_frame(height, WORD, T::HIGHEST);
        arrows.fill_frame(height, WORD, OPEN);
        basins.each_row(|y| levels.at(0, y).copy_from_nonoverlapping(call.src.row(y).cast(), width));
        basins.each_row(|y| dispatch!(Token::current(), _simd => basins.find_slopes(y, levels, arrows)));
        basins.each_row(|y| dispatch!(Token::current(), simd => basins.link(simd, y, levels, arrows, front)));
        let last_front = basins.spread([front, next_front], call.settings.plateau_reach - 1);
        basins.join_open_runs();
        basins.drain_open_sets(last_front);
        each_band(size, PIXEL_COST, &|rows| basins.shorten_paths(rows));
        each_band(size, PIXEL_COST, &|rows| basins.finish_paths(rows));
        // Without the frame, a label is its level's index.
        basins.each_row(|y| levels.at(0, 0).add(y * width).copy_from_nonoverlapping(call.src.row(y).cast(), width));
        let levels = slice::from_raw_parts(levels.at(0, 0), width * height);
        basins.each_row(|y| dispatch!(Token::current(), _simd => basins.paint(y, levels, call)));
        if let Some(labels) = call.labels {
            basins.each_row(|y| dispatch!(Token::current(), simd => basins.offer_firsts(simd, y, &labels)));
            basins.each_row(|y| {
                let row = slice::from_raw_parts_mut(labels.row(y).cast::<u32>(), width);
                row.iter_mut().for_each(|label| *label = basins.parent(*label as usize) as u32);
            });
        }
    }
}

impl<'a> Basins<'a> {
    fn each_row(&self, work: impl Fn(usize) + Sync) {
        each_band(self.size, PIXEL_COST, &|rows| rows.for_each(&work));
    }

    /// Gives each pixel that has a lower neighbour an arrow to the lowest.
    #[inline(always)]
    unsafe fn find_slopes<T: Height>(&self, y: usize, levels: Framed<T>, arrows: Framed<u8>) {
        for x in (0..self.size.width).step_by(WORD) {
            // SAFETY: the levels are finished, and this row of the arrows is the caller's.
            unsafe {
                let (mut lowest, mut found) = (*levels.toward(OPEN, x, y), [OPEN; WORD]);
                for &arrow in self.arrows {
                    let others = levels.toward(arrow, x, y);
                    for i in 0..WORD {
                        found[i] = if others[i] < lowest[i] { arrow } else { found[i] };
                        lowest[i] = lowest[i].min(others[i]);
                    }
                }
                arrows.at(x, y).copy_from_nonoverlapping(found.as_ptr(), WORD.min(self.size.width - x));
            }
        }
    }

    /// Takes the first step across plateaus, and turns the arrows into parents.
    #[inline(always)]
    unsafe fn link<T: Height>(
        &self,
        simd: impl fearless_simd::Simd,
        y: usize,
        levels: Framed<T>,
        arrows: Framed<u8>,
        front: Bits<'_>,
    ) {
        let width = self.size.width;
        for x in (0..width).step_by(WORD) {
            // SAFETY: the levels and the arrows are finished, and this row of the parents is the caller's.
            unsafe {
                let (own, slopes) = (levels.toward(OPEN, x, y), arrows.toward(OPEN, x, y));
                let mut found = *slopes;
                for &arrow in self.arrows {
                    let (others, their_slopes) = (levels.toward(arrow, x, y), arrows.toward(arrow, x, y));
                    for i in 0..WORD {
                        let leads_down = (found[i] == OPEN) & (others[i] == own[i]) & (their_slopes[i] != OPEN);
                        found[i] = if leads_down { arrow } else { found[i] };
                    }
                }
                let (count, first) = (WORD.min(width - x), y * width + x);
                let in_row = u64::MAX >> (WORD - count);
                let open = bits_of(simd, &found, OPEN) & in_row;
                self.open.word(x / WORD, y).store(open, Relaxed);
                front.word(x / WORD, y).store(bits_of(simd, slopes, OPEN) & in_row & !open, Relaxed);
                let parents = slice::from_raw_parts_mut(self.parents[first..].as_ptr().cast::<u32>().cast_mut(), count);
                for (i, (parent, &arrow)) in parents.iter_mut().zip(&found).enumerate() {
                    let (row, corner) =
                        ((u32::from(arrow) * 11) >> 5, ((first + i) as u32).wrapping_sub(width as u32 + 1));
                    *parent = corner.wrapping_add(row * width as u32).wrapping_add(u32::from(arrow) - 3 * row);
                }
            }
        }
    }

    /// Takes up to `steps` more, and returns the pixels that the last one reached.
    fn spread(&self, [mut front, mut next]: [Bits<'a>; 2], steps: u16) -> Bits<'a> {
        for _ in 0..steps {
            let has_moved = AtomicBool::new(false);
            each_band(self.size, 1, &|rows| {
                if rows.fold(0, |reached, y| reached | self.spread_in_row(y, front, next)) != 0 {
                    has_moved.store(true, Relaxed);
                }
            });
            (front, next) = (next, front);
            if !has_moved.into_inner() {
                break;
            }
        }
        front
    }

    fn spread_in_row(&self, y: usize, front: Bits<'_>, next: Bits<'_>) -> u64 {
        let ([above, own, below], mut any) = ([0, 1, 2].map(|row| front.framed_row(y + row)), 0);
        let column = |word: usize| above[word].load(Relaxed) | own[word].load(Relaxed) | below[word].load(Relaxed);
        let (mut left, mut middle) = (0, column(1));
        for (word, (open, next)) in
            self.open.framed_row(y + 1)[1..].iter().zip(&next.framed_row(y + 1)[1..=next.across]).enumerate()
        {
            let (right, before) = (column(word + 2), open.load(Relaxed));
            let near = middle | middle << 1 | middle >> 1 | left >> (WORD - 1) | right << (WORD - 1);
            let mut still_open = before;
            if before & near != 0 {
                let (around, first) = (front.around(word, y), y * self.size.width + word * WORD);
                let reached = before & self.arrows.iter().fold(0, |all, &arrow| all | around[usize::from(arrow)]);
                for bit in ones(reached) {
                    let towards = self
                        .arrows
                        .iter()
                        .fold(0, |all, &arrow| all | (around[usize::from(arrow)] >> bit & 1) << arrow);
                    let offset = offset_of(towards.trailing_zeros() as u8, self.size.width);
                    self.parents[first + bit].store((first + bit).wrapping_add_signed(offset) as u32, Relaxed);
                }
                still_open ^= reached;
                open.store(still_open, Relaxed);
            }
            next.store(before ^ still_open, Relaxed);
            (left, middle, any) = (middle, right, any | before ^ still_open);
        }
        any
    }

    /// Calls `visit` with each word that has an open pixel, and the index of its first pixel.
    fn each_open_word(&self, rows: Range<usize>, mut visit: impl FnMut(usize, usize, u64, usize)) {
        for y in rows {
            for word in 0..self.open.across {
                let open = self.open.word(word, y).load(Relaxed);
                if open != 0 {
                    visit(word, y, open, y * self.size.width + word * WORD);
                }
            }
        }
    }

    /// Makes each connected set of open pixels a tree, whose root is its first pixel.
    fn join_open_runs(&self) {
        let (width, diagonals) = (self.size.width, self.arrows.len() == 8);
        each_band(self.size, PIXEL_COST, &|rows| {
            self.each_open_word(rows, |word, y, open, first| {
                let mut continued = open & self.open.around(word, y)[3];
                while continued != 0 {
                    let start = continued.trailing_zeros() as usize;
                    let count = (continued >> start).trailing_ones() as usize;
                    let root = self.parents[first + start - 1].load(Relaxed);
                    self.parents[first + start..][..count].iter().for_each(|parent| parent.store(root, Relaxed));
                    continued &= continued.wrapping_add(1 << start);
                }
            });
        });
        let mut sets = UnionFind {
            // SAFETY: no other thread is running.
            entries: unsafe {
                slice::from_raw_parts_mut(self.parents.as_ptr().cast::<u32>().cast_mut(), self.parents.len())
            },
            first: 0,
        };
        self.each_open_word(1..self.size.height, |word, y, open, first| {
            // One pixel joins each pair of runs that touch.
            let [above_left, above, above_right, left, _, right, ..] = self.open.around(word, y);
            let corners = if diagonals { open & !above } else { 0 };
            let joining =
                [corners & above_left & !left, open & above & !(left & above_left), corners & above_right & !right];
            for (arrow, pixels) in joining.into_iter().enumerate() {
                ones(pixels)
                    .for_each(|bit| _ = sets.join((first + bit) as u32, (first + bit + arrow - 1 - width) as u32));
            }
        });
    }

    /// Links each such tree to the first pixel of `front` beside it, if there is one.
    fn drain_open_sets(&self, front: Bits<'_>) {
        let width = self.size.width;
        let is_open = |pixel: usize| {
            self.open.word(pixel % width / WORD, pixel / width).load(Relaxed) >> (pixel % width % WORD) & 1 != 0
        };
        let rows = (0..self.size.height).flat_map(|y| (0..front.across).map(move |word| (word, y)));
        for (word, y) in rows {
            for bit in ones(front.word(word, y).load(Relaxed)) {
                let (around, outlet) = (self.open.around(word, y), y * width + word * WORD + bit);
                for &arrow in self.arrows.iter().filter(|&&arrow| around[usize::from(arrow)] >> bit & 1 != 0) {
                    // A set that has an outlet leads out of the open pixels. The way there is shortened for the next search.
                    let start = outlet.wrapping_add_signed(offset_of(arrow, width));
                    let mut end = start;
                    while is_open(end) && self.parent(end) != end {
                        end = self.parent(end);
                    }
                    self.redirect(start, end);
                    if is_open(end) {
                        self.parents[end].store(outlet as u32, Relaxed);
                    }
                }
            }
        }
    }

    #[inline(always)]
    fn parent(&self, pixel: usize) -> usize {
        self.parents[pixel].load(Relaxed) as usize
    }

    /// Makes `end` the parent of each pixel on the way to it.
    #[inline(always)]
    fn redirect(&self, mut pixel: usize, end: usize) {
        while pixel != end {
            let next = self.parent(pixel);
            self.parents[pixel].store(end as u32, Relaxed);
            pixel = next;
        }
    }

    /// A sweep each way takes most pixels to their minimum, and has no branch to guess. Whatever another band has written so
    /// far is further down the same path.
    fn shorten_paths(&self, rows: Range<usize>) {
        let band = &self.parents[rows.start * self.size.width..rows.end * self.size.width];
        let skip = |parent: &AtomicU32| parent.store(self.parent(parent.load(Relaxed) as usize) as u32, Relaxed);
        band.iter().for_each(skip);
        band.iter().rev().for_each(|parent| (skip(parent), skip(parent)).0);
    }

    fn finish_paths(&self, rows: Range<usize>) {
        for pixel in rows.start * self.size.width..rows.end * self.size.width {
            let mut end = self.parent(self.parent(pixel));
            if self.parent(end) != end {
                while self.parent(end) != end {
                    end = self.parent(end);
                }
                self.redirect(pixel, end);
            }
            self.parents[pixel].store(end as u32, Relaxed);
        }
    }

    #[inline(always)]
    unsafe fn paint<T: Height>(&self, y: usize, levels: &[T], call: &WatershedCall) {
        let (width, kind) = (self.size.width, call.settings.boundaries);
        // SAFETY: the parents and the levels are finished, a parent is a pixel's index, and the outputs' rows are the caller's.
        unsafe {
            let row = |y: usize| slice::from_raw_parts(self.parents[y * width..].as_ptr().cast::<u32>(), width);
            let (labels, above) = (row(y), row(y.saturating_sub(1)));
            let out = slice::from_raw_parts_mut(call.dst.row(y).cast::<T>(), width);
            if kind == WatershedBoundaries::Only {
                out.fill(T::HIGHEST);
            } else {
                for (out, &label) in out.iter_mut().zip(labels) {
                    *out = *levels.get_unchecked(label as usize);
                }
            }
            if kind != WatershedBoundaries::None {
                // Levels below this get a white boundary.
                let dark = match kind {
                    WatershedBoundaries::White => u32::MAX,
                    WatershedBoundaries::Contrast => T::HIGHEST.into() / 2 + 1,
                    _ => 0,
                };
                let shade = |level: T, on_boundary: bool| match on_boundary {
                    true if level.into() < dark => T::HIGHEST,
                    true => T::zeroed(),
                    false => level,
                };
                out[0] = shade(out[0], labels[0] != above[0]);
                for x in 1..width {
                    out[x] = shade(out[x], (labels[x] != labels[x - 1]) | (labels[x] != above[x]));
                }
            }
            if let Some(plane) = call.labels {
                plane.row(y).copy_from_nonoverlapping(labels.as_ptr().cast(), size_of_val(labels));
            }
        }
    }

    /// Lowers the parent of each minimum in a row of `minima` to its basin's first pixel.
    #[inline(always)]
    unsafe fn offer_firsts(&self, simd: impl fearless_simd::Simd, y: usize, minima: &Plane) {
        let (width, mut spare) = (self.size.width, [[0; WORD + 2]; 2]);
        // SAFETY: the rows are finished.
        let rows =
            [y.saturating_sub(1), y].map(|y| unsafe { slice::from_raw_parts(minima.row(y).cast::<u32>(), width) });
        for x in (0..width).step_by(WORD) {
            let [spare_above, spare_own] = &mut spare;
            let (above, own) = (with_neighbours(rows[0], x, spare_above), with_neighbours(rows[1], x, spare_own));
            let (first, mut may_be_first) = ((y * width + x) as u32, [0; WORD]);
            for (i, flag) in may_be_first.iter_mut().enumerate() {
                let is_new = (y == 0 || own[i + 1] != above[i + 1]) & (x + i == 0 || own[i + 1] != own[i]);
                *flag = u8::from(is_new & (first.wrapping_add(i as u32) < own[i + 1]));
            }
            for i in ones(bits_of(simd, &may_be_first, 1)) {
                let known = &self.parents[own[i + 1] as usize];
                if first + (i as u32) < known.load(Relaxed) {
                    known.fetch_min(first + i as u32, Relaxed);
                }
            }
        }
    }
}
