//! The formulas and types that are common enough for a kernel of their own.

use oxpp_base::ElementType::{F32, I16, U8, U16};
use oxpp_base::PixelType;
use oxpp_loops::map::{Input, Map, Step};

use super::formula::*;
use super::{Computation, Formula, FormulaTerms};
use crate::catalog::{ByteOperator, Choose, Scaled};
use crate::operand::AnyPixels;

type Dedicated = Map<FormulaTerms>;

static BYTES_TO_FLOATS: Dedicated = Map::new(Scaled::<u8, f32>::KERNEL, scaled_rows::<u8, f32, f32>);
static SHORTS_TO_FLOATS: Dedicated = Map::new(Scaled::<u16, f32>::KERNEL, scaled_rows::<u16, f32, f32>);
static FLOATS_TO_FLOATS: Dedicated = Map::new(Scaled::<f32, f32>::KERNEL, scaled_rows::<f32, f32, f32>);
static BYTES_TO_BYTES: Dedicated = Map::new(Scaled::<u8, u8>::KERNEL, scaled_rows::<u8, f32, u8>);
static SHORTS_TO_BYTES: Dedicated = Map::new(Scaled::<u16, u8>::KERNEL, scaled_rows::<u16, f32, u8>);
static SIGNED_TO_BYTES: Dedicated = Map::new(Scaled::<i16, u8>::KERNEL, scaled_rows::<i16, f32, u8>);
static FLOATS_TO_BYTES: Dedicated = Map::new(Scaled::<f32, u8>::KERNEL, scaled_rows::<f32, f32, u8>);
static WITH_BYTES: Dedicated = Map::new(ByteOperator::<u8>::KERNEL, |rows, terms| match terms.formula {
    Formula::Weighted => weighted_rows::<u8, f32, u8>(rows, terms),
    Formula::Product => product_rows::<u8, u8, f32, u8>(rows, terms),
    _ => quotient_rows::<u8, u8, f32, u8>(rows, terms),
});
static WITH_CONSTANTS: Dedicated = Map::new(ByteOperator::<f32>::KERNEL, |rows, terms| match terms.formula {
    Formula::Sum => sum_rows::<u8, f32, u8>(rows, terms),
    Formula::Difference => difference_rows::<u8, f32, u8>(rows, terms),
    Formula::Product => product_rows::<u8, f32, f32, u8>(rows, terms),
    _ => quotient_rows::<u8, f32, f32, u8>(rows, terms),
});
static CHOSEN_BYTES: Dedicated = Map::new(Choose::<u8>::KERNEL, choice_rows::<u8>);
static CHOSEN_FLOATS: Dedicated = Map::new(Choose::<f32>::KERNEL, choice_rows::<f32>);

/// The step that takes the first operand to the same results as the general way, if there is one.
pub(super) fn step<'a>(computation: &Computation<'a>, to: PixelType) -> Option<Step<'a>> {
    let from = computation.a.image().filter(|_| computation.mask.is_none())?.pixel();
    let has_image = computation.b.is_some_and(|b| b.image().is_some());
    let (map, work) = match (computation.formula, from.element, to.element) {
        (Formula::Scaled, U8, F32) => (&BYTES_TO_FLOATS, F32),
        (Formula::Scaled, U16, F32) => (&SHORTS_TO_FLOATS, F32),
        (Formula::Scaled, F32, F32) => (&FLOATS_TO_FLOATS, F32),
        (Formula::Scaled, U8, U8) => (&BYTES_TO_BYTES, F32),
        (Formula::Scaled, U16, U8) => (&SHORTS_TO_BYTES, F32),
        (Formula::Scaled, I16, U8) => (&SIGNED_TO_BYTES, F32),
        (Formula::Scaled, F32, U8) => (&FLOATS_TO_BYTES, F32),
        (Formula::Weighted | Formula::Product | Formula::Quotient, U8, U8) if has_image => (&WITH_BYTES, F32),
        (Formula::Sum | Formula::Difference | Formula::Product | Formula::Quotient, U8, U8) if !has_image => {
            (&WITH_CONSTANTS, F32)
        }
        (Formula::Select, U8, U8) => (&CHOSEN_BYTES, U8),
        (Formula::Select, F32, F32) => (&CHOSEN_FLOATS, F32),
        _ => return None,
    };
    let map = computation.numbers_fit(work).then(|| map.with(computation.terms(work)))?;
    let step = match computation.b.map(|b| b.pixels(work)) {
        None => Step::new(map, from, &[]),
        Some(AnyPixels::Image(b)) => (b.pixel() == from).then(|| Step::new(map, from, &[b.into()]))?,
        Some(AnyPixels::Constant(values)) => Step::new(map, from, &[Input::per_channel(&values, from.layout)]),
    };
    Some(step.giving(from.with_element(to.element)))
}
