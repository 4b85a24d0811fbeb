//! Integral images, in bands of rows. Twin of `integral.cuh`.
//!
//! Sums are exact, and each output is rounded once, so every back end and thread count gives the same bits.

mod cached;
mod call;
mod cpu;
mod gpu;
#[cfg(test)]
mod tests;

use oxpp_base::numeric::Scalar;
use oxpp_base::{
    AnyValues, AnyView, AnyViewMut, C1, ElementType, Location, Result, Stream, Table, Temporaries, View, ViewMut,
    type_table,
};

use self::call::{IntegralCall, Summand};
use self::gpu::IntegralKernels;
pub use self::gpu::IntegralParams;
use crate::catalog;
use crate::detach::detached;
use crate::terms::numbers;

struct Integrator {
    kernels: IntegralKernels,
    cpu: fn(&mut IntegralCall<'_>),
    numbers: fn(AnyValues) -> [f64; 4],
}

type_table! {
    /// The output types of [`integral`] and [`sqr_integral`].
    trait Integrated: Scalar;
    static INTEGRAL: Table<ElementType, Integrator> {
        [i32, f32, f64] => Integrator {
            kernels: IntegralKernels {
                sum_columns: catalog::SumBandColumns::<T>::KERNEL,
                scan: catalog::ScanBands::<T>::KERNEL,
                integrate: catalog::IntegrateBands::<T>::KERNEL,
            },
            cpu: cpu::integrate_on_cpu::<T>,
            numbers: numbers::<T>,
        };
    }
}

/// Writes to each pixel of `dst` the sum of `start` and the pixels of `src` above it and to its left.
///
/// An `i32` is the sum modulo 2^32, so the sum of a rectangle that four outputs give is exact in an image of any size.
/// A float is rounded from the exact sum. Of an empty image, nothing is written.
///
/// # Errors
/// [`SizeMismatch`](oxpp_base::Error::SizeMismatch) unless `dst` is one wider and one taller than `src`.
///
/// ```
/// # use oxpp_base::*; use oxpp_statistics as statistics;
/// let (src, mut sums) = (View::from_row(&[1, 2])?, [0; 6]);
/// statistics::integral(src, ViewMut::from_slice(&mut sums, Size::new(3, 2))?, 0, Stream::DEFAULT)?;
/// assert_eq!(sums, [0, 0, 0, 0, 1, 3]);
/// # Ok::<(), Error>(())
/// ```
pub fn integral<T: Integrated>(src: View<'_, u8, C1>, dst: ViewMut<'_, T, C1>, start: T, stream: Stream) -> Result<()> {
    integral_any(src.into(), dst.into(), AnyValues::new(&[start]), stream)
}

/// [`integral`] for types that are known at run time.
pub fn integral_any(src: AnyView<'_>, dst: AnyViewMut<'_>, start: AnyValues, stream: Stream) -> Result<()> {
    integrate(src, dst, start, Summand::Pixel, stream)
}

/// Writes the [`integral`] of the squares of `src` to `dst`.
///
/// # Errors
/// [`SizeMismatch`](oxpp_base::Error::SizeMismatch) unless `dst` is one wider and one taller than `src`.
///
/// ```
/// # use oxpp_base::*; use oxpp_statistics as statistics;
/// let (src, mut squares) = (View::from_row(&[2, 3])?, [0; 6]);
/// statistics::integral_of_squares(src, ViewMut::from_slice(&mut squares, Size::new(3, 2))?, 0, Stream::DEFAULT)?;
/// assert_eq!(squares, [0, 0, 0, 0, 4, 13]);
/// # Ok::<(), Error>(())
/// ```
pub fn integral_of_squares<T: Integrated>(
    src: View<'_, u8, C1>,
    dst: ViewMut<'_, T, C1>,
    start: T,
    stream: Stream,
) -> Result<()> {
    integral_of_squares_any(src.into(), dst.into(), AnyValues::new(&[start]), stream)
}

/// [`integral_of_squares`] for types that are known at run time.
pub fn integral_of_squares_any(src: AnyView<'_>, dst: AnyViewMut<'_>, start: AnyValues, stream: Stream) -> Result<()> {
    integrate(src, dst, start, Summand::Square, stream)
}

fn integrate(src: AnyView<'_>, dst: AnyViewMut<'_>, start: AnyValues, summand: Summand, stream: Stream) -> Result<()> {
    let (start, mut temporaries) = (checked_start(src, &dst, start)?, Temporaries::new(stream));
    let src = detached(src, &[dst.plane()], &mut temporaries)?;
    run(IntegralCall::new(src, dst, start, summand)?, stream)
}

/// Writes the [`integral`] of `src` from `start` to `sums`, and that of its squares from `square_start` to `squares`.
///
/// # Errors
/// [`SizeMismatch`](oxpp_base::Error::SizeMismatch) unless both outputs are one wider and one taller than `src`.
///
/// ```
/// # use oxpp_base::*; use oxpp_statistics as statistics;
/// let (src, size, mut sums, mut squares) = (View::from_row(&[2, 3])?, Size::new(3, 2), [0; 6], [0; 6]);
/// let outputs = (ViewMut::from_slice(&mut sums, size)?, ViewMut::from_slice(&mut squares, size)?);
/// statistics::sqr_integral(src, outputs.0, outputs.1, 0, 0, Stream::DEFAULT)?;
/// assert_eq!((sums[5], squares[5]), (5, 13));
/// # Ok::<(), Error>(())
/// ```
pub fn sqr_integral<T: Integrated, Q: Integrated>(
    src: View<'_, u8, C1>,
    sums: ViewMut<'_, T, C1>,
    squares: ViewMut<'_, Q, C1>,
    start: T,
    square_start: Q,
    stream: Stream,
) -> Result<()> {
    let (start, square_start) = (AnyValues::new(&[start]), AnyValues::new(&[square_start]));
    sqr_integral_any(src.into(), sums.into(), squares.into(), start, square_start, stream)
}

/// [`sqr_integral`] for types that are known at run time.
pub fn sqr_integral_any(
    src: AnyView<'_>,
    sums: AnyViewMut<'_>,
    squares: AnyViewMut<'_>,
    start: AnyValues,
    square_start: AnyValues,
    stream: Stream,
) -> Result<()> {
    let (start, square_start) = (checked_start(src, &sums, start)?, checked_start(src, &squares, square_start)?);
    let mut temporaries = Temporaries::new(stream);
    let src = detached(src, &[sums.plane(), squares.plane()], &mut temporaries)?;
    run(IntegralCall::new(src, sums, start, Summand::Pixel)?, stream)?;
    run(IntegralCall::new(src, squares, square_start, Summand::Square)?, stream)
}

/// Refuses all that could be refused, before anything is copied or written.
fn checked_start(src: AnyView<'_>, dst: &AnyViewMut<'_>, start: AnyValues) -> Result<f64> {
    let (element, integrator) = (dst.pixel().element, INTEGRAL.get(dst.pixel().element)?);
    IntegralCall::check(src, dst.as_view())?;
    Ok((integrator.numbers)(start.of_type(element, 1)?)[0])
}

fn run(mut call: IntegralCall<'_>, stream: Stream) -> Result<()> {
    let integrator = INTEGRAL.get(call.dst_pixel().element)?;
    match call.src().location() {
        _ if call.src().size().is_empty() => Ok(()),
        Location::Host => oxpp_base::cpu::run(stream, || (integrator.cpu)(&mut call)),
        // SAFETY: the table chose the kernels by the output's element, and a call's images are for one device.
        Location::Device => unsafe { gpu::integrate(&integrator.kernels, &mut call, stream) },
    }
}
