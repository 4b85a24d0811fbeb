//! The layers of a Gaussian pyramid.


use super::{Images, Window, require, window_operation};
use crate::loops::separable::Weights;
use crate::loops::window::pyramid::layer;
use crate::loops::window::{Filter, Plan, kernel};
use crate::ops::Bordered;
use oxpp_base::{C1, Error, Layout, Result, Size, Stream, View, ViewMut};

/// How many times larger one layer is than the next, along each axis.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rate(f32);

impl Rate {
    /// As in NPP, it is above 1 and at most 10.
    pub fn new(rate: f32) -> Result<Self> {
        require(rate > 1.0 && rate <= 10.0, "the rate", "above 1 and at most 10").map(|()| Self(rate))
    }

    /// The size that NPP recommends for the layer below one of `size`.
    pub fn smaller(self, size: Size) -> Size {
        let side = |side: usize| ((side as f32 / self.0).ceil() as usize).min(side.saturating_sub(1)).max(1);
        Size::new(side(size.width), side(size.height))
    }

    /// The least and the greatest size that NPP recommends for the layer above.
    pub fn larger(self, size: Size) -> [Size; 2] {
        let stretched =
            |span: usize, side: usize| if span == 0 { 1 } else { ((span as f32 * self.0) as usize).max(side + 1) };
        [1, 0].map(|less| {
            let side = |side: usize| stretched(side.saturating_sub(less), side);
            Size::new(side(size.width), side(size.height))
        })
    }
}

/// The direction of a step in a pyramid.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Layer {
    /// The filtered source, sampled linearly at `x * rate`.
    Smaller(Rate),
    /// Source pixel `i` lies at output `i * rate`, and each output weighs those around it by the taps at their distances,
    /// scaled to the taps' sum. Taps are joined by lines, and spread out if they would not reach the next pixel.
    Larger(Rate),
}

macro_rules! pyramid {
    ($type:tt) => {
        Plan::Pyramid([kernel!(Pyramid<$type, PYRAMID_FEW_TAPS>), kernel!(Pyramid<$type, PYRAMID_TAPS>)])
    };
}

window_operation! {
    /// The element types of [`pyramid_layer`].
    Pyramid {
        u8: pyramid!(u8), layer::<u8>;
        u16: pyramid!(u16), layer::<u16>;
        f32: pyramid!(f32), layer::<f32>;
    }
}

/// Makes the next layer, with the first row of `taps` on both axes: an odd number up to 127, centred, with
/// the first weighing the first pixel. The source must have a border. Integer results are truncated.
pub fn pyramid_layer<T: Pyramid, L: Layout>(
    src: Bordered<'_, T, L>,
    dst: ViewMut<'_, T, L>,
    layer: Layer,
    taps: View<'_, f32, C1>,
    stream: Stream,
) -> Result<()> {
    fn run(
        filter: &Filter,
        images: &Images,
        layer: Layer,
        taps: View<'_, f32, C1>,
        truncates: bool,
        stream: Stream,
    ) -> Result<()> {
        let count = if taps.size().is_empty() { 0 } else { taps.size().width };
        if count > PYRAMID_TAPS as usize || count.is_multiple_of(2) {
            return Err(Error::TapCount { count, rule: "an odd number up to 127" });
        }
        require(images.border.is_some() || images.size.is_empty(), "a pyramid's source", "bordered")?;
        let (Layer::Smaller(Rate(rate)) | Layer::Larger(Rate(rate))) = layer;
        let mut call = images.centred_call(Window::centred(Size::new(count, count))?);
        let reach = images.size.width.max(images.size.height) as f64 * f64::from(rate)
            + images.offset.x.max(images.offset.y) as f64;
        if matches!(layer, Layer::Smaller(_)) && reach > f64::from(i32::MAX - 8192) {
            return Err(Error::TooLarge);
        }
        (call.taps[0], call.taps_travel) = (Some(Weights { table: taps.plane, count, reversed: false }), true);
        (call.settings.values[0], call.settings.mode) = (rate, matches!(layer, Layer::Larger(_)).into());
        // Weights that are derived from the taps are rounded, which must not take a flat image to the level below.
        if truncates && (matches!(layer, Layer::Larger(_)) || rate.fract() != 0.0) {
            call.settings.scale += 8.0 * f64::from(f32::EPSILON);
        }
        // SAFETY: the views vouch for the images and taps, and the trait for their types.
        unsafe { filter.run(&call, stream) }
    }
    run(T::FILTER, &Images::new(src, dst), layer, taps, T::INTEGER, stream)
}
