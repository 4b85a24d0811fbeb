//! One error for all channels of two images. Twin of `image_error.cuh`.

use oxpp_base::numeric::Scalar;
use oxpp_base::{
    AnyView, AnyViewMut, Complex, Element, ElementType, Error, Layout, LayoutType, Result, Scratch, Stream, Table,
    View, settings, shared_types, type_table,
};
use oxpp_loops::reduce::{Lanes, ReduceCall, Reduction, Totals};

use crate::catalog::{ReduceError, ReduceNorm, ReduceRelativeError, ReportError};
use crate::norm::{NORM_INF, NORM_L1, NORM_OF_DIFFERENCE, include, merge_of, norm_lanes};
use crate::selection::Results;
use crate::terms::{Term, Wide, raised};

settings! {
    /// How the elements' errors become one. An element's error is `|a - b|`, and its relative error is that
    /// over the greater of `|a|` and `|b|`, or 0 if both are 0.
    enum ErrorMeasure {
        /// The greatest error. NaN is passed over.
        Maximum,
        /// The mean error.
        Average,
        /// The greatest relative error. NaN is passed over.
        MaximumRelative,
        /// The mean relative error.
        AverageRelative,
    }

    /// The choices of the error between two images.
    struct ImageErrorSettings {
        /// How the elements' errors become one.
        measure: ErrorMeasure = ErrorMeasure::Average,
    }
}

shared_types! {
    /// What becomes of the total.
    struct ErrorReport {
        /// One `f64`.
        error: *mut u8,
        /// What the total is divided by: 1, or the elements for a mean.
        divisor: f64,
    }
}

/// The kernel of a difference's norm, which serves the types that have one.
type DifferenceNorm<T, const NORM: u32> = ReduceNorm<T, NORM, NORM_OF_DIFFERENCE>;

/// The reductions of `$type`, in the order of [`ErrorMeasure`]. The rest describes the absolute errors.
macro_rules! each_measure {
    ($type:ty, $field:ty, $kernel:ident, $cpu:ident) => {
        [
            each_measure!($type, $field, $kernel, $cpu, NORM_INF),
            each_measure!($type, <$field as Wide>::Summed, $kernel, $cpu, NORM_L1),
            each_measure!($type, f64, ReduceRelativeError, relative_lanes, NORM_INF),
            each_measure!($type, f64, ReduceRelativeError, relative_lanes, NORM_L1),
        ]
    };
    ($type:ty, $field:ty, $kernel:ident, $cpu:ident, $norm:ident) => {
        Reduction {
            kernel: $kernel::<$type, $norm>::KERNEL,
            report: ReportError::<$field, $norm>::KERNEL,
            total_bytes: size_of::<$field>(),
            cpu: $cpu::<$type, $norm>,
        }
    };
}

type_table! {
    /// The element types of [`image_error`].
    trait Errors;
    static ERRORS: Table<ElementType, [Reduction<ErrorReport>; 4]> {
        [u8, i8, u16, i16, f32] => each_measure!(T, <T as Term>::Linear, DifferenceNorm, real_lanes);
        [u32, i32, f64] => each_measure!(T, <T as Term>::Linear, ReduceError, real_lanes);
        [Complex<i16>, Complex<i32>, Complex<f32>] => each_measure!(T, f64, ReduceError, complex_lanes);
    }
}

/// Writes one error between `a` and `b`, over all their channels, to `error`.
///
/// # Errors
/// [`UnsupportedType`](Error::UnsupportedType) for a layout with alpha, and [those of all reductions](crate#errors).
///
/// ```
/// # use oxpp_base::*; use oxpp_statistics as statistics;
/// let (a, b, mut error) = (View::<u8, C2>::from_row(&[1, 9])?, View::from_row(&[4, 5])?, [0.0]);
/// statistics::image_error(a, b, ViewMut::from_row(&mut error)?, Default::default(), Scratch::NONE, Stream::DEFAULT)?;
/// assert_eq!(error, [3.5]);
/// # Ok::<(), Error>(())
/// ```
pub fn image_error<T: Errors, L: Layout>(
    a: View<'_, T, L>,
    b: View<'_, T, L>,
    error: Results<'_, f64>,
    settings: ImageErrorSettings,
    scratch: Scratch<'_>,
    stream: Stream,
) -> Result<()> {
    const { assert!(L::WRITTEN == L::CHANNELS, "an error has no form that skips alpha") };
    image_error_any(a.into(), b.into(), error.into(), settings, scratch, stream)
}

/// [`image_error`] for types that are known at run time.
pub fn image_error_any(
    a: AnyView<'_>,
    b: AnyView<'_>,
    error: AnyViewMut<'_>,
    settings: ImageErrorSettings,
    scratch: Scratch<'_>,
    stream: Stream,
) -> Result<()> {
    let (pixel, flat) = (a.pixel(), a.pixel().with_layout(LayoutType::C1));
    if pixel.layout.keeps_alpha() {
        return Err(Error::unsupported(&pixel.layout));
    }
    let reduction = &ERRORS.get(pixel.element)?[settings.measure as usize];
    let call = ReduceCall::new([a.cast(flat)?, b.of_type(pixel)?.cast(flat)?], None, None)?;
    let mut error = call.results(Some(error), ElementType::F64)?;
    let is_mean = matches!(settings.measure, ErrorMeasure::Average | ErrorMeasure::AverageRelative);
    let report =
        ErrorReport { error: error.address(), divisor: if is_mean { call.walk().pixels() as f64 } else { 1.0 } };
    let on_cpu = &mut || error.fill(call.totals(reduction.cpu).map(|[total, ..]| total.real / report.divisor));
    // SAFETY: the table pairs this element's kernels with their total, and the report has the call's own row.
    unsafe { call.run(reduction, report, scratch, stream, on_cpu) }
}

trait Distance: Element {
    fn error(a: Self, b: Self) -> f64;
    fn relative_error(a: Self, b: Self) -> f64;
}

impl<T: Term> Distance for T {
    #[inline(always)]
    fn error(a: T, b: T) -> f64 {
        (T::Linear::from(a) - b.into()).real()
    }

    #[inline(always)]
    fn relative_error(a: T, b: T) -> f64 {
        let scale = raised(T::Linear::from(a).magnitude(), T::Linear::from(b).magnitude()).real();
        let error = Self::error(a, b);
        if error != 0.0 { error / scale } else { 0.0 }
    }
}

impl<P: Scalar> Distance for Complex<P>
where
    Self: Element,
{
    #[inline(always)]
    fn error(a: Self, b: Self) -> f64 {
        squared_distance(a, b).sqrt()
    }

    #[inline(always)]
    fn relative_error(a: Self, b: Self) -> f64 {
        let zero = Complex { re: P::zeroed(), im: P::zeroed() };
        let (error, scale) = (squared_distance(a, b), raised(squared_distance(a, zero), squared_distance(b, zero)));
        if error != 0.0 { (error / scale).sqrt() } else { 0.0 }
    }
}

#[inline(always)]
fn squared_distance<P: Scalar>(a: Complex<P>, b: Complex<P>) -> f64 {
    let (re, im) = (a.re.cast::<f64>() - b.re.cast::<f64>(), a.im.cast::<f64>() - b.im.cast::<f64>());
    re * re + im * im
}

fn real_lanes<T: Term, const NORM: u32>(lanes: Lanes<'_>) -> Totals {
    norm_lanes::<T, NORM, NORM_OF_DIFFERENCE, 1>(lanes)
}

fn complex_lanes<T: Distance, const NORM: u32>(lanes: Lanes<'_>) -> Totals {
    lanes.fold(
        [merge_of(NORM)],
        #[inline(always)]
        |[norm], a, b| [include::<f64, NORM>(norm, T::error(a, b))],
    )
}

fn relative_lanes<T: Distance, const NORM: u32>(lanes: Lanes<'_>) -> Totals {
    lanes.fold(
        [merge_of(NORM)],
        #[inline(always)]
        |[norm], a, b| [include::<f64, NORM>(norm, T::relative_error(a, b))],
    )
}

#[cfg(test)]
mod tests {
    use crate::testing::*;

    on_each_device!(errors);

    fn errors(memory: Memory) {
        fn check<T: Errors>(make: impl Fn(u64, usize) -> Vec<T>, parts: impl Fn(&T) -> (f64, f64), memory: Memory) {
            let size = SIZES[3];
            let [a, b] =
                [1, 2].map(|seed| Sample::<T, C2>::new(make(seed, 2 * size.width * size.height), size, memory));
            let pairs = a.elements.iter().map(&parts).zip(b.elements.iter().map(&parts));
            let errors: Vec<_> = pairs.clone().map(|(a, b)| (a.0 - b.0).hypot(a.1 - b.1)).collect();
            let scales = pairs.map(|(a, b)| a.0.hypot(a.1).max(b.0.hypot(b.1)).max(f64::MIN_POSITIVE));
            let relative: Vec<_> = errors.iter().zip(scales).map(|(error, scale)| error / scale).collect();
            let peak = |values: &[f64]| values.iter().copied().fold(0.0, f64::max);
            let want = [peak(&errors), mean_of(&errors), peak(&relative), mean_of(&relative)];
            for_each_setting(memory, || {
                use ErrorMeasure::*;
                let got = [Maximum, Average, MaximumRelative, AverageRelative].map(|measure| {
                    reduce(1, size, memory, |out, scratch| {
                        image_error(a.view(), b.view(), out, ImageErrorSettings { measure }, scratch, STREAM)
                    })[0]
                });
                assert_close(&got, &want, 1e-11, type_name::<T>());
            });
        }
        fn real<T: Errors + Scalar>(memory: Memory) {
            check(noise::<T>, |value| (value.cast(), 0.0), memory);
        }
        fn complex<P: Scalar>(memory: Memory)
        where
            Complex<P>: Errors,
        {
            let make = |seed, count| bytemuck::cast_slice::<P, Complex<P>>(&noise(seed, 2 * count)).to_vec();
            check(make, |value| (value.re.cast(), value.im.cast()), memory);
        }
        [real::<u8>, real::<i8>, real::<u16>, real::<i16>, real::<u32>, real::<i32>, real::<f32>, real::<f64>]
            .iter()
            .for_each(|test| test(memory));
        [complex::<i16>, complex::<i32>, complex::<f32>].iter().for_each(|test| test(memory));
    }
}
