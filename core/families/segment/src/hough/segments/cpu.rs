//! Follows lines on the CPU.

use std::hint::select_unpredictable;

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, u32x16};
use oxpp_base::os::memory::{self, Gather};
use oxpp_base::simd::store::Buffer;
use oxpp_base::simd::{Token, dispatch};
use oxpp_base::{AnyView, Size};

use super::SegmentParams;
use crate::bands::ones;
use crate::hough::cpu::{WHOLE, count_votes};
use crate::hough::point_map::{STRIP, map_points};
use crate::runs::words::{WORD, write_places};

/// A step along a line takes as long as moving about this many bytes.
const STEP_COST: usize = 2;
/// Steps in a vector.
const LANES: usize = 16;
/// Vectors that are taken together.
const BATCH: usize = 64;
/// Strips that start before the image. Together they are 32 pixels, which change no bit's place in a word.
const MARGIN: i32 = 2;
/// Added to a float of less than 2^22 either way, it leaves the nearest whole number in the last bits.
const ROUNDER: f32 = 1.5 * WHOLE;

/// A line as a walk of whole steps along the axis to which it is nearer.
#[derive(Clone, Copy)]
struct Walk {
    is_steep: bool,
    /// The other coordinate at step 0, and what each step adds.
    start: f32,
    slope: f32,
    /// The image's extent along the walk, and across it.
    sides: [i32; 2],
}

impl Walk {
    fn new([right, down]: [f32; 2], rho: f32, Size { width, height }: Size) -> Self {
        let is_steep = right.abs() > down.abs();
        let ([along, across], sides) =
            if is_steep { ([down, right], [height, width]) } else { ([right, down], [width, height]) };
        Self { is_steep, start: rho / across, slope: -along / across, sides: sides.map(|side| side as i32) }
    }

    /// They include all that are within the image.
    fn steps(&self) -> std::ops::Range<i32> {
        let [one, other] = [-2.0, self.sides[1] as f32 + 1.0].map(|edge| (edge - self.start) / self.slope);
        (one.min(other) as i32).max(0)..(one.max(other) as i32).saturating_add(1).min(self.sides[0])
    }

    #[inline(always)]
    fn across(&self, step: i32) -> i32 {
        (step as f32 * self.slope + self.start + ROUNDER).to_bits().wrapping_sub(ROUNDER.to_bits()) as i32
    }

    fn pixel(&self, step: i32) -> [i32; 2] {
        let across = self.across(step);
        if self.is_steep { [across, step] } else { [step, across] }
    }

    /// Lists the steps that meet a point, and counts them. `met` has room for every step, and two words more.
    ///
    /// A batch goes through one stage at a time. Only the last has branches that the pixels decide.
    #[inline(always)]
    fn list_points<S: Simd>(&self, simd: S, map: &WalkedMap, met: &mut [u32]) -> usize {
        let (lanes, steps) = (f32x16::from_fn(simd, |lane| lane as f32), self.steps());
        let (words, end, mut count) =
            (map.words.values::<[u32; LANES]>(), (steps.end.max(0) as usize).div_ceil(LANES), 0);
        let least = if self.slope < 0.0 { LANES as i32 - 1 } else { 0 };
        for first in (steps.start as usize / LANES..end).step_by(BATCH) {
            let (mut strips, mut found, vectors) = ([0; BATCH], [0_u16; BATCH], BATCH.min(end - first));
            for (vector, strip) in (first as i32..).zip(&mut strips) {
                *strip = ((self.across(vector * LANES as i32 + least) >> LANES.ilog2()) + MARGIN)
                    .max(0)
                    .min(map.last_strip) as u32;
            }
            let mut places = lanes + (first * LANES) as u32 as f32;
            for ((vector, &strip), found) in (first..).zip(&strips[..vectors]).zip(&mut found) {
                let across = (places * self.slope + self.start + ROUNDER).to_bits();
                let own = u32x16::load_array_ref(simd, &words[strip as usize * map.pitch + vector]);
                *found = (own >> ((across - strip * LANES as u32) & 31) & 1).simd_ne(0).to_bitmask() as u16;
                places += LANES as f32;
            }
            let fours = found.as_chunks::<{ WORD / LANES }>().0[..vectors.div_ceil(WORD / LANES)].iter();
            for (start, &four) in (first * LANES..).step_by(WORD).zip(fours) {
                let word: u64 = bytemuck::cast(four);
                write_places(simd, word, start as u32, &mut met[count..]);
                count += word.count_ones() as usize;
            }
        }
        count
    }
}

/// The points as bits, for walks along one axis. Each step has a word for each strip of 32 pixels across. The strips
/// overlap by half, so that one vector of words holds the pixels of as many steps of any walk.
struct WalkedMap {
    words: Buffer,
    /// Vectors in a strip.
    pitch: usize,
    /// It is empty, like the first.
    last_strip: i32,
}

impl WalkedMap {
    /// Those for flat walks, and for steep ones.
    fn both(src: &AnyView<'_>) -> [Self; 2] {
        let Size { width, height } = src.size();
        let mut maps = [[width, height], [height, width]].map(|[length, breadth]| Self {
            words: Buffer::default(),
            pitch: length.div_ceil(LANES),
            last_strip: breadth.div_ceil(LANES) as i32 + MARGIN,
        });
        let mut planes = maps
            .each_mut()
            .map(|map| (map.words.first::<u32>((map.last_strip as usize + 1) * map.pitch * LANES), map.pitch * LANES));
        for (strip, words) in map_points(src).chunks(height).enumerate() {
            for (y, &word) in words.iter().enumerate() {
                for x in ones(word.into()).map(|place| strip * STRIP + place) {
                    for ((words, pitch), (step, across)) in planes.iter_mut().zip([(x, y), (y, x)]) {
                        let own = (across / LANES + MARGIN as usize) * *pitch + step;
                        words[own] |= 1 << (across % LANES);
                        words[own - *pitch] |= 1 << (across % LANES + LANES);
                    }
                }
            }
        }
        maps
    }
}

/// # Safety
/// `params` must describe `src` and other host memory, which nothing else uses.
pub unsafe fn find_segments(src: &AnyView<'_>, params: &SegmentParams) {
    let (SegmentParams { lines, ranking, min_length, max_gap, .. }, size) = (*params, src.size());
    // SAFETY: the caller vouches for the transform's memory.
    let (maps, peaks) = (WalkedMap::both(src), ranking.peaks_on_cpu(unsafe { count_votes(src, &lines) }));
    let normals = (0..lines.angles).map(|angle| lines.normal(angle)).gather();
    let follow = |peaks: &[[u32; 2]], segments: &mut Vec<[[i32; 2]; 2]>| {
        let mut met = memory::filled(0, size.width.max(size.height) + 2 * WORD);
        dispatch!(Token::current(), simd => for &[bin, angle] in peaks {
            let walk = Walk::new(normals[angle as usize], (bin as i32 - lines.base_bin) as f32, size);
            let mut close = |first: i32, last: i32| memory::push(segments, [walk.pixel(first), walk.pixel(last)]);
            let (mut first, mut last) = (0, i32::MIN / 2);
            let count = walk.list_points(simd, &maps[usize::from(walk.is_steep)], &mut met);
            for step in met[..count].iter().map(|&step| step as i32) {
                let is_apart = step - last > max_gap + 1;
                if last - first >= select_unpredictable(is_apart, min_length, i32::MAX) {
                    close(first, last);
                }
                (first, last) = (select_unpredictable(is_apart, step, first), step);
            }
            if last - first >= min_length {
                close(first, last);
            }
        });
    };
    // SAFETY: the outputs are writable, and a segment is four integers.
    unsafe { ranking.list_on_cpu(&peaks, size.width.max(size.height) * STEP_COST, follow) }
}
