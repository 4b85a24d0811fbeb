//! Gradients, edges and corners.


use super::{Aperture, Images, Window, require, window_operation};
use crate::loops::hysteresis::Hysteresis;
use crate::loops::window::{Call, Filter, Plan, filter, gradient, kernel};
use crate::ops::Bordered;
use oxpp_base::{C1, C3, Element, Error, Layout, Location, Plane, Result, Scratch, Size, Stream, Temporaries, ViewMut};

/// A gradient's operator. Y grows with the rows below. As in NPP, X grows with the columns to the left,
/// except for Scharr's, whose X grows with those to the right.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GradientOperator {
    /// Weights of 1, 1 and 1.
    Prewitt,
    /// Binomial weights.
    Sobel(Aperture),
    /// Weights of 3, 10 and 3.
    Scharr,
}

/// How a gradient's magnitude is measured.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GradientNorm {
    /// The larger of the components' magnitudes.
    Largest = 0,
    /// The sum of their magnitudes.
    Sum = 1,
    /// Its length.
    Length = 2,
}

/// The layouts that have a gradient. Of three channels, the one with the longest gives it.
pub trait GradientLayout: Layout {}
impl GradientLayout for C1 {}
impl GradientLayout for C3 {}

impl GradientOperator {
    /// `margin` is the gradients that a detector needs on each side of its own.
    fn call(self, images: &Images, margin: usize, norm: GradientNorm) -> Result<Call> {
        let (side, [outer, middle, sign]) = match self {
            Self::Prewitt => (3, [1.0, 1.0, -1.0]),
            Self::Sobel(side) => (side as usize, [1.0, 2.0, -1.0]),
            Self::Scharr => (3, [3.0, 10.0, 1.0]),
        };
        let mut call = images.call(Window::centred(Size::new(side + 2 * margin, side + 2 * margin))?);
        (call.x.centre, call.y.centre) = (side / 2, side / 2);
        (call.settings.values, call.settings.mode) = ([outer, middle, sign, 0.0], norm as u32);
        Ok(call)
    }
}

macro_rules! both_sides {
    ($name:ident $(<$type:tt>)?) => {
        Plan::Gradient { kernels: [kernel!($name<$($type,)? 3>), kernel!($name<$($type,)? 5>)], crowded: None }
    };
}

window_operation! {
    /// The element types whose gradients have type `D`.
    Gradient<D> {
        u8, i16: both_sides!(Gradient<u8>), gradient::vectors::<u8, i16>;
        u16, f32: both_sides!(Gradient<u16>), gradient::vectors::<u16, f32>;
        i16, f32: both_sides!(Gradient<i16>), gradient::vectors::<i16, f32>;
        f32, f32: both_sides!(Gradient<f32>), gradient::vectors::<f32, f32>;
    }
}

/// The outputs of [`gradient_vectors`] that are wanted. They have one size.
#[derive(Debug, Default)]
pub struct GradientVectors<'a, D> {
    /// The component along rows.
    pub x: Option<ViewMut<'a, D, C1>>,
    /// The component along columns.
    pub y: Option<ViewMut<'a, D, C1>>,
    /// An integer one is truncated.
    pub magnitude: Option<ViewMut<'a, D, C1>>,
    /// `atan2(y, x)`, within 4e-7.
    pub angle: Option<ViewMut<'a, f32, C1>>,
}

/// Each pixel's gradient.
pub fn gradient_vectors<S: Gradient<D>, D: Element, L: GradientLayout>(
    src: Bordered<'_, S, L>,
    dst: GradientVectors<'_, D>,
    operator: GradientOperator,
    norm: GradientNorm,
    stream: Stream,
) -> Result<()> {
    fn sized<D: Element>(view: Option<ViewMut<'_, D, C1>>) -> Option<(Plane, Size)> {
        view.map(|view| (view.plane, view.as_view().size()))
    }
    let outputs = [sized(dst.x), sized(dst.y), sized(dst.magnitude), sized(dst.angle)];
    let Some(&(first, size)) = outputs.iter().flatten().next() else { return Ok(()) };
    if let Some(&(_, other)) = outputs.iter().flatten().find(|output| output.1 != size) {
        return Err(Error::SizeMismatch(size, other));
    }
    let mut call = operator.call(&Images::with_plane(src, first, size), 0, norm)?;
    call.vectors = outputs.map(|output| output.map(|(plane, _)| plane));
    // SAFETY: the views vouch for the images, and the trait for their types.
    unsafe { S::FILTER.run(&call, stream) }
}

/// The settings of [`canny`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Canny {
    /// The gradients' operator.
    pub operator: GradientOperator,
    /// How their magnitudes are measured. They are truncated.
    pub norm: GradientNorm,
    /// The least magnitude of an edge's pixels.
    pub low: u16,
    /// The magnitude that one of them must reach. It is not below `low`.
    pub high: u16,
}

/// The [`Scratch`] memory with which [`canny`] allocates nothing, on either device.
pub fn canny_scratch_bytes(size: Size) -> usize {
    Hysteresis::bytes(size, Location::Device).saturating_add(Scratch::ALIGNMENT)
}

/// Canny's detector. A candidate's magnitude is above zero, at least `low`, and at least that of both neighbours along
/// its gradient. Those that reach one of at least `high` through others in the region, 8-connected, get 255, and all
/// other pixels 0.
pub fn canny<L: GradientLayout>(
    src: Bordered<'_, u8, L>,
    dst: ViewMut<'_, u8, C1>,
    settings: Canny,
    scratch: Scratch<'_>,
    stream: Stream,
) -> Result<()> {
    fn run(images: &Images, settings: Canny, mut scratch: Scratch<'_>, stream: Stream) -> Result<()> {
        let Canny { operator, norm, low, high } = settings;
        require(low <= high, "the low threshold", "at most the high one")?;
        let mut call = operator.call(images, 1, norm)?;
        let Some(location) = call.checked_location()? else { return Ok(()) };
        let (mut temporaries, bytes) = (Temporaries::new(stream), Hysteresis::bytes(call.size, location));
        let edges = Hysteresis::at(scratch.take_or_allocate(bytes, &call.dst, &mut temporaries)?, call.size, location)?;
        call.vectors = [Some(edges.marks), Some(edges.parents), None, None];
        // The choice of a diagonal takes X to grow to the left, whatever the operator.
        (call.settings.bias, call.settings.values[2], call.settings.values[3]) =
            (low.max(1).into(), -1.0, high.max(1).into());
        // SAFETY: the views vouch for the images, and the detector fills the working memory.
        unsafe { CANNY.run(&call, stream).and_then(|()| edges.finish(call.dst, stream)) }
    }
    run(&Images::new(src, dst), settings, scratch, stream)
}

const CANNY: &Filter = filter!(
    Plan::Gradient {
        kernels: [kernel!(Canny<3, TILE_THREADS>), kernel!(Canny<5, TILE_THREADS>)],
        crowded: Some([kernel!(Canny<3, CROWDED_TILE_THREADS>), kernel!(Canny<5, CROWDED_TILE_THREADS>)]),
    },
    gradient::canny
);

/// The settings of [`harris`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Harris {
    /// The gradients' operator.
    pub operator: GradientOperator,
    /// The window over which their products are summed.
    pub window: Aperture,
    /// The weight of the trace's square.
    pub k: f32,
    /// Multiplies the response.
    pub scale: f32,
}

/// Harris's corner response, `(XX * YY - XY^2 - k * (XX + YY)^2) * scale`, of sums of the gradients' products.
pub fn harris(src: Bordered<'_, u8, C1>, dst: ViewMut<'_, f32, C1>, settings: Harris, stream: Stream) -> Result<()> {
    require(!settings.k.is_nan() && !settings.scale.is_nan(), "k and the scale", "numbers")?;
    let mut call =
        settings.operator.call(&Images::new(src, dst), settings.window as usize / 2, GradientNorm::Length)?;
    (call.settings.values[3], call.settings.scale) = (settings.k, settings.scale.into());
    // SAFETY: the views vouch for the images.
    unsafe { filter!(both_sides!(Harris), gradient::harris).run(&call, stream) }
}
