//! One error for all channels of two images. Twin of `norms.cuh`.


use super::norms::{include, merge_of, norm_lanes, reporter};
use super::terms::{Term, Wide, raised};
use super::{Norms, Results, Scratch, Selection};
use oxpp_loops::reduce::{Call, Lanes, Reduction, Totals, reduction};
use oxpp_base::numeric::Scalar;
use oxpp_base::{C1, Complex, Element, Layout, Result, Stream, View};

/// How the elements' errors become one. An element's error is `|a - b|`, and its relative error is that
/// over the greater of `|a|` and `|b|`, or 0 if both are 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorMeasure {
    /// The greatest error. NaN is passed over.
    Maximum,
    /// The mean error.
    Average,
    /// The greatest relative error. NaN is passed over.
    MaximumRelative,
    /// The mean relative error.
    AverageRelative,
}

/// The element types of [`error`].
pub trait Errors: Element {
    /// In the order of the measures.
    #[doc(hidden)]
    const REDUCTIONS: [&'static Reduction; 4];
}

macro_rules! errors {
    (@normed $type:tt, $norm:tt) => {
        <$type as Norms>::REDUCTIONS[NORM_OF_DIFFERENCE as usize][$norm as usize]
    };
    (@real $type:tt, $norm:tt) => {
        reduction!(ReduceError<$type, $norm>, reporter::<$type>($norm, 1), norm_lanes::<$type, $norm, NORM_OF_DIFFERENCE, 1>)
    };
    (@complex $type:tt, $norm:tt) => {
        reduction!(ReduceError<$type, $norm>, reporter::<f64>($norm, 1), complex_lanes::<$type, $norm>)
    };
    (@relative $type:tt, $norm:tt) => {
        reduction!(ReduceRelativeError<$type, $norm>, reporter::<f64>($norm, 1), relative_lanes::<$type, $norm>)
    };
    ($($kind:ident: $($type:ty),+;)*) => {$($(
        impl Errors for $type {
            const REDUCTIONS: [&'static Reduction; 4] = [
                errors!(@$kind $type, NORM_INF),
                errors!(@$kind $type, NORM_L1),
                errors!(@relative $type, NORM_INF),
                errors!(@relative $type, NORM_L1),
            ];
        }
    )+)*};
}

errors! {
    normed: u8, i8, u16, i16, f32;
    real: u32, i32, f64;
    complex: Complex<i16>, Complex<i32>, Complex<f32>;
}

/// One error over all channels, of a layout without alpha.
pub fn error<T: Errors, L: Layout>(
    a: View<'_, T, L>,
    b: View<'_, T, L>,
    measure: ErrorMeasure,
    result: Results<'_, f64>,
    scratch: Scratch<'_>,
    stream: Stream,
) -> Result<()> {
    const { assert!(L::WRITTEN == L::CHANNELS, "an error has no form that skips alpha") };
    let is_mean = matches!(measure, ErrorMeasure::Average | ErrorMeasure::AverageRelative);
    let elements = [a, b].map(|image| View::<T, C1>::of(image.plane));
    let call = Call::new(elements, Selection::ALL, if is_mean { REPORT_MEAN } else { REPORT_TOTAL });
    T::REDUCTIONS[measure as usize].run(&call.writing(0, Some(result))?, scratch, stream)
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
