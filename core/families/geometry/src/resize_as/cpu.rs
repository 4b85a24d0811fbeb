//! The resize on the CPU. A task is a band of output rows, and names the source rows that it takes, so a
//! caller may make just those.

use std::ops::Range;
use std::sync::Arc;

use oxpp_base::os::memory::Gather;
use oxpp_base::simd::store::{Buffer, Store};
use oxpp_base::{Plane, Size, cpu};
use oxpp_loops::sample::PixelFormat;

use super::bundles::MOST_ROWS;
use super::fixed::{self, FixedPlan};
use super::geometry::Geometry;
use super::picked::{self, PickedPlan};
use super::settings::Library;
use super::windows;
use crate::resize::axis::TapTable;
use crate::resize::cpu as float;
use crate::resize::direct::Arithmetic;
use crate::resize::job::{Job, RowPlan};
use crate::resize::lanes::BAND;
use crate::resize::recent::Recent;

impl Geometry {
    /// Output rows in a task. Neighbours share a window of source rows, which should be a small part of theirs.
    pub fn band_height(&self) -> usize {
        let (down, group) = (&self.axes[1], 4 * MOST_ROWS);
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

enum Method {
    Pillow(FixedPlan),
    OpenCv(PickedPlan),
    /// One that the plain resize has too.
    Plain(RowPlan),
}

pub struct Resampler {
    method: Method,
    rows: TapTable,
    height: usize,
    /// The source's columns that are read. Planes that it is given have just these.
    pub columns: Range<usize>,
}

/// One thread's buffers.
pub struct Worker {
    float: float::Worker,
    fixed: fixed::Buffers,
    picked: Buffer,
}

impl Worker {
    pub fn new(store: Store, channels: usize) -> Self {
        Self { float: float::Worker::new(store, channels), fixed: Default::default(), picked: Default::default() }
    }
}

/// Some output rows.
pub struct Band {
    first: usize,
    /// They count from the first of the source rows that the band takes. The whole image has the resampler's own.
    taps: Option<TapTable>,
}

impl Resampler {
    pub fn of(geometry: &Geometry, format: PixelFormat) -> Arc<Self> {
        static RESAMPLERS: Recent<(Geometry, [usize; 2]), Resampler> = Recent::new();

        let ([across, down], [columns, rows]) = (geometry.taps(), &geometry.axes);
        let weights = columns.wanted.len() * format.channels * across + rows.wanted.len() * down;
        RESAMPLERS
            .get((geometry.clone(), [format.scalar_bytes, format.channels]), weights, || Self::new(geometry, format))
    }

    fn new(geometry: &Geometry, format: PixelFormat) -> Self {
        let Geometry { axes, interpolation, .. } = geometry;
        let fixed_point = geometry.is_fixed_point(format.scalar_bytes);
        let [mut table, rows] = axes.each_ref().map(|axis| match geometry.library() {
            Library::Pillow => windows::pillow(axis, *interpolation, fixed_point),
            Library::OpenCv => {
                let mut table = windows::opencv(axis, *interpolation, geometry.grows());
                if fixed_point {
                    table.adjust(picked::quantise);
                }
                table
            }
        });
        let (columns, scale) = (table.trim(axes[0].sources), axes[0].scale());
        let src = Size::new(columns.len(), axes[1].sources);
        let method = if fixed_point && geometry.library() == Library::Pillow {
            Method::Pillow(FixedPlan::new([&table, &rows], scale, format.channels, geometry.down_first()))
        } else if fixed_point && (table.taps.max(rows.taps) > 2 || axes[1].scale() < 0.5) {
            Method::OpenCv(PickedPlan::new(&table, rows.taps, src.width, format.channels))
        } else {
            let inexact = if fixed_point { Arithmetic::Fixed } else { Arithmetic::Floats };
            let arithmetic = if geometry.only_picks() { Arithmetic::Copies } else { inexact };
            Method::Plain(RowPlan::new(table, &rows, src, scale as f32, format, arithmetic))
        };
        Self { method, rows, height: src.height, columns }
    }

    /// The source rows from the first that these outputs take to the last.
    fn band(&self, outputs: Range<usize>) -> (Range<usize>, Band) {
        let (first, mut taps) = (outputs.start, self.rows.part(outputs));
        (taps.trim(self.height), Band { first, taps: Some(taps) })
    }

    /// The source rows that these outputs take, in order and each once.
    pub fn sparse_band(&self, outputs: Range<usize>) -> (Vec<usize>, Band) {
        if let Method::Pillow(_) = self.method {
            let (rows, band) = self.band(outputs);
            return (rows.gather(), band);
        }
        let (first, mut taps) = (outputs.start, self.rows.part(outputs));
        (taps.compact(self.height), Band { first, taps: Some(taps) })
    }

    /// Makes a row of the second plane for each of the band's.
    ///
    /// # Safety
    /// The first must be readable, and be the band's source rows. The second must be writable, and apart from it.
    /// Both must have the format that it was made with, and `sum` be for those scalars.
    pub unsafe fn run(&self, worker: &mut Worker, sum: float::BandFunction, planes: [Plane; 2], band: &Band) {
        let (Worker { float, fixed, picked }, first, taps) =
            (worker, band.first, band.taps.as_ref().unwrap_or(&self.rows));
        let tops = [(self.rows.spans[first].first - taps.spans[0].first) as usize, first];
        // SAFETY: the source is readable and holds every tap, and the destination is this thread's to write.
        unsafe {
            match &self.method {
                Method::Pillow(plan) => plan.run(&mut float.output, fixed, tops, planes),
                Method::OpenCv(plan) => plan.run(&mut float.output, picked, planes, taps),
                Method::Plain(plan) => sum(float, &Job::new(planes, plan, taps), 0..planes[1].height),
            }
        }
    }
}

/// # Safety
/// The planes must be host memory of the geometry's sizes and of `sum`'s format: `src` readable, and `dst` writable and
/// apart from it.
pub unsafe fn run(geometry: &Geometry, format: PixelFormat, sum: float::BandFunction, src: Plane, dst: Plane) {
    let (resampler, traffic) =
        (Resampler::of(geometry, format), src.row_bytes * src.height + dst.row_bytes * dst.height);
    let (store, cost) = (format.store(traffic), traffic * 8 / format.scalar_bytes.min(4));
    // Bands repeat the sums of the source rows that they share, which only several threads on a large image repay.
    let least = if matches!(resampler.method, Method::Plain(_)) { cpu::TASK_COST / 4 } else { 4 * cpu::TASK_COST };
    let height = if cpu::threads_for(traffic / least) == 1 { dst.height } else { geometry.band_height() };
    cpu::share(dst.height.div_ceil(height), cost, &|tasks| {
        let mut worker = Worker::new(store, format.channels);
        for outputs in tasks.map(|task| task * height..dst.height.min((task + 1) * height)) {
            let whole = (0..src.height, Band { first: 0, taps: None });
            let (rows, band) = if outputs.len() == dst.height { whole } else { resampler.band(outputs.clone()) };
            let from = src.part(resampler.columns.clone(), rows, format.bytes());
            // SAFETY: these are the band's source rows, and its own belong to this task alone.
            unsafe { resampler.run(&mut worker, sum, [from, dst.part(0..dst.row_bytes, outputs, 1)], &band) };
        }
        store.finish();
    });
}

#[cfg(test)]
mod tests;
