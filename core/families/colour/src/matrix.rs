//! The steps that the linear operations share. Twin of `matrix.cuh`.

/// Four weights and a constant.
pub type Row = [f32; 5];

/// Of the first three of each, in NPP's order of steps.
#[inline(always)]
pub fn weigh<const W: usize, const X: usize>(weights: &[f32; W], x: [f32; X]) -> f32 {
    weights[2].mul_add(x[2], weights[0].mul_add(x[0], weights[1] * x[1]))
}

#[inline(always)]
pub fn affine<const X: usize>(row: &Row, x: [f32; X]) -> f32 {
    weigh(row, x) + row[4]
}

#[inline(always)]
pub fn each<A: Copy, B, const N: usize>(values: [A; N], function: impl Fn(A) -> B) -> [B; N] {
    std::array::from_fn(
        #[inline(always)]
        |i| function(values[i]),
    )
}

pub const fn row([a, b, c, constant]: [f32; 4]) -> Row {
    [a, b, c, 0.0, constant]
}
