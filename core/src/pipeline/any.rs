//! A pipeline whose types are known only at run time. The typed one, and C's, are built on it.

use oxpp_base::{AnyView, AnyViewMut, ElementType, Error, Memory, PixelType, Result, Size, Stream};
use oxpp_loops::map::Step;
use oxpp_pointwise::convert_step;

use super::plan::{Action, AnyPlan, Pass, Shape};

/// An [`ImagePipeline`](super::ImagePipeline) whose types are known only at run time.
///
/// A step that is refused leaves it as it was.
///
/// ```
/// use oxpp_core::{AnyPipeline, AnyView, C1, ElementType, Memory, PixelType, Size, Stream, View, ViewMut, ops};
///
/// let mut pipeline = AnyPipeline::new(Size::new(2, 1), PixelType::of::<i16, C1>());
/// pipeline.step(ops::abs_step(pipeline.output_pixel())?)?;
/// pipeline.convert(ElementType::U8)?;
///
/// let mut bytes = [0; 2];
/// let (src, dst) = (View::<i16, C1>::from_row(&[-7, 300])?, ViewMut::<u8, C1>::from_row(&mut bytes)?);
/// pipeline.plan(Memory::Host)?.run(AnyView::from(src).into(), dst.into(), Stream::DEFAULT)?;
/// assert_eq!(bytes, [7, 255]);
/// # Ok::<(), oxpp_core::Error>(())
/// ```
#[derive(Clone)]
pub struct AnyPipeline<'a> {
    input: Shape,
    /// Each step as a pass of its own. A plan joins them.
    steps: Vec<Pass<'a>>,
}

impl<'a> AnyPipeline<'a> {
    /// No steps yet, for sources of this size and type. As it is, it copies.
    pub fn new(size: Size, pixel: PixelType) -> Self {
        Self { input: Shape { size, pixel }, steps: Vec::new() }
    }

    fn output(&self) -> Shape {
        self.steps.last().map_or(self.input, |step| step.output)
    }

    /// The source's size.
    pub fn input_size(&self) -> Size {
        self.input.size
    }

    /// The source's type.
    pub fn input_pixel(&self) -> PixelType {
        self.input.pixel
    }

    /// The size of the last step's output.
    pub fn output_size(&self) -> Size {
        self.output().size
    }

    /// The type of the last step's output.
    pub fn output_pixel(&self) -> PixelType {
        self.output().pixel
    }

    fn follows(&self, given: PixelType) -> Result<()> {
        let wanted = self.output_pixel();
        if given == wanted { Ok(()) } else { Err(Error::TypeMismatch { given, wanted }) }
    }

    /// Adds a pointwise step, such as [`abs_step`](crate::ops::abs_step) gives. It must take the last step's type.
    pub fn step(&mut self, step: Step<'a>) -> Result<()> {
        let ([input, pixel], size) = (step.types(), self.output_size());
        self.follows(input)?;
        self.steps.push(Pass { action: Action::Pointwise(vec![step]), output: Shape { size, pixel } });
        Ok(())
    }

    /// Adds [`ops::convert`](crate::ops::convert), unless the type is already `to`. Between `f16` and an integer type it
    /// goes through `f32`, and still rounds only once.
    pub fn convert(&mut self, to: ElementType) -> Result<()> {
        let (from, step) = (self.output_pixel(), |from, to| convert_step(from, to, Default::default()));
        let floats = from.with_element(ElementType::F32);
        match [from.element, to] {
            [from, to] if from == to => Ok(()),
            [ElementType::F16, other] | [other, ElementType::F16] if other.is_integer() => {
                [step(from, floats.element)?, step(floats, to)?].into_iter().try_for_each(|step| self.step(step))
            }
            _ => self.step(step(from, to)?),
        }
    }

    /// Makes a step of any operation, with an output of this size and type. Its source and destination never overlap.
    pub fn then(
        &mut self,
        size: Size,
        pixel: PixelType,
        operation: impl Fn(AnyView<'_>, AnyViewMut<'_>, Stream) -> Result<()> + Send + Sync + 'a,
    ) {
        self.steps.push(Pass { action: Action::Whole(std::sync::Arc::new(operation)), output: Shape { size, pixel } });
    }

    /// Adds the steps of `next`, which must start with the size and type that these end with.
    pub fn append(&mut self, next: Self) -> Result<()> {
        if next.input.size != self.output_size() {
            return Err(Error::SizeMismatch(self.output_size(), next.input.size));
        }
        self.follows(next.input.pixel).map(|()| self.steps.extend(next.steps))
    }

    /// As [`ImagePipeline::plan`](super::ImagePipeline::plan).
    pub fn plan(&self, memory: Memory) -> Result<AnyPlan<'a>> {
        AnyPlan::new(self.input, &self.steps, memory)
    }
}
