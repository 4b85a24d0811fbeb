//! Follows contours on the CPU. Twin of `contours.cuh`.
//!
//! Each thread takes the contours that start in its band of rows. It follows them into later bands, and drops one that leads
//! into an earlier band.

use std::mem::MaybeUninit;
use std::ops::Range;
use std::slice;
use std::sync::OnceLock;

use fearless_simd::Simd;
use oxpp_base::cpu;
use oxpp_base::os::memory::{self, Gather};
use oxpp_base::simd::{Token, dispatch};

use super::{Contour, ContourCall, ContourPoint, ContourRegions, Contours};
use crate::Connectivity;
use crate::runs::words::{WORD, WordScalar, bits_within, run_starts, word_at};

/// The sides, in the order in which a contour passes a lone pixel's. Each one's crack runs the way that the next faces.
const LEFT: usize = 0;
const RIGHT: usize = 2;
const FACING: [(i32, i32); 4] = [(-1, 0), (0, 1), (1, 0), (0, -1)];
/// The least bytes of a band, below which another thread gains nothing.
const BAND_BYTES: usize = 512 << 10;

/// # Safety
/// The call's image must be the host's, and of `T`.
pub(super) unsafe fn find<T: WordScalar + Ord>(call: &ContourCall) -> Contours {
    let (height, bytes) = (call.size.height, call.src.row_bytes * call.size.height);
    let rows = height.div_ceil(cpu::threads_for(bytes / BAND_BYTES));
    let bands: Vec<OnceLock<Contours>> = (0..height.div_ceil(rows)).map(|_| OnceLock::new()).gather();
    cpu::share(bands.len(), bytes, &|tasks| {
        for band in tasks {
            let rows = band * rows..height.min((band + 1) * rows);
            // SAFETY: the image is as this function's caller promises.
            let mut tracer = unsafe { Tracer::<T>::new(call, rows) };
            dispatch!(Token::current(), simd => tracer.scan(simd));
            bands[band].get_or_init(|| tracer.found);
        }
    });
    let mut bands = bands.into_iter().filter_map(OnceLock::into_inner);
    let mut all = bands.next().unwrap_or_default();
    for band in bands {
        let before = all.points.len() as u32;
        band.contours
            .iter()
            .map(|contour| Contour { first: before + contour.first, ..*contour })
            .gather_into(&mut all.contours);
        band.points.into_iter().gather_into(&mut all.points);
    }
    all
}

struct Tracer<'a, T> {
    call: &'a ContourCall,
    rows: Range<usize>,
    greatest: T,
    /// For each word of the band, the left sides and the right sides that have been passed.
    passed: Vec<[u64; 2]>,
    words_across: usize,
    found: Contours,
}

impl<'a, T: WordScalar + Ord> Tracer<'a, T> {
    /// # Safety
    /// As for [`find`].
    unsafe fn new(call: &'a ContourCall, rows: Range<usize>) -> Self {
        let (greatest, words_across) =
            (T::saturating_from(call.settings.regions.greatest_label()), call.size.width.div_ceil(WORD));
        let passed = memory::filled([0; 2], words_across * rows.len());
        Self { call, rows, greatest, passed, words_across, found: Contours::default() }
    }

    /// Traces from each left or right crack that no contour has passed yet.
    #[inline(always)]
    fn scan(&mut self, simd: impl Simd) {
        let width = self.call.size.width;
        for y in self.rows.clone() {
            // SAFETY: the row is readable, and of `T`.
            let row = unsafe { slice::from_raw_parts(self.call.src.row(y).cast::<T>(), width) };
            let mut next = self.runs_in(simd, row, 0, 0);
            for word in 0..self.words_across {
                let [starts, counted] = next;
                let last_ends = if word + 1 < self.words_across {
                    next = self.runs_in(simd, row, word + 1, counted);
                    next[0] << (WORD - 1)
                } else {
                    1 << ((width - 1) % WORD)
                };
                let cracks = [starts & counted, (starts >> 1 | last_ends) & counted];
                if cracks != [0; 2] {
                    self.trace_word(word, y, cracks);
                }
            }
        }
    }

    /// The pixels of a word that start a run, and those that are of a region. `before` has the latter for the word before.
    #[inline(always)]
    fn runs_in(&self, simd: impl Simd, row: &[T], word: usize, before: u64) -> [u64; 2] {
        let (mut spare, zeros) = (MaybeUninit::uninit(), [T::saturating_from(0); WORD]);
        let not_zero = !T::equal(simd, word_at(row, (word * WORD) as isize, &mut spare), &zeros);
        match self.call.settings.regions {
            ContourRegions::Mask => [not_zero ^ (not_zero << 1 | before >> (WORD - 1)), not_zero],
            ContourRegions::Labels => [run_starts(simd, row, word), not_zero],
            ContourRegions::LabelsWithZero => [run_starts(simd, row, word), bits_within(row.len(), word)],
        }
    }

    #[inline(always)]
    fn trace_word(&mut self, word: usize, y: usize, cracks: [u64; 2]) {
        loop {
            let passed = self.passed[(y - self.rows.start) * self.words_across + word];
            let [left, right] = [cracks[0] & !passed[0], cracks[1] & !passed[1]];
            if left | right == 0 {
                return;
            }
            let bit = (left | right).trailing_zeros() as usize;
            let start = ContourPoint { x: (word * WORD + bit) as i32, y: y as i32 };
            self.trace(start, if left >> bit & 1 != 0 { LEFT } else { RIGHT });
        }
    }

    #[inline(never)]
    fn trace(&mut self, start: ContourPoint, start_side: usize) {
        let (ContourCall { src, size, settings }, greatest) = (self.call, self.greatest);
        // SAFETY: it is only given pixels of the image.
        let label_at = |x: i32, y: i32| unsafe { *src.row(y as usize).cast::<T>().add(x as usize) }.min(greatest);
        let (label, diagonals) = (label_at(start.x, start.y), settings.connectivity == Connectivity::Eight);
        let takes_corners = settings.takes_corners();
        let is_inside =
            |x: i32, y: i32| (x as usize) < size.width && (y as usize) < size.height && label_at(x, y) == label;
        let (mut points, ContourPoint { mut x, mut y }, mut side) =
            (std::mem::take(&mut self.found.points), start, start_side);
        let (first, top, words_across, passed) =
            (points.len(), self.rows.start as i32, self.words_across, &mut self.passed[..]);

        // Each side has code of its own, in which the directions are constants. It stays there along a straight edge.
        macro_rules! follow {
            ($side:expr) => {
                loop {
                    const SIDE: usize = $side;
                    if SIDE % 2 == 0 {
                        if y < top {
                            break true;
                        }
                        if let Some(sides) = passed.get_mut((y - top) as usize * words_across + x as usize / WORD) {
                            let bit = 1 << (x as usize % WORD);
                            if sides[SIDE / 2] & bit != 0 {
                                break true;
                            }
                            sides[SIDE / 2] |= bit;
                        }
                    }
                    let ((out_x, out_y), (on_x, on_y)) = (FACING[SIDE], FACING[(SIDE + 1) % 4]);
                    let (ahead_x, ahead_y) = (x + on_x, y + on_y);
                    if is_inside(ahead_x + out_x, ahead_y + out_y) && (diagonals || is_inside(ahead_x, ahead_y)) {
                        memory::push(&mut points, ContourPoint { x, y });
                        if takes_corners && is_inside(ahead_x, ahead_y) {
                            memory::push(&mut points, ContourPoint { x: ahead_x, y: ahead_y });
                        }
                        (x, y, side) = (ahead_x + out_x, ahead_y + out_y, (SIDE + 3) % 4);
                        break false;
                    }
                    if !is_inside(ahead_x, ahead_y) {
                        side = (SIDE + 1) % 4;
                        break false;
                    }
                    memory::push(&mut points, ContourPoint { x, y });
                    (x, y) = (ahead_x, ahead_y);
                }
            };
        }
        while !match side {
            0 => follow!(0),
            1 => follow!(1),
            2 => follow!(2),
            _ => follow!(3),
        } {}

        if (ContourPoint { x, y }, side) == (start, start_side) {
            // A lone pixel is never left.
            if points.len() == first {
                memory::push(&mut points, start);
            }
            let (count, is_hole) = ((points.len() - first) as u32, side == RIGHT);
            memory::push(
                &mut self.found.contours,
                Contour { first: first as u32, count, label: label.into(), is_hole },
            );
        } else {
            points.truncate(first);
        }
        self.found.points = points;
    }
}
