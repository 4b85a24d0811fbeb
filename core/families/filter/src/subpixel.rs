//! A copy that moves by part of a pixel.

use super::{Images, Window, window_operation};
use crate::loops::window::subpixel::interpolate;
use crate::loops::window::{Filter, Plan, kernel};
use crate::ops::{Border, Bordered};
use oxpp_base::{Error, Layout, Point, Result, Size, Stream, View, ViewMut};

window_operation! {
    /// The element types of [`copy_subpixel`].
    CopySubpixel {
        u8: Plan::Strip(kernel!(Subpixel<u8>)), interpolate::<u8>;
        u16: Plan::Strip(kernel!(Subpixel<u16>)), interpolate::<u16>;
        i16: Plan::Strip(kernel!(Subpixel<i16>)), interpolate::<i16>;
        i32: Plan::Strip(kernel!(Subpixel<i32>)), interpolate::<i32>;
        f32: Plan::Strip(kernel!(Subpixel<f32>)), interpolate::<f32>;
    }
}

/// Samples `src` linearly, `dx` to the right and `dy` down, each at least 0 and below 1. Its last column
/// and row repeat. It computes in `f32`, or for `i32` in `f64`, and rounds ties away from zero.
pub fn copy_subpixel<T: CopySubpixel, L: Layout>(
    src: View<'_, T, L>,
    dst: ViewMut<'_, T, L>,
    dx: f32,
    dy: f32,
    stream: Stream,
) -> Result<()> {
    fn run(filter: &Filter, images: &Images, fractions: [f32; 2], stream: Stream) -> Result<()> {
        let mut call = images.call(Window::new(Size::new(2, 2), [0, 0])?);
        call.settings.values[..2].copy_from_slice(&fractions);
        // SAFETY: the views vouch for the images, and the trait for their types.
        unsafe { filter.run(&call, stream) }
    }
    if !((0.0..1.0).contains(&dx) && (0.0..1.0).contains(&dy)) {
        return Err(Error::Fraction);
    }
    if src.size().is_empty() && !dst.as_view().size().is_empty() {
        return Err(Error::Empty);
    }
    let src = Bordered { image: src, offset: Point::default(), border: Some(Border::Replicate) };
    run(T::FILTER, &Images::new(src, dst), [dx, dy], stream)
}
