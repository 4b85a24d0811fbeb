//! Template matching: how alike a template and each window of an image are.
//!
//! | Template | Bytes | Other types |
//! |---|---|---|
//! | Small | `bytes`: exact integer dot products | `direct`: sums about a pivot in each window |
//! | Large | `large`: Fourier transforms, rounded back to the same integers | `large`, and `direct` where that is in doubt |

mod bytes;
mod direct;
mod gpu;
mod joint;
mod large;
mod moments;
mod score;
mod terms;
#[cfg(test)]
mod tests;

use oxpp_base::numeric::Scalar;
use oxpp_base::{
    AnyView, AnyViewMut, BorderFill, Element, ElementType, Error, Layout, Location, PixelType, Point, Result, Scratch,
    Size, Stream, Table, Temporaries, View, ViewMut, common_location, settings, type_table,
};
use oxpp_loops::window::{CheckedCall, Window, WindowFilter};

pub use self::joint::{JoinScoresParams, match_template_jointly, match_template_jointly_any};
pub use self::terms::*;

settings! {
    /// What is summed over a window `s` and a template `t`.
    enum MatchMeasure {
        /// `(s - mean of s) * (t - mean of t)`, which ignores brightness. Normalized, it is the correlation coefficient.
        CentredCorrelation,
        /// `s * t`
        Correlation,
        /// `(s - t)^2`, which is least at the best match.
        SquaredDistance,
    }

    /// The places at which a template of `w` x `h` pixels is laid on a source of `W` x `H`.
    enum MatchExtent {
        /// The `W - w + 1` x `H - h + 1` where it lies within the source.
        Valid,
        /// The `W` x `H` where its pixel `(w / 2, h / 2)` lies within the source.
        Same,
        /// The `W + w - 1` x `H + h - 1` where any of it lies within the source.
        Full,
    }

    /// The settings of template matching.
    struct MatchSettings {
        /// What is summed over each window.
        measure: MatchMeasure = MatchMeasure::CentredCorrelation,
        /// Whether the sum is divided by the window's and the template's norms, which are centred if the measure is.
        normalizes: bool = true,
        /// Which windows have a score.
        extent: MatchExtent = MatchExtent::Valid,
        /// What stands outside the source.
        border: BorderFill = BorderFill::constant([0.0; 4]),
        /// An integer score is multiplied by 2 to the minus this.
        scale: i32 = 0,
        /// Whether integer scores then drop their fraction. Otherwise they are rounded to the nearest.
        truncates: bool = false,
    }
}

impl MatchExtent {
    /// The size of the scores, which are none if either image is empty.
    ///
    /// # Errors
    /// [`Error::SizeMismatch`] if the template must lie within the source, and cannot.
    pub fn size(self, src: Size, template: Size) -> Result<Size> {
        if src.is_empty() || template.is_empty() {
            return Ok(Size::DEFAULT);
        }
        let side = |src: usize, template: usize| match self {
            Self::Valid => src.checked_sub(template).map(|spare| spare + 1),
            Self::Same => Some(src),
            Self::Full => Some(src.saturating_add(template - 1)),
        };
        let sides = side(src.width, template.width).zip(side(src.height, template.height));
        sides.map(|(width, height)| Size::new(width, height)).ok_or(Error::SizeMismatch(src, template))
    }

    fn window(self, size: Size) -> Window {
        let anchor = |side: usize| match self {
            Self::Valid => 0,
            Self::Same => side / 2,
            Self::Full => side - 1,
        };
        Window { size, anchor: Point::new(anchor(size.width), anchor(size.height)) }
    }
}

type_table! {
    /// The element types that [`match_template`] gives scores of type `D` for.
    trait MatchTemplate<D>: Scalar;
    static MATCHERS: Table<(ElementType, ElementType), WindowFilter<Job>> {
        [u8] (u8) => WindowFilter::new::<T, u8>(gpu::of_bytes, bytes::on_cpu::<T>);
        [u8, i8] (f32) => WindowFilter::new::<T, f32>(gpu::of_bytes, bytes::on_cpu::<T>);
        [u16, f32] (f32) => WindowFilter::new::<T, f32>(gpu::of_reals, direct::on_cpu::<T, f32>);
        [f64] (f64) => WindowFilter::new::<T, f64>(gpu::of_reals, direct::on_cpu::<T, f64>);
    }
}

/// The [`Scratch`] with which [`match_template`] allocates nothing on the GPU, for images of those sizes and that type.
///
/// # Errors
/// As [`match_template`] gives for the sizes.
pub fn match_template_scratch_bytes(src: Size, template: Size, pixel: PixelType, extent: MatchExtent) -> Result<usize> {
    let outputs = extent.size(src, template)?;
    if outputs.is_empty() {
        return Ok(0);
    }
    extent.window(template).check()?;
    let is_direct = gpu::is_direct(template, pixel.element, pixel.layout.channels());
    Ok(if is_direct { 0 } else { gpu::correlation(outputs, template).bytes() + Scratch::ALIGNMENT })
}

/// Writes to `dst` a score for each place of `template` on `src`, in each channel by itself. `dst` has the size that
/// [`MatchExtent::size`] gives.
///
/// Normalized correlations lie from -1 to 1, and are 0 where a norm is zero, as a flat window's is once it is centred.
/// There a normalized distance is `f32::MAX`, unless it is 0. Scores of bytes come from exact sums.
///
/// # Errors
/// [`Error::SizeMismatch`] if `dst` has another size, and [`Error::TapCount`] if the template is larger than a
/// [`Window`] may be.
///
/// ```
/// # use oxpp_base::*; use oxpp_filter as ops;
/// let (src, template) = (View::<u8, C1>::from_row(&[5, 5, 5, 9, 5])?, View::from_row(&[10, 30, 10])?);
/// let (mut scores, settings) = ([0.0_f32; 3], ops::MatchSettings::DEFAULT);
/// ops::match_template(src, template, ViewMut::from_row(&mut scores)?, Scratch::NONE, settings, Stream::DEFAULT)?;
/// assert_eq!(scores, [0.0, -0.5, 1.0]);
/// # Ok::<(), Error>(())
/// ```
pub fn match_template<S: MatchTemplate<D>, D: Element, L: Layout>(
    src: View<'_, S, L>,
    template: View<'_, S, L>,
    dst: ViewMut<'_, D, L>,
    scratch: Scratch<'_>,
    settings: MatchSettings,
    stream: Stream,
) -> Result<()> {
    match_template_any(src.into(), template.into(), dst.into(), scratch, settings, stream)
}

/// [`match_template`] for types that are known at run time.
pub fn match_template_any(
    src: AnyView<'_>,
    template: AnyView<'_>,
    dst: AnyViewMut<'_>,
    scratch: Scratch<'_>,
    settings: MatchSettings,
    stream: Stream,
) -> Result<()> {
    run(src, template, dst, scratch, settings, false, stream)
}

/// `gives_energies` is as in [`MatchTerms`].
fn run(
    src: AnyView<'_>,
    template: AnyView<'_>,
    dst: AnyViewMut<'_>,
    mut scratch: Scratch<'_>,
    settings: MatchSettings,
    gives_energies: bool,
    stream: Stream,
) -> Result<()> {
    let (pixel, output) = (src.pixel(), dst.pixel().element);
    let (matcher, size) = (MATCHERS.get((pixel.element, output))?, template.of_type(pixel)?.size());
    let outputs = settings.extent.size(src.size(), size)?;
    if outputs.is_empty() && dst.size().is_empty() {
        return Ok(());
    } else if dst.size() != outputs {
        return Err(Error::SizeMismatch(dst.size(), outputs));
    }
    let bytes = match_template_scratch_bytes(src.size(), size, pixel, settings.extent)?;
    let (mut temporaries, mut pixels, scores) = (Temporaries::new(stream), template.plane(), dst.plane());
    let others = [src.location(), pixels.location].into_iter().chain(scratch.location());
    let memory = match common_location(scores.location, others)? {
        Location::Device if bytes > 0 => {
            scratch.take_or_allocate(bytes - Scratch::ALIGNMENT, &scores, &mut temporaries)?
        }
        _ => std::ptr::null_mut(),
    };
    // SAFETY: the view lends the template.
    unsafe { temporaries.detach(&mut pixels, [&scores]) }?;
    let call = CheckedCall::new(src.into(), dst, settings.extent.window(size), settings.border)?;
    // SAFETY: the template has the window's size and the source's type, and outlives the call. It and the memory, which
    // is as much as the query asks, are where the images are.
    matcher.run(call, unsafe { Job::new(pixels, pixel, output, settings, gives_energies, memory) }, stream)
}
