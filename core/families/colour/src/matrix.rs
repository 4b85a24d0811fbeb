//! The arithmetic that the operations share. Twin of `matrix.cuh`.

use oxpp_base::numeric::Scalar;
use oxpp_base::shared_types;
use oxpp_loops::frame::Real;

shared_types! {
    /// One output of a matrix.
    struct AffineRow {
        /// Of each component.
        weights: [f32; 4],
        /// What is added to their sum.
        constant: f32,
    }
}

impl AffineRow {
    #[inline]
    pub fn of_three([a, b, c]: [f32; 3], constant: f32) -> Self {
        Self { weights: [a, b, c, 0.0], constant }
    }
}

/// Of the first three of each, in the order of steps that both back ends keep.
#[inline(always)]
pub fn weigh<V: Real, const W: usize, const X: usize>(weights: &[f32; W], x: [V; X]) -> V {
    x[2].times_plus(weights[2], x[0].times_plus(weights[0], x[1].times(weights[1])))
}

#[inline(always)]
pub fn affine<V: Real, const X: usize>(row: &AffineRow, x: [V; X]) -> V {
    weigh(&row.weights, x).plus(row.constant)
}

#[inline(always)]
pub fn each<A: Copy, B, const N: usize>(values: [A; N], function: impl Fn(A) -> B) -> [B; N] {
    std::array::from_fn(
        #[inline(always)]
        |i| function(values[i]),
    )
}

/// Without a branch, which would keep the loop from being vectorised.
#[inline(always)]
pub fn pick(condition: bool, yes: f32, no: f32) -> f32 {
    std::hint::select_unpredictable(condition, yes, no)
}

#[inline(always)]
pub fn larger(a: f32, b: f32) -> f32 {
    pick(a > b, a, b)
}

#[inline(always)]
pub fn smaller(a: f32, b: f32) -> f32 {
    pick(a < b, a, b)
}

/// What to add to an unsigned result before the loop truncates it.
#[inline]
pub fn rounding_bias(truncates: bool) -> f32 {
    if truncates { 0.0 } else { 0.5 }
}

/// Moves an integer result away from zero by a [`rounding_bias`].
#[inline(always)]
pub fn rounded<T: Scalar>(x: f32, bias: f32) -> f32 {
    let bias = if T::from_i32(-1) < T::zeroed() { bias.copysign(x) } else { bias };
    if T::INTEGER { x + bias } else { x }
}
