//! Halving and doubling by the binomial taps 1 4 6 4 1, as in Burt and Adelson's pyramids. Integers are summed exactly.

mod cpu;
mod params;
#[cfg(test)]
mod tests;
mod weave;

use oxpp_base::cuda::{DevicePlane, Divisor, Kernel, Launcher};
use oxpp_base::{AnyView, AnyViewMut, ElementType, Error, Layout, Location, Result, Size, Stream, Table, Temporaries};
use oxpp_base::{View, ViewMut, common_location, type_table};
use oxpp_loops::sample::tile_grid;
pub use params::*;

use crate::catalog;

/// One direction, for one type of scalar.
struct Step {
    kernel: &'static Kernel<OctaveParams>,
    /// Output scalars across one of its tiles.
    tile_scalars: usize,
    cpu: cpu::BandFunction,
}

type_table! {
    /// The element types of [`pyr_down`] and [`pyr_up`].
    trait Octave;
    static STEPS: Table<ElementType, [Step; 2]> {
        [u8, u16, i16, i32, f32] => [
            Step { kernel: catalog::PyrDown::<T>::KERNEL, tile_scalars: HALVED_SCALARS as usize, cpu: cpu::halve::<T> },
            Step {
                kernel: catalog::PyrUp::<T>::KERNEL,
                tile_scalars: OCTAVE_THREADS as usize * size_of::<u32>() / size_of::<T>(),
                cpu: cpu::double::<T>,
            },
        ];
    }
}

/// Blurs `src` by the taps 1 4 6 4 1 along each axis, and keeps its even columns and rows. The border is a
/// [`Mirror`](oxpp_base::Border::Mirror), and integers round ties to even.
///
/// # Errors
/// [`Error::SizeMismatch`] unless each side of `dst` is half that of `src`, rounded up.
/// [`Error::UnsupportedType`] for `AC4`.
///
/// ```
/// # use oxpp_base::*; use oxpp_geometry as ops;
/// let mut dst = [0; 3];
/// ops::pyr_down(View::<u8, C1>::from_row(&[0, 0, 160, 0, 0])?, ViewMut::from_row(&mut dst)?, Stream::DEFAULT)?;
/// assert_eq!(dst, [20, 60, 20]);
/// # Ok::<(), Error>(())
/// ```
pub fn pyr_down<T: Octave, L: Layout>(src: View<'_, T, L>, dst: ViewMut<'_, T, L>, stream: Stream) -> Result<()> {
    pyr_down_any(src.into(), dst.into(), stream)
}

/// [`pyr_down`] for types that are known at run time.
pub fn pyr_down_any(src: AnyView<'_>, dst: AnyViewMut<'_>, stream: Stream) -> Result<()> {
    let (Size { width, height }, [down, _]) = (src.size(), STEPS.get(dst.pixel().element)?);
    down.run(src, dst, Size::new(width.div_ceil(2), height.div_ceil(2)), stream)
}

/// Spreads `src` over the even columns and rows of `dst`, with zeros between, and blurs that by the taps 1 4 6 4 1 along
/// each axis, at the source's brightness. It is the larger image that is mirrored, so the source's last pixel repeats.
/// Integers round ties to even.
///
/// # Errors
/// [`Error::SizeMismatch`] unless each side of `dst` is twice that of `src`. [`Error::UnsupportedType`] for `AC4`.
///
/// ```
/// # use oxpp_base::*; use oxpp_geometry as ops;
/// let mut dst = [0; 8];
/// let larger = ViewMut::from_slice(&mut dst, Size::new(4, 2))?;
/// ops::pyr_up(View::<u8, C1>::from_row(&[0, 80])?, larger, Stream::DEFAULT)?;
/// assert_eq!(dst[..4], [20, 40, 70, 80]);
/// # Ok::<(), Error>(())
/// ```
pub fn pyr_up<T: Octave, L: Layout>(src: View<'_, T, L>, dst: ViewMut<'_, T, L>, stream: Stream) -> Result<()> {
    pyr_up_any(src.into(), dst.into(), stream)
}

/// [`pyr_up`] for types that are known at run time.
pub fn pyr_up_any(src: AnyView<'_>, dst: AnyViewMut<'_>, stream: Stream) -> Result<()> {
    let (Size { width, height }, [_, up]) = (src.size(), STEPS.get(dst.pixel().element)?);
    up.run(src, dst, Size::new(2 * width, 2 * height), stream)
}

impl Step {
    /// The step is for the type of `dst`, and makes an image of size `made` from `src`.
    fn run(&self, src: AnyView<'_>, dst: AnyViewMut<'_>, made: Size, stream: Stream) -> Result<()> {
        let (pixel, from) = (dst.pixel(), src.of_type(dst.pixel())?.size());
        if pixel.layout.keeps_alpha() {
            return Err(Error::unsupported(&pixel));
        }
        if dst.size() != made {
            return Err(Error::SizeMismatch(dst.size(), made));
        }
        let (mut src, dst, channels, rows) =
            (src.plane(), dst.plane(), pixel.layout.channels(), from.height.min(made.height));
        let (location, mut temporaries) = (common_location(dst.location, [src.location])?, Temporaries::new(stream));
        if made.is_empty() {
            return Ok(());
        }
        // SAFETY: the plane comes from a view.
        unsafe { temporaries.detach(&mut src, [&dst]) }?;
        if location == Location::Host {
            // SAFETY: the planes come from views of this step's type and sizes, and are apart.
            return oxpp_base::cpu::run(stream, || unsafe { cpu::run(self.cpu, [src, dst], channels, rows) });
        }
        let across = (made.width * channels).div_ceil(self.tile_scalars);
        let (grid, blocks) = tile_grid(across, rows.div_ceil(OCTAVE_ROWS as usize), 1)?;
        let [src, dst] = [src, dst].map(|plane| DevicePlane::new(&plane, pixel.element.bytes()));
        let sides = [from.width as i32, from.height as i32];
        let params = OctaveParams { src, dst, sides, channels: Divisor::new(channels as u32), grid };
        // SAFETY: the kernel is for the planes' type and sizes, and stays within them.
        unsafe { Launcher::new(stream, dst.data)?.launch(self.kernel, blocks, OCTAVE_THREADS, &params) }
    }
}
