//! Operations on elements that can run alone, or one after another in one pass.

use std::marker::PhantomData;

use oxpp_base::{AnySource, AnyView, AnyViewMut, Error, Location, PixelType, Result, Size, Stream, common_location};

use super::{INPUTS, Input, InputKind, MapCall, MapOperation, Written, fused};

/// An operation on elements, with everything but its first input and its output.
#[derive(Clone, Copy)]
pub struct Step<'a> {
    pub(super) map: MapOperation,
    operands: [InputKind; INPUTS - 1],
    input: PixelType,
    output: PixelType,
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

    /// Runs it alone.
    pub fn run(&self, src: AnySource<'_>, dst: AnyViewMut<'_>, stream: Stream) -> Result<()> {
        let dst = dst.of_type(self.output)?;
        let src = if let AnySource::Image(image) = src { image } else { dst.as_view() };
        self.run_after(&mut [], src.of_type(self.input)?, InputKind::Image(dst.plane()), &dst, stream)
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

    /// Whether one pass can take all these steps.
    pub fn fuse<'s>(steps: impl Iterator<Item = &'s Self> + Clone, location: Location) -> bool
    where
        'a: 's,
    {
        location == Location::Host || fused::takes(steps)
    }

    /// Takes `src` through one step, or several that [`fuse`](Self::fuse) and whose types follow on.
    pub fn run_all(steps: &[Self], src: AnyView<'_>, dst: AnyViewMut<'_>, stream: Stream) -> Result<()> {
        let (last, earlier) = steps.split_last().expect("a pass has a step");
        assert!(steps.windows(2).all(|pair| pair[0].map.kernel.outputs[0] == pair[1].map.kernel.inputs[0]));
        assert!(earlier.is_empty() || Self::fuse(steps.iter(), dst.location()));
        let (src, dst) = (src.of_type(steps[0].input)?, dst.of_type(last.output)?);
        let own_input = if earlier.is_empty() { InputKind::Image(src.plane()) } else { InputKind::Output };
        last.run_after(&mut earlier.to_vec(), src, own_input, &dst, stream)
    }

    #[inline]
    fn run_after(
        &self,
        earlier: &mut [Self],
        src: AnyView<'_>,
        in_place: InputKind,
        dst: &AnyViewMut<'_>,
        stream: Stream,
    ) -> Result<()> {
        let mut inputs = [InputKind::Image(src.plane()); INPUTS];
        for (input, operand) in inputs[1..].iter_mut().zip(self.operands()) {
            *input = if matches!(operand, InputKind::Output) { in_place } else { *operand };
        }
        let inputs = &mut inputs[..=self.operands().len()];
        MapCall { earlier, map: self.map, inputs, outputs: &mut [dst.plane()], written: Written::of(dst) }.run(stream)
    }
}
