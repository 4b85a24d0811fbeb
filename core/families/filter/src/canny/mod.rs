//! Canny's edge detector.

mod cpu;
mod hysteresis;
mod params;
#[cfg(test)]
mod tests;
mod thin;

use oxpp_base::{
    AnyViewMut, BorderFill, C1, ElementType, Location, PixelType, Result, Scratch, Size, Stream, Temporaries, ViewMut,
    require, settings,
};
use oxpp_loops::window::{AnyFilterSource, CheckedCall, FilterSource, TILE_THREADS, WindowLaunch};

use self::hysteresis::Hysteresis;
pub use self::params::*;
pub use self::thin::*;
use crate::catalog;
use crate::operator::{GradientLayout, GradientNorm, GradientOperator, OperatorTerms, check_layout};

settings! {
    /// The settings of Canny's detector.
    struct CannySettings {
        /// The gradients' operator.
        stencil: GradientOperator = GradientOperator::Sobel,
        /// How magnitudes are measured. They are compared as whole numbers, without their fractions.
        norm: GradientNorm = GradientNorm::Length,
        /// The least magnitude of an edge's pixels.
        low: u16 = 100,
        /// The magnitude that one of them must reach. It is not below `low`.
        high: u16 = 200,
        /// What stands outside the source. A replicated border repeats the edge's gradients.
        border: BorderFill = BorderFill::REPLICATE,
    }
}

/// The [`Scratch`] memory with which [`canny`] allocates nothing, on either device.
pub fn canny_scratch_bytes(size: Size) -> usize {
    Hysteresis::bytes(size, Location::Device).saturating_add(Scratch::ALIGNMENT)
}

/// Writes 255 to `dst` at the edges of `src`, and 0 elsewhere. It allocates unless `scratch` has
/// [`canny_scratch_bytes`].
///
/// A candidate's magnitude is above zero, at least `low`, and at least that of both neighbours along its gradient. It
/// is an edge if it reaches one of at least `high` through others in the region, 8-connected.
///
/// # Errors
/// [`Setting`](oxpp_base::Error::Setting) if one is outside the range that its field gives.
/// [`MixedMemory`](oxpp_base::Error::MixedMemory) if the images, or a table that must be with them, are not for one
/// device.
///
/// ```
/// # use oxpp_base::*; use oxpp_filter as ops;
/// let (src, mut dst) = (View::<u8, C1>::from_row(&[0, 0, 50, 100, 100])?, [0; 5]);
/// ops::canny(src, ViewMut::from_row(&mut dst)?, Scratch::NONE, ops::CannySettings::DEFAULT, Stream::DEFAULT)?;
/// assert_eq!(dst, [0, 0, 255, 0, 0]);
/// # Ok::<(), Error>(())
/// ```
pub fn canny<'a, L: GradientLayout>(
    src: impl Into<FilterSource<'a, u8, L>>,
    dst: ViewMut<'_, u8, C1>,
    scratch: Scratch<'_>,
    settings: CannySettings,
    stream: Stream,
) -> Result<()> {
    canny_any(src.into().into(), dst.into(), scratch, settings, stream)
}

/// [`canny`] for types that are known at run time.
pub fn canny_any(
    src: AnyFilterSource<'_>,
    dst: AnyViewMut<'_>,
    scratch: Scratch<'_>,
    settings: CannySettings,
    stream: Stream,
) -> Result<()> {
    let (CannySettings { stencil, norm, low, high, border }, mut scratch) = (settings, scratch);
    check_layout(src.pixel()).and(src.image().of_type(src.pixel().with_element(ElementType::U8)))?;
    require(low <= high, "the low threshold", "at most the high one")?;
    let weights = OperatorTerms::new(stencil, true);
    let call = CheckedCall::new(src, dst.of_type(PixelType::of::<u8, C1>())?, weights.window(1), border)?;
    call.check_reach()?;
    let Some(location) = call.location()? else { return Ok(()) };
    let (mut temporaries, bytes, output) = (Temporaries::new(stream), Hysteresis::bytes(call.size, location), call.dst);
    let edges = Hysteresis::at(scratch.take_or_allocate(bytes, &output, &mut temporaries)?, call.size, location)?;
    let terms = CannyTerms {
        marks: edges.marks.data,
        parents: edges.parents.data,
        slots: edges.slots(),
        weights,
        norm,
        low: low.max(1).into(),
        high: high.max(1).into(),
    };
    // SAFETY: the detector stores only to the working memory, which has the call's size, and fills it. The output comes
    // from a mutable view, and is written once the source has been read.
    unsafe {
        call.run_to_own_outputs(stream, &|call| cpu::mark(call, terms), &|launch| start(launch, terms))?;
        edges.finish(output, stream)
    }
}

fn start(launch: WindowLaunch<'_>, terms: CannyTerms) -> Result<()> {
    let usual = [catalog::Canny::<3, TILE_THREADS>::KERNEL, catalog::Canny::<5, TILE_THREADS>::KERNEL];
    let crowded =
        [catalog::Canny::<3, CROWDED_TILE_THREADS>::KERNEL, catalog::Canny::<5, CROWDED_TILE_THREADS>::KERNEL];
    let (size, [width, rows]) = (launch.call().size, terms.weights.tile(launch.call()));
    // Four crowded blocks fill a multiprocessor, and they serve if every tile then runs from the start.
    let multiprocessors = launch.launcher().multiprocessors(crowded[terms.weights.side as usize / 5])?;
    if size.width.div_ceil(width) * size.height.div_ceil(rows) <= 4 * multiprocessors {
        terms.weights.start(launch, crowded, terms, CROWDED_TILE_THREADS)
    } else {
        terms.weights.start(launch, usual, terms, TILE_THREADS)
    }
}
