//! Where NPP's results for signals are not the textbook ones. Many differ at a scale factor of 0.

use oxpp_base::{AnySource, AnyValues, ElementType, Rounding};
use oxpp_pointwise::*;

fn truncating_if(truncates: bool) -> Rounding {
    if truncates { Rounding::TowardZero } else { Rounding::NearestEven }
}

pub(crate) fn npps_div(element: ElementType, scale: i32) -> DivSettings {
    let rounding = match (element, scale) {
        (ElementType::U16 | ElementType::I16, 0) => Rounding::NearestAway,
        (ElementType::U8 | ElementType::ComplexI16, 0) | (ElementType::I32, 0 | 2..) => Rounding::TowardZero,
        _ => Rounding::NearestEven,
    };
    DivSettings { scale, rounding, ..DivSettings::DEFAULT }
}

pub(crate) fn npps_div_mixed(scale: i32) -> MixedSettings {
    MixedSettings { scale, rounding: truncating_if(scale >= 2) }
}

pub(crate) fn npps_normalize(element: ElementType, divisor: f64, scale: i32) -> NormalizeSettings {
    NormalizeSettings { divisor, scale, rounding: truncating_if(element.is_integer() && scale == 0) }
}

pub(crate) fn npps_sqrt(result: ElementType, scale: i32) -> FunctionSettings {
    FunctionSettings {
        rounding: truncating_if(result == ElementType::ComplexI16),
        negative_gives_minimum: scale == 0 || result == ElementType::I64,
        ..scaled(scale)
    }
}

pub(crate) fn npps_exp(result: ElementType, scale: i32) -> FunctionSettings {
    let rounding = truncating_if(result == ElementType::I64 && scale == 0);
    FunctionSettings { rounding, stays_normal: true, ..scaled(scale) }
}

pub(crate) fn npps_ln(scale: i32) -> FunctionSettings {
    FunctionSettings { negative_gives_minimum: scale == 0, ..scaled(scale) }
}

pub(crate) fn npps_decibels(scale: i32) -> FunctionSettings {
    FunctionSettings { rounding: truncating_if(scale == 0), ..scaled(scale) }
}

pub(crate) fn scaled(scale: i32) -> FunctionSettings {
    FunctionSettings { scale, ..FunctionSettings::DEFAULT }
}

/// A square is a product, which is exact for integers.
pub(crate) fn itself(src: AnySource<'_>) -> AnyOperand<'_> {
    match src {
        AnySource::Image(signal) => signal.into(),
        AnySource::InPlace => AnyOperand::InPlace,
    }
}

pub(crate) fn zero(element: ElementType) -> AnyValues {
    AnyValues::from_bytes(element, &[0; 16][..element.bytes()])
}
