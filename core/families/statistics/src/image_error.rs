//! One error for all channels of two images. Twin of `image_error.cuh`.

use oxpp_base::{
    AnyView, AnyViewMut, Complex, ElementType, Error, Layout, LayoutType, Result, Scratch, Stream, Table, View,
    settings, type_table,
};
use oxpp_loops::reduce::{Lanes, ReduceCall, Reduction, Totals};

use crate::catalog::{ReduceRelativeError, ReportPeak, ReportSums};
use crate::distance::{Distance, has_squares};
use crate::norm::{NORM_INF, NORM_L1, NORM_OF_DIFFERENCE, distance_lanes, fold_gaps, norm_lanes, one_norm};
use crate::report::{Finish, Numbers, ScalingSettings, TotalReport};
use crate::selection::Results;
use crate::terms::{Term, Wide};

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

/// The reductions of `$type`, in the order of [`ErrorMeasure`]. The rest describes the absolute errors.
macro_rules! each_measure {
    ($type:ty, $field:ty, $kernel:ident, $cpu:ident) => {
        [
            one_norm!($kernel, $cpu, $type, NORM_INF, NORM_OF_DIFFERENCE, $field),
            one_norm!($kernel, $cpu, $type, NORM_L1, NORM_OF_DIFFERENCE, <$field as Wide>::Summed),
            each_measure!($type, NORM_INF, ReportPeak<f64>),
            each_measure!($type, NORM_L1, ReportSums<f64, 1, 1>),
        ]
    };
    ($type:ty, $norm:ident, $report:ty) => {
        Reduction {
            kernel: ReduceRelativeError::<$type, $norm>::KERNEL,
            report: <$report>::KERNEL,
            total_bytes: size_of::<f64>(),
            cpu: relative_lanes::<$type, $norm>,
        }
    };
}

type_table! {
    /// The element types of [`image_error`].
    trait Errors;
    static ERRORS: Table<ElementType, [Reduction<TotalReport>; 4]> {
        [u8, i8, u16, i16, f32, f64] => each_measure!(T, <T as Term>::Linear, ReduceNorm, norm_lanes);
        [u32, i32] => each_measure!(T, i64, ReduceDistance, norm_lanes);
        [i64, Complex<i16>, Complex<i32>, Complex<i64>] => each_measure!(T, f64, ReduceDistance, distance_lanes);
        [Complex<f32>, Complex<f64>] => each_measure!(T, f64, ReduceDistance, distance_lanes);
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
    let images = [a, b.of_type(pixel)?];
    let call = ReduceCall::new(if pixel == flat { images } else { [a.cast(flat)?, b.cast(flat)?] }, None, None)?;
    let error = Numbers::new(&call, Some(error), 1, false, ScalingSettings::DEFAULT)?;
    let finish = match settings.measure {
        ErrorMeasure::Average | ErrorMeasure::AverageRelative => {
            Finish { divisor: call.walk().pixels() as f64, ..Finish::PLAIN }
        }
        _ => Finish { takes_root: has_squares(pixel.element), ..Finish::PLAIN },
    };
    // SAFETY: the table pairs this element's kernels with their total, and the row was made for the call.
    unsafe { finish.run(&call, reduction, error, scratch, stream) }
}

fn relative_lanes<T: Distance, const NORM: u32>(lanes: Lanes<'_>) -> Totals {
    fold_gaps::<T, NORM>(lanes, T::relative_gap)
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
        [complex::<i16>, complex::<i32>, complex::<f32>, complex::<f64>].iter().for_each(|test| test(memory));
    }
}
