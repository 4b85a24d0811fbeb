//! Adds each pixel to its ring's sums, in bands of rows that depend on the size alone.

use oxpp_base::os::memory;
use oxpp_base::simd::{Token, dispatch};
use oxpp_base::{AnyView, Plane, Size, cpu};
use oxpp_loops::reduce::{host_row, host_row_mut, reduce_shared};

use super::rings::Rings;

/// Adding a pixel takes as long as moving about this many bytes.
const PIXEL_COST: usize = 16;
/// Pixels whose rings are worked out together.
const RUN: usize = 64;
/// A band has at least this many pixels for each ring, so that merging its sums costs little.
const BAND_PIXELS_PER_RING: usize = 64;

/// Distances from one of the values keep the digits of a small deviation.
#[derive(Clone, Copy, Default)]
#[repr(C, align(32))]
struct Moments {
    sum: f64,
    squares: f64,
    pivot: f64,
    count: u64,
}

impl Moments {
    #[inline(always)]
    fn add(&mut self, value: f32) {
        if self.count == 0 && value.is_finite() {
            self.pivot = value.into();
        }
        let distance = f64::from(value) - self.pivot;
        (self.sum, self.squares) = (self.sum + distance, self.squares + distance * distance);
        self.count += 1;
    }

    fn merge(&mut self, other: Self) {
        if self.count == 0 {
            self.pivot = other.pivot;
        }
        let shift = other.pivot - self.pivot;
        let sum = other.sum + other.count as f64 * shift;
        (self.sum, self.squares) = (self.sum + sum, self.squares + other.squares + shift * (other.sum + sum));
        self.count += other.count;
    }

    fn mean_and_deviation(self) -> [f32; 2] {
        let count = self.count.max(1) as f64;
        let (mean, variance) = (self.sum / count, (self.squares - self.sum * self.sum / count) / count);
        [(self.pivot + mean) as f32, if variance < 0.0 { 0.0 } else { variance.sqrt() as f32 }]
    }
}

/// # Safety
/// The outputs must be writable columns of one height: of `i32`s, and two of `f32`s.
pub unsafe fn run(src: &AnyView<'_>, rings: &Rings, outputs: &[Plane; 3]) {
    let (token, count, Size { width, height }) = (Token::current(), outputs[0].height, src.size());
    let band_rows = (BAND_PIXELS_PER_RING * count).max(cpu::TASK_COST / PIXEL_COST).div_ceil(width);
    let of_band = |band: usize| {
        let mut moments = memory::filled(Moments::default(), count);
        dispatch!(token, simd => for y in band * band_rows..height.min((band + 1) * band_rows) {
            let (ring_of, mut places) = (rings.of_row(y, count as u32), [0; RUN]);
            for (run, values) in host_row::<f32>(src, y).chunks(RUN).enumerate() {
                let mut nearest = u32::MAX;
                for (i, place) in places.iter_mut().enumerate() {
                    *place = ring_of((run * RUN + i) as i32);
                    nearest = nearest.min(*place);
                }
                if nearest as usize >= count {
                    continue;
                }
                // Neighbours often share a ring, and would wait for each other's sums.
                for first in 0..4 {
                    for i in (0..RUN / 4).map(|i| 4 * i + first) {
                        if let (Some(&value), Some(ring)) = (values.get(i), moments.get_mut(places[i] as usize)) {
                            ring.add(value);
                        }
                    }
                }
            }
        });
        moments
    };
    let merge = |mut moments: Vec<Moments>, others: Vec<Moments>| {
        moments.iter_mut().zip(others).for_each(|(ring, other)| ring.merge(other));
        moments
    };
    let moments = reduce_shared(height.div_ceil(band_rows), width * height * PIXEL_COST, of_band, merge);
    for (index, ring) in moments.expect("the image is not empty").into_iter().enumerate() {
        let [mean, deviation] = ring.mean_and_deviation();
        // SAFETY: each output has a row for each ring, and the source has been read.
        unsafe {
            host_row_mut(&outputs[0], index)[0] = ring.count.min(i32::MAX as u64) as i32;
            host_row_mut(&outputs[1], index)[0] = mean;
            host_row_mut(&outputs[2], index)[0] = deviation;
        }
    }
}
