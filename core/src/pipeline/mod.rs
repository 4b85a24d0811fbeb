//! Operations that are chained once and run many times.

mod plan;
mod pointwise;
mod spatial;
mod untyped;

use std::marker::PhantomData;
use std::sync::Arc;

pub use plan::{AnyPlan, PipelinePlan};
pub use pointwise::ConvertStep;
pub use untyped::AnyPipeline;
use untyped::{Action, Shape};

use crate::{Element, Layout, Memory, Result, Size, Stream, View, ViewMut};

/// A chain of operations that gives elements `T` in layout `L`, from a source of `S` in layout `K`.
///
/// Its results are those of the same [`ops`](crate::ops) called one by one. A run of pointwise
/// steps is one pass over memory. `'a` covers the images and taps that steps borrow.
///
/// ```
/// use oxpp_core::{C1, Image, ImagePipeline, Memory, Size, Stream, View};
///
/// let (size, memory) = (Size::new(3, 1), Memory::preferred());
/// let (mut src, mut dst) = (Image::<f32, C1>::new(size, memory)?, Image::new(size, memory)?);
/// src.view_mut().copy_from(View::from_slice(&[-1.5, 2.0, 300.0], size)?, Stream::DEFAULT)?;
///
/// let pipeline = ImagePipeline::<f32, C1>::new(size);
/// let mut plan = pipeline.square().square_root().mul_c([2.0]).convert::<u8>().plan(memory)?;
/// plan.run(src.view(), dst.view_mut(), Stream::DEFAULT)?;
/// assert_eq!(dst.view().to_vec(Stream::DEFAULT)?, [3, 4, 255]);
/// # Ok::<(), oxpp_core::Error>(())
/// ```
///
/// An operation that the element type lacks does not compile:
///
/// ```compile_fail,E0277
/// # use oxpp_core::{C1, ImagePipeline, Size};
/// ImagePipeline::<f32, C1>::new(Size::new(8, 8)).xor_c([1.0]);
/// ```
///
/// Nor does a scale factor for floats:
///
/// ```compile_fail,E0308
/// # use oxpp_core::{C1, ImagePipeline, Size};
/// ImagePipeline::<f32, C1>::new(Size::new(8, 8)).square_scaled(4);
/// ```
///
/// Nor does freeing an image that a step reads:
///
/// ```compile_fail,E0505
/// # use oxpp_core::{C1, Image, ImagePipeline, Memory, Size, Stream, ops::InPlace};
/// # let size = Size::new(8, 8);
/// # let mut image = Image::<u8, C1>::new(size, Memory::Host)?;
/// let background = Image::<u8, C1>::new(size, Memory::Host)?;
/// let mut plan = ImagePipeline::new(size).sub(background.view()).plan(Memory::Host)?;
/// drop(background);
/// plan.run(InPlace, image.view_mut(), Stream::DEFAULT)?;
/// # Ok::<(), oxpp_core::Error>(())
/// ```
#[derive(Clone)]
#[must_use = "a pipeline does nothing until it is planned and run"]
pub struct ImagePipeline<'a, T, L, S = T, K = L> {
    steps: AnyPipeline<'a>,
    types: PhantomData<(T, L, S, K)>,
}

impl<T: Element, L: Layout> ImagePipeline<'_, T, L> {
    /// No steps yet, for sources of this size. As it is, it copies.
    pub fn new(size: Size) -> Self {
        Self { steps: AnyPipeline::new(Shape::of::<T, L>(size)), types: PhantomData }
    }
}

impl<'a, T: Element, L: Layout, S: Element, K: Layout> ImagePipeline<'a, T, L, S, K> {
    /// The size of the last step's output.
    pub fn size(&self) -> Size {
        self.steps.output_size()
    }

    /// Makes a step of any operation, with an output of `size`. Its source and destination never overlap.
    pub fn then<D: Element, M: Layout>(
        self,
        size: Size,
        operation: impl Fn(View<'_, T, L>, ViewMut<'_, D, M>, Stream) -> Result<()> + Send + Sync + 'a,
    ) -> ImagePipeline<'a, D, M, S, K> {
        self.with(
            size,
            Action::Whole(Arc::new(move |src, dst, stream| operation(View::of(src), ViewMut::of(dst), stream))),
        )
    }

    /// Checks the steps, and allocates the images between them in `memory`, which is where the plan will run.
    pub fn plan(&self, memory: Memory) -> Result<PipelinePlan<'a, T, L, S, K>> {
        self.steps.plan(memory).map(PipelinePlan::new)
    }

    fn with<D: Element, M: Layout>(mut self, size: Size, action: Action<'a>) -> ImagePipeline<'a, D, M, S, K> {
        self.steps.push(action, Shape::of::<D, M>(size));
        ImagePipeline { steps: self.steps, types: PhantomData }
    }
}

impl<'a, T, L, S, K> From<ImagePipeline<'a, T, L, S, K>> for AnyPipeline<'a> {
    fn from(pipeline: ImagePipeline<'a, T, L, S, K>) -> Self {
        pipeline.steps
    }
}
