//! A pipeline's passes, and the images between them.

use std::sync::Arc;

use oxpp_base::{
    AnySource, AnyView, AnyViewMut, C1, Error, Image, Location, Memory, PixelType, Plane, Rect, Result, Size, Stream,
    common_location,
};
use oxpp_loops::map::Step;
use oxpp_pointwise::copy_step;

/// Passes of different element types share a buffer, whose step must suit each.
const WIDEST_ELEMENT: usize = 8;

/// The size and type of an image between steps.
#[derive(Clone, Copy)]
pub struct Shape {
    pub size: Size,
    pub pixel: PixelType,
}

/// An operation on whole images.
pub type Operation<'a> = Arc<dyn Fn(AnyView<'_>, AnyViewMut<'_>, Stream) -> Result<()> + Send + Sync + 'a>;

#[derive(Clone)]
pub enum Action<'a> {
    /// Steps that are done in one pass. There is at least one.
    Pointwise(Vec<Step<'a>>),
    Whole(Operation<'a>),
}

/// One pass over an image.
#[derive(Clone)]
pub struct Pass<'a> {
    pub action: Action<'a>,
    pub output: Shape,
}

/// The plan of an [`AnyPipeline`](super::AnyPipeline).
pub struct AnyPlan<'a> {
    input: Shape,
    /// There is at least one.
    passes: Vec<Pass<'a>>,
    /// Passes write to these in turn.
    buffers: Vec<Image<u8, C1>>,
    location: Location,
}

impl Shape {
    fn bytes(&self) -> Size {
        Size::new(self.size.width.saturating_mul(self.pixel.bytes()), self.size.height)
    }

    fn check(&self, image: AnyView<'_>) -> Result<()> {
        let size = image.of_type(self.pixel)?.size();
        if size == self.size { Ok(()) } else { Err(Error::SizeMismatch(self.size, size)) }
    }

    /// The start of a buffer.
    fn within<'b>(&self, buffer: &'b mut Image<u8, C1>) -> Result<AnyViewMut<'b>> {
        AnyViewMut::from(buffer.view_mut()).roi(Rect { size: self.bytes(), ..Rect::default() })?.cast(self.pixel)
    }
}

impl Pass<'_> {
    fn run(&self, src: AnyView<'_>, dst: AnyViewMut<'_>, stream: Stream) -> Result<()> {
        match &self.action {
            Action::Pointwise(steps) => Step::run_all(steps, src, dst, stream),
            Action::Whole(operation) => operation(src, dst, stream),
        }
    }
}

impl<'a> AnyPlan<'a> {
    pub(super) fn new(input: Shape, steps: &[Pass<'a>], memory: Memory) -> Result<Self> {
        let (location, mut passes) = (memory.location(), Vec::<Pass<'a>>::new());
        for shape in steps.iter().map(|step| &step.output).chain([&input]) {
            if shape.size.is_empty() {
                return Err(Error::Empty);
            }
            if shape.bytes().width.max(shape.size.height) > Plane::LIMIT {
                return Err(Error::TooLarge);
            }
        }
        for step in steps {
            if let Action::Pointwise(own) = &step.action {
                own.iter().try_for_each(|own| own.check_operands(step.output.size, location))?;
            }
            match (passes.last_mut(), &step.action) {
                (Some(Pass { action: Action::Pointwise(run), output }), Action::Pointwise(more))
                    if Step::fuse(run.iter().chain(more), location) =>
                {
                    run.extend_from_slice(more);
                    *output = step.output;
                }
                _ => passes.push(step.clone()),
            }
        }
        if passes.is_empty() {
            passes.push(Pass { action: Action::Pointwise(vec![copy_step(input.pixel)?]), output: input });
        }
        // A lone filter needs a buffer only to run in place, but a run must not allocate.
        let may_detour =
            matches!(passes[..], [Pass { action: Action::Whole(_), output }] if output.bytes() == input.bytes());
        let buffered = &passes[..passes.len() - 1 + usize::from(may_detour)];
        let buffer = |first: usize| {
            let sizes = buffered[first..].iter().step_by(2).map(|pass| pass.output.bytes());
            let (width, height) = sizes.fold((0, 0), |most, size| (size.width.max(most.0), size.height.max(most.1)));
            Image::new(Size::new(width.next_multiple_of(WIDEST_ELEMENT), height), memory)
        };
        let buffers = (0..buffered.len().min(2)).map(buffer).collect::<Result<_>>()?;
        Ok(Self { input, passes, buffers, location })
    }

    /// How many passes over an image a run makes.
    pub fn passes(&self) -> usize {
        self.passes.len()
    }

    /// Runs the steps. In place, the source and the result must have one size, in pixels and in bytes.
    pub fn run(&mut self, src: AnySource<'_>, dst: AnyViewMut<'_>, stream: Stream) -> Result<()> {
        let (last, earlier) = self.passes.split_last().expect("a plan has a pass");
        let src = match src {
            AnySource::Image(image) => image,
            // SAFETY: `dst` borrows these rows until the run ends. A pass reads them before any writes them, or is a
            // loop that takes a source which shares bytes with its output.
            AnySource::InPlace => unsafe { AnyView::from_plane(dst.plane(), dst.pixel()) }.cast(self.input.pixel)?,
        };
        self.input.check(src).and_then(|()| last.output.check(dst.as_view()))?;
        common_location(self.location, [src.location(), dst.location()])?;
        // The plan's own buffer serves a filter that runs in place. For any other overlap, the loops make a copy.
        let place = |Plane { data, step, row_bytes, height, .. }| (data, step, row_bytes, height);
        let detours =
            earlier.is_empty() && matches!(last.action, Action::Whole(_)) && place(src.plane()) == place(dst.plane());
        let buffered = if detours { &self.passes } else { earlier };

        let (mut buffers, mut previous) = (self.buffers.iter_mut(), None::<Shape>);
        let (mut free, mut filled) = (buffers.next(), buffers.next());
        for pass in buffered {
            let from = previous.zip(filled.as_deref_mut()).map(|(shape, buffer)| shape.within(buffer)).transpose()?;
            let to = pass.output.within(free.as_deref_mut().expect("each buffered pass has a buffer"))?;
            pass.run(from.as_ref().map_or(src, AnyViewMut::as_view), to, stream)?;
            (free, filled, previous) = (filled, free, Some(pass.output));
        }
        let from = previous.zip(filled).map(|(shape, buffer)| shape.within(buffer)).transpose()?;
        let from = from.as_ref().map_or(src, AnyViewMut::as_view);
        if detours { copy_step(from.pixel())?.run(from.into(), dst, stream) } else { last.run(from, dst, stream) }
    }
}
