//! A pipeline's passes, and the images between them.

use std::marker::PhantomData;

use super::AnyPipeline;
use super::untyped::{Action, Pass, Shape};
use crate::loops::common_location;
use crate::loops::map::{self, Args, Input, Step};
use crate::ops::Source;
use crate::{C1, Element, Error, Image, Layout, Location, Memory, Plane, Result, Size, Stream, View, ViewMut};

/// Passes of different element types share a buffer, whose step must suit each.
const WIDEST_ELEMENT: usize = 8;

/// An [`ImagePipeline`](super::ImagePipeline) that is ready to run.
///
/// Its runs share its buffers, so on the GPU they must be in one stream, or ordered by events. Dropping it
/// waits for the GPU work that may still use them.
pub struct PipelinePlan<'a, T, L, S = T, K = L> {
    plan: AnyPlan<'a>,
    types: PhantomData<(T, L, S, K)>,
}

impl<'a, T: Element, L: Layout, S: Element, K: Layout> PipelinePlan<'a, T, L, S, K> {
    pub(super) fn new(plan: AnyPlan<'a>) -> Self {
        Self { plan, types: PhantomData }
    }

    /// How many passes over an image a run makes.
    pub fn passes(&self) -> usize {
        self.plan.passes.len()
    }

    /// Runs the steps. With [`InPlace`](crate::ops::InPlace), the source and the result must have one size,
    /// in pixels and in bytes.
    pub fn run(&mut self, src: impl Source<S, K>, dst: ViewMut<'_, T, L>, stream: Stream) -> Result<()> {
        let src = match src.to_input() {
            Input::Image(plane) => plane,
            _ => dst.plane,
        };
        self.plan.run_planes(src, dst.plane, stream)
    }
}

/// The plan of an [`AnyPipeline`].
pub struct AnyPlan<'a> {
    input: Shape,
    /// There is at least one.
    passes: Vec<Pass<'a>>,
    /// Passes write to these in turn.
    buffers: Vec<Image<u8, C1>>,
    location: Location,
}

fn copying<'a>(shape: Shape) -> Pass<'a> {
    let step = Step { map: shape.copy, operands: Vec::new(), args: Args::default() };
    Pass { action: Action::Pointwise(vec![step]), output: shape }
}

impl<'a> AnyPlan<'a> {
    pub(super) fn new(pipeline: &AnyPipeline<'a>, memory: Memory) -> Result<Self> {
        let (input, location, mut passes) = (pipeline.input, memory.location(), Vec::<Pass<'a>>::new());
        for shape in pipeline.steps.iter().map(|step| &step.output).chain([&input]) {
            if shape.size.is_empty() {
                return Err(Error::Empty);
            }
            if shape.row_bytes().max(shape.size.height) > Plane::LIMIT {
                return Err(Error::TooLarge);
            }
        }
        for step in &pipeline.steps {
            step.check_operands(location)?;
            match (passes.last_mut(), &step.action) {
                (Some(Pass { action: Action::Pointwise(run), output }), Action::Pointwise(more))
                    if map::fuse(run.iter().chain(more), location) =>
                {
                    run.extend_from_slice(more);
                    *output = step.output;
                }
                _ => passes.push(step.clone()),
            }
        }
        if passes.is_empty() {
            passes.push(copying(input));
        }
        // A lone filter needs a buffer only to run in place, but a run must not allocate.
        let may_detour = matches!(passes[..], [Pass { action: Action::Whole(_), output }] if output.size == input.size);
        let buffered = &passes[..passes.len() - 1 + usize::from(may_detour)];
        let buffer = |first: usize| {
            let sizes =
                buffered[first..].iter().step_by(2).map(|pass| (pass.output.row_bytes(), pass.output.size.height));
            let (width, height) = sizes.fold((0, 0), |most, size| (size.0.max(most.0), size.1.max(most.1)));
            Image::new(Size::new(width.next_multiple_of(WIDEST_ELEMENT), height), memory)
        };
        let buffers = (0..buffered.len().min(2)).map(buffer).collect::<Result<_>>()?;
        Ok(Self { input, passes, buffers, location })
    }

    /// Runs the steps on rows of bytes, of [`AnyPipeline::byte_sizes`]. They must be aligned for their elements.
    pub fn run(&mut self, src: View<'_, u8, C1>, dst: ViewMut<'_, u8, C1>, stream: Stream) -> Result<()> {
        self.run_planes(src.plane, dst.plane, stream)
    }

    fn run_planes(&mut self, src: Plane, dst: Plane, stream: Stream) -> Result<()> {
        let (last, earlier) = self.passes.split_last().expect("a plan has a pass");
        for (plane, shape) in [(src, &self.input), (dst, &last.output)] {
            shape.check(&plane)?;
            Plane::new(plane.data, plane.step, shape.size, shape.pixel, Some(plane.location))?;
        }
        common_location(self.location, [src.location, dst.location])?;
        // The plan's own buffer serves a filter that runs in place. For any other overlap, the loops make a copy.
        let in_place =
            (src.data, src.step, src.row_bytes, src.height) == (dst.data, dst.step, dst.row_bytes, dst.height);
        let detour =
            (in_place && earlier.is_empty() && matches!(last.action, Action::Whole(_))).then(|| copying(last.output));
        let (last, earlier) = detour.as_ref().map_or((last, earlier), |copy| (copy, &self.passes));
        let mut from = src;
        for (index, pass) in earlier.iter().enumerate() {
            let buffer = self.buffers[index % 2].view_mut().plane;
            let to = Plane { row_bytes: pass.output.row_bytes(), height: pass.output.size.height, ..buffer };
            pass.run(std::mem::replace(&mut from, to), to, stream)?;
        }
        last.run(from, dst, stream)
    }
}

impl Pass<'_> {
    /// For a single step, whose operands have its output's format.
    fn check_operands(&self, location: Location) -> Result<()> {
        let Action::Pointwise(steps) = &self.action else { return Ok(()) };
        for operand in steps.iter().flat_map(|step| &step.operands) {
            if let Input::Image(plane) = operand {
                self.output.check(plane)?;
            }
            common_location(location, operand.memory().map(|plane| plane.location))?;
        }
        Ok(())
    }

    fn run(&self, src: Plane, dst: Plane, stream: Stream) -> Result<()> {
        match &self.action {
            Action::Pointwise(steps) => map::run_steps(steps, src, dst, self.output.written, stream),
            Action::Whole(operation) => operation(src, dst, stream),
        }
    }
}
