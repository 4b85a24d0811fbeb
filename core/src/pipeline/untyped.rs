//! A pipeline's steps without their types, so that planning and running are compiled once.

use std::alloc;
use std::any::TypeId;
use std::sync::Arc;

use super::AnyPlan;
use crate::loops::map::{Map, Step, Written};
use crate::ops::Move;
use crate::{Element, Error, Layout, Memory, Plane, Result, Size, Stream};

/// The size and format of an image between steps.
#[derive(Clone, Copy)]
pub(super) struct Shape {
    pub size: Size,
    pub pixel: alloc::Layout,
    pub written: Written,
    /// The operation that copies its elements.
    pub copy: &'static Map,
    types: TypeId,
}

impl Shape {
    pub fn of<T: Element, L: Layout>(size: Size) -> Self {
        Self {
            size,
            pixel: alloc::Layout::array::<T>(L::CHANNELS).expect("a pixel is a few bytes"),
            written: Written::of::<L>(),
            copy: <T::Bits as Move>::MAP,
            types: TypeId::of::<(T, L)>(),
        }
    }

    pub fn row_bytes(&self) -> usize {
        self.size.width.saturating_mul(self.pixel.size())
    }

    /// Refuses a plane of another size.
    pub fn check(&self, plane: &Plane) -> Result<()> {
        let fits = (plane.row_bytes, plane.height) == (self.row_bytes(), self.size.height);
        if fits { Ok(()) } else { Err(Error::SizeMismatch(self.size, plane.size(self.pixel.size()))) }
    }
}

/// An operation on whole images, whose planes have the shapes that it was given for.
pub(super) type Operation<'a> = Arc<dyn Fn(Plane, Plane, Stream) -> Result<()> + Send + Sync + 'a>;

#[derive(Clone)]
pub(super) enum Action<'a> {
    /// Steps that are done in one pass. There is at least one.
    Pointwise(Vec<Step>),
    Whole(Operation<'a>),
}

/// One pass over an image.
#[derive(Clone)]
pub(super) struct Pass<'a> {
    pub action: Action<'a>,
    pub output: Shape,
}

/// An [`ImagePipeline`](super::ImagePipeline) whose types are known only at run time. Make one with `into`.
#[derive(Clone)]
pub struct AnyPipeline<'a> {
    pub(super) input: Shape,
    /// Each step as a pass of its own. A plan joins them.
    pub(super) steps: Vec<Pass<'a>>,
}

impl<'a> AnyPipeline<'a> {
    pub(super) fn new(input: Shape) -> Self {
        Self { input, steps: Vec::new() }
    }

    pub(super) fn push(&mut self, action: Action<'a>, output: Shape) {
        self.steps.push(Pass { action, output });
    }

    fn output(&self) -> &Shape {
        self.steps.last().map_or(&self.input, |step| &step.output)
    }

    /// The size of the last step's output.
    pub fn output_size(&self) -> Size {
        self.output().size
    }

    /// The source and the destination, in bytes across and rows down.
    pub fn byte_sizes(&self) -> [Size; 2] {
        [&self.input, self.output()].map(|shape| Size::new(shape.row_bytes(), shape.size.height))
    }

    /// Adds the steps of `next`, which must start with the size, element type and layout that these end with.
    pub fn append(&mut self, next: Self) -> Result<()> {
        if next.input.size != self.output().size {
            return Err(Error::SizeMismatch(self.output().size, next.input.size));
        }
        if next.input.types != self.output().types {
            return Err(Error::Setting { name: "an appended pipeline's source", rule: "of the last step's format" });
        }
        self.steps.extend(next.steps);
        Ok(())
    }

    /// As [`ImagePipeline::plan`](super::ImagePipeline::plan).
    pub fn plan(&self, memory: Memory) -> Result<AnyPlan<'a>> {
        AnyPlan::new(self, memory)
    }
}
