//! Canny's detector with exact magnitudes, whose edges are one pixel thick. Twin of `canny/thin.cuh`.

mod cpu;
#[cfg(test)]
mod tests;

use oxpp_base::cuda::{DevicePlane, Divisor, Launcher};
use oxpp_base::{
    AnyView, AnyViewMut, BorderFill, C1, Element, ElementType, Error, Location, PixelType, Plane, Result, Scratch,
    Size, Stream, Temporaries, View, ViewMut, common_location, require, settings,
};
use oxpp_loops::window::{AnyFilterSource, CheckedCall, FilterSource, TILE_THREADS, WindowLaunch};

use super::hysteresis::Hysteresis;
use super::params::*;
use crate::catalog;
use crate::operator::{GradientNorm, GradientOperator, OperatorTerms};

settings! {
    /// The operator that gives a detector its gradients.
    enum CannyAperture {
        /// Sobel's of 3x3.
        Sobel3,
        /// Sobel's of 5x5.
        Sobel5,
        /// Sobel's of 7x7.
        Sobel7,
        /// Scharr's of 3x3.
        Scharr,
        /// The difference of the pixels on either side.
        Difference,
    }

    /// The settings of Canny's detector of thin edges.
    struct CannyThinSettings {
        /// The gradients' operator. Gradients that are given need none.
        aperture: CannyAperture = CannyAperture::Sobel3,
        /// How magnitudes are measured.
        norm: GradientNorm = GradientNorm::Length,
        /// The magnitude that an edge's pixels exceed.
        low: f32 = 100.0,
        /// The magnitude that one of them exceeds. It is not below `low`.
        high: f32 = 200.0,
        /// Whether the first and last rows and columns are left without edges.
        clears_frame: bool = false,
        /// What the operator finds outside the source.
        border: BorderFill = BorderFill::REPLICATE,
    }
}

/// The element types of [`canny_of_gradients`].
pub trait CannyOfGradients: Element {}
impl CannyOfGradients for i16 {}
impl CannyOfGradients for i32 {}

/// Writes 255 to `dst` at the edges of `src`, and 0 elsewhere. It allocates unless `scratch` has
/// [`canny_scratch_bytes`](super::canny_scratch_bytes).
///
/// Unlike [`canny`](super::canny), it keeps the fractions of magnitudes, and only one of two equal neighbours. A
/// candidate's magnitude is above `low`, above that of the earlier neighbour along its gradient, and at least that of
/// the later one. Magnitudes outside the region are zero. A candidate is an edge if it reaches one above `high` through
/// others, 8-connected.
///
/// # Errors
/// [`Setting`](Error::Setting) if one is outside the range that its field gives.
///
/// ```
/// # use oxpp_base::*; use oxpp_filter as ops;
/// let (src, mut dst) = (View::<u8, C1>::from_row(&[0, 0, 100, 100])?, [0; 4]);
/// ops::canny_thin(src, ViewMut::from_row(&mut dst)?, Scratch::NONE, Default::default(), Stream::DEFAULT)?;
/// assert_eq!(dst, [0, 255, 0, 0]);
/// # Ok::<(), Error>(())
/// ```
pub fn canny_thin<'a>(
    src: impl Into<FilterSource<'a, u8, C1>>,
    dst: ViewMut<'_, u8, C1>,
    scratch: Scratch<'_>,
    settings: CannyThinSettings,
    stream: Stream,
) -> Result<()> {
    canny_thin_any(src.into().into(), dst.into(), scratch, settings, stream)
}

/// [`canny_thin`] for types that are known at run time.
pub fn canny_thin_any(
    src: AnyFilterSource<'_>,
    dst: AnyViewMut<'_>,
    scratch: Scratch<'_>,
    settings: CannyThinSettings,
    stream: Stream,
) -> Result<()> {
    let bytes = PixelType::of::<u8, C1>();
    src.image().of_type(bytes)?;
    let terms = ThinCannyTerms::new(settings, dst.size())?;
    let call = CheckedCall::new(src, dst.of_type(bytes)?, terms.weights.window(1), settings.border)?;
    call.check_reach()?;
    if call.location()?.is_none() {
        return Ok(());
    }
    let output = call.dst;
    // SAFETY: the detector stores only to the terms' working memory, and fills it. The output is from a mutable view.
    unsafe {
        terms.detect(output, scratch, stream, |terms| {
            call.run_to_own_outputs(stream, &|call| cpu::mark_image(call, &terms), &|launch| start(launch, terms))
        })
    }
}

/// [`canny_thin`] from gradients that grow to the right and downwards. They are rounded to `f32`.
///
/// # Errors
/// [`SizeMismatch`](Error::SizeMismatch) if the images differ in size, and those of [`canny_thin`].
pub fn canny_of_gradients<T: CannyOfGradients>(
    x: View<'_, T, C1>,
    y: View<'_, T, C1>,
    dst: ViewMut<'_, u8, C1>,
    scratch: Scratch<'_>,
    settings: CannyThinSettings,
    stream: Stream,
) -> Result<()> {
    canny_of_gradients_any(x.into(), y.into(), dst.into(), scratch, settings, stream)
}

/// [`canny_of_gradients`] for types that are known at run time.
pub fn canny_of_gradients_any(
    x: AnyView<'_>,
    y: AnyView<'_>,
    dst: AnyViewMut<'_>,
    scratch: Scratch<'_>,
    settings: CannyThinSettings,
    stream: Stream,
) -> Result<()> {
    let (dst, is_short) = (dst.of_type(PixelType::of::<u8, C1>())?, x.pixel().element == ElementType::I16);
    let (pixel, size) = (if is_short { PixelType::of::<i16, C1>() } else { PixelType::of::<i32, C1>() }, dst.size());
    for gradients in [x, y] {
        if gradients.of_type(pixel)?.size() != size {
            return Err(Error::SizeMismatch(gradients.size(), size));
        }
    }
    let terms = ThinCannyTerms::new(settings, size)?;
    let location = common_location(dst.location(), [x.location(), y.location()])?;
    if size.is_empty() {
        return Ok(());
    }
    // SAFETY: the gradients have the terms' size, and marking stores only to the working memory, which it fills. The
    // output is from a mutable view.
    unsafe {
        terms.detect(dst.plane(), scratch, stream, |terms| {
            if location == Location::Host {
                return oxpp_base::cpu::run(stream, || cpu::mark_gradients([x, y], &terms));
            }
            let (across, down) = (size.width.div_ceil(MARK_PIXELS as usize), size.height.div_ceil(MARK_ROWS as usize));
            let gradients = [x, y].map(|view| DevicePlane::new(&view.plane(), pixel.bytes()));
            let params = GivenGradientParams { terms, gradients, tiles_across: Divisor::new(across as u32), is_short };
            let launcher = Launcher::new(stream, terms.marks)?;
            launcher.launch(catalog::CannyOfGradients::KERNEL, across * down, THIN_THREADS, &params)
        })
    }
}

impl ThinCannyTerms {
    /// All but the memory.
    fn new(settings: CannyThinSettings, size: Size) -> Result<Self> {
        let CannyThinSettings { aperture, norm, low, high, clears_frame, .. } = settings;
        require(low <= high, "the low threshold", "at most the high one")?;
        let sobel = OperatorTerms::new(GradientOperator::Sobel, false);
        let weights = match aperture {
            CannyAperture::Sobel3 => sobel,
            CannyAperture::Sobel5 => OperatorTerms { side: 5, ..sobel },
            CannyAperture::Sobel7 => OperatorTerms { side: 7, ..sobel },
            CannyAperture::Scharr => OperatorTerms::new(GradientOperator::Scharr, false),
            CannyAperture::Difference => OperatorTerms { outer: 0.0, middle: 1.0, ..sobel },
        };
        let [low, high] = [low, high].map(|limit| limit.clamp(0.0, 1e18)).map(|limit| match norm {
            GradientNorm::Length => greatest_square(limit),
            _ => limit,
        });
        let size = [size.width as i32, size.height as i32];
        Ok(Self { weights, norm, low, high, size, frame: clears_frame.into(), ..Self::default() })
    }

    /// Gives `mark` these terms with their memory, and then follows the edges.
    ///
    /// # Safety
    /// `mark` must fill that memory, and `dst` be writable bytes of the terms' size.
    unsafe fn detect(
        self,
        dst: Plane,
        mut scratch: Scratch<'_>,
        stream: Stream,
        mark: impl FnOnce(Self) -> Result<()>,
    ) -> Result<()> {
        let (mut temporaries, size) = (Temporaries::new(stream), dst.size(1));
        let memory = scratch.take_or_allocate(Hysteresis::bytes(size, dst.location), &dst, &mut temporaries)?;
        let edges = Hysteresis::at(memory, size, dst.location)?;
        mark(Self { marks: edges.marks.data, parents: edges.parents.data, slots: edges.slots(), ..self })?;
        // SAFETY: the memory is filled, and `dst` is writable. The sources have been read, so it may share their bytes.
        unsafe { edges.finish(dst, stream) }
    }
}

/// The greatest number whose rounded root is at most `limit`. With it, no pixel needs a root.
fn greatest_square(limit: f32) -> f32 {
    let mut square = (limit * limit).next_up().next_up().next_up();
    while square.sqrt() > limit {
        square = square.next_down();
    }
    square
}

fn start(launch: WindowLaunch<'_>, terms: ThinCannyTerms) -> Result<()> {
    let OperatorTerms { side, middle, .. } = terms.weights;
    let (kernel, threads) = match side {
        3 if middle == 2.0 && terms.norm == GradientNorm::Sum => (catalog::CannyThinPairs::KERNEL, TILE_THREADS),
        3 => (catalog::CannyThin::<3>::KERNEL, THIN_THREADS),
        5 => (catalog::CannyThin::<5>::KERNEL, THIN_THREADS),
        _ => (catalog::CannyThin::<7>::KERNEL, THIN_THREADS),
    };
    launch.in_grid(kernel, terms, threads, launch.call().size.width, terms.weights.tile(launch.call()))
}
