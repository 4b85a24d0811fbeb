//! The universal quality index of Wang and Bovik. Twin of `quality_index.cuh`.

use oxpp_base::numeric::Scalar;
use oxpp_base::{
    AnyView, AnyViewMut, ElementType, Layout, Result, Scratch, Stream, Table, View, shared_types, type_table,
};
use oxpp_loops::reduce::{ChannelTotals, Lanes, Merge, ReduceCall, Reduction, Totals};

use crate::moments::{pivots, scatter};
use crate::selection::Results;
use crate::{catalog, narrow};

shared_types! {
    /// What becomes of each channel's moments.
    struct QualityReport {
        /// A row of `f32`s.
        indices: *mut u8,
        /// The pixels of one image.
        pixels: usize,
    }
}

type_table! {
    /// The element types of [`quality_index`].
    trait Quality: Scalar;
    static QUALITY: Table<ElementType, Reduction<QualityReport>> {
        [u8, u16] => Reduction {
            kernel: catalog::ReduceQuality::<T>::KERNEL,
            report: catalog::ReportQuality::<i64>::KERNEL,
            // Two sums, two of squares, and one of products.
            total_bytes: size_of::<[i64; 5]>(),
            cpu: narrow::sums::<T, { narrow::OF_VALUES }, { narrow::ALL }>,
        };
        [f32] => Reduction {
            kernel: catalog::ReduceQuality::<T>::KERNEL,
            report: catalog::ReportQuality::<f64>::KERNEL,
            // Those, the count and two pivots.
            total_bytes: size_of::<[f64; 8]>(),
            cpu: pivoted_quality_lanes,
        };
    }
}

/// Writes each channel's universal quality index, over the whole of `a` and `b`, to `indices`. It is 0 if one image is
/// flat. If both are, only their means are compared.
///
/// # Errors
/// [Those of all reductions](crate#errors).
///
/// ```
/// # use oxpp_base::*; use oxpp_statistics as statistics;
/// let (a, b, mut index) = (View::<u8, C1>::from_row(&[1, 3])?, View::from_row(&[3, 1])?, [0.0]);
/// statistics::quality_index(a, b, ViewMut::from_row(&mut index)?, Scratch::NONE, Stream::DEFAULT)?;
/// assert_eq!(index, [-1.0]);
/// # Ok::<(), Error>(())
/// ```
pub fn quality_index<T: Quality, L: Layout>(
    a: View<'_, T, L>,
    b: View<'_, T, L>,
    indices: Results<'_, f32>,
    scratch: Scratch<'_>,
    stream: Stream,
) -> Result<()> {
    quality_index_any(a.into(), b.into(), indices.into(), scratch, stream)
}

/// [`quality_index`] for types that are known at run time.
pub fn quality_index_any(
    a: AnyView<'_>,
    b: AnyView<'_>,
    indices: AnyViewMut<'_>,
    scratch: Scratch<'_>,
    stream: Stream,
) -> Result<()> {
    let (reduction, call) = (QUALITY.get(a.pixel().element)?, ReduceCall::new([a, b], None, None)?);
    let mut indices = call.results(Some(indices), ElementType::F32)?;
    let report = QualityReport { indices: indices.address(), pixels: call.walk().pixels() };
    let on_cpu = &mut || {
        let pivots = pivots(call.walk());
        let totals = call.all_totals(reduction.cpu, &pivots).into_iter();
        indices.fill(totals.zip(pivots).map(|(moments, pivots)| index_of(moments, pivots, report.pixels)));
    };
    // SAFETY: the table pairs this element's kernels with their total, and the report has the call's own row.
    unsafe { call.run(reduction, report, scratch, stream, on_cpu) }
}

fn index_of([sum_a, sum_b, squares_a, squares_b, products]: ChannelTotals, pivots: [f64; 2], count: usize) -> f32 {
    let (a, b) = (pivots[0] + sum_a.real / count as f64, pivots[1] + sum_b.real / count as f64);
    let spreads = scatter(count, sum_a, sum_a, squares_a) + scatter(count, sum_b, sum_b, squares_b);
    // Two flat images agree in structure, and two with means of zero in brightness.
    let agreement = |product: f64, squares: f64| if squares == 0.0 { 1.0 } else { 2.0 * product / squares };
    (agreement(scatter(count, sum_a, sum_b, products), spreads) * agreement(a * b, a * a + b * b)) as f32
}

fn pivoted_quality_lanes(lanes: Lanes<'_>) -> Totals {
    let mut merges = [Merge::Sum; 7];
    merges[5..].copy_from_slice(&[Merge::Constant(0), Merge::Constant(1)]);
    lanes.fold(
        merges,
        #[inline(always)]
        |[sum_a, sum_b, squares_a, squares_b, products, pivot_a, pivot_b]: [f64; 7], a: f32, b: f32| {
            let (a, b) = (f64::from(a) - pivot_a, f64::from(b) - pivot_b);
            [sum_a + a, sum_b + b, squares_a + a * a, squares_b + b * b, products + a * b, pivot_a, pivot_b]
        },
    )
}

#[cfg(test)]
mod tests {
    use crate::testing::*;

    on_each_device!(matches_the_definition, totals_fit_npps_smallest_buffers);

    fn matches_the_definition(memory: Memory) {
        fn quality<T: Quality>(memory: Memory) {
            let [a, b] = [1, 2].map(|seed| Sample::<T, C3>::noise(seed, SIZES[3], memory));
            let want = [0, 1, 2].map(|channel| {
                let (a, b) = (a.channel(channel), b.channel(channel));
                let energy = (mean_of(&a).powi(2) + mean_of(&b).powi(2)) * (covariance(&a, &a) + covariance(&b, &b));
                4.0 * covariance(&a, &b) * mean_of(&a) * mean_of(&b) / energy
            });
            let got = reduce(3, a.size, memory, |out, scratch| quality_index(a.view(), b.view(), out, scratch, STREAM));
            assert_close(&got.into_iter().map(f64::from).collect::<Vec<_>>(), &want, 1e-7, type_name::<T>());
        }
        quality::<u8>(memory);
        quality::<u16>(memory);
        quality::<f32>(memory);
    }

    /// C programs lend buffers of NPP's sizes. It asks least for `Min_8u`, at 3 bytes a row, and `QualityIndex`, at 4.
    fn totals_fit_npps_smallest_buffers(memory: Memory) {
        for size in [Size::new(640, 480), Size::new(1920, 1080), Size::new(3840, 2160)] {
            let (bytes, floats) =
                (Image::<u8, C1>::new(size, memory).unwrap(), Image::<f32, C1>::new(size, memory).unwrap());
            let least = results(1, memory, |out| {
                with_scratch(3 * size.height, memory, |scratch| {
                    min_max(bytes.view(), Some(out), None, scratch, STREAM)
                });
            });
            let quality = results(1, memory, |out| {
                with_scratch(4 * size.height + 20, memory, |scratch| {
                    quality_index(floats.view(), floats.view(), out, scratch, STREAM)
                });
            });
            assert!(least == [0] && quality == [1.0]);
        }
    }
}
