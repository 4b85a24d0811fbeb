//! Conversions into the working types and out of them, on the CPU.

use std::slice;

use oxpp_base::ElementType::{self, *};
use oxpp_base::f16;
use oxpp_base::numeric::Scalar;
use oxpp_base::simd::half;
use oxpp_loops::map::{BLOCK, Stretch};

use crate::convert::cast_elements;

/// It is unsafe as [`Stretch::run`] is.
pub(super) type Cast = unsafe fn(Stretch);

/// `None` if the types are the same. Otherwise one of them is a working type that serves the other.
pub(super) fn between(from: ElementType, to: ElementType) -> Option<Cast> {
    macro_rules! both_ways {
        ($($work:ident $work_type:ty: $($name:ident $type:ty),*;)*) => {
            match (from, to) {
                _ if from == to => return None,
                (F32, U8) => to_bytes,
                (U8, F32) => cast::<u8, f32>,
                (F16, F32) => widen,
                (F32, F16) => narrow,
                $($(
                    ($name, $work) => cast::<$type, $work_type>,
                    ($work, $name) => cast::<$work_type, $type>,
                )*)*
                _ => unreachable!("{from:?} is not converted to {to:?}"),
            }
        };
    }
    Some(both_ways! {
        I32 i32: U8 u8, I8 i8, U16 u16, I16 i16;
        F32 f32: I8 i8, U16 u16, I16 i16, I32 i32;
        F64 f64: U8 u8, I8 i8, U16 u16, I16 i16, I32 i32, F16 f16, F32 f32;
    })
}

unsafe fn cast<S: Scalar, D: Scalar>(stretch: Stretch) {
    // SAFETY: the caller vouches for the stretch.
    unsafe { stretch.run(cast_elements::<S, D>) }
}

unsafe fn to_bytes(stretch: Stretch) {
    // SAFETY: the caller vouches for the stretch.
    unsafe { stretch.run(|rows| rows.apply_to_bytes(|x: f32| x)) }
}

/// # Safety
/// The stretch must be sound, and have these types. Its input and output must be apart.
unsafe fn slices<'a, S, D>(stretch: Stretch) -> (&'a [S], &'a mut [D]) {
    let (from, to, count) = (stretch.inputs[0].0.cast(), stretch.output.0.cast(), stretch.blocks * BLOCK);
    // SAFETY: these blocks are readable and writable, and share no bytes.
    unsafe { (slice::from_raw_parts(from, count), slice::from_raw_parts_mut(to, count)) }
}

unsafe fn widen(stretch: Stretch) {
    // SAFETY: elements of different sizes are never converted in place.
    let (from, to) = unsafe { slices(stretch) };
    half::widen(stretch.token, from, to);
}

unsafe fn narrow(stretch: Stretch) {
    // SAFETY: elements of different sizes are never converted in place.
    let (from, to) = unsafe { slices(stretch) };
    half::narrow(stretch.token, from, to);
}
