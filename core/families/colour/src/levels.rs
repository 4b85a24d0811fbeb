//! What the conversions between models of eight bits share. Twin of `levels.cuh`.

use oxpp_base::shared_types;

use crate::matrix::{each, rounding_bias};

shared_types! {
    /// The terms of a fixed function of each pixel.
    struct LevelTerms {
        /// What is added to each result before it is truncated.
        bias: f32,
    }
}

impl LevelTerms {
    pub fn new(truncates: bool) -> Self {
        Self { bias: rounding_bias(truncates) }
    }
}

/// One level, of a range from 0 to 1.
pub const LEVEL: f32 = 0.003_921_569;

#[inline(always)]
pub fn scaled(x: [f32; 3], factor: f32) -> [f32; 3] {
    each(
        x,
        #[inline(always)]
        |x| x * factor,
    )
}

/// From a range of 0 to 1. The bias joins the product, so it costs nothing.
#[inline(always)]
pub fn to_levels(x: [f32; 3], bias: f32) -> [f32; 3] {
    each(
        x,
        #[inline(always)]
        |x| x.mul_add(255.0, bias),
    )
}

/// The conversion by the kernel `$kernel` and its twin, a function of one pixel's numbers and a bias. Its
/// results must be moderate, unless another method of `Stretch` is named.
macro_rules! colour_space {
    ($kernel:ident, $function:ident) => {
        colour_space!($kernel, $function, convert_bytes)
    };
    ($kernel:ident, $function:ident, $convert:ident $($generics:tt)*) => {{
        fn rows(stretch: oxpp_loops::frame::Stretch<'_>, &LevelTerms { bias }: &LevelTerms) -> usize {
            stretch.$convert$($generics)*(
                #[inline(always)]
                move |pixel| $function(pixel, bias),
            )
        }
        $crate::conversion::conversion!($kernel: FRAMES_COLOUR => FRAMES_COLOUR, rows)
    }};
}
pub(crate) use colour_space;
