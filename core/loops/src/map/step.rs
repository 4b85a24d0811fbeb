//! Operations on elements that can run alone, or one after another in one pass.

use std::marker::PhantomData;

use oxpp_base::{Error, Location, PixelType, Result, Size, common_location};

use super::{INPUTS, Input, InputKind, MapOperation};

/// An operation on elements, with everything but its first input and its output.
#[derive(Clone, Copy)]
pub struct Step<'a> {
    pub(super) map: MapOperation,
    operands: [InputKind; INPUTS - 1],
    pub(super) input: PixelType,
    pub(super) output: PixelType,
    borrow: PhantomData<Input<'a>>,
}

impl<'a> Step<'a> {
    /// For an operation from and to `pixel`. An operand that is [`InPlace`](oxpp_base::InPlace) is the destination for a
    /// step that runs alone, and otherwise the step's own input.
    #[inline]
    pub fn new(map: MapOperation, pixel: PixelType, operands: &[Input<'a>]) -> Self {
        assert!(1 + operands.len() == map.kernel.inputs.len());
        let operands = std::array::from_fn(|i| operands.get(i).map_or(InputKind::Output, |operand| operand.kind));
        Self { map, operands, input: pixel, output: pixel, borrow: PhantomData }
    }

    /// For an operation that changes the element type.
    #[inline]
    pub fn giving(self, output: PixelType) -> Self {
        Self { output, ..self }
    }

    /// The types that it takes and gives.
    pub fn types(&self) -> [PixelType; 2] {
        [self.input, self.output]
    }

    pub(super) fn operands(&self) -> &[InputKind] {
        &self.operands[..self.map.kernel.inputs.len() - 1]
    }

    pub(super) fn operands_mut(&mut self) -> &mut [InputKind] {
        &mut self.operands[..self.map.kernel.inputs.len() - 1]
    }

    /// Refuses operands that are not of this size, or not at this location.
    pub fn check_operands(&self, size: Size, location: Location) -> Result<()> {
        for operand in self.operands() {
            if let InputKind::Image(plane) = operand
                && plane.size(self.input.bytes()) != size
            {
                return Err(Error::SizeMismatch(size, plane.size(self.input.bytes())));
            }
            common_location(location, operand.memory().map(|plane| plane.location))?;
        }
        Ok(())
    }
}
