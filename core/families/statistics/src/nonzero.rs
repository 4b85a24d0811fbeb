//! Counts of the values that are not zero. Twin of `nonzero.cuh`.

use std::ops::Add;

use oxpp_base::numeric::Scalar;
use oxpp_base::{AnyView, AnyViewMut, C1, Element, ElementType, Result, Scratch, Stream, Table, View, type_table};
use oxpp_loops::reduce::{Field, Lanes, Merge, NO_TOTALS, ReduceCall, Reduction, Total, Totals};

use crate::catalog;
use crate::report::{Finish, Numbers, ScalingSettings, TotalReport, one_channel};
use crate::selection::Results;

/// The elements are read as `$type`s.
macro_rules! counter {
    ($type:ty, $cpu:expr) => {{
        let (kernel, report) = (catalog::ReduceNonZero::<$type>::KERNEL, catalog::ReportSums::<i64, 1, 1>::KERNEL);
        (<$type>::TYPE, Reduction { kernel, report, total_bytes: size_of::<i64>(), cpu: $cpu })
    }};
}

type_table! {
    /// The element types of [`count_nonzero`].
    trait CountNonZero;
    static NONZERO: Table<ElementType, (ElementType, Reduction<TotalReport>)> {
        [u8, i8] => counter!(u8, chosen_pixels);
        // A lane meets fewer than 2^14 elements of a tile.
        [u16, i16] => counter!(u16, nonzero_lanes::<u16, u16>);
        [u32, i32] => counter!(u32, nonzero_lanes::<u32, u32>);
        [f32] => counter!(T, nonzero_lanes::<T, u32>);
        [f64] => counter!(T, nonzero_lanes::<T, i64>);
    }
}

/// Writes to `count` how many values of `src` are not zero, in [any type of result](crate). NaN is counted.
///
/// # Errors
/// [Those of all reductions](crate#errors).
///
/// ```
/// # use oxpp_base::*; use oxpp_statistics as statistics;
/// let (src, mut count) = (View::from_row(&[1.5_f32, -0.0, f32::NAN])?, [0]);
/// statistics::count_nonzero(src, ViewMut::from_row(&mut count)?, Scratch::NONE, Stream::DEFAULT)?;
/// assert_eq!(count, [2]);
/// # Ok::<(), Error>(())
/// ```
pub fn count_nonzero<T: CountNonZero, R: Element>(
    src: View<'_, T, C1>,
    count: Results<'_, R>,
    scratch: Scratch<'_>,
    stream: Stream,
) -> Result<()> {
    count_nonzero_any(src.into(), count.into(), scratch, stream)
}

/// [`count_nonzero`] for types that are known at run time.
pub fn count_nonzero_any(src: AnyView<'_>, count: AnyViewMut<'_>, scratch: Scratch<'_>, stream: Stream) -> Result<()> {
    let (element, reduction) = NONZERO.get(one_channel(src)?.pixel().element)?;
    let src = src.cast(src.pixel().with_element(*element))?;
    // Bytes are their own mask, whose pixels the CPU's loop already counts.
    let call = ReduceCall::new([src; 2], (*element == ElementType::U8).then_some(src), None)?;
    let count = Numbers::new(&call, Some(count), 1, true, ScalingSettings::DEFAULT)?;
    // SAFETY: the table pairs the kernels of that element with their total, and the row was made for the call.
    unsafe { Finish::PLAIN.run(&call, reduction, count, scratch, stream) }
}

fn chosen_pixels(lanes: Lanes<'_>) -> Totals {
    let mut totals = NO_TOTALS;
    totals[0][0] = Total::of_sum(lanes.chosen_pixels() as i64);
    totals
}

fn nonzero_lanes<T: Scalar, F: Field + From<bool> + Add<Output = F>>(lanes: Lanes<'_>) -> Totals {
    lanes.fold(
        [Merge::Sum],
        #[inline(always)]
        |[count]: [F; 1], a: T, _: T| [count + F::from(a != T::zeroed())],
    )
}

#[cfg(test)]
mod tests {
    use crate::testing::*;

    on_each_device!(nonzero_values, nonzero_rust_only);

    fn check<T: CountNonZero + Scalar>(size: Size, memory: Memory) {
        let values = [0.0, -0.0, 1.0, 256.0, -128.0, 1e-42, f64::NAN].map(Scalar::cast::<T>);
        let src = Sample::new(
            (0..size.width * size.height).map(|i| values[random(1, i) as usize % 7]).collect(),
            size,
            memory,
        );
        let want = src.channel(0).iter().filter(|&&value| value != 0.0).count() as i64;
        for_each_setting(memory, || {
            assert_eq!(
                reduce::<i64>(1, size, memory, |out, scratch| count_nonzero(src.view(), out, scratch, STREAM)),
                [want]
            );
        });
    }

    fn each_type(size: Size, memory: Memory) {
        [check::<i8>, check::<u16>, check::<i32>, check::<f32>, check::<f64>]
            .iter()
            .for_each(|check| check(size, memory));
    }

    fn nonzero_values(memory: Memory) {
        SIZES.into_iter().for_each(|size| each_type(size, memory));
    }

    fn nonzero_rust_only(memory: Memory) {
        each_type(Size::new(45, 9), memory);
    }
}
