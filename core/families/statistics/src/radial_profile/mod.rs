//! The pixels' count, mean and deviation at each distance from a centre. Twin of `radial_profile.cuh`.

mod cpu;
mod rings;
#[cfg(test)]
mod tests;

use oxpp_base::cuda::{DevicePlane, Launcher};
use oxpp_base::{
    AnyView, AnyViewMut, C1, ElementType, Error, LayoutType, Location, PixelType, Plane, Result, Stream, Temporaries,
    View, ViewMut, common_location, require, shared_constants, shared_types,
};

pub use self::rings::{RadialProfileSettings, Rings};
use crate::catalog::RadialProfile;
use crate::detach::detached;

shared_constants! {
    /// Threads in a block. They are spread over its rings, and then over rows.
    PROFILE_THREADS = 512;
    /// Rings of a block. Side by side in a row, their pixels share a sector of memory.
    PROFILE_RINGS = 4;
}

shared_types! {
    /// A radial profile.
    struct ProfileParams {
        /// The image.
        src: DevicePlane,
        /// The counts, the means and the deviations, each with a row for each ring.
        outputs: [DevicePlane; 3],
        /// Where the rings lie.
        rings: Rings,
        /// The image's rows.
        height: i32,
        /// Rings.
        count: u32,
    }
}

/// Below this, an `f32` holds each ring's edges exactly.
const MOST_RINGS: usize = 1 << 22;

/// Writes the number of pixels in each ring about a centre to `counts`, their mean to `means`, and their standard
/// deviation to `deviations`. Each of those is one row or one column, with a place for each ring.
///
/// Ring `r` has the pixels whose distance is from `r` up to `r + 1`. One with no pixels gets zeros. The sums are taken in `f64` and
/// in a fixed order, so results repeat. Of an empty image it writes nothing.
///
/// # Errors
/// [`SizeMismatch`](Error::SizeMismatch) if the outputs differ in size, and [`Setting`](Error::Setting) if they are not
/// lines of up to 2^22 places, or for a setting that is out of its range.
///
/// ```
/// # use oxpp_base::*; use oxpp_statistics as statistics;
/// let (mut counts, mut means, mut deviations) = ([0; 2], [0.0; 2], [0.0; 2]);
/// statistics::radial_profile(
///     View::from_row(&[2.0, 9.0, 4.0])?,
///     ViewMut::from_row(&mut counts)?,
///     ViewMut::from_row(&mut means)?,
///     ViewMut::from_row(&mut deviations)?,
///     statistics::RadialProfileSettings { centre: [1.0, 0.0], ..Default::default() },
///     Stream::DEFAULT,
/// )?;
/// assert_eq!((counts, means, deviations), ([1, 2], [9.0, 3.0], [0.0, 1.0]));
/// # Ok::<(), Error>(())
/// ```
pub fn radial_profile(
    src: View<'_, f32, C1>,
    counts: ViewMut<'_, i32, C1>,
    means: ViewMut<'_, f32, C1>,
    deviations: ViewMut<'_, f32, C1>,
    settings: RadialProfileSettings,
    stream: Stream,
) -> Result<()> {
    radial_profile_any(src.into(), counts.into(), means.into(), deviations.into(), settings, stream)
}

/// [`radial_profile`] for types that are known at run time.
pub fn radial_profile_any(
    src: AnyView<'_>,
    counts: AnyViewMut<'_>,
    means: AnyViewMut<'_>,
    deviations: AnyViewMut<'_>,
    settings: RadialProfileSettings,
    stream: Stream,
) -> Result<()> {
    let (src, rings, size) = (src.of_type(PixelType::of::<f32, C1>())?, Rings::new(settings)?, counts.size());
    let count = size.width * size.height;
    let is_line = size.width.min(size.height) <= 1 && count <= MOST_RINGS;
    require(is_line, "each output", "one row or one column, of up to 2^22 rings")?;
    let column = |line: AnyViewMut<'_>, element| {
        if line.size() != size {
            return Err(Error::SizeMismatch(size, line.size()));
        }
        let (plane, bytes) = (line.of_type(PixelType::new(element, LayoutType::C1))?.plane(), size_of::<f32>());
        Ok(Plane {
            step: if size.height == 1 { bytes as isize } else { plane.step },
            row_bytes: bytes,
            height: count,
            ..plane
        })
    };
    let outputs =
        [column(counts, ElementType::I32)?, column(means, ElementType::F32)?, column(deviations, ElementType::F32)?];
    let location = common_location(src.location(), outputs.map(|output| output.location))?;
    if src.size().is_empty() || count == 0 {
        return Ok(());
    }
    if location == Location::Host {
        // SAFETY: the outputs are the three borrowed views' places, in host memory.
        return oxpp_base::cpu::run(stream, || unsafe { cpu::run(&src, &rings, &outputs) });
    }
    let mut temporaries = Temporaries::new(stream);
    let src = detached(src, &outputs, &mut temporaries)?.plane();
    let params = ProfileParams {
        src: DevicePlane::new(&src, size_of::<f32>()),
        outputs: outputs.map(|output| DevicePlane::new(&output, size_of::<f32>())),
        rings,
        height: src.height as i32,
        count: count as u32,
    };
    let (launcher, blocks) = (Launcher::new(stream, src.data)?, count.div_ceil(PROFILE_RINGS as usize));
    // SAFETY: it reads within the source's rows, and writes one value for each ring to each output.
    unsafe { launcher.launch(RadialProfile::KERNEL, blocks, PROFILE_THREADS, &params) }
}
