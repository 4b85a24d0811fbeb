//! The description of one call: its images, axes, border and taps.

use oxpp_base::cuda::{DevicePlane, Divisor};
use oxpp_base::simd::store::Store;
use oxpp_base::{AnyView, Border, ElementType, Error, LayoutType, Location, Plane, Result, Size, common_location};

use super::params::{WINDOW_INLINE_TAPS, WindowAxis, WindowParams, WindowTaps};

/// The kernels' coordinates are 32-bit, and a tile may overshoot the last.
const FARTHEST: i64 = i32::MAX as i64 - 8192;
/// Images of up to this many bytes in all are likely to be in a CPU's caches.
const NEAR_BYTES: usize = 8 << 20;

/// One direction of a call, in pixels.
#[derive(Clone, Copy)]
pub struct Axis {
    /// The source coordinate of the first output's first term.
    pub start: i64,
    /// The source's extent.
    pub size: usize,
    pub window: usize,
    /// The place in the window of the output's own pixel.
    pub centre: usize,
    /// Outputs by which the first run starts early.
    pub lead: usize,
}

impl Axis {
    /// The source coordinate of the last term of the last of `outputs`.
    #[inline]
    pub fn last(&self, outputs: usize) -> i64 {
        self.start + (outputs + self.window) as i64 - 2
    }
}

/// A row of taps, or a mask.
#[derive(Clone, Copy, Debug)]
pub struct Weights<'a> {
    table: AnyView<'a>,
    /// Whether the last tap weighs the first pixel, as in a convolution.
    pub reversed: bool,
}

impl<'a> Weights<'a> {
    /// The first `count` entries of a table of one channel.
    pub fn new(table: AnyView<'a>, count: usize, reversed: bool) -> Result<Self> {
        Ok(Self { table: table.of_type(table.pixel().with_layout(LayoutType::C1))?.leading(count)?, reversed })
    }

    #[inline]
    pub fn count(&self) -> usize {
        self.table.size().width
    }

    #[inline]
    pub fn element(&self) -> ElementType {
        self.table.pixel().element
    }

    #[inline]
    pub(super) fn table(&self) -> AnyView<'a> {
        self.table
    }

    /// Whether they can go from host memory into a kernel's parameters, and so serve either device.
    fn fit_in_params(&self) -> bool {
        self.table.location() == Location::Host
            && self.element().bytes() == 4
            && self.count() <= WINDOW_INLINE_TAPS as usize
    }

    fn describe(self) -> WindowTaps {
        let (mut taps, plane) = (WindowTaps { reversed: self.reversed, ..Default::default() }, self.table.plane());
        if self.fit_in_params() {
            // SAFETY: the view lends that many aligned words of host memory.
            let words = unsafe { std::slice::from_raw_parts(plane.data.cast(), self.count()) };
            taps.values[..words.len()].copy_from_slice(words);
        } else {
            taps.table = plane.data;
        }
        taps
    }
}

/// Like a [`Plane`], it only describes memory. A [`CheckedCall`](super::CheckedCall) vouches for one.
#[derive(Clone, Copy)]
pub struct WindowCall<'a> {
    /// Its first pixel, step and location. The axes have its size.
    pub src: Plane,
    pub dst: Plane,
    pub size: Size,
    pub x: Axis,
    pub y: Axis,
    /// Of the source.
    pub channels: usize,
    pub element_bytes: usize,
    pub keep_alpha: bool,
    pub border: Border,
    /// Each channel's element outside the image, if the border is constant.
    pub border_bits: [u64; 4],
    /// The window's taps or mask, in rows, or else the row taps and the column taps.
    pub taps: [Option<Weights<'a>>; 2],
}

impl WindowCall<'_> {
    /// Pixels in a window.
    #[inline]
    pub fn area(&self) -> usize {
        self.x.window * self.y.window
    }

    /// The source's row that stands for this one, counted from the first window's first. `None` is a constant border.
    #[inline(always)]
    pub fn source_row(&self, row: usize) -> Option<usize> {
        let y = self.y.start + row as i64;
        if (y as usize) < self.y.size { Some(y as usize) } else { self.border.index(y, self.y.size) }
    }

    /// Bytes in a pixel of the output.
    #[inline]
    pub fn output_pixel(&self) -> usize {
        self.dst.row_bytes / self.size.width
    }

    /// How a CPU stores its outputs.
    #[inline]
    pub fn store(&self) -> Store {
        match self.keep_alpha {
            true => Store::KeepAlpha { pixel_bytes: self.output_pixel() },
            false => Store::dense(2 * self.dst.row_bytes * self.dst.height),
        }
    }

    /// A CPU's work for it, given that for a scalar beside moving it. Both are in bytes that take as long to move.
    #[inline]
    pub fn cost(&self, for_scalar: usize) -> usize {
        (self.size.width * self.size.height * self.channels).saturating_mul(2 * self.element_bytes + for_scalar)
    }

    /// Whether its images are large enough for a CPU's prefetches to repay their cost.
    #[inline]
    pub fn is_far(&self) -> bool {
        (self.dst.row_bytes + self.size.width * self.channels * self.element_bytes) * self.size.height > NEAR_BYTES
    }

    /// Where it runs, or `None` if there is nothing to do.
    pub fn location(&self) -> Result<Option<Location>> {
        let tables = self.taps.iter().flatten().filter(|taps| !taps.fit_in_params());
        let others = tables.map(|taps| taps.table.location()).chain([self.src.location]);
        Ok(Some(common_location(self.dst.location, others)?).filter(|_| !self.size.is_empty()))
    }

    /// Refuses coordinates that the loop's kernels cannot hold.
    pub fn check_reach(&self) -> Result<()> {
        let reach = |axis: &Axis, outputs| axis.start.abs() + (outputs + axis.window) as i64;
        let farthest = (reach(&self.x, self.size.width) * self.channels as i64).max(reach(&self.y, self.size.height));
        if farthest <= FARTHEST { Ok(()) } else { Err(Error::TooLarge) }
    }

    /// The part of the source that its windows cover.
    pub fn footprint(&self) -> Plane {
        let reach = |axis: &Axis, outputs| self.border.reach(axis.start..axis.last(outputs) + 1, axis.size);
        let (columns, rows) = (reach(&self.x, self.size.width), reach(&self.y, self.size.height));
        self.src.part(columns, rows, self.channels * self.element_bytes)
    }

    /// The same for a kernel, but for its tiles.
    pub fn params(&self) -> WindowParams {
        let plane = |plane: Plane, width: usize| DevicePlane {
            data: plane.data,
            step: plane.step as i32,
            scalars: (width * self.channels) as u32,
        };
        let axis = |axis: &Axis, outputs: usize| WindowAxis {
            start: axis.start as i32,
            last: axis.last(outputs) as i32,
            size: axis.size as i32,
            outputs: outputs as i32,
            window: axis.window as i32,
            centre: axis.centre as i32,
            lead: axis.lead as i32,
            ..Default::default()
        };
        let ones = WindowTaps { values: [1_f32.to_bits(); _], ..Default::default() };
        WindowParams {
            src: plane(self.src, self.x.size),
            dst: plane(self.dst, self.size.width),
            x: axis(&self.x, self.size.width),
            y: axis(&self.y, self.size.height),
            channels: Divisor::new(self.channels as u32),
            keep_alpha: self.keep_alpha,
            border: self.border,
            border_bits: self.border_bits,
            tiles_across: Divisor::default(),
            taps: self.taps.map(|weights| weights.map_or(ones, Weights::describe)),
        }
    }
}
