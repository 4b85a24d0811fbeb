//! Hough's transform for lines. Twin of `hough/lines.cuh`.
//!
//! The points are listed, each angle counts their votes, and the peaks are sorted by keys that no two share. Votes are
//! whole numbers, so the order of the list changes nothing.

mod circles;
mod cpu;
mod gpu;
mod params;
mod point_map;
mod ranking;
mod segments;
#[cfg(test)]
mod testing;
#[cfg(test)]
mod tests;

use oxpp_base::cuda::DevicePlane;
use oxpp_base::{
    AnyView, AnyViewMut, C1, C2, Location, PixelType, Result, Scratch, Size, Stream, Temporaries, View, ViewMut,
    common_location,
};

pub use self::circles::*;
pub use self::params::*;
pub use self::ranking::*;
pub use self::segments::*;

/// The [`Scratch`] memory with which [`hough_lines`] allocates no image, on either device.
///
/// # Errors
/// Those that [`hough_lines`] has for the size and the settings.
pub fn hough_scratch_bytes(size: Size, settings: HoughSettings) -> Result<usize> {
    Ok(HoughParams::new(size, settings)?.scratch_bytes() + Scratch::ALIGNMENT)
}

/// Finds the straight lines through an image's points, such as the edges that `canny` marks.
///
/// A line is `rho = x cos(theta) + y sin(theta)`, with theta in degrees from 0 to below 180. The first row of `lines`
/// gets each one's rho and theta: those with the most votes first, then by rising theta, then by rising rho. If there
/// are more than it holds, the last are left out. `count` gets how many it was given. Of an empty image, nothing is
/// written.
///
/// # Errors
/// - [`Setting`](oxpp_base::Error::Setting) if a setting is not as its description says.
/// - [`TooFewValues`](oxpp_base::Error::TooFewValues) if `lines` or `count` is empty.
/// - [`TooLarge`](oxpp_base::Error::TooLarge) if a pixel's column and row need more than 32 bits together, or the steps
///   give more than 2^22 distances or 2^31 lines.
///
/// ```
/// # use oxpp_base::*; use oxpp_segment::{self as segment, HoughSettings};
/// let pixels: Vec<u8> = (0..200 * 9).map(|i| u8::from(i / 200 == 5)).collect();
/// let (src, mut lines, mut count) = (View::from_slice(&pixels, Size::new(200, 9))?, [0.0; 8], [0]);
/// let outputs = (ViewMut::from_row(&mut lines)?, ViewMut::from_row(&mut count)?);
/// segment::hough_lines(src, outputs.0, outputs.1, Scratch::NONE, HoughSettings::DEFAULT, Stream::DEFAULT)?;
/// assert_eq!((count[0], &lines[..2]), (1, &[5.0, 90.0][..]));
/// # Ok::<(), Error>(())
/// ```
pub fn hough_lines(
    src: View<'_, u8, C1>,
    lines: ViewMut<'_, f32, C2>,
    count: ViewMut<'_, i32, C1>,
    scratch: Scratch<'_>,
    settings: HoughSettings,
    stream: Stream,
) -> Result<()> {
    hough_lines_any(src.into(), lines.into(), count.into(), scratch, settings, stream)
}

/// [`hough_lines`] for types that are known at run time.
pub fn hough_lines_any(
    src: AnyView<'_>,
    lines: AnyViewMut<'_>,
    count: AnyViewMut<'_>,
    scratch: Scratch<'_>,
    settings: HoughSettings,
    stream: Stream,
) -> Result<()> {
    hough_lines_with_votes_any(src, lines, None, count, scratch, settings, stream)
}

/// [`hough_lines`], which also writes each line's votes to the first row of `votes`. That is as long as `lines`.
pub fn hough_lines_with_votes(
    src: View<'_, u8, C1>,
    lines: ViewMut<'_, f32, C2>,
    votes: ViewMut<'_, i32, C1>,
    count: ViewMut<'_, i32, C1>,
    scratch: Scratch<'_>,
    settings: HoughSettings,
    stream: Stream,
) -> Result<()> {
    hough_lines_with_votes_any(src.into(), lines.into(), Some(votes.into()), count.into(), scratch, settings, stream)
}

/// [`hough_lines_with_votes`] for types that are known at run time.
pub fn hough_lines_with_votes_any(
    src: AnyView<'_>,
    lines: AnyViewMut<'_>,
    votes: Option<AnyViewMut<'_>>,
    count: AnyViewMut<'_>,
    mut scratch: Scratch<'_>,
    settings: HoughSettings,
    stream: Stream,
) -> Result<()> {
    let params = HoughParams::new(src.of_type(PixelType::of::<u8, C1>())?.size(), settings)?;
    let capacity = lines.as_view().of_type(PixelType::of::<f32, C2>())?.size().width.max(1);
    let (lines, count) = (lines.leading(capacity)?, count.of_type(PixelType::of::<i32, C1>())?.leading(1)?);
    let votes = votes.map(|votes| votes.of_type(PixelType::of::<i32, C1>())?.leading(capacity)).transpose()?;
    let others = votes.iter().map(AnyViewMut::location).chain([src.location(), count.location()]);
    let location = common_location(lines.location(), others)?;
    if src.size().is_empty() {
        return Ok(());
    }
    let mut temporaries = Temporaries::new(stream);
    let memory = scratch.take_or_allocate(params.scratch_bytes(), &src.plane(), &mut temporaries)?;
    let params = HoughParams {
        src: DevicePlane::new(&src.plane(), 1),
        lines: lines.plane().data,
        line_votes: votes.map_or(std::ptr::null_mut(), |votes| votes.plane().data),
        count: count.plane().data,
        capacity: capacity as u32,
        ..params.in_scratch(memory)
    };
    // SAFETY: the outputs are borrowed mutably, and are written once the source has been read. The scratch memory has
    // the size that these parameters ask for, on their device.
    unsafe {
        match location {
            Location::Host => oxpp_base::cpu::run(stream, || cpu::find_lines(&src, &params)),
            Location::Device => gpu::find_lines(&params, stream),
        }
    }
}
