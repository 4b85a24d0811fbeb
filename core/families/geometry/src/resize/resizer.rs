//! Runs a resize on either device. It sums down the source's columns, then along its rows, at positions that each axis
//! has on its own.

use std::slice;

use oxpp_base::os::memory::{self, Gather};
use oxpp_base::{Error, Location, Rect, Result, Size, Stream, Temporaries, common_location};
use oxpp_loops::sample::{Members, PairSet, PixelFormat, Region, detach_sources, locate_list};

use super::axis::{self, Fitted};
use super::cpu::{self, BandFunction};
use super::gpu::ResizeKernel;
use super::job::{Job, plan};
use super::params::*;
use super::settings::{ResizeEachSettings, ResizeSampling};

/// The loop for one type of scalar.
pub struct Resizer {
    pub kernel: ResizeKernel,
    /// Faster ones for some `SAMPLE_` constants, where tiles are known to fit.
    pub filter_kernels: &'static [(u32, ResizeKernel)],
    /// The same for pairs that have their own regions.
    pub listed_kernels: &'static [(u32, ResizeKernel)],
    /// Those that share no sums, for any scale.
    pub sparse_kernels: &'static [(u32, ResizeKernel)],
    /// The one for other libraries' taps.
    pub tabled_kernel: ResizeKernel,
    /// Linear ones for pixels of some numbers of channels, at any scale and for any pairs.
    pub wide_kernels: &'static [(usize, ResizeKernel)],
    pub cpu: BandFunction,
    pub long: Option<LongResizer>,
}

/// The loop in `f64`, for a type whose levels a long sum in `f32` would lose.
pub struct LongResizer {
    /// The bits of a level.
    pub bits: u32,
    pub kernel: ResizeKernel,
    pub tabled_kernel: ResizeKernel,
    pub cpu: BandFunction,
}

/// A batch in which each pair has its own sizes and regions.
#[derive(Clone, Copy, Debug)]
pub struct ResizeLists {
    /// Each pair's source.
    pub sources: *const ListedImage,
    /// Each pair's destination.
    pub destinations: *const ListedImage,
    /// Each pair's source region and destination region, which may reach past their images.
    pub regions: *const [Region; 2],
    /// The pairs.
    pub count: usize,
    /// The most that is written of any destination region.
    pub most: Size,
}

/// The rectangles of the source and the destination.
fn parts([x, y]: &[Fitted; 2]) -> [Rect; 2] {
    [(&x.src, &y.src), (&x.dst, &y.dst)].map(|(x, y)| Rect::new(x.start, y.start, x.len(), y.len()))
}

impl Resizer {
    /// The loop in `f64`, if outputs with these taps along each axis need it.
    pub fn long_for(&self, taps: [usize; 2]) -> Option<&LongResizer> {
        // Each term in `f32` may lose 2^(bits - 25) of a level, so this many stay within 3/8 of one.
        self.long.as_ref().filter(|long| taps[0] + taps[1] > 3 << (22 - long.bits))
    }

    /// # Safety
    /// The sources must be readable and the destinations writable, in this loop's type. The axes must lie within them.
    pub unsafe fn run(&self, pairs: PairSet, fitted: [Fitted; 2], stream: Stream) -> Result<()> {
        let ([src, dst], axes) = (parts(&fitted), fitted.map(|fitted| fitted.axis));
        let (pairs, mut temporaries) = (PairSet { src, dst, ..pairs }, Temporaries::new(stream));
        if pairs.is_empty() {
            return Ok(());
        }
        // SAFETY: the parts lie within the readable sources.
        let pairs = unsafe { pairs.detached(&mut temporaries) }?;
        let long = self.long_for(axes.map(|axis| axis.taps as usize));
        match pairs.location {
            Location::Host => oxpp_base::cpu::try_run(stream, &mut || {
                // Wider scalars are summed in vectors, but picked singly.
                let axes = if pairs.format.scalar_bytes == 1 { axis::simplified(axes, src.size) } else { axes };
                let (plan, rows) = &*plan(&axes, src.size, dst.size, pairs.format);
                // SAFETY: the parts lie within images of this loop's type, and the sources are detached.
                unsafe {
                    let jobs = pairs.planes(&mut temporaries)?.into_iter().map(|planes| Job::new(planes, plan, rows));
                    cpu::run(long.map_or(self.cpu, |long| long.cpu), pairs.format, &jobs.gather());
                }
                Ok(())
            }),
            // SAFETY: the parts lie within images of this loop's type, and the sources are detached.
            Location::Device => unsafe { self.run_on_gpu(&pairs, axes, long, stream) },
        }
    }

    /// # Safety
    /// Each list must be null or hold `count` entries, which name images that the call may read and write.
    /// They must have this loop's type and the `format`.
    pub unsafe fn run_listed(
        &self,
        format: PixelFormat,
        lists: &ResizeLists,
        settings: ResizeEachSettings,
        stream: Stream,
    ) -> Result<()> {
        let &ResizeLists { sources, destinations, regions, count, most } = lists;
        let ResizeEachSettings { interpolation: filter, sampling } = settings;
        let others = [locate_list(destinations.cast(), 8)?, locate_list(regions.cast(), 4)?];
        let location = common_location(locate_list(sources.cast(), 8)?, others)?;
        if count == 0 || most.is_empty() {
            return Ok(());
        }
        if location == Location::Device {
            let (whole, list) = (Rect { size: most, ..Rect::default() }, sources.cast_mut().cast());
            let members = Members::Listed { list, stride: 0, in_place: false };
            let params = ResizeParams {
                axes: [axis::new(filter, 1.0, 0.0, 1); 2],
                regions: regions.cast_mut().cast(),
                sources: list,
                destinations: destinations.cast_mut().cast(),
                sampling,
                ..ResizeParams::default()
            };
            let pairs = PairSet { format, location, count, src: whole, dst: whole, members };
            // SAFETY: the lists name images of this loop's type, which the call may use.
            return unsafe { self.run_listed_on_gpu(&pairs, params, stream) };
        }
        // SAFETY: the lists are aligned host memory, with `count` entries that name images of this type.
        oxpp_base::cpu::try_run(stream, &mut || unsafe { self.run_listed_on_cpu(format, lists, settings, stream) })
    }

    /// # Safety
    /// As for [`run_listed`](Self::run_listed), with the lists aligned and in host memory.
    unsafe fn run_listed_on_cpu(
        &self,
        format: PixelFormat,
        lists: &ResizeLists,
        settings: ResizeEachSettings,
        stream: Stream,
    ) -> Result<()> {
        let &ResizeLists { sources, destinations, regions, count, most } = lists;
        // SAFETY: each list is aligned host memory with `count` entries.
        let (sources, destinations, regions) = unsafe {
            use slice::from_raw_parts as list;
            (list(sources, count), list(destinations, count), list(regions, count))
        };
        let plane = |image: &ListedImage| {
            let side = |side: i32| usize::try_from(side).map_err(|_| Error::Empty);
            format.listed_plane(image.data, image.step, Size::new(side(image.width)?, side(image.height)?))
        };
        let (filter, centred) = (settings.interpolation, settings.sampling == ResizeSampling::Centred);
        let (mut pairs, mut plans) = (memory::with_capacity(count), memory::with_capacity(count));
        for ((src, dst), [from, to]) in sources.iter().zip(destinations).zip(regions) {
            let (src_plane, dst_plane) = (plane(src)?, plane(dst)?);
            let fit =
                |from, src, to, dst, most: usize| axis::stretched(filter, centred, from, src, to, dst, most as i32);
            let x = fit([from.x, from.width], src.width, [to.x, to.width], dst.width, most.width);
            let y = fit([from.y, from.height], src.height, [to.y, to.height], dst.height, most.height);
            let Some(fitted) = x.zip(y).map(<[_; 2]>::from) else { continue };
            let [from, to] = parts(&fitted);
            plans.push(plan(&fitted.map(|fitted| fitted.axis), from.size, to.size, format));
            pairs.push([src_plane.roi(from, format.bytes())?, dst_plane.roi(to, format.bytes())?]);
        }
        let mut temporaries = Temporaries::new(stream);
        // SAFETY: the parts lie within the lists' images, which have this loop's type. The sources are detached first.
        unsafe {
            detach_sources(&mut pairs, &mut temporaries)?;
            let jobs = pairs.into_iter().zip(&plans).map(|(planes, plan)| Job::new(planes, &plan.0, &plan.1));
            cpu::run(self.cpu, format, &jobs.gather());
        }
        Ok(())
    }
}
