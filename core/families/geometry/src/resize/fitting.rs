//! From a resize's settings to its axes.

use std::ops::Range;

use oxpp_base::{Plane, Size};
use oxpp_loops::sample::Interpolation;

use super::axis::{self, Fitted};
use super::params::ResizeAxis;
use super::settings::{ResampleSettings, ResizeBySettings, ResizeSampling, ResizeSettings};
use crate::regions::{clipped, ranges, sides};

/// For a source and a destination of these sizes. It is `None` if nothing is written.
pub fn stretched(settings: &ResizeSettings, [src, dst]: [Size; 2]) -> Option<[Fitted; 2]> {
    let &ResizeSettings { interpolation: filter, sampling, src_region, dst_region } = settings;
    let (from, to) = (ranges(src_region, src), ranges(dst_region, dst));
    if matches!(sampling, ResizeSampling::Centred | ResizeSampling::QuarterEarly) {
        let narrow = |range: &Range<usize>| [range.start, range.len()].map(|n| n.min(Plane::LIMIT) as i32);
        let [x, y] = [0, 1].map(|i| {
            let (centred, src, dst) = (sampling == ResizeSampling::Centred, sides(src)[i] as i32, sides(dst)[i] as i32);
            axis::stretched(filter, centred, narrow(&from[i]), src, narrow(&to[i]), dst, i32::MAX)
        });
        return Some([x?, y?]);
    }
    let (sources, outputs) = (clipped(src_region, src), clipped(dst_region, dst));
    Some([0, 1].map(|i| {
        let (source, output, area) = (&sources[i], &outputs[i], filter == Interpolation::Area);
        let src = source.start..if area { source.end } else { sides(src)[i] };
        let scale = (from[i].len() as f64 / to[i].len() as f64) as f32;
        let offset = match sampling {
            _ if area => 0.0,
            ResizeSampling::CentredFromRegion => 0.5 * scale - 0.5,
            _ if source.len() < output.len() => -0.25,
            _ => 0.0,
        };
        let axis = axis::new(filter, scale, offset, src.len());
        let count =
            if source.is_empty() { 0 } else { axis::end_of(&axis, 0..output.len(), |at| at < source.len() as f32) };
        Fitted { axis, src, dst: output.start..output.start + count }
    }))
}

/// For all of a source and a destination of these sizes.
pub fn spaced(settings: &ResampleSettings, [src, dst]: [Size; 2]) -> [Fitted; 2] {
    [0, 1].map(|i| {
        let axis = axis::new(settings.interpolation, settings.spacing[i], settings.start[i], sides(src)[i]);
        Fitted { axis, src: 0..sides(src)[i], dst: 0..sides(dst)[i] }
    })
}

/// For a source and a destination of these sizes. Nothing is written along an axis whose numbers are not finite.
pub fn scaled(settings: &ResizeBySettings, [src, dst]: [Size; 2]) -> [Fitted; 2] {
    let &ResizeBySettings { factor, shift, interpolation: filter, src_region, dst_region, margins } = settings;
    let (sources, outputs) = (clipped(src_region, src), clipped(dst_region, dst));
    [0, 1].map(|i| {
        let (source, area, scale) = (&sources[i], filter == Interpolation::Area, 1.0 / factor[i]);
        let (size, centring) = if area { (source.end, 0.0) } else { (sides(src)[i], (1.0 - scale) * 0.5) };
        let axis = axis::new(filter, scale as f32, -(shift[i] * scale + centring) as f32, size);
        // An area's position is where its footprint starts, which may be anywhere in the last pixel.
        let after = if area { margins.after.max(1.0) } else { margins.after };
        let (low, high) = (source.start as f32 - margins.before, source.end as f32 + (after - 1.0));
        let start = axis::end_of(&axis, outputs[i].clone(), |at| at < low);
        let end = if source.is_empty() || !axis.scale.is_finite() || !axis.offset.is_finite() {
            start
        } else {
            axis::end_of(&axis, start..outputs[i].end, |at| at < high || high.is_infinite())
        };
        Fitted { axis: ResizeAxis { first: start as i32, ..axis }, src: 0..size, dst: start..end }
    })
}
