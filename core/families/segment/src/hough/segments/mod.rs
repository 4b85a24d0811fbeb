//! Finds stretches of points along the lines of a Hough transform. Twin of `hough/segments.cuh`.

mod cpu;
#[cfg(test)]
mod tests;

use oxpp_base::cuda::{DevicePlane, Divisor, Launcher};
use oxpp_base::{
    AnyView, AnyViewMut, C1, C4, Location, PixelType, Result, Stream, Temporaries, View, ViewMut, settings,
    shared_types,
};

use super::params::*;
use super::point_map::PointMap;
use super::ranking::Ranking;
use crate::catalog;
use crate::runs::{bytes_of_parts, split_into_parts};

/// No side is as long, so a longer gap or length means the same.
const LONGEST: u32 = 1 << 23;

settings! {
    /// The settings of a search for segments.
    struct HoughSegmentsSettings {
        /// Pixels between the distances that are tried. It is positive.
        rho_step: f32 = 1.0,
        /// Radians between the angles. It is positive.
        theta_step: f32 = std::f32::consts::PI / 180.0,
        /// The fewest points on a line that is followed. It is at least 1.
        threshold: u32 = 50,
        /// The least distance between a segment's ends, in columns or in rows.
        min_length: u32 = 50,
        /// The most pixels in succession that a segment may lack.
        max_gap: u32 = 5,
    }
}

shared_types! {
    /// One search for segments.
    struct SegmentParams {
        /// The transform.
        lines: HoughParams,
        /// Its peaks, and the segments.
        ranking: Ranking,
        /// The points.
        map: PointMap,
        /// On the GPU, two floats for each angle: the bins that a pixel to the right adds, and one down.
        normals: *mut u8,
        /// As in the settings.
        min_length: i32,
        /// As in the settings.
        max_gap: i32,
    }
}

/// Finds straight segments among an image's nonzero pixels, such as the edges that `canny` marks.
///
/// Each line that has more votes than its eight neighbours is followed through its nearest pixels. Of equal neighbours
/// the first counts. The first row of `segments` gets the column and row of each one's two ends. Those on lines with the
/// most votes come first, and those on one line from left to right, or downwards if it is steep. If there are more than
/// it holds, the last are left out. `count` gets how many it was given. Of an empty image, nothing is written.
///
/// # Errors
/// Those of [`hough_lines`](super::hough_lines), and [`TooLarge`](oxpp_base::Error::TooLarge) for a side beyond 2^21.
///
/// ```
/// # use oxpp_base::*; use oxpp_segment as segment;
/// let pixels: Vec<u8> = (0..200 * 9).map(|i| u8::from((1020..1150).contains(&i))).collect();
/// let (src, mut segments, mut count) = (View::from_slice(&pixels, Size::new(200, 9))?, [0; 4], [0]);
/// let outputs = (ViewMut::from_row(&mut segments)?, ViewMut::from_row(&mut count)?);
/// segment::hough_segments(src, outputs.0, outputs.1, Default::default(), Stream::DEFAULT)?;
/// assert_eq!((count, segments), ([1], [20, 5, 149, 5]));
/// # Ok::<(), Error>(())
/// ```
pub fn hough_segments(
    src: View<'_, u8, C1>,
    segments: ViewMut<'_, i32, C4>,
    count: ViewMut<'_, i32, C1>,
    settings: HoughSegmentsSettings,
    stream: Stream,
) -> Result<()> {
    hough_segments_any(src.into(), segments.into(), count.into(), settings, stream)
}

/// [`hough_segments`] for types that are known at run time.
pub fn hough_segments_any(
    src: AnyView<'_>,
    segments: AnyViewMut<'_>,
    count: AnyViewMut<'_>,
    settings: HoughSegmentsSettings,
    stream: Stream,
) -> Result<()> {
    let HoughSegmentsSettings { rho_step, theta_step, threshold, min_length, max_gap } = settings;
    let (convention, theta_range) = (HoughConvention::Radians, [0.0, f32::INFINITY]);
    let choices = HoughSettings { rho_step, theta_step, threshold, convention, theta_range, ..HoughSettings::DEFAULT };
    let lines = HoughParams::new(src.of_type(PixelType::of::<u8, C1>())?.size(), choices)?;
    let outputs = Ranking::with_outputs(segments, PixelType::of::<i32, C4>(), count, src.location())?;
    if src.size().is_empty() {
        return Ok(());
    }
    let ranking =
        Ranking { columns: Divisor::new(lines.bins), rows: lines.angles, threshold, diagonal: true, ..outputs };
    let (map, mut temporaries) = (PointMap::new(&src)?, Temporaries::new(stream));
    let for_gpu = |bytes: usize| if src.location() == Location::Device { bytes } else { 0 };
    let parts = [lines.scratch_bytes(), for_gpu(ranking.bytes()), for_gpu(map.bytes()), 8 * lines.angles as usize];
    let [votes, lists, words, normals] =
        split_into_parts(temporaries.bytes(bytes_of_parts(parts), &src.plane())?, parts);
    let lines = HoughParams { src: DevicePlane::new(&src.plane(), 1), ..lines.in_scratch(votes) };
    let [min_length, max_gap] = [min_length, max_gap].map(|pixels| pixels.min(LONGEST) as i32);
    let (ranking, map) = (ranking.in_memory(lines.votes, lists), PointMap { words, ..map });
    let params = SegmentParams { lines, ranking, map, normals, min_length, max_gap };
    // SAFETY: the outputs are borrowed mutably, and are written once the source has been read. The working memory has
    // the parts that these parameters ask for on their device.
    unsafe {
        if src.location() == Location::Host {
            return oxpp_base::cpu::run(stream, || cpu::find_segments(&src, &params));
        }
        let launcher = Launcher::new(stream, votes)?;
        let blocks = map.count.max(lines.angles).div_ceil(HOUGH_SMALL_THREADS) as usize;
        launcher.launch(catalog::MapSegmentPoints::KERNEL, blocks, HOUGH_SMALL_THREADS, &params)?;
        super::gpu::count_votes(&lines, &launcher)?;
        ranking.sort_on_gpu(&launcher)?;
        ranking.list_on_gpu(&launcher, [catalog::CountSegments::KERNEL, catalog::WriteSegments::KERNEL], &params)
    }
}
