//! Windows' standard deviations, from integral images. Twin of `integral.cuh`'s `WindowDeviation`.


use oxpp_base::cpu;
use oxpp_base::simd::{Token, dispatch};
use oxpp_base::cuda::Launcher;
use oxpp_loops::reduce::walk::{describe, host_row, host_row_mut};
use oxpp_base::numeric::Scalar;
use crate::ops::ScaleFactor;
use oxpp_base::{C1, Error, Location, Plane, Rect, Result, Size, Stream, View, ViewMut};

/// The types of [`rect_std_dev`]'s sums, given those of its squares and results.
pub trait Deviation<Q, D>: Scalar {
    #[doc(hidden)]
    const DEVIATOR: &'static Deviator;
}

#[doc(hidden)]
pub struct Deviator {
    kernel: &'static Kernel,
    cpu: fn(&Windows),
}

/// The planes come from views, `dst` from a mutable one. The integrals start at the first window's corner.
struct Windows {
    sums: Plane,
    squares: Plane,
    dst: Plane,
    window: Size,
    factor: f64,
}

macro_rules! deviations {
    ($($sum:ty, $square:ty => $result:ty;)*) => {$(
        impl Deviation<$square, $result> for $sum {
            const DEVIATOR: &'static Deviator = {
                static DEVIATOR: Deviator = Deviator {
                    kernel: <catalog::WindowDeviation<$sum, $square, $result> as Instance<DeviationParams>>::KERNEL,
                    cpu: deviate_on_cpu::<$sum, $square, $result>,
                };
                &DEVIATOR
            };
        }
    )*};
}

deviations! {
    f32, f64 => f32;
    i32, f64 => f32;
    i32, i32 => i32;
}

/// The standard deviation in `window`, moved to each pixel of `dst`, from the images that
/// [`sqr_integral`](super::sqr_integral) makes. As in NPP, an integer result is truncated, and then scaled
/// and rounded to the nearest.
pub fn rect_std_dev<S: Deviation<Q, D>, Q: Scalar, D: Scalar>(
    sums: View<'_, S, C1>,
    squares: View<'_, Q, C1>,
    dst: ViewMut<'_, D, C1>,
    window: Rect,
    scale: D::Scale,
    stream: Stream,
) -> Result<()> {
    let (size, location) = (dst.as_view().size(), dst.plane.location);
    if window.size.is_empty() {
        return Err(Error::Empty);
    }
    if sums.location() != location || squares.location() != location {
        return Err(Error::MixedMemory);
    }
    if size.is_empty() {
        return Ok(());
    }
    let reach = Size::new(size.width.saturating_add(window.size.width), size.height.saturating_add(window.size.height));
    let read = Rect { size: reach, ..window };
    let factor = 2_f64.powi(-scale.exponent().clamp(-64, 64));
    let mut call = Windows {
        sums: sums.roi(read)?.plane,
        squares: squares.roi(read)?.plane,
        dst: dst.plane,
        window: window.size,
        factor,
    };
    let mut temporaries = oxpp_base::Temporaries::new(stream);
    for source in [&mut call.sums, &mut call.squares] {
        // SAFETY: it comes from a view.
        unsafe { temporaries.detach(source, [&call.dst]) }?;
    }
    if location == Location::Host {
        return oxpp_base::cpu::run(stream, || (S::DEVIATOR.cpu)(&call));
    }
    let across = size.width.div_ceil(DEVIATION_THREADS as usize);
    let params = DeviationParams {
        sums: describe(&call.sums, size_of::<S>()),
        squares: describe(&call.squares, size_of::<Q>()),
        dst: describe(&call.dst, size_of::<D>()),
        factor,
        blocks_across: Divisor::new(across as u32),
        window: [window.size.width as u32, window.size.height as u32],
    };
    // SAFETY: the kernel takes `DeviationParams`, and stays within the planes.
    unsafe {
        Launcher::new(stream, call.dst.data)?.launch(
            S::DEVIATOR.kernel,
            across * size.height,
            DEVIATION_THREADS,
            &params,
        )
    }
}

/// The corners of a row of windows.
struct Corners<'a, T>([&'a [T]; 4]);

impl<'a, T: Scalar> Corners<'a, T> {
    #[inline(always)]
    fn new(integral: &'a Plane, y: usize, window: Size, count: usize) -> Self {
        let (top, bottom) = (host_row::<T>(integral, y), host_row::<T>(integral, y + window.height));
        Self([&bottom[window.width..][..count], &top[window.width..][..count], &bottom[..count], &top[..count]])
    }

    /// Integers wrap, so it is right even where the integral has overflowed.
    #[inline(always)]
    fn sum(&self, x: usize) -> f64 {
        let [a, b, c, d] = [self.0[0][x], self.0[1][x], self.0[2][x], self.0[3][x]];
        if T::INTEGER {
            a.cast::<i32>().wrapping_sub(b.cast()).wrapping_sub(c.cast()).wrapping_add(d.cast()).into()
        } else {
            // In the integral's own precision, and in NPP's order.
            let step = |total: f64, term: f64| (total + term).cast::<T>().cast::<f64>();
            step(step(step(a.cast(), -c.cast::<f64>()), -b.cast::<f64>()), d.cast())
        }
    }
}

fn deviate_on_cpu<S: Scalar, Q: Scalar, D: Scalar>(call: &Windows) {
    let (size, token, window, factor) = (call.dst.size(size_of::<D>()), Token::current(), call.window, call.factor);
    let (row_cost, count) = (8 * call.dst.row_bytes, window.width as f64 * window.height as f64);
    let band_rows = cpu::TASK_COST.div_ceil(row_cost);
    cpu::share(size.height.div_ceil(band_rows), row_cost * size.height, &|bands| {
        for y in bands.flat_map(|band| band * band_rows..size.height.min((band + 1) * band_rows)) {
            // SAFETY: the output comes from a mutable view, and this row is this task's alone.
            let results = unsafe { host_row_mut::<D>(&call.dst, y) };
            dispatch!(token, simd => {
                let sums = Corners::<S>::new(&call.sums, y, window, results.len());
                let squares = Corners::<Q>::new(&call.squares, y, window, results.len());
                for (x, result) in results.iter_mut().enumerate() {
                    let scatter = squares.sum(x) * count - sums.sum(x) * sums.sum(x);
                    let deviation = if scatter > 0.0 { scatter } else { 0.0 }.sqrt() / count;
                    *result = if D::INTEGER { deviation.trunc() * factor } else { deviation }.cast();
                }
            });
        }
    });
}
