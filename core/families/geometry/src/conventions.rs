//! Resizing as Pillow and OpenCV do, since a model must be fed as it was trained.

use super::pairs::{GeometryLayout, format};
use super::{Interpolation, Resize};
use crate::loops::geometry::resample::{self, Axis, Geometry};
use oxpp_base::{Error, Location, Result, Stream, Temporaries, View, ViewMut, cpu};

/// Whose sampling positions, filters and rounding a resize has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Convention {
    /// Pillow 13's `Image.resize`, which is antialiased. 8-bit results are identical to it.
    /// [`Interpolation::Area`] is its `BOX`.
    Pillow,
    /// Pillow before version 13, whose first pass is along the rows at any size. That rounds differently.
    Pillow12,
    /// `cv::resize`. Nearest is identical to it, and other 8-bit results are within one level.
    /// [`Interpolation::Lanczos`] is its `INTER_LANCZOS4`.
    OpenCv,
}

/// Stretches all of `src` onto all of `dst`. Channels are independent, so alpha is not premultiplied.
///
/// ```
/// use oxpp_core::ops::{Convention, Interpolation, resize_as};
/// use oxpp_core::{C1, Size, Stream, View, ViewMut};
///
/// let (src, mut row) = (View::<u8, C1>::from_slice(&[0, 1, 2, 3, 4], Size::new(5, 1))?, [0; 3]);
/// for (convention, picked) in [(Convention::Pillow, [0, 2, 4]), (Convention::OpenCv, [0, 1, 3])] {
///     let dst = ViewMut::from_slice(&mut row, Size::new(3, 1))?;
///     resize_as(src, dst, convention, Interpolation::Nearest, Stream::DEFAULT)?;
///     assert_eq!(row, picked);
/// }
/// # Ok::<(), oxpp_core::Error>(())
/// ```
pub fn resize_as<T: Resize, L: GeometryLayout>(
    src: View<'_, T, L>,
    dst: ViewMut<'_, T, L>,
    convention: Convention,
    interpolation: Interpolation,
    stream: Stream,
) -> Result<()> {
    interpolation.for_resize()?;
    let location = oxpp_base::common_location(dst.plane.location, [src.location()])?;
    match (src.size(), dst.as_view().size()) {
        (_, to) if to.is_empty() => Ok(()),
        (from, _) if from.is_empty() => Err(Error::Empty),
        (from, to) => {
            let axes = [(from.width, to.width), (from.height, to.height)];
            let axes = axes.map(|(sources, outputs)| Axis { sources, outputs, wanted: 0..outputs });
            let (geometry, format) = (Geometry { axes, convention, interpolation }, format::<T, L>());
            let (mut src, mut temporaries) = (src.plane, Temporaries::new(stream));
            // SAFETY: the source comes from a view.
            unsafe { temporaries.detach(&mut src, [&dst.plane]) }?;
            let (sum, kernels) = match T::RESIZER.long_for(geometry.taps()) {
                Some(long) if !geometry.is_fixed_point(format.scalar_bytes) => (long.cpu, long.named_kernels),
                _ => (T::RESIZER.cpu, T::RESIZER.named_kernels[geometry.gpu_loop() as usize]),
            };
            match location {
                Location::Host => cpu::run(stream, || resample::cpu::run(&geometry, format, sum, src, dst.plane)),
                Location::Device => resample::gpu::run(&geometry, format, kernels, [src, dst.plane], stream),
            }
        }
    }
}
