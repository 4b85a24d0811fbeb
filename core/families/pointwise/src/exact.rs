//! Integer results that are exact until they are scaled.

use oxpp_base::numeric::Scalar;

use crate::scale::Wide;

/// Applies an exact integer function of two operands, scaled. `$unscaled` may be a faster equivalent.
macro_rules! apply_exactly {
    ($rows:expr, $scale:expr, $type:ty => $wide:ty, $operator:tt $(, $unscaled:expr)?) => {{
        let exact = |a: $type, b: $type| <$wide>::from(a.cast::<i32>()) $operator <$wide>::from(b.cast::<i32>());
        match $scale {
            $(0 => $rows.apply($unscaled),)?
            scale @ 1.. => $rows.apply(move |a, b| exact(a, b).scaled_down(scale).saturate::<$type>()),
            scale => $rows.apply(move |a, b| exact(a, b).scaled_up::<$type>(-scale).saturate::<$type>()),
        }
    }};
}
pub(crate) use apply_exactly;

/// The integers of arithmetic.
pub(crate) trait Integer: Scalar {
    type Wide: Wide;

    fn saturating_add(self, other: Self) -> Self;
    fn saturating_sub(self, other: Self) -> Self;
}

macro_rules! integers {
    ($($type:ty: $wide:ty),*) => {$(
        impl Integer for $type {
            type Wide = $wide;

            #[inline(always)]
            fn saturating_add(self, other: Self) -> Self {
                self.saturating_add(other)
            }

            #[inline(always)]
            fn saturating_sub(self, other: Self) -> Self {
                self.saturating_sub(other)
            }
        }
    )*};
}

integers!(u8: i32, u16: i32, i16: i32, i32: i64);
