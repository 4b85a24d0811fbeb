//! The resize on the CPU. A task is a band of output rows, and names the source rows that it takes, so a
//! caller may make just those.

use std::ops::Range;

use super::{Geometry, bytes, fixed, picked, windows};
use oxpp_base::Plane;
use oxpp_base::simd::store::{Buffer, Store};
use oxpp_base::cpu;
use oxpp_base::simd::{Token};
use crate::loops::geometry::pairs::PixelFormat;
use crate::loops::geometry::resize::axis::Table;
use crate::loops::geometry::resize::cpu::{self as float, Job};

impl Geometry {
    /// Output rows in a task. Neighbours share a window of source rows, which should be a small part of theirs.
    pub fn band_height(&self) -> usize {
        let (down, group) = (&self.axes[1], bytes::GROUP);
        let taps = windows::most_taps(down, self.interpolation, self.is_pillow());
        let rows = (8 * taps).min(taps + 4 * group).next_multiple_of(group);
        match (((rows - taps) as f64 / down.scale()) as usize + 1).min(4 * group) {
            // These fill the vectors of a pass across that comes second.
            height if self.down_first() && down.scale() <= 16.0 => height.next_multiple_of(group),
            height if !self.is_pillow() => height.clamp(group / 2, 2 * group).next_multiple_of(float::BAND),
            height => height,
        }
    }
}

enum Across {
    Fixed(fixed::Plan),
    Picked(picked::Plan),
    Float(float::Plan, float::BandFunction),
}

pub struct Resampler {
    across: Across,
    rows: Table,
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
    /// `sum` must be for the format's scalars.
    pub fn new(geometry: &Geometry, format: PixelFormat, sum: float::BandFunction) -> Self {
        let Geometry { axes, interpolation, .. } = geometry;
        let fixed_point = geometry.is_fixed_point(format.scalar_bytes);
        let [mut table, rows] = axes.each_ref().map(|axis| match geometry.is_pillow() {
            true => windows::pillow(axis, *interpolation, fixed_point),
            false => windows::opencv(axis, *interpolation, geometry.grows()),
        });
        let (columns, scale) = (table.trim(axes[0].sources), axes[0].scale());
        let across = if fixed_point && geometry.is_pillow() {
            Across::Fixed(fixed::Plan::new(table, scale, format.channels, geometry.down_first()))
        } else if fixed_point {
            Across::Picked(picked::Plan::new(&table, columns.len(), format.channels))
        } else {
            Across::Float(float::Plan::new(table, scale as f32, format, geometry.only_picks()), sum)
        };
        Self { across, rows, height: axes[1].sources, columns }
    }

    /// The source rows that these outputs take, in order and each once, and the taps among those.
    pub fn sparse_band(&self, outputs: Range<usize>) -> (Vec<usize>, Table) {
        let mut taps = self.rows.part(outputs);
        (taps.compact(self.height), taps)
    }

    /// Makes a row of `dst` for each output of `rows`.
    ///
    /// # Safety
    /// `src` must be readable, and be the rows that the taps are among. `dst` must be writable, and apart from it.
    pub unsafe fn run(&self, worker: &mut Worker, src: Plane, dst: Plane, rows: &Table) {
        let float::Worker { token, store, .. } = worker.float;
        match &self.across {
            // SAFETY: the caller's promise.
            Across::Picked(plan) => unsafe { plan.run(token, store, &mut worker.picked, [src, dst], rows) },
            // SAFETY: the caller's promise.
            Across::Fixed(plan) => unsafe { plan.run(token, store, &mut worker.fixed, [src, dst], rows) },
            Across::Float(plan, sum) => {
                for top in (0..dst.height).step_by(float::BAND) {
                    sum(&mut worker.float, &Job { src, dst, plan, rows }, top..dst.height.min(top + float::BAND));
                }
            }
        }
    }
}

/// The planes must be in host memory, and come from views, `dst` from a mutable one, of the geometry's sizes.
pub fn run(geometry: &Geometry, format: PixelFormat, sum: float::BandFunction, src: Plane, dst: Plane) {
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
            // SAFETY: the caller's promise, and these output rows belong to this task alone.
            unsafe { resampler.run(&mut worker, from, to, &taps) };
        }
        store.finish();
    });
}
