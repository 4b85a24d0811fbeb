//! Elements whose type is known at run time, as floats. Twin of `reals.cuh`.

use std::ops::{Add, Mul, Sub};

use oxpp_base::numeric::Scalar;
use oxpp_base::simd::{Token, dispatch};
use oxpp_base::{ElementType, Table, type_table};

/// `f32` or `f64`.
pub trait Float: Scalar + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> {}

impl Float for f32 {}
impl Float for f64 {}

/// The line that takes `from` to `to`. Subtracting first keeps a small range that is far from zero.
#[derive(Clone, Copy)]
pub struct Line<F> {
    pub from: F,
    pub slope: F,
    pub to: F,
}

impl<F: Float> Line<F> {
    /// It changes only a negative zero.
    pub fn identity() -> Self {
        Self { from: F::zeroed(), slope: F::from_i32(1), to: F::zeroed() }
    }

    #[inline(always)]
    pub fn at(self, value: F) -> F {
        (value - self.from) * self.slope + self.to
    }
}

/// Between the bytes of some elements and as many floats.
pub struct Conversions<F> {
    pub load: fn(Token, &[u8], &mut [F]),
    /// The floats go through the line, and are rounded to even and saturated.
    pub store: fn(Token, &[F], Line<F>, &mut [u8]),
}

type_table! {
    /// The element types of [`normalize_to`](crate::normalize_to()), and of [`reduce_axis`](crate::reduce_axis())'s results.
    trait Real: Scalar;
    pub static AS_F64: Table<ElementType, Conversions<f64>> {
        [u8, i8, u16, i16, i32, f32, f64] => conversions::<T, f64>();
    }
}

pub static AS_F32: Table<ElementType, Conversions<f32>> = Table(&[
    (ElementType::U8, conversions::<u8, f32>()),
    (ElementType::I8, conversions::<i8, f32>()),
    (ElementType::U16, conversions::<u16, f32>()),
    (ElementType::I16, conversions::<i16, f32>()),
    (ElementType::I32, conversions::<i32, f32>()),
    (ElementType::F32, conversions::<f32, f32>()),
]);

const fn conversions<T: Scalar, F: Float>() -> Conversions<F> {
    Conversions { load: load::<T, F>, store: store::<T, F> }
}

fn load<T: Scalar, F: Float>(token: Token, from: &[u8], to: &mut [F]) {
    let from: &[T] = bytemuck::cast_slice(from);
    dispatch!(token, simd => for (to, from) in to.iter_mut().zip(from) {
        *to = from.cast();
    });
}

fn store<T: Scalar, F: Float>(token: Token, from: &[F], line: Line<F>, to: &mut [u8]) {
    let to: &mut [T] = bytemuck::cast_slice_mut(to);
    dispatch!(token, simd => {
        // No store can change a copy, so it stays in registers.
        let copy = line;
        for (to, from) in to.iter_mut().zip(from) {
            *to = copy.at(*from).cast();
        }
    });
}
