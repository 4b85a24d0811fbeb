//! The types in which elements are summed. Twin of `terms.cuh`.

use std::ops::{Add, Mul, Neg, Sub};

use oxpp_base::AnyValues;
use oxpp_base::numeric::Scalar;
use oxpp_loops::reduce::Field;

/// A type of running sums.
pub trait Wide: Field + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Neg<Output = Self> {
    /// What a GPU block's sum of them is kept in.
    type Summed;

    fn abs(self) -> Self;
    fn real(self) -> f64;
}

macro_rules! wide {
    ($($type:ty: $summed:ty;)*) => {$(
        impl Wide for $type {
            type Summed = $summed;

            #[inline(always)]
            fn abs(self) -> Self {
                <$type>::abs(self)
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
pub trait Term: Scalar + Field {
    type Linear: Wide + From<Self>;
    type Quadratic: Wide + From<Self> + From<Self::Linear>;
    /// The narrowest types that hold any magnitude, and any distance.
    type Magnitude: Field;
    type Distance: Field;

    fn magnitude(self) -> Self::Magnitude;
    fn distance(self, other: Self) -> Self::Distance;
}

macro_rules! terms {
    ($($($type:ty),+: $linear:ty, $quadratic:ty, $magnitude:ty = $of_one:expr, $distance:ty = $of_two:expr;)*) => {$($(
        impl Term for $type {
            type Linear = $linear;
            type Quadratic = $quadratic;
            type Magnitude = $magnitude;
            type Distance = $distance;

            #[inline(always)]
            fn magnitude(self) -> $magnitude {
                $of_one(self)
            }

            #[inline(always)]
            fn distance(self, other: Self) -> $distance {
                $of_two(self, other)
            }
        }
    )+)*};
}

terms! {
    u8, i8: i32, i32, u8 = |a| Self::abs_diff(a, 0), u8 = Self::abs_diff;
    u16, i16: i32, i64, u16 = |a| Self::abs_diff(a, 0), u16 = Self::abs_diff;
    u32, i32: i64, i64, u32 = |a| Self::abs_diff(a, 0), u32 = Self::abs_diff;
    f32, f64: f64, f64, Self = Self::abs, f64 = |a: Self, b: Self| (a.cast::<f64>() - b.cast::<f64>()).abs();
}

/// The greater, or `peak` if `value` is NaN.
#[inline(always)]
pub fn raised<T: PartialOrd>(peak: T, value: T) -> T {
    if value > peak { value } else { peak }
}

/// What a GPU block's sum of `T`s, or of their products, is kept in.
pub type Summed<T> = <<T as Term>::Linear as Wide>::Summed;

/// The numbers in `values`, which are `T`s, and then zeros.
pub fn numbers<T: Scalar>(values: AnyValues) -> [f64; 4] {
    std::array::from_fn(|index| bytemuck::cast_slice::<u64, T>(&values.words())[index].cast())
}
