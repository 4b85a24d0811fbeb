//! Finds circles by votes along the gradients of edges. Twin of `hough/circles.cuh`.

mod cpu;
#[cfg(test)]
mod tests;

use oxpp_base::cuda::{DevicePlane, Divisor, Launcher};
use oxpp_base::{
    AnyView, AnyViewMut, C1, C3, Error, Location, PixelType, Result, Size, Stream, Temporaries, View, ViewMut,
    common_location, require, settings, shared_constants, shared_types,
};

use super::params::{HOUGH_SMALL_THREADS, HOUGH_THREADS};
use super::point_map::PointMap;
use super::ranking::Ranking;
use crate::catalog;
use crate::runs::{bytes_of_parts, split_into_parts};

/// Cells across the image and down it together, so that a vote's place fits 32 bits.
const MOST_CELLS_ALONG: f32 = (1 << 19) as f32;

settings! {
    /// The settings of a search for circles.
    struct HoughCirclesSettings {
        /// Pixels between the centres that are tried. It is positive, and at most 65536.
        centre_step: f32 = 1.0,
        /// A centre is dropped if it is nearer than this to a stronger one that is kept. It is not negative.
        min_distance: f32 = 20.0,
        /// The fewest votes for a centre. It is at least 1.
        centre_threshold: u32 = 30,
        /// The fewest edge pixels on a circle. It is at least 1.
        radius_threshold: u32 = 30,
        /// The least radius.
        min_radius: u32 = 5,
        /// The greatest. It is not below the least.
        max_radius: u32 = 100,
    }
}

shared_constants! {
    /// The bits of a fraction of a cell, in a vote's place.
    CELL_FRACTION_BITS = 10;
    /// The most radii, whose counts a block keeps in shared memory.
    MOST_RADII = 12000;
}

shared_types! {
    /// One search for circles.
    struct CircleParams {
        /// The votes for centres, and the circles.
        ranking: Ranking,
        /// The edges.
        map: PointMap,
        /// The bytes whose gradients they follow.
        image: DevicePlane,
        /// On the GPU, for each square of cells, one more than the cell of the centre that is kept in it, or 0.
        squares: *mut u8,
        /// Cells along a square's side. It is so short that no square keeps two centres.
        square_side: u32,
        /// The squares in any direction that may keep a centre that is too near. It is 0 if no two are.
        square_reach: u32,
        /// Squares in a row.
        squares_across: u32,
        /// Their rows.
        squares_down: u32,
        /// The least square of the cells between two centres.
        least_square: f32,
        /// Pixels in a cell's side.
        step: f32,
        /// Cells in a pixel's.
        scale: f32,
        /// The least radius.
        min_radius: i32,
        /// The greatest. It may be one less, where no circle can touch the image.
        max_radius: i32,
        /// The fewest points on a circle.
        radius_threshold: u32,
    }
}

/// Finds the circles among the nonzero pixels of `edges`, such as those that `canny_thin` marks in `image`.
///
/// Each of them votes for a centre at every radius, both ways along Sobel's gradient of `image`. A centre has more votes
/// than its four neighbours, and a circle has more edge pixels than the radii on either side. Of equals the first
/// counts. The first row of `circles` gets each one's column, row and radius. Those whose centres have the most votes
/// come first, and of one centre those with the most pixels. If there are more than it holds, the last are left out.
/// `count` gets how many it was given. Of an empty image, nothing is written.
///
/// # Errors
/// - [`Setting`](Error::Setting) if a setting is not as its description says, or more than 12000 radii fit the image.
/// - [`SizeMismatch`](Error::SizeMismatch) if the images differ in size.
/// - [`TooFewValues`](Error::TooFewValues) if `circles` or `count` is empty.
/// - [`TooLarge`](Error::TooLarge) for 2^31 centres, or 2^19 along the width and the height together.
pub fn hough_circles(
    edges: View<'_, u8, C1>,
    image: View<'_, u8, C1>,
    circles: ViewMut<'_, f32, C3>,
    count: ViewMut<'_, i32, C1>,
    settings: HoughCirclesSettings,
    stream: Stream,
) -> Result<()> {
    hough_circles_any(edges.into(), image.into(), circles.into(), count.into(), settings, stream)
}

/// [`hough_circles`] for types that are known at run time.
pub fn hough_circles_any(
    edges: AnyView<'_>,
    image: AnyView<'_>,
    circles: AnyViewMut<'_>,
    count: AnyViewMut<'_>,
    settings: HoughCirclesSettings,
    stream: Stream,
) -> Result<()> {
    let bytes = PixelType::of::<u8, C1>();
    let size = edges.of_type(bytes)?.size();
    if image.of_type(bytes)?.size() != size {
        return Err(Error::SizeMismatch(size, image.size()));
    }
    let location = common_location(edges.location(), [image.location()])?;
    let outputs = Ranking::with_outputs(circles, PixelType::of::<f32, C3>(), count, location)?;
    let params = CircleParams::new(size, settings, outputs)?;
    if size.is_empty() {
        return Ok(());
    }
    let params = CircleParams { map: PointMap::new(&edges)?, image: DevicePlane::new(&image.plane(), 1), ..params };
    if location == Location::Host {
        // SAFETY: the outputs are borrowed mutably, and are written once the sources have been read.
        return oxpp_base::cpu::run(stream, || unsafe { cpu::find_circles(&edges, &image, &params) });
    }
    let (CircleParams { ranking, map, .. }, mut temporaries) = (params, Temporaries::new(stream));
    let parts = [4 * ranking.cells(), 4 * params.square_count(), ranking.bytes(), map.bytes()];
    let memory = temporaries.bytes(bytes_of_parts(parts), &edges.plane())?;
    let [votes, squares, lists, words] = split_into_parts(memory, parts);
    let (ranking, launcher) = (ranking.in_memory(votes, lists), Launcher::new(stream, memory)?);
    let params = CircleParams { ranking, squares, map: PointMap { words, ..map }, ..params };
    // SAFETY: the same holds for the outputs here, and the working memory has the parts that the kernels use.
    unsafe {
        launcher.launch(catalog::ClearCentres::KERNEL, ranking.blocks(&launcher)?, HOUGH_SMALL_THREADS, &params)?;
        let blocks = map.count.div_ceil(HOUGH_SMALL_THREADS / u32::BITS) as usize;
        launcher.launch(catalog::VoteForCentres::KERNEL, blocks, HOUGH_SMALL_THREADS, &params)?;
        ranking.sort_on_gpu(&launcher)?;
        if params.square_reach > 0 {
            launcher.launch(catalog::SpaceCentres::KERNEL, 1, HOUGH_THREADS, &params)?;
        }
        ranking.list_on_gpu(&launcher, [catalog::CountCircles::KERNEL, catalog::WriteCircles::KERNEL], &params)
    }
}

impl CircleParams {
    /// All but the sources and the working memory.
    fn new(size: Size, settings: HoughCirclesSettings, outputs: Ranking) -> Result<Self> {
        let HoughCirclesSettings { centre_step: step, min_distance, centre_threshold, radius_threshold, .. } = settings;
        require(
            step.is_normal() && (0.0..=65536.0).contains(&step),
            "the centres' step",
            "positive, and at most 65536",
        )?;
        require(min_distance >= 0.0, "the least distance", "at least 0")?;
        require(centre_threshold > 0 && radius_threshold > 0, "a threshold", "at least 1")?;
        require(settings.min_radius <= settings.max_radius, "the least radius", "at most the greatest")?;

        let ([width, height], scale) = ([size.width, size.height].map(|side| side as f32), 1.0 / step);
        let [columns, rows] = [width, height].map(|side| (side * scale).ceil().max(1.0) as u32);
        let is_large = (width + height + 2.0) * scale.max(0.125) > MOST_CELLS_ALONG;
        if is_large || u64::from(columns) * u64::from(rows) > i32::MAX as u64 {
            return Err(Error::TooLarge);
        }
        // No pixel is farther from a centre, nor from a cell that it could vote for.
        let farthest = ((width * width + height * height).sqrt() + 2.0 * step + 1.0) as u32;
        let (min_radius, max_radius) = (settings.min_radius.min(farthest + 1), settings.max_radius.min(farthest));
        require(max_radius + 1 - min_radius <= MOST_RADII, "the radii that fit the image", "at most 12000")?;

        // Centres are at least a cell apart in any case.
        let distance = (min_distance * scale).min((columns + rows) as f32);
        let square_side = (distance * 0.7) as u32 + 1;
        Ok(Self {
            ranking: Ranking { columns: Divisor::new(columns), rows, threshold: centre_threshold, ..outputs },
            square_side,
            square_reach: if distance > 1.0 { (distance as u32).div_ceil(square_side) } else { 0 },
            squares_across: columns.div_ceil(square_side),
            squares_down: rows.div_ceil(square_side),
            least_square: distance * distance,
            step,
            scale,
            min_radius: min_radius as i32,
            max_radius: max_radius as i32,
            radius_threshold,
            ..Self::default()
        })
    }

    fn square_count(&self) -> usize {
        if self.square_reach > 0 { self.squares_across as usize * self.squares_down as usize } else { 0 }
    }
}
