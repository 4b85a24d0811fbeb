//! Sums and means. Twin of `sum.cuh`.

use oxpp_base::{
    AnyView, AnyViewMut, Complex, Element, ElementType, Error, Layout, LayoutType, Result, Scratch, Stream, Table,
    View, type_table,
};
use oxpp_loops::reduce::{Lanes, Merge, ReduceCall, Reduction, Totals};

use crate::report::{Finish, Numbers, ScalingSettings, TotalReport, as_parts, parts_of};
use crate::selection::{Mask, Results};
use crate::terms::{Summed, Term};
use crate::{catalog, narrow};

macro_rules! sum_of {
    ($type:ty) => {
        Reduction {
            kernel: catalog::ReduceSum::<$type>::KERNEL,
            report: catalog::ReportSums::<Summed<$type>, 1, 1>::KERNEL,
            total_bytes: size_of::<Summed<$type>>(),
            cpu: sum_lanes::<$type>,
        }
    };
}

type_table! {
    /// The element types of [`sum`] and [`mean`].
    trait Sum;
    static SUM: Table<ElementType, Reduction<TotalReport>> {
        [u8, i8, u16, i16, i32, f32, f64] => sum_of!(T);
        // The parts are summed as two channels.
        [Complex<i16>] => sum_of!(i16);
        [Complex<f32>] => sum_of!(f32);
        [Complex<f64>] => sum_of!(f64);
    }
}

/// Writes the sum of each channel of `src` to `sums`. That of integers is exact until it is rounded to an `f64`.
///
/// # Errors
/// [Those of all reductions](crate#errors).
///
/// ```
/// # use oxpp_base::*; use oxpp_statistics as statistics;
/// let (src, mut sums) = (View::<u8, C2>::from_row(&[1, 2, 10, 20])?, [0.0; 2]);
/// statistics::sum(src, ViewMut::from_row(&mut sums)?, Scratch::NONE, Stream::DEFAULT)?;
/// assert_eq!(sums, [11.0, 22.0]);
/// # Ok::<(), Error>(())
/// ```
pub fn sum<T: Sum, L: Layout>(
    src: View<'_, T, L>,
    sums: Results<'_, f64>,
    scratch: Scratch<'_>,
    stream: Stream,
) -> Result<()> {
    sum_any(src.into(), sums.into(), scratch, stream)
}

/// Writes the sum of each channel of `src` to `sums`, as an integer.
///
/// # Errors
/// [Those of all reductions](crate#errors).
///
/// ```
/// # use oxpp_base::*; use oxpp_statistics as statistics;
/// let (src, mut sums) = (View::<u8, C1>::from_row(&[255; 3])?, [0]);
/// statistics::sum_exact(src, ViewMut::from_row(&mut sums)?, Scratch::NONE, Stream::DEFAULT)?;
/// assert_eq!(sums, [765]);
/// # Ok::<(), Error>(())
/// ```
pub fn sum_exact<L: Layout>(
    src: View<'_, u8, L>,
    sums: Results<'_, i64>,
    scratch: Scratch<'_>,
    stream: Stream,
) -> Result<()> {
    sum_any(src.into(), sums.into(), scratch, stream)
}

/// [`sum`] for types that are known at run time. The sums may have [any type of result](crate).
pub fn sum_any(src: AnyView<'_>, sums: AnyViewMut<'_>, scratch: Scratch<'_>, stream: Stream) -> Result<()> {
    sum_scaled_any(src, sums, ScalingSettings::DEFAULT, scratch, stream)
}

/// Writes each channel's sum of the pixels of `src` that `mask` chooses to `sums`, in [any type of result](crate).
///
/// # Errors
/// [Those of all reductions](crate#errors).
///
/// ```
/// # use oxpp_base::*; use oxpp_statistics as statistics;
/// let (src, mask, mut sum) = (View::<i8, C1>::from_row(&[2, 99, -6])?, View::from_row(&[1, 0, 1])?, [0]);
/// statistics::sum_masked(src, Some(mask), ViewMut::from_row(&mut sum)?, Scratch::NONE, Stream::DEFAULT)?;
/// assert_eq!(sum, [-4]);
/// # Ok::<(), Error>(())
/// ```
pub fn sum_masked<T: Sum, R: Element, L: Layout>(
    src: View<'_, T, L>,
    mask: Mask<'_>,
    sums: Results<'_, R>,
    scratch: Scratch<'_>,
    stream: Stream,
) -> Result<()> {
    sum_masked_any(src.into(), mask.map(Into::into), sums.into(), scratch, stream)
}

/// [`sum_masked`] for types that are known at run time.
pub fn sum_masked_any(
    src: AnyView<'_>,
    mask: Option<AnyView<'_>>,
    sums: AnyViewMut<'_>,
    scratch: Scratch<'_>,
    stream: Stream,
) -> Result<()> {
    run(src, mask, sums, false, ScalingSettings::DEFAULT, scratch, stream)
}

/// Writes the sum of each channel of `src` to `sums`, scaled, in [any type of result](crate). That of integers is exact
/// until then.
///
/// # Errors
/// [Those of all reductions](crate#errors).
///
/// ```
/// # use oxpp_base::*; use oxpp_statistics as statistics;
/// let (src, mut sum) = (View::<i16, C1>::from_row(&[30_000; 3])?, [0_i16]);
/// let settings = statistics::ScalingSettings { scale: 2, ..Default::default() };
/// statistics::sum_scaled(src, ViewMut::from_row(&mut sum)?, settings, Scratch::NONE, Stream::DEFAULT)?;
/// assert_eq!(sum, [22_500]);
/// # Ok::<(), Error>(())
/// ```
pub fn sum_scaled<T: Sum, R: Element, L: Layout>(
    src: View<'_, T, L>,
    sums: Results<'_, R>,
    settings: ScalingSettings,
    scratch: Scratch<'_>,
    stream: Stream,
) -> Result<()> {
    sum_scaled_any(src.into(), sums.into(), settings, scratch, stream)
}

/// [`sum_scaled`] for types that are known at run time.
pub fn sum_scaled_any(
    src: AnyView<'_>,
    sums: AnyViewMut<'_>,
    settings: ScalingSettings,
    scratch: Scratch<'_>,
    stream: Stream,
) -> Result<()> {
    run(src, None, sums, false, settings, scratch, stream)
}

/// Writes the mean of each channel of `src` to `means`. [`mean_std_dev`](crate::mean_std_dev()) takes a mask.
///
/// # Errors
/// [Those of all reductions](crate#errors).
///
/// ```
/// # use oxpp_base::*; use oxpp_statistics as statistics;
/// let (src, mut means) = (View::<u8, C3>::from_row(&[1, 2, 3, 11, 22, 33])?, [0.0; 3]);
/// statistics::mean(src, ViewMut::from_row(&mut means)?, Scratch::NONE, Stream::DEFAULT)?;
/// assert_eq!(means, [6.0, 12.0, 18.0]);
/// # Ok::<(), Error>(())
/// ```
pub fn mean<T: Sum, L: Layout>(
    src: View<'_, T, L>,
    means: Results<'_, f64>,
    scratch: Scratch<'_>,
    stream: Stream,
) -> Result<()> {
    mean_any(src.into(), means.into(), scratch, stream)
}

/// [`mean`] for types that are known at run time.
pub fn mean_any(src: AnyView<'_>, means: AnyViewMut<'_>, scratch: Scratch<'_>, stream: Stream) -> Result<()> {
    mean_scaled_any(src, means, ScalingSettings::DEFAULT, scratch, stream)
}

/// Writes the mean of each channel of `src` to `means`, scaled, in [any type of result](crate).
///
/// # Errors
/// [Those of all reductions](crate#errors).
///
/// ```
/// # use oxpp_base::*; use oxpp_statistics as statistics;
/// let (src, mut mean) = (View::<i16, C1>::from_row(&[1, 2])?, [0_i16]);
/// let settings = statistics::ScalingSettings { scale: -4, ..Default::default() };
/// statistics::mean_scaled(src, ViewMut::from_row(&mut mean)?, settings, Scratch::NONE, Stream::DEFAULT)?;
/// assert_eq!(mean, [24]);
/// # Ok::<(), Error>(())
/// ```
pub fn mean_scaled<T: Sum, R: Element, L: Layout>(
    src: View<'_, T, L>,
    means: Results<'_, R>,
    settings: ScalingSettings,
    scratch: Scratch<'_>,
    stream: Stream,
) -> Result<()> {
    mean_scaled_any(src.into(), means.into(), settings, scratch, stream)
}

/// [`mean_scaled`] for types that are known at run time.
pub fn mean_scaled_any(
    src: AnyView<'_>,
    means: AnyViewMut<'_>,
    settings: ScalingSettings,
    scratch: Scratch<'_>,
    stream: Stream,
) -> Result<()> {
    run(src, None, means, true, settings, scratch, stream)
}

fn run(
    src: AnyView<'_>,
    mask: Option<AnyView<'_>>,
    results: AnyViewMut<'_>,
    is_mean: bool,
    settings: ScalingSettings,
    scratch: Scratch<'_>,
    stream: Stream,
) -> Result<()> {
    let element = src.pixel().element;
    let (reduction, parts) = (SUM.get(element)?, parts_of(element));
    if parts == 2 && mask.is_some() {
        return Err(Error::unsupported(&(src.pixel(), "with a mask")));
    }
    let src = if parts == 1 { src } else { as_parts(src, LayoutType::C2)? };
    let call = ReduceCall::new([src; 2], mask, None)?;
    let results = Numbers::new(&call, Some(results), parts, element.is_integer(), settings)?;
    let finish = Finish { divisor: if is_mean { call.walk().pixels() as f64 } else { 1.0 }, ..Finish::PLAIN };
    // SAFETY: the table pairs the kernels of this element's parts with their total, and the row was made for the call.
    unsafe { finish.run(&call, reduction, results, scratch, stream) }
}

fn sum_lanes<T: Term>(lanes: Lanes<'_>) -> Totals {
    if const { narrow::takes::<T>() } {
        return narrow::sums::<T, { narrow::OF_VALUES }, { narrow::FIRST }>(lanes);
    }
    lanes.fold(
        [Merge::Sum],
        #[inline(always)]
        |[sum]: [T::Linear; 1], a: T, _: T| [sum + a.into()],
    )
}

#[cfg(test)]
mod tests {
    use crate::testing::*;

    on_each_device!(
        sums_and_means,
        masked_sums,
        masked_sum_rust_only,
        large_sums_are_exact,
        float_sums_repeat,
        scratch_is_allocated_if_none_is_lent
    );

    fn sums_and_means(memory: Memory) {
        fn check<T: Sum + Scalar, L: Layout>(memory: Memory) {
            for size in SIZES {
                let src = Sample::<T, L>::noise(1, size, memory);
                let sums: Vec<_> =
                    (0..L::WRITTEN).map(|channel| total::<T>(src.channel(channel).into_iter())).collect();
                let means: Vec<_> = sums.iter().map(|sum| sum / (size.width * size.height) as f64).collect();
                for_each_setting(memory, || {
                    let got = reduce(L::WRITTEN, size, memory, |out, scratch| sum(src.view(), out, scratch, STREAM));
                    assert_close(&got, &sums, tolerance::<T>(), (type_name::<(T, L)>(), size));
                    let got = reduce(L::WRITTEN, size, memory, |out, scratch| mean(src.view(), out, scratch, STREAM));
                    assert_close(&got, &means, tolerance::<T>(), (type_name::<(T, L)>(), size));
                });
            }
        }
        check::<u8, C1>(memory);
        check::<u8, C3>(memory);
        check::<u16, AC4>(memory);
        check::<i16, C2>(memory);
        check::<f32, C3>(memory);
    }

    fn check_masked<T: Sum + Scalar, L: Layout>(size: Size, memory: Memory) {
        let (src, [_, choice]) = (Sample::<T, L>::noise(1, size, memory), Choice::each::<L>(size, memory));
        let want: Vec<_> =
            (0..L::WRITTEN).map(|channel| total::<T>(choice.values(&src, channel).into_iter())).collect();
        for_each_setting(memory, || {
            let got = reduce(L::WRITTEN, size, memory, |out, scratch| {
                sum_masked(src.view(), choice.mask(), out, scratch, STREAM)
            });
            assert_close(&got, &want, tolerance::<T>(), (type_name::<(T, L)>(), size));
        });
    }

    fn masked_sums(memory: Memory) {
        for size in SIZES {
            check_masked::<u8, C1>(size, memory);
            check_masked::<i8, C3>(size, memory);
            check_masked::<i32, C2>(size, memory);
            check_masked::<f32, C4>(size, memory);
        }
    }

    fn masked_sum_rust_only(memory: Memory) {
        check_masked::<i8, C1>(Size::new(45, 9), memory);
    }

    /// Every row is the same memory, so the image can hold more than 2^32 of the largest values.
    fn large_sums_are_exact(memory: Memory) {
        let size = Size::new(1 << 16, if memory == Memory::Device { 70_001 } else { 1101 });
        let row = Sample::<u8, C1>::new(vec![255; size.width], Size::new(size.width, 1), memory);
        // SAFETY: the row outlives the view, and is only read.
        let src = unsafe { View::<u8, C1>::from_raw_parts(row.view().as_ptr(), 0, size) }.unwrap();
        let pixels = (size.width * size.height) as i64;
        assert_eq!(reduce(1, size, memory, |out, scratch| sum_exact(src, out, scratch, STREAM)), [255 * pixels]);
        assert_eq!(
            reduce(1, size, memory, |out, scratch| dot(src, src, out, scratch, STREAM)),
            [(255 * 255 * pixels) as f64]
        );
    }

    fn float_sums_repeat(memory: Memory) {
        let size = Size::new(1001, 701);
        let wild = noise::<f32>(3, size.width * size.height).into_iter().map(|value| value.powi(7));
        let (src, mut seen) = (Sample::<f32, C1>::new(wild.collect(), size, memory), Vec::new());
        let aligned = upload::<f32, C1>(&src.elements, size, memory);
        for_each_setting(memory, || {
            for view in [src.view(), aligned.view(), src.view()] {
                seen.extend(reduce(1, size, memory, |out, scratch| sum(view, out, scratch, STREAM)));
            }
        });
        assert!(seen.iter().all(|sum| *sum == seen[0]), "{seen:?}");
    }

    fn scratch_is_allocated_if_none_is_lent(memory: Memory) {
        let src = Sample::<u8, C1>::new(vec![7; 6], Size::new(3, 2), memory);
        assert_eq!(results(1, memory, |out| sum(src.view(), out, Scratch::NONE, STREAM).unwrap()), [42.0]);
    }

    #[test]
    fn wrong_types_and_short_rows_are_refused() {
        let (src, mut sums) = (View::<f32, C2>::from_row(&[1.0; 4]).unwrap(), [0_i64; 2]);
        let refusal = sum_any(src.into(), Results::from_row(&mut sums).unwrap().into(), Scratch::NONE, STREAM);
        assert!(matches!(refusal, Err(Error::TypeMismatch { .. })));
        let refusal = sum(src, Results::from_row(&mut [0.0]).unwrap(), Scratch::NONE, STREAM);
        assert_eq!(refusal, Err(Error::TooFewValues { given: 1, needed: 2 }));
    }
}
