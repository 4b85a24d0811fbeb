//! The common formulas and types that the CPU does in one pass, without a buffer for the working type.

use oxpp_base::ElementType::{self, F32, F64, I8, I16, I32, U8, U16};

use super::formula::*;
use super::terms::Formula::{self, *};

/// For operands, numbers and results of one narrow type, which some formulas need not leave.
pub(super) fn in_own_type(formula: Formula, element: ElementType) -> Option<RowFunction> {
    Some(match (formula, element) {
        (Min | Max | Select, U8) => choice_rows::<u8>,
        (Min | Max | Select, I8) => choice_rows::<i8>,
        (Min | Max | Select, U16) => choice_rows::<u16>,
        (Min | Max | Select, I16) => choice_rows::<i16>,
        (And | Or | Xor, U8) => bit_rows::<u8>,
        (Sum, U8) => |rows, _| rows.apply(u8::saturating_add),
        (Sum, I8) => |rows, _| rows.apply(i8::saturating_add),
        (Difference, U8) => |rows, _| rows.apply(u8::saturating_sub),
        (Difference, I8) => |rows, _| rows.apply(i8::saturating_sub),
        (Distance, I8) => |rows, _| rows.apply(|a: i8, b: i8| a.max(b).saturating_sub(a.min(b))),
        (Distance, I16) => |rows, _| rows.apply(|a: i16, b: i16| a.max(b).saturating_sub(a.min(b))),
        _ => return None,
    })
}

/// For those types of operands and of results. Constants, and an operand that is not there, have the working type.
pub(super) fn between(
    formula: Formula,
    work: ElementType,
    [a, b]: [ElementType; 2],
    to: ElementType,
) -> Option<RowFunction> {
    macro_rules! scaled_from {
        ($type:ty) => {
            match to {
                U8 => scaled_rows::<$type, f32, u8>,
                U16 => scaled_rows::<$type, f32, u16>,
                I16 => scaled_rows::<$type, f32, i16>,
                F32 => scaled_rows::<$type, f32, f32>,
                _ => return None,
            }
        };
    }
    Some(match (formula, work, a, b, to) {
        (Scaled, F32, U8, ..) => scaled_from!(u8),
        (Scaled, F32, U16, ..) => scaled_from!(u16),
        (Scaled, F32, I16, ..) => scaled_from!(i16),
        (Scaled, F32, F32, ..) => scaled_from!(f32),
        (Scaled, F32, I32, _, F32) => scaled_rows::<i32, f32, f32>,
        (Scaled, F64, U8, _, F64) => scaled_rows::<u8, f64, f64>,
        (Scaled, F64, F32, _, F64) => scaled_rows::<f32, f64, f64>,
        (Scaled, F64, F64, _, U8) => scaled_rows::<f64, f64, u8>,
        (Scaled, F64, F64, _, F32) => scaled_rows::<f64, f64, f32>,
        (Weighted, F32, U16, U16, U16) => weighted_rows::<u16, f32, u16>,
        (Weighted, F32, I16, I16, I16) => weighted_rows::<i16, f32, i16>,
        (Difference, F32, U8, F32, F32) => difference_rows::<u8, f32, f32>,
        (Sum, I32, U8, U8, I16 | U16) => |rows, _| rows.apply(|a: u8, b: u8| u16::from(a) + u16::from(b)),
        (Difference, I32, U8, U8, I16) => |rows, _| rows.apply(|a: u8, b: u8| i16::from(a) - i16::from(b)),
        (Product, F32, U8, F32, F32) => product_rows::<u8, f32, f32, f32>,
        _ => return None,
    })
}
