//! The lesser or greater of two images at each element. Twin of `every.cuh`.

use oxpp_loops::map::{Args, Rows};
use oxpp_base::numeric::Scalar;
use crate::ops::{Source, operation};
use oxpp_base::{Layout, Result, Stream, ViewMut};

macro_rules! every {
    ($($function:ident, $name:ident, $rows:ident: $operator:tt;)*) => {$(
        operation! {
            #[doc = concat!("The element types of [`", stringify!($function), "`].")]
            $name: $rows for u8, u16, i16, f32;
        }

        #[doc = concat!("`a` where `a ", stringify!($operator), " b`, and otherwise `b`, so also where either is NaN.")]
        pub fn $function<T: $name, L: Layout>(a: impl Source<T, L>, b: impl Source<T, L>, dst: ViewMut<'_, T, L>, stream: Stream) -> Result<()> {
            T::MAP.run_into(&[a.to_input(), b.to_input()], dst, Args::default(), stream)
        }

        fn $rows<T: Scalar>(rows: Rows<'_>) {
            rows.apply(|a: T, b: T| if a $operator b { a } else { b });
        }
    )*};
}

every! {
    min_every, MinEvery, min_rows: <;
    max_every, MaxEvery, max_rows: >;
}
