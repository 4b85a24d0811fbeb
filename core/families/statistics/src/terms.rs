//! The types in which elements are summed, as in `reduce.cuh`, and what reports on each.

use std::ops::{Add, Mul, Neg, Sub};


use oxpp_loops::reduce::{Field, Kind, Reporter};
use oxpp_base::numeric::Scalar;

/// A type of running sums.
pub trait Wide: Field + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Neg<Output = Self> {
    /// For one sum, and for two.
    const SUMS: [Reporter; 2];
    /// For one largest magnitude, and for two.
    const PEAKS: [Reporter; 2];

    fn magnitude(self) -> Self;
    fn real(self) -> f64;
}

macro_rules! wide {
    ($($type:ty: $summed:ty;)*) => {$(
        impl Wide for $type {
            const SUMS: [Reporter; 2] = [
                Reporter::new::<ReportSums<$summed, 1>>(size_of::<$summed>(), Kind::Plain),
                Reporter::new::<ReportSums<$summed, 2>>(size_of::<[$summed; 2]>(), Kind::Plain),
            ];
            const PEAKS: [Reporter; 2] = [
                Reporter::new::<ReportPeaks<$type, 1>>(size_of::<$type>(), Kind::Plain),
                Reporter::new::<ReportPeaks<$type, 2>>(size_of::<[$type; 2]>(), Kind::Plain),
            ];

            #[inline(always)]
            fn magnitude(self) -> Self {
                self.abs()
            }

            #[inline(always)]
            fn real(self) -> f64 {
                self as f64
            }
        }
    )*};
}

wide! {
    i32: i64;
    i64: i64;
    f64: f64;
}

/// An element, with the types that hold a lane's sum of values and of squares.
pub trait Term: Scalar {
    type Linear: Wide + From<Self>;
    type Quadratic: Wide + From<Self> + From<Self::Linear>;
}

macro_rules! terms {
    ($($($type:ty),+: $linear:ty, $quadratic:ty;)*) => {$($(
        impl Term for $type {
            type Linear = $linear;
            type Quadratic = $quadratic;
        }
    )+)*};
}

terms! {
    u8, i8: i32, i32;
    u16, i16: i32, i64;
    u32, i32: i64, i64;
    f32, f64: f64, f64;
}

/// The greater, or `peak` if `value` is NaN.
#[inline(always)]
pub fn raised<T: PartialOrd>(peak: T, value: T) -> T {
    if value > peak { value } else { peak }
}
