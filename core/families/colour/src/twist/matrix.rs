//! A twist's matrix, and its product with each pixel.

use oxpp_base::numeric::Scalar;
use oxpp_base::{Result, require, settings};
use oxpp_loops::frame::{AnyFrame, AnyFrameMut, Stretch};

use crate::matrix::{AffineRow, affine, weigh};

settings! {
    /// Weights and a constant for each output component. The default changes nothing.
    struct TwistMatrix {
        /// For each output, the weight of each input.
        weights: [[f32; 4]; 4] = IDENTITY,
        /// What is added to each output.
        constants: [f32; 4] = [0.0; 4],
        /// Whether it takes and gives a fourth component. Otherwise its last row and column are not read.
        has_fourth: bool = false,
    }
}

const IDENTITY: [[f32; 4]; 4] =
    [[1.0, 0.0, 0.0, 0.0], [0.0, 1.0, 0.0, 0.0], [0.0, 0.0, 1.0, 0.0], [0.0, 0.0, 0.0, 1.0]];

impl TwistMatrix {
    /// For up to three components. Each row has three weights and then the constant.
    pub fn new([a, b, c]: [[f32; 4]; 3]) -> Self {
        let rows = [a, b, c, [0.0; 4]];
        Self { weights: rows.map(|[a, b, c, _]| [a, b, c, 0.0]), constants: rows.map(|row| row[3]), has_fourth: false }
    }

    /// For four components.
    pub fn of_four(weights: [[f32; 4]; 4], constants: [f32; 4]) -> Self {
        Self { weights, constants, has_fourth: true }
    }

    pub(super) fn rows<const N: usize>(&self) -> [AffineRow; N] {
        std::array::from_fn(|r| AffineRow { weights: self.weights[r], constant: self.constants[r] })
    }
}

/// How many components a matrix works on.
pub fn twisted(src: &AnyFrame<'_>, dst: &AnyFrameMut<'_>, has_fourth: bool) -> Result<u32> {
    let (most, given) = (3 + usize::from(has_fourth), dst.planes().components());
    let count = src.planes().map_or(given, |src| src.components()).min(most);
    let fits = count == given.min(most) && (count == 4 || !has_fourth);
    require(fits, "the frames' components", "as many as each other's, and the matrix's").map(|()| count as u32)
}

#[inline(always)]
pub fn twist_by<T: Scalar>(
    stretch: Stretch<'_>,
    components: u32,
    m: [AffineRow; 4],
    finish: impl Fn(f32) -> f32 + Copy,
) -> usize {
    #[inline(always)]
    fn by_rows<T: Scalar, const C: usize>(
        stretch: Stretch<'_>,
        m: [AffineRow; 4],
        sum: impl Fn(&AffineRow, [f32; C]) -> f32,
    ) -> usize {
        stretch.convert::<T, C, C>(
            #[inline(always)]
            move |x| {
                std::array::from_fn(
                    #[inline(always)]
                    |r| sum(&m[r], x),
                )
            },
        )
    }
    match components {
        1 => by_rows::<T, 1>(
            stretch,
            m,
            #[inline(always)]
            move |m, x| finish(m.weights[0].mul_add(x[0], m.constant)),
        ),
        2 => by_rows::<T, 2>(
            stretch,
            m,
            #[inline(always)]
            move |m, x| finish(m.weights[0].mul_add(x[0], m.weights[1] * x[1]) + m.constant),
        ),
        3 => by_rows::<T, 3>(
            stretch,
            m,
            #[inline(always)]
            move |m, x| finish(affine(m, x)),
        ),
        _ => by_rows::<T, 4>(
            stretch,
            m,
            #[inline(always)]
            move |m, x| finish(m.weights[3].mul_add(x[3], weigh(&m.weights, x)) + m.constant),
        ),
    }
}
