//! Windows' standard deviations, from integral images. Twin of `rect_std_dev.cuh`.

use oxpp_base::cuda::{DevicePlane, Divisor, Kernel, Launcher};
use oxpp_base::numeric::Scalar;
use oxpp_base::simd::{Token, dispatch};
use oxpp_base::{
    AnyView, AnyViewMut, C1, ElementType, Error, LayoutType, Location, Rect, Result, Size, Stream, Table, Temporaries,
    View, ViewMut, common_location, cpu, require, settings, shared_constants, shared_types, type_table,
};
use oxpp_loops::reduce::{host_row, host_row_mut};

use crate::catalog;
use crate::detach::detached;
use crate::pass::share_rows;

settings! {
    /// The choices of windows' standard deviations.
    struct RectStdDevSettings {
        /// The source's pixels in the first output's window. It moves with the output.
        window: Rect = Rect::new(0, 0, 3, 3),
        /// An integer result is multiplied by 2 to the minus this, and then rounded to the nearest. For floats it is 0.
        scale: i32 = 0,
        /// Whether an integer result loses its fraction before that.
        truncates: bool = false,
    }
}

shared_constants! {
    /// Threads in a block.
    DEVIATION_THREADS = 256;
}

shared_types! {
    /// What the settings come to.
    struct DeviationTerms {
        /// What an integer result is multiplied by.
        factor: f64,
        /// The window's width.
        width: u32,
        /// Its height.
        height: u32,
        /// Whether an integer result loses its fraction first.
        truncates: bool,
    }

    /// Windows' standard deviations.
    struct DeviationParams {
        /// The integral image, from the first window's corner.
        sums: DevicePlane,
        /// The same for squares.
        squares: DevicePlane,
        /// The results.
        dst: DevicePlane,
        /// The window and the scale.
        terms: DeviationTerms,
        /// Blocks in a row.
        blocks_across: Divisor,
    }
}

struct Deviator {
    kernel: &'static Kernel<DeviationParams>,
    /// # Safety
    /// As for [`deviate_on_cpu`].
    cpu: unsafe fn([AnyView<'_>; 2], &mut AnyViewMut<'_>, DeviationTerms),
}

type_table! {
    /// The types of [`rect_std_dev`]'s sums, given those of its squares and results.
    trait Deviation<Squares, Output>: Scalar;
    static DEVIATION: Table<(ElementType, ElementType, ElementType), Deviator> {
        [i32, f32] (f64, f32) => Deviator {
            kernel: catalog::WindowDeviation::<T, f64, f32>::KERNEL,
            cpu: deviate_on_cpu::<T, f64, f32>,
        };
        [i32] (i32, i32) => Deviator {
            kernel: catalog::WindowDeviation::<T, i32, i32>::KERNEL,
            cpu: deviate_on_cpu::<T, i32, i32>,
        };
    }
}

/// Writes to each pixel of `dst` the population's standard deviation in the window that is moved there. `sums` and
/// `squares` are the images that [`sqr_integral`](crate::sqr_integral) makes.
///
/// # Errors
/// [`Empty`](Error::Empty) for an empty window, [`OutOfBounds`](Error::OutOfBounds) if one leaves the integrals, and
/// [`Setting`](Error::Setting) for a scale of floats.
///
/// ```
/// # use oxpp_base::*; use oxpp_statistics as statistics;
/// // The integrals of the pixels 1 and 5.
/// let sums = View::from_slice(&[0, 0, 0, 0, 1, 6], Size::new(3, 2))?;
/// let squares = View::from_slice(&[0, 0, 0, 0, 1, 26], Size::new(3, 2))?;
/// let settings = statistics::RectStdDevSettings { window: Rect::new(0, 0, 2, 1), ..Default::default() };
/// let mut deviation = [0];
/// statistics::rect_std_dev(sums, squares, ViewMut::from_row(&mut deviation)?, settings, Stream::DEFAULT)?;
/// assert_eq!(deviation, [2]);
/// # Ok::<(), Error>(())
/// ```
pub fn rect_std_dev<S: Deviation<Q, D>, Q: Scalar, D: Scalar>(
    sums: View<'_, S, C1>,
    squares: View<'_, Q, C1>,
    dst: ViewMut<'_, D, C1>,
    settings: RectStdDevSettings,
    stream: Stream,
) -> Result<()> {
    rect_std_dev_any(sums.into(), squares.into(), dst.into(), settings, stream)
}

/// [`rect_std_dev`] for types that are known at run time.
pub fn rect_std_dev_any(
    sums: AnyView<'_>,
    squares: AnyView<'_>,
    mut dst: AnyViewMut<'_>,
    settings: RectStdDevSettings,
    stream: Stream,
) -> Result<()> {
    let (RectStdDevSettings { window, scale, truncates }, size) = (settings, dst.size());
    let element = |view: AnyView<'_>| Ok(view.of_type(view.pixel().with_layout(LayoutType::C1))?.pixel().element);
    let deviator = DEVIATION.get((element(sums)?, element(squares)?, element(dst.as_view())?))?;
    require(scale == 0 || dst.pixel().element.is_integer(), "scale", "0 for floats")?;
    if window.size.is_empty() {
        return Err(Error::Empty);
    }
    let location = common_location(dst.location(), [sums.location(), squares.location()])?;
    if size.is_empty() {
        return Ok(());
    }
    let reach = Size::new(size.width.saturating_add(window.size.width), size.height.saturating_add(window.size.height));
    let (read, outputs) = (Rect { size: reach, ..window }, [dst.plane()]);
    let (sums, squares, mut copies) =
        (sums.roi(read)?, squares.roi(read)?, (Temporaries::new(stream), Temporaries::new(stream)));
    let integrals = [detached(sums, &outputs, &mut copies.0)?, detached(squares, &outputs, &mut copies.1)?];
    let (factor, Size { width, height }) = (2_f64.powi(-scale.clamp(-64, 64)), window.size);
    let terms = DeviationTerms { factor, width: width as u32, height: height as u32, truncates };
    if location == Location::Host {
        // SAFETY: an integral that shared bytes with `dst` has been copied.
        return cpu::run(stream, || unsafe { (deviator.cpu)(integrals, &mut dst, terms) });
    }
    let across = size.width.div_ceil(DEVIATION_THREADS as usize);
    let described = |view: AnyView<'_>| DevicePlane::new(&view.plane(), view.pixel().bytes());
    let [sums, squares, dst] = [integrals[0], integrals[1], dst.as_view()].map(described);
    let params = DeviationParams { sums, squares, dst, terms, blocks_across: Divisor::new(across as u32) };
    let launcher = Launcher::new(stream, dst.data)?;
    // SAFETY: the table chose the kernel by the three types, and the integrals reach a window beyond the output.
    unsafe { launcher.launch(deviator.kernel, across * size.height, DEVIATION_THREADS, &params) }
}

/// The corners of a row of windows.
struct Corners<'a, T>([&'a [T]; 4]);

impl<'a, T: Scalar> Corners<'a, T> {
    #[inline(always)]
    fn new(integral: &AnyView<'a>, y: usize, window: Size, count: usize) -> Self {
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
            // In the integral's own precision, where the order matters.
            let step = |total: f64, term: f64| (total + term).cast::<T>().cast::<f64>();
            step(step(step(a.cast(), -c.cast::<f64>()), -b.cast::<f64>()), d.cast())
        }
    }
}

/// The integrals, of sums and of squares, start at the first window's corner.
///
/// # Safety
/// They must share no bytes with `dst`.
unsafe fn deviate_on_cpu<S: Scalar, Q: Scalar, D: Scalar>(
    integrals: [AnyView<'_>; 2],
    dst: &mut AnyViewMut<'_>,
    terms: DeviationTerms,
) {
    let (DeviationTerms { factor, width, height, truncates }, plane) = (terms, dst.plane());
    let (size, token, window) = (dst.size(), Token::current(), Size::new(width as usize, height as usize));
    let count = window.width as f64 * window.height as f64;
    share_rows(size.height, 8 * plane.row_bytes, &|rows| {
        for y in rows {
            // SAFETY: `dst` is borrowed mutably and is apart from the integrals, and this row is this task's alone.
            let results = unsafe { host_row_mut::<D>(&plane, y) };
            dispatch!(token, simd => {
                let sums = Corners::<S>::new(&integrals[0], y, window, results.len());
                let squares = Corners::<Q>::new(&integrals[1], y, window, results.len());
                // A loop for each, so that neither pays for the choice.
                if D::INTEGER && truncates {
                    for (x, result) in results.iter_mut().enumerate() {
                        *result = (deviation(sums.sum(x), squares.sum(x), count).trunc() * factor).cast();
                    }
                } else {
                    for (x, result) in results.iter_mut().enumerate() {
                        let deviation = deviation(sums.sum(x), squares.sum(x), count);
                        *result = if D::INTEGER { deviation * factor } else { deviation }.cast();
                    }
                }
            });
        }
    });
}

#[inline(always)]
fn deviation(sum: f64, squares: f64, count: f64) -> f64 {
    let scatter = squares * count - sum * sum;
    (if scatter > 0.0 { scatter } else { 0.0 }).sqrt() / count
}

#[cfg(test)]
mod tests {
    use crate::testing::*;

    on_each_device!(window_deviations);

    fn window_deviations(memory: Memory) {
        let (size, inner, window) = (Size::new(300, 400), Size::new(290, 390), Rect::new(1, 2, 5, 4));
        let (pixels, grown) = (noise::<u8>(1, size.width * size.height), Size::new(size.width + 1, size.height + 1));
        // The squares' integral wraps.
        let [sums, squares] = [1, 2].map(|power| exact_integral(&pixels, size, power));
        let [sums, wrapped] = [&sums, &squares]
            .map(|exact| upload::<i32, C1>(&exact.iter().map(|&sum| sum as i32).collect::<Vec<_>>(), grown, memory));
        let squares = upload::<f64, C1>(&squares.iter().map(|&sum| sum as f64).collect::<Vec<_>>(), grown, memory);
        let deviation = |at: usize| {
            let (left, top) = (at % inner.width + window.origin.x, at / inner.width + window.origin.y);
            let values = (0..20).map(|i| i64::from(pixels[(top + i / 5) * size.width + left + i % 5]));
            let sum: i64 = values.clone().sum();
            (values.map(|value| (20 * value - sum).pow(2)).sum::<i64>() as f64 / 20.0).sqrt() / 20.0
        };
        let want: Vec<_> = (0..inner.width * inner.height).map(deviation).collect();
        let (floats, halves): (Vec<f32>, Vec<i32>) =
            want.iter().map(|value| (*value as f32, (value.trunc() / 2.0).round_ties_even() as i32)).unzip();
        let rounded: Vec<_> = want.iter().map(|value| (value * 4.0).round_ties_even() as i32).collect();
        let settings = RectStdDevSettings { window, ..Default::default() };
        let truncating = RectStdDevSettings { window, scale: 1, truncates: true };
        let quarters = RectStdDevSettings { scale: -2, ..settings };
        let beyond = RectStdDevSettings { window: Rect::new(7, 0, 5, 1), ..settings };
        for_each_setting(memory, || {
            let (mut real, mut whole) =
                (Image::<f32, C1>::new(inner, memory).unwrap(), Image::<i32, C1>::new(inner, memory).unwrap());
            rect_std_dev(sums.view(), squares.view(), real.view_mut(), settings, STREAM).unwrap();
            rect_std_dev(sums.view(), wrapped.view(), whole.view_mut(), truncating, STREAM).unwrap();
            assert_same(&real.view().to_vec(STREAM).unwrap(), &floats, |_| "floats".into());
            assert_same(&whole.view().to_vec(STREAM).unwrap(), &halves, |_| "integers".into());
            rect_std_dev(sums.view(), wrapped.view(), whole.view_mut(), quarters, STREAM).unwrap();
            assert_same(&whole.view().to_vec(STREAM).unwrap(), &rounded, |_| "rounded integers".into());
            assert!(rect_std_dev(sums.view(), squares.view(), real.view_mut(), quarters, STREAM).is_err());
            assert!(rect_std_dev(sums.view(), squares.view(), real.view_mut(), beyond, STREAM).is_err());
        });
    }
}
