//! One way for arithmetic on any mix of real types, under a mask or not. Elements are converted to a working type as
//! they are loaded, go through a [`Formula`], and are rounded and saturated as they are stored. So no combination of
//! types needs code of its own, and only the commonest have it.

mod casts;
mod cpu;
mod dedicated;
mod formula;
mod fused;
mod gpu;
mod images;
mod terms;
#[cfg(test)]
mod tests;

use oxpp_base::{AnyView, AnyViewMut, Element, ElementType, Location, Result, Stream, Temporaries, f16};
use oxpp_loops::map::Stretch;

pub(crate) use self::cpu::{Types, walk};
pub(crate) use self::gpu::launch;
pub(crate) use self::images::{Images, Term, holds, numbers_of};
pub use self::terms::*;

/// The element types of the operations that take any mix of them.
pub trait Numeric: Element {}

macro_rules! numeric {
    ($($type:ty),*) => {
        $(impl Numeric for $type {})*

        const NUMERIC: &[ElementType] = &[$(<$type>::TYPE),*];
    };
}

numeric!(u8, i8, u16, i16, i32, f16, f32, f64);

/// A formula with its operands.
#[derive(Clone, Copy)]
pub(crate) struct Computation<'a> {
    pub formula: Formula,
    /// As the formula says.
    pub options: u32,
    /// Likewise.
    pub numbers: [f64; 3],
    pub a: Term<'a>,
    pub b: Option<Term<'a>>,
    pub mask: Option<AnyView<'a>>,
}

impl<'a> Computation<'a> {
    pub fn unary(formula: Formula, a: impl Into<Term<'a>>) -> Self {
        Self { formula, options: 0, numbers: [0.0; 3], a: a.into(), b: None, mask: None }
    }

    pub fn binary(formula: Formula, a: impl Into<Term<'a>>, b: impl Into<Term<'a>>) -> Self {
        Self { b: Some(b.into()), ..Self::unary(formula, a) }
    }

    pub fn run(&self, dst: AnyViewMut<'_>, stream: Stream) -> Result<()> {
        let to = dst.pixel().element;
        if let Some(step) = dedicated::step(self, dst.pixel()) {
            return step.run(self.a.source(), dst, stream);
        }
        let mut temporaries = Temporaries::new(stream);
        let Some(images) = Images::new([Some(self.a), self.b], self.mask, &dst, dst.pixel().layout, &mut temporaries)?
        else {
            return Ok(());
        };
        if images.location() == Location::Device {
            let is_packed = gpu::packs(self.formula, &images) && self.stays_in(to);
            let work = if is_packed { to } else { self.working_type(to) };
            return gpu::compute(&images, work, self.terms(work), stream);
        }
        self.run_on_cpu(&images, to, stream)
    }

    fn run_on_cpu(&self, images: &Images, to: ElementType, stream: Stream) -> Result<()> {
        let (formula, stays) = (self.formula, self.stays_in(to));
        let own = fused::in_own_type(formula, to).filter(|_| stays);
        let work = if own.is_some() || stays && formula == Formula::Copy { to } else { self.working_type(to) };
        let (terms, working) = (self.terms(work), Types { operands: [work; 2], result: work });
        let operands = [0, 1].map(|i| images.inputs[i].map_or(work, |side| side.element));
        let fused = |result| Some((fused::between(formula, work, operands, result)?, Types { operands, result }));
        let (function, types) = match (formula, work) {
            (Formula::Copy, _) => return walk(images, working, None, stream),
            (Formula::Power, ElementType::F32) => {
                // SAFETY: the walk lends a stretch of the working type.
                return walk(
                    images,
                    working,
                    Some(&|stretch| unsafe { formula::narrow_power(stretch, terms) }),
                    stream,
                );
            }
            (Formula::Less | Formula::LessOrEqual | Formula::Equal | Formula::NotEqual, _) => {
                (formula::in_working_type(work), Types { result: ElementType::U8, ..working })
            }
            _ => (own.map(|own| (own, working)).or_else(|| fused(to)).or_else(|| fused(work)))
                .unwrap_or((formula::in_working_type(work), working)),
        };
        // SAFETY: the walk lends whole blocks of those types.
        walk(images, types, Some(&|stretch: Stretch| unsafe { stretch.run(|rows| function(rows, terms)) }), stream)
    }

    fn terms(&self, work: ElementType) -> FormulaTerms {
        FormulaTerms::new(self.formula, self.options, self.numbers, work)
    }

    fn operands(&self) -> impl Iterator<Item = &Term<'a>> {
        std::iter::once(&self.a).chain(&self.b)
    }

    fn image_types(&self) -> impl Iterator<Item = ElementType> {
        self.operands().filter_map(Term::image).map(|image| image.pixel().element)
    }

    /// Whether all numbers and constants are values of that type. Any number is near enough to a float.
    fn numbers_fit(&self, element: ElementType) -> bool {
        self.numbers.iter().all(|number| holds(element, *number)) && self.operands().all(|term| term.fits(element))
    }

    fn stays_in(&self, element: ElementType) -> bool {
        self.image_types().all(|own| own == element) && self.numbers_fit(element)
    }

    /// `i32` where that is exact and either needed or cheaper, `f64` beside an `f64`, and otherwise `f32`.
    fn working_type(&self, to: ElementType) -> ElementType {
        use Formula::*;
        let types = || self.image_types().chain([to]);
        let has_words = types().any(|element| element == ElementType::I32);
        let suits_integers = match self.formula {
            Sqrt | Exp | Ln | Power => false,
            Quotient => has_words && self.options & TRUNCATES != 0 && self.numbers[0] == 1.0,
            WholePower => has_words && self.options & INVERTS == 0,
            // Two products of the least `i32` would overflow an `i64`.
            Scaled | Weighted | Product => has_words && self.numbers[0] != f64::from(i32::MIN),
            _ => true,
        };
        let compares = matches!(self.formula, Less | LessOrEqual | Equal | NotEqual | Select);
        if suits_integers && types().all(ElementType::is_integer) && self.numbers_fit(ElementType::I32) {
            ElementType::I32
        } else if types().any(|element| element == ElementType::F64) || compares && has_words {
            ElementType::F64
        } else {
            ElementType::F32
        }
    }
}
