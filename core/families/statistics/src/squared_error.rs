//! The mean squared error, and the peak signal-to-noise ratio. Twin of `squared_error.cuh`.

use oxpp_base::{AnyView, AnyViewMut, ElementType, Layout, Result, Scratch, Stream, Table, View, shared_types};
use oxpp_loops::reduce::{ReduceCall, Reduction};

use crate::catalog;
use crate::norm::{NORM_L2, NORM_OF_DIFFERENCE, norm_lanes};
use crate::selection::Results;

shared_types! {
    /// What becomes of each channel's sum of squared differences.
    struct SquaredErrorReport {
        /// A row of `f32`s.
        results: *mut u8,
        /// The pixels of one image.
        pixels: f64,
        /// Whether the mean is given in decibels below the square of 255.
        in_decibels: bool,
    }
}

static SQUARED_ERROR: Table<ElementType, Reduction<SquaredErrorReport>> = Table(&[(
    ElementType::U8,
    Reduction {
        kernel: catalog::ReduceSquaredError::KERNEL,
        report: catalog::ReportSquaredError::KERNEL,
        total_bytes: size_of::<i64>(),
        cpu: norm_lanes::<u8, NORM_L2, NORM_OF_DIFFERENCE, 1>,
    },
)]);

/// Writes each channel's mean of the squares of `a - b` to `errors`.
///
/// # Errors
/// [Those of all reductions](crate#errors).
///
/// ```
/// # use oxpp_base::*; use oxpp_statistics as statistics;
/// let (a, b, mut error) = (View::<u8, C1>::from_row(&[1, 9])?, View::from_row(&[4, 5])?, [0.0]);
/// statistics::mse(a, b, ViewMut::from_row(&mut error)?, Scratch::NONE, Stream::DEFAULT)?;
/// assert_eq!(error, [12.5]);
/// # Ok::<(), Error>(())
/// ```
pub fn mse<L: Layout>(
    a: View<'_, u8, L>,
    b: View<'_, u8, L>,
    errors: Results<'_, f32>,
    scratch: Scratch<'_>,
    stream: Stream,
) -> Result<()> {
    mse_any(a.into(), b.into(), errors.into(), scratch, stream)
}

/// [`mse`] for types that are known at run time.
pub fn mse_any(
    a: AnyView<'_>,
    b: AnyView<'_>,
    errors: AnyViewMut<'_>,
    scratch: Scratch<'_>,
    stream: Stream,
) -> Result<()> {
    run([a, b], errors, false, scratch, stream)
}

/// Writes each channel's peak signal-to-noise ratio between `a` and `b` to `ratios`, in decibels. That of equal images
/// is infinite.
///
/// # Errors
/// [Those of all reductions](crate#errors).
///
/// ```
/// # use oxpp_base::*; use oxpp_statistics as statistics;
/// let (a, b, mut ratio) = (View::<u8, C1>::from_row(&[0; 4])?, View::from_row(&[51, 0, 0, 0])?, [0.0]);
/// statistics::psnr(a, b, ViewMut::from_row(&mut ratio)?, Scratch::NONE, Stream::DEFAULT)?;
/// assert_eq!(ratio, [20.0]);
/// # Ok::<(), Error>(())
/// ```
pub fn psnr<L: Layout>(
    a: View<'_, u8, L>,
    b: View<'_, u8, L>,
    ratios: Results<'_, f32>,
    scratch: Scratch<'_>,
    stream: Stream,
) -> Result<()> {
    psnr_any(a.into(), b.into(), ratios.into(), scratch, stream)
}

/// [`psnr`] for types that are known at run time.
pub fn psnr_any(
    a: AnyView<'_>,
    b: AnyView<'_>,
    ratios: AnyViewMut<'_>,
    scratch: Scratch<'_>,
    stream: Stream,
) -> Result<()> {
    run([a, b], ratios, true, scratch, stream)
}

fn run(
    images: [AnyView<'_>; 2],
    results: AnyViewMut<'_>,
    in_decibels: bool,
    scratch: Scratch<'_>,
    stream: Stream,
) -> Result<()> {
    let (reduction, call) = (SQUARED_ERROR.get(images[0].pixel().element)?, ReduceCall::new(images, None, None)?);
    let mut results = call.results(Some(results), ElementType::F32)?;
    let report = SquaredErrorReport { results: results.address(), pixels: call.walk().pixels() as f64, in_decibels };
    let on_cpu =
        &mut || results.fill(sums_of_squares(&call).map(|sum| squared_error_of(sum / report.pixels, in_decibels)));
    // SAFETY: the table pairs this element's kernels with their total, and the report has the call's own row.
    unsafe { call.run(reduction, report, scratch, stream, on_cpu) }
}

/// The result for a `mean` of squares.
pub(crate) fn squared_error_of(mean: f64, in_decibels: bool) -> f32 {
    (if in_decibels { 10.0 * (65025.0 / mean).log10() } else { mean }) as f32
}

/// Each channel's sum of squared differences, on the CPU.
pub(crate) fn sums_of_squares(call: &ReduceCall<'_>) -> impl Iterator<Item = f64> + use<> {
    call.totals(SQUARED_ERROR.0[0].1.cpu).map(|[squares, ..]| squares.real)
}

#[cfg(test)]
mod tests {
    use crate::testing::*;

    on_each_device!(match_their_definitions);

    fn match_their_definitions(memory: Memory) {
        let [a, b] = [1, 2].map(|seed| Sample::<u8, C3>::noise(seed, SIZES[3], memory));
        let squares = |c| a.channel(c).iter().zip(b.channel(c)).map(|(a, b)| (a - b).powi(2)).collect::<Vec<_>>();
        let means = [0, 1, 2].map(|channel| mean_of(&squares(channel)));
        assert_eq!(
            reduce(3, a.size, memory, |out, scratch| mse(a.view(), b.view(), out, scratch, STREAM)),
            means.map(|mean| mean as f32)
        );
        let ratios = reduce(3, a.size, memory, |out, scratch| psnr(a.view(), b.view(), out, scratch, STREAM));
        let want = means.map(|mean| 20.0 * (255.0 / mean.sqrt()).log10());
        assert_close(&ratios.into_iter().map(f64::from).collect::<Vec<_>>(), &want, 1e-7, "PSNR");
        let equal = reduce(3, a.size, memory, |out, scratch| psnr(a.view(), a.view(), out, scratch, STREAM));
        assert_eq!(equal, [f32::INFINITY; 3]);
    }
}
