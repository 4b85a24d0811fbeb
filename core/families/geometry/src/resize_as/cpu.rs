//! The resize on the CPU. A task is a band of output rows, and names the source rows that it takes, so a
//! caller may make just those.

use std::ops::Range;

use oxpp_base::simd::Token;
use oxpp_base::simd::store::{Buffer, Store};
use oxpp_base::{Plane, cpu};
use oxpp_loops::sample::PixelFormat;

use super::fixed::{self, FixedPlan};
use super::geometry::Geometry;
use super::picked::PickedPlan;
use super::settings::Library;
use super::{bytes, windows};
use crate::resize::axis::TapTable;
use crate::resize::cpu as float;
use crate::resize::job::{Job, RowPlan};
use crate::resize::lanes::BAND;

impl Geometry {
    /// Output rows in a task. Neighbours share a window of source rows, which should be a small part of theirs.
    pub fn band_height(&self) -> usize {
        let (down, group) = (&self.axes[1], bytes::GROUP);
        let taps = windows::most_taps(down, self.interpolation, self.library());
        let rows = (8 * taps).min(taps + 4 * group).next_multiple_of(group);
        match (((rows - taps) as f64 / down.scale()) as usize + 1).min(4 * group) {
            // These fill the vectors of a pass across that comes second.
            height if self.down_first() && down.scale() <= 16.0 => height.next_multiple_of(group),
            height if self.library() == Library::OpenCv => height.clamp(group / 2, 2 * group).next_multiple_of(BAND),
            height => height,
        }
    }
}

enum Across {
    Fixed(FixedPlan),
    Picked(PickedPlan),
    Float(RowPlan, float::BandFunction),
}

pub struct Resampler {
    across: Across,
    rows: TapTable,
    height: usize,
    /// The source's columns that are read. Planes that it is given have just these.
    pub columns: Range<usize>,
}

/// One thread's buffers.
pub struct Worker {
    float: float::Worker,
    fixed: fixed::Buffers,
    picked: [Buffer; 2],
}

impl Worker {
    pub fn new(store: Store, channels: usize) -> Self {
        Self {
            float: float::Worker::new(Token::current(), store, channels),
            fixed: Default::default(),
            picked: Default::default(),
        }
    }
}

impl Resampler {
    /// `sum` serves where the weights are floats.
    pub fn new(geometry: &Geometry, format: PixelFormat, sum: float::BandFunction) -> Self {
        let Geometry { axes, interpolation, .. } = geometry;
        let fixed_point = geometry.is_fixed_point(format.scalar_bytes);
        let [mut table, rows] = axes.each_ref().map(|axis| match geometry.library() {
            Library::Pillow => windows::pillow(axis, *interpolation, fixed_point),
            Library::OpenCv => windows::opencv(axis, *interpolation, geometry.grows()),
        });
        let (columns, scale) = (table.trim(axes[0].sources), axes[0].scale());
        let across = if fixed_point && geometry.library() == Library::Pillow {
            Across::Fixed(FixedPlan::new(table, scale, format.channels, geometry.down_first()))
        } else if fixed_point {
            Across::Picked(PickedPlan::new(&table, columns.len(), format.channels))
        } else {
            Across::Float(RowPlan::new(table, scale as f32, format, geometry.only_picks()), sum)
        };
        Self { across, rows, height: axes[1].sources, columns }
    }

    /// The source rows that these outputs take, in order and each once, and the taps among those.
    pub fn sparse_band(&self, outputs: Range<usize>) -> (Vec<usize>, TapTable) {
        let mut taps = self.rows.part(outputs);
        (taps.compact(self.height), taps)
    }

    /// Makes a row of `dst` for each output of `rows`.
    ///
    /// # Safety
    /// `src` must be readable, and be the rows that the taps are among. `dst` must be writable, and apart from it.
    /// Both must have the format that it was made with, and its `sum` be for those scalars.
    pub unsafe fn run(&self, worker: &mut Worker, src: Plane, dst: Plane, rows: &TapTable) {
        let float::Worker { token, store, .. } = worker.float;
        match &self.across {
            // SAFETY: `src` is readable and has the plan's columns, and `dst` is writable with a row for each output.
            Across::Picked(plan) => unsafe { plan.run(token, store, &mut worker.picked, [src, dst], rows) },
            // SAFETY: `src` is readable and holds every tap, and `dst` is writable with a row for each output.
            Across::Fixed(plan) => unsafe { plan.run(token, store, &mut worker.fixed, [src, dst], rows) },
            Across::Float(plan, sum) => {
                for top in (0..dst.height).step_by(BAND) {
                    let band = top..dst.height.min(top + BAND);
                    // SAFETY: `src` is readable, `dst` is this thread's to write, and `sum` is for their scalars.
                    unsafe { sum(&mut worker.float, &Job::new([src, dst], plan, rows), band) };
                }
            }
        }
    }
}

/// # Safety
/// The planes must be host memory of the geometry's sizes and of `sum`'s format: `src` readable, and `dst` writable and
/// apart from it.
pub unsafe fn run(geometry: &Geometry, format: PixelFormat, sum: float::BandFunction, src: Plane, dst: Plane) {
    let (resampler, band) = (Resampler::new(geometry, format, sum), geometry.band_height());
    let traffic = src.row_bytes * src.height + dst.row_bytes * dst.height;
    let (store, Range { start, end }) = (format.store(traffic), resampler.columns.clone());
    let src =
        Plane { row_bytes: (end - start) * format.bytes(), ..src.translated((start * format.bytes()) as isize, 0) };
    cpu::share(dst.height.div_ceil(band), traffic * 8 / format.scalar_bytes.min(4), &|tasks| {
        let mut worker = Worker::new(store, format.channels);
        for top in tasks.map(|task| task * band) {
            let mut taps = resampler.rows.part(top..dst.height.min(top + band));
            let rows = taps.trim(src.height);
            let from = Plane { height: rows.len(), ..src.translated(0, rows.start as isize) };
            let to = Plane { height: taps.spans.len(), ..dst.translated(0, top as isize) };
            // SAFETY: the taps count from the first row of `from`, and the rows of `to` belong to this task alone.
            unsafe { resampler.run(&mut worker, from, to, &taps) };
        }
        store.finish();
    });
}
