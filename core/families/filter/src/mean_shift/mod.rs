//! Mean-shift filtering. All of it is in integers.
//!
//! Both back ends work from a copy of the source whose rows repeat their ends, and whose fourth channel is 1. A window
//! then needs no border along its rows, and a sum of pixels also counts them.

mod cpu;
#[cfg(test)]
mod tests;

use oxpp_base::cuda::{DevicePlane, Divisor, Launcher, WARP};
use oxpp_base::{
    AnyView, AnyViewMut, C2, C4, ElementType, Error, LayoutType, Location, PixelType, Plane, Result, Size, Stream,
    Temporaries, View, ViewMut, common_location, require, settings, shared_constants, shared_types, write_apart,
};

use crate::catalog;

/// Up to this, a window's sums fit 31 bits.
const GREATEST_RADIUS: usize = 511;
/// No two colours are farther apart.
const FARTHEST_COLOUR: u32 = 442;
/// Pixels after a widened row's last window, for the rest of the CPU's last vector.
const SLACK: usize = 16;

settings! {
    /// The settings of mean-shift filtering.
    struct MeanShiftSettings {
        /// The pixels on each side of a square window's centre. It is at most 511.
        radius: usize = 10,
        /// Colours count up to this Euclidean distance from the window's own.
        value_radius: u32 = 20,
        /// The most moves of a window.
        iterations: u32 = 5,
        /// A window rests once it keeps its place, or once the columns and rows of its move and the square of its
        /// change in colour add up to no more than this.
        tolerance: u32 = 1,
        /// Whether means drop their fraction. Otherwise they are rounded to the nearest, with ties upward.
        truncates: bool = false,
    }
}

shared_constants! {
    /// Threads in a block. Each of its warps has a row of a tile.
    MEAN_SHIFT_THREADS = 128;
    /// The bits of a row's count of pixels, above which the GPU sums their columns.
    MEAN_SHIFT_COUNT_BITS = 10;
}

shared_types! {
    /// What both back ends work from. The planes count pixels.
    struct MeanShiftParams {
        /// The source.
        src: DevicePlane,
        /// Its copy, which has twice the radius before each row and after it.
        widened: DevicePlane,
        /// The colours.
        dst: DevicePlane,
        /// The places. Its address is null if they are not wanted.
        places: DevicePlane,
        /// Whether they are `i32`, and not `i16`.
        has_wide_places: bool,
        /// Of every plane.
        height: i32,
        /// The GPU's tiles across the plane that a kernel writes.
        tiles_across: Divisor,
        /// As in the settings.
        radius: i32,
        /// The square of the settings' value radius.
        value_limit: i32,
        /// As in the settings.
        iterations: u32,
        /// As in the settings.
        tolerance: u32,
        /// As in the settings.
        truncates: bool,
    }
}

/// Moves a window from each pixel of `src` to the mean place and colour of the similar pixels in it, until it rests.
/// `dst` gets its last colour, with the pixel's own fourth channel, and `places` its last column and row.
///
/// The image's edges repeat outside it, so a window can rest there.
///
/// # Errors
/// [`SizeMismatch`](Error::SizeMismatch) unless the images have one size, and [`Setting`](Error::Setting) for too
/// great a radius, or outputs that share bytes with each other.
///
/// ```
/// # use oxpp_base::*; use oxpp_filter as ops;
/// let (src, mut dst) = (View::<u8, C4>::from_row(&[10, 0, 0, 1, 14, 0, 0, 2, 90, 0, 0, 3])?, [0; 12]);
/// let settings = ops::MeanShiftSettings { radius: 1, ..Default::default() };
/// ops::mean_shift(src, ViewMut::from_row(&mut dst)?, None, settings, Stream::DEFAULT)?;
/// assert_eq!(dst, [11, 0, 0, 1, 12, 0, 0, 2, 90, 0, 0, 3]);
/// # Ok::<(), Error>(())
/// ```
pub fn mean_shift(
    src: View<'_, u8, C4>,
    dst: ViewMut<'_, u8, C4>,
    places: Option<ViewMut<'_, i32, C2>>,
    settings: MeanShiftSettings,
    stream: Stream,
) -> Result<()> {
    mean_shift_any(src.into(), dst.into(), places.map(Into::into), settings, stream)
}

/// [`mean_shift`] for types that are known at run time. The places may also be `i16`, to which they saturate.
pub fn mean_shift_any(
    src: AnyView<'_>,
    dst: AnyViewMut<'_>,
    places: Option<AnyViewMut<'_>>,
    settings: MeanShiftSettings,
    stream: Stream,
) -> Result<()> {
    let (pixel, size, radius) = (PixelType::of::<u8, C4>(), src.size(), settings.radius);
    let (src, dst) = (src.of_type(pixel)?.plane(), dst.of_type(pixel)?);
    let has_wide_places = places.as_ref().is_some_and(|places| places.pixel().element == ElementType::I32);
    let place = PixelType::new(if has_wide_places { ElementType::I32 } else { ElementType::I16 }, LayoutType::C2);
    let places = places.map(|places| places.of_type(place)).transpose()?;
    require(radius <= GREATEST_RADIUS, "the radius", "at most 511")?;
    if let Some(other) = places.iter().chain([&dst]).find(|other| other.size() != size) {
        return Err(Error::SizeMismatch(other.size(), size));
    }
    if size.is_empty() {
        return Ok(());
    }
    let (dst, places) = (dst.plane(), places.map(|places| places.plane()));
    let location = common_location(dst.location, places.iter().chain([&src]).map(|plane| plane.location))?;
    require(!places.is_some_and(|places| places.shares_bytes_with(&dst)), "the places", "apart from the colours")?;
    let row_bytes = (size.width + 4 * radius + SLACK) * pixel.bytes();
    if row_bytes.max(size.height + 4 * radius + SLACK) > Plane::LIMIT {
        return Err(Error::TooLarge);
    }

    let mut temporaries = Temporaries::new(stream);
    let widened = temporaries.like(&Plane { row_bytes, ..dst })?;
    let mut run = |[colours, places]: [Option<Plane>; 2]| {
        let params = MeanShiftParams {
            src: DevicePlane::new(&src, pixel.bytes()),
            widened: DevicePlane::new(&widened, pixel.bytes()),
            dst: DevicePlane::new(&colours.unwrap_or(dst), pixel.bytes()),
            places: places.map(|places| DevicePlane::new(&places, place.bytes())).unwrap_or_default(),
            has_wide_places,
            height: size.height as i32,
            tiles_across: Divisor::default(),
            radius: radius as i32,
            value_limit: settings.value_radius.min(FARTHEST_COLOUR).pow(2) as i32,
            iterations: settings.iterations,
            tolerance: settings.tolerance,
            truncates: settings.truncates,
        };
        // SAFETY: the planes are the views' or the temporaries', all in that memory, and apart.
        unsafe {
            match location {
                Location::Host => oxpp_base::cpu::run(stream, || cpu::run(params)),
                Location::Device => on_gpu(params, size, stream),
            }
        }
    };
    // SAFETY: the outputs come from mutable views.
    unsafe { write_apart([Some(dst), places], &[Some(src)], false, stream, &mut run) }
}

/// # Safety
/// The planes must be the GPU's, of that size, and apart.
unsafe fn on_gpu(params: MeanShiftParams, size: Size, stream: Stream) -> Result<()> {
    let launcher = Launcher::new(stream, params.dst.data)?;
    let bands = size.height.div_ceil(MEAN_SHIFT_THREADS as usize / WARP);
    for (kernel, written) in [(catalog::WidenColours::KERNEL, params.widened), (catalog::MeanShift::KERNEL, params.dst)]
    {
        let across = (written.scalars as usize).div_ceil(WARP);
        let params = MeanShiftParams { tiles_across: Divisor::new(across as u32), ..params };
        // SAFETY: each thread writes one pixel of the kernel's planes, and a window stays within the widened rows.
        unsafe { launcher.launch(kernel, across * bands, MEAN_SHIFT_THREADS, &params) }?;
    }
    Ok(())
}
