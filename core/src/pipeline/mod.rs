//! Operations that are chained once and run many times.

mod any;
mod plan;
mod pointwise;
mod spatial;

use std::marker::PhantomData;

use oxpp_base::{Element, Error, Layout, Memory, PixelType, Result, Size, Source, Stream, View, ViewMut};

pub use self::any::AnyPipeline;
pub use self::plan::AnyPlan;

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
    /// Why the first step that was refused was. Planning reports it, so that steps can be chained.
    refusal: Option<Error>,
    types: PhantomData<(T, L, S, K)>,
}

impl<T: Element, L: Layout> ImagePipeline<'_, T, L> {
    /// No steps yet, for sources of this size. As it is, it copies.
    pub fn new(size: Size) -> Self {
        Self { steps: AnyPipeline::new(size, PixelType::of::<T, L>()), refusal: None, types: PhantomData }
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
        self.with(|steps| {
            steps.then(size, PixelType::of::<D, M>(), move |src, dst, stream| {
                operation(src.typed()?, dst.typed()?, stream)
            });
            Ok(())
        })
    }

    /// Checks the steps, and allocates the images between them in `memory`, which is where the plan will run.
    ///
    /// # Errors
    /// That of the first step whose settings are refused, [`Error::SizeMismatch`] or [`Error::MixedMemory`] for a second
    /// operand, and [`Error::Empty`] if an image has no pixels.
    pub fn plan(&self, memory: Memory) -> Result<PipelinePlan<'a, T, L, S, K>> {
        Ok(PipelinePlan { plan: self.clone().into_any()?.plan(memory)?, types: PhantomData })
    }

    /// The same steps without their types.
    ///
    /// # Errors
    /// That of the first step whose settings are refused.
    pub fn into_any(self) -> Result<AnyPipeline<'a>> {
        self.refusal.map_or(Ok(self.steps), Err)
    }

    /// `add` must end the steps with a `D` in layout `M`.
    fn with<D, M>(mut self, add: impl FnOnce(&mut AnyPipeline<'a>) -> Result<()>) -> ImagePipeline<'a, D, M, S, K> {
        let refusal = self.refusal.or_else(|| add(&mut self.steps).err());
        ImagePipeline { steps: self.steps, refusal, types: PhantomData }
    }
}

/// An [`ImagePipeline`] that is ready to run.
///
/// Its runs share its buffers, so on the GPU they must be in one stream, or ordered by events. Dropping it
/// waits for the GPU work that may still use them.
pub struct PipelinePlan<'a, T, L, S = T, K = L> {
    plan: AnyPlan<'a>,
    types: PhantomData<(T, L, S, K)>,
}

impl<T: Element, L: Layout, S: Element, K: Layout> PipelinePlan<'_, T, L, S, K> {
    /// How many passes over an image a run makes.
    pub fn passes(&self) -> usize {
        self.plan.passes()
    }

    /// Runs the steps. With [`InPlace`](crate::ops::InPlace), the source and the result must have one size,
    /// in pixels and in bytes.
    ///
    /// # Errors
    /// [`Error::SizeMismatch`] if an image is not of the planned size, and those of the steps.
    pub fn run(&mut self, src: impl Source<S, K>, dst: ViewMut<'_, T, L>, stream: Stream) -> Result<()> {
        self.plan.run(src.to_any(), dst.into(), stream)
    }
}
