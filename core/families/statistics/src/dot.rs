//! Sums of products. Twin of `dot.cuh`.

use oxpp_base::{
    AnyView, AnyViewMut, Complex, Element, ElementType, Layout, Result, Scratch, Stream, Table, View, type_table,
};
use oxpp_loops::reduce::{Lanes, Merge, ReduceCall, Reduction, Totals};

use crate::report::{Finish, Numbers, ScalingSettings, TotalReport, one_channel, parts_of};
use crate::selection::Results;
use crate::terms::{Summed, Term};
use crate::{catalog, narrow};

/// `$parts` sums of `$words` fields each. With two, the products' upper and lower 32 bits are summed apart.
macro_rules! products {
    ($kernel:ty, $field:ty, $parts:literal, $words:literal, $cpu:expr) => {
        Reduction {
            kernel: <$kernel>::KERNEL,
            report: catalog::ReportSums::<$field, $parts, $words>::KERNEL,
            total_bytes: size_of::<[$field; $parts * $words]>(),
            cpu: $cpu,
        }
    };
}

type_table! {
    /// The element types of [`dot`].
    trait Dot;
    static DOT: Table<ElementType, Reduction<TotalReport>> {
        [u8, i8, u16, i16, f32, f64] => products!(catalog::ReduceDot<T>, Summed<T>, 1, 1, dot_lanes::<T>);
        [u32, i32] => products!(catalog::ReduceDot<T>, i64, 1, 2, halved_lanes::<T, T>);
        [Complex<i16>] => products!(catalog::ReduceMixedDot<T, T>, i64, 2, 1, complex_lanes::<i16>);
        [Complex<i32>] => products!(catalog::ReduceMixedDot<T, T>, i64, 2, 2, halved_complex_lanes);
        [Complex<f32>] => products!(catalog::ReduceMixedDot<T, T>, f64, 2, 1, complex_lanes::<f32>);
        [Complex<f64>] => products!(catalog::ReduceMixedDot<T, T>, f64, 2, 1, complex_lanes::<f64>);
    }
}

macro_rules! mixed {
    ($($a:ty, $b:ty: $field:ty, $parts:literal, $words:literal, $cpu:expr;)*) => {
        Table(&[$(((<$a>::TYPE, <$b>::TYPE), products!(catalog::ReduceMixedDot<$a, $b>, $field, $parts, $words, $cpu))),*])
    };
}

static MIXED_DOT: Table<(ElementType, ElementType), Reduction<TotalReport>> = mixed! {
    i16, i32: i64, 1, 2, halved_lanes::<i16, i32>;
    i16, Complex<i16>: i64, 2, 1, real_by_complex_lanes::<i16>;
    i32, Complex<i32>: i64, 2, 2, halved_real_by_complex_lanes;
    f32, Complex<f32>: f64, 2, 1, real_by_complex_lanes::<f32>;
    f64, Complex<f64>: f64, 2, 1, real_by_complex_lanes::<f64>;
};

/// Writes each channel's sum of the products of `a` and `b` to `sums`. That of integers is exact until it is rounded to
/// an `f64`.
///
/// # Errors
/// [Those of all reductions](crate#errors).
///
/// ```
/// # use oxpp_base::*; use oxpp_statistics as statistics;
/// let (a, b, mut sums) = (View::<i8, C1>::from_row(&[1, -2])?, View::from_row(&[3, 4])?, [0.0]);
/// statistics::dot(a, b, ViewMut::from_row(&mut sums)?, Scratch::NONE, Stream::DEFAULT)?;
/// assert_eq!(sums, [-5.0]);
/// # Ok::<(), Error>(())
/// ```
pub fn dot<T: Dot, L: Layout>(
    a: View<'_, T, L>,
    b: View<'_, T, L>,
    sums: Results<'_, f64>,
    scratch: Scratch<'_>,
    stream: Stream,
) -> Result<()> {
    dot_any(a.into(), b.into(), sums.into(), scratch, stream)
}

/// [`dot`] for types that are known at run time.
pub fn dot_any(
    a: AnyView<'_>,
    b: AnyView<'_>,
    sums: AnyViewMut<'_>,
    scratch: Scratch<'_>,
    stream: Stream,
) -> Result<()> {
    dot_scaled_any(a, b, sums, ScalingSettings::DEFAULT, scratch, stream)
}

/// Writes each channel's sum of the products of `a` and `b` to `sums`, scaled, in [any type of result](crate). That of
/// integers is exact until then. Neither factor is conjugated.
///
/// With one channel, `b` may also be complex with parts of the type of `a`, or an `i32` beside an `i16`.
///
/// # Errors
/// [`UnsupportedType`](oxpp_base::Error::UnsupportedType) for other pairs, and [those of all reductions](crate#errors).
///
/// ```
/// # use oxpp_base::*; use oxpp_statistics as statistics;
/// let (a, b) = ([2.0_f32, 3.0], [Complex { re: 1.0_f32, im: 0.0 }, Complex { re: 0.0, im: -1.0 }]);
/// let (a, b, mut sum) = (View::<_, C1>::from_row(&a)?, View::from_row(&b)?, [Complex::<f32>::default()]);
/// statistics::dot_scaled(a, b, ViewMut::from_row(&mut sum)?, Default::default(), Scratch::NONE, Stream::DEFAULT)?;
/// assert_eq!(sum, [Complex { re: 2.0, im: -3.0 }]);
/// # Ok::<(), Error>(())
/// ```
pub fn dot_scaled<A: Dot, B: Dot, R: Element, L: Layout>(
    a: View<'_, A, L>,
    b: View<'_, B, L>,
    sums: Results<'_, R>,
    settings: ScalingSettings,
    scratch: Scratch<'_>,
    stream: Stream,
) -> Result<()> {
    dot_scaled_any(a.into(), b.into(), sums.into(), settings, scratch, stream)
}

/// [`dot_scaled`] for types that are known at run time.
pub fn dot_scaled_any(
    a: AnyView<'_>,
    b: AnyView<'_>,
    sums: AnyViewMut<'_>,
    settings: ScalingSettings,
    scratch: Scratch<'_>,
    stream: Stream,
) -> Result<()> {
    let (narrower, wider) = (a.pixel().element, b.pixel().element);
    let reduction = if narrower == wider { DOT.get(wider) } else { MIXED_DOT.get((narrower, wider)) }?;
    let parts = parts_of(wider);
    let call = ReduceCall::of_two_types([if narrower == wider && parts == 1 { a } else { one_channel(a)? }, b])?;
    let sums = Numbers::new(&call, Some(sums), parts, wider.is_integer(), settings)?;
    let finish =
        Finish { parts, is_halved: matches!(wider.part(), ElementType::U32 | ElementType::I32), ..Finish::PLAIN };
    // SAFETY: the tables pair these elements' kernels with those fields, and the row was made for the call.
    unsafe { finish.run(&call, reduction, sums, scratch, stream) }
}

#[inline(always)]
fn product<T: Term>(a: T, b: T) -> T::Quadratic {
    T::Quadratic::from(a) * b.into()
}

fn dot_lanes<T: Term>(lanes: Lanes<'_>) -> Totals {
    if const { narrow::takes::<T>() } {
        return narrow::sums::<T, { narrow::OF_VALUES }, { narrow::PRODUCT }>(lanes);
    }
    lanes.fold(
        [Merge::Sum],
        #[inline(always)]
        |[sum], a: T, b: T| [product(a, b) + sum],
    )
}

fn real_by_complex_lanes<T: Term>(lanes: Lanes<'_>) -> Totals
where
    Complex<T>: Element,
{
    lanes.fold(
        [Merge::Sum; 2],
        #[inline(always)]
        |[re, im], a: T, b: Complex<T>| [product(a, b.re) + re, product(a, b.im) + im],
    )
}

fn complex_lanes<T: Term>(lanes: Lanes<'_>) -> Totals
where
    Complex<T>: Element,
{
    lanes.fold(
        [Merge::Sum; 2],
        #[inline(always)]
        |[re, im], a: Complex<T>, b: Complex<T>| {
            [product(a.re, b.re) - product(a.im, b.im) + re, product(a.re, b.im) + product(a.im, b.re) + im]
        },
    )
}

/// Adds the upper and the lower 32 bits of a signed number to their sums.
#[inline(always)]
fn add_halves(upper: i64, lower: i64, term: i64) -> [i64; 2] {
    [upper + (term >> 32), lower + i64::from(term as u32)]
}

pub fn halved_lanes<A: Term + Into<i64>, B: Term + Into<i64>>(lanes: Lanes<'_>) -> Totals {
    lanes.fold(
        [Merge::Sum; 2],
        #[inline(always)]
        |[upper, lower]: [i64; 2], a: A, b: B| {
            let product = i64::wrapping_mul(a.into(), b.into());
            let halves = add_halves(upper, lower, product);
            if B::TYPE.is_signed() { halves } else { [upper + (product as u64 >> 32) as i64, halves[1]] }
        },
    )
}

fn halved_real_by_complex_lanes(lanes: Lanes<'_>) -> Totals {
    lanes.fold(
        [Merge::Sum; 4],
        #[inline(always)]
        |sums: [i64; 4], a: i32, b: Complex<i32>| {
            let (re, im) =
                (add_halves(sums[0], sums[1], product(a, b.re)), add_halves(sums[2], sums[3], product(a, b.im)));
            [re[0], re[1], im[0], im[1]]
        },
    )
}

fn halved_complex_lanes(lanes: Lanes<'_>) -> Totals {
    lanes.fold(
        [Merge::Sum; 4],
        #[inline(always)]
        |sums: [i64; 4], a: Complex<i32>, b: Complex<i32>| {
            // A difference of two products fits 64 bits. Their sum may be 2^63, so it is added less 1.
            let re = add_halves(sums[0], sums[1], product(a.re, b.re) - product(a.im, b.im));
            let im = add_halves(sums[2], sums[3], product(a.re, b.im) - 1 + product(a.im, b.re));
            [re[0], re[1], im[0], im[1] + 1]
        },
    )
}

#[cfg(test)]
mod tests {
    use crate::testing::*;

    on_each_device!(dot_products_are_exact);

    fn dot_products_are_exact(memory: Memory) {
        fn check<T: Dot + Scalar, L: Layout>(memory: Memory) {
            let [a, b] = [1, 2].map(|seed| Sample::<T, L>::noise(seed, SIZES[3], memory));
            let exact =
                |c| a.channel(c).into_iter().zip(b.channel(c)).map(|(a, b)| a as i128 * b as i128).sum::<i128>() as f64;
            let want: Vec<_> = (0..L::WRITTEN).map(exact).collect();
            for_each_setting(memory, || {
                let got =
                    reduce(L::WRITTEN, a.size, memory, |out, scratch| dot(a.view(), b.view(), out, scratch, STREAM));
                assert_eq!(got, want, "{}", type_name::<T>());
            });
        }
        check::<u8, C4>(memory);
        check::<i8, C3>(memory);
        check::<u16, C1>(memory);
        check::<i16, C3>(memory);
        check::<u32, C3>(memory);
        check::<i32, AC4>(memory);
    }
}
