//! The discrete Fourier transform.

mod cpu;
mod gpu;
mod plans;
#[cfg(test)]
mod tests;

use oxpp_base::{
    AnyView, AnyViewMut, C1, Complex, Element, ElementType, Error, LayoutType, Location, PixelType, Result, Size,
    Stream, Table, View, ViewMut, common_location, require, settings, type_table,
};

settings! {
    /// The settings of a Fourier transform.
    struct DftSettings {
        /// Whether the exponent is positive. That alone does not divide by the number of samples.
        inverse: bool = false,
        /// Whether each row is transformed by itself. Otherwise the transform has two dimensions.
        each_row: bool = false,
        /// Multiplies the result.
        scale: f32 = 1.0,
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Complex,
    FromReal,
    ToReal,
}

/// A checked call.
#[derive(Clone, Copy)]
struct Transform {
    kind: Kind,
    /// Of the samples. A real image's spectrum is narrower.
    size: Size,
    settings: DftSettings,
}

impl Transform {
    fn has_columns(&self) -> bool {
        !self.settings.each_row && self.size.height > 1
    }
}

type_table! {
    /// The element types that [`dft`] turns into `D`.
    trait Dft<D>;
    static KINDS: Table<(ElementType, ElementType), Kind> {
        [Complex<f32>] (T) => Kind::Complex;
        [f32] (Complex<f32>) => Kind::FromReal;
        [Complex<f32>] (f32) => Kind::ToReal;
    }
}

/// Writes the discrete Fourier transform of `src`, which may have any size, to `dst`.
///
/// The spectrum of a real image has only its first `width / 2 + 1` columns, since the others are their conjugates.
/// A real result is defined only for a spectrum that a real image has.
///
/// # Errors
/// [`Error::SizeMismatch`] if the sizes are not so. [`Error::Setting`] for an inverse of a real image, or a forward
/// transform to one. On a GPU, [`Error::MissingLibrary`] without cuFFT, and [`Error::PlanInCapture`] for the first
/// transform of a size during a capture.
///
/// ```
/// # use oxpp_base::*; use oxpp_linear as ops;
/// let (src, mut dst) = (View::<f32, C1>::from_row(&[3.0, 1.0])?, [Complex::<f32>::default(); 2]);
/// ops::dft(src, ViewMut::from_row(&mut dst)?, ops::DftSettings::DEFAULT, Stream::DEFAULT)?;
/// assert_eq!(dst.map(|z| z.re), [4.0, 2.0]);
/// # Ok::<(), Error>(())
/// ```
pub fn dft<S: Dft<D>, D: Element>(
    src: View<'_, S, C1>,
    dst: ViewMut<'_, D, C1>,
    settings: DftSettings,
    stream: Stream,
) -> Result<()> {
    dft_any(src.into(), dst.into(), settings, stream)
}

/// [`dft`] for types that are known at run time.
pub fn dft_any(src: AnyView<'_>, dst: AnyViewMut<'_>, settings: DftSettings, stream: Stream) -> Result<()> {
    let [from, to] = [src.pixel(), dst.pixel()].map(|pixel| PixelType::new(pixel.element, LayoutType::C1));
    let (kind, src, dst) = (*KINDS.get((from.element, to.element))?, src.of_type(from)?, dst.of_type(to)?);
    require(kind != Kind::FromReal || !settings.inverse, "the transform of a real image", "forward")?;
    require(kind != Kind::ToReal || settings.inverse, "a transform to a real image", "an inverse")?;
    let (size, spectrum) = if kind == Kind::ToReal { (dst.size(), src.size()) } else { (src.size(), dst.size()) };
    let wanted = if kind == Kind::Complex { size } else { Size::new(size.width / 2 + 1, size.height) };
    if size.is_empty() && spectrum.is_empty() {
        return Ok(());
    } else if spectrum != wanted || size.is_empty() {
        return Err(Error::SizeMismatch(spectrum, wanted));
    }
    let (transform, src, dst) = (Transform { kind, size, settings }, src.plane(), dst.plane());
    // SAFETY: the planes come from views, and have the transform's types and sizes.
    unsafe {
        match common_location(dst.location, [src.location])? {
            Location::Host => cpu::run(transform, src, dst, stream),
            Location::Device => gpu::run(transform, src, dst, stream),
        }
    }
}
