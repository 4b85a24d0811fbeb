//! Copies that reach beyond their source. Twin of `subpixel.cuh`.

use oxpp_kernels::params::ROUND_AWAY;

use super::copy::move_rows;
use super::operand::bytes;
use super::scale::truncating;
use super::{BorderRule, operation};
use crate::loops::map::{Args, Input, Padded, Placement, Rows};
use crate::numeric::Scalar;
use crate::{Element, Error, Layout, Result, Size, Stream, View, ViewMut};

/// What [`copy_padded`] puts around its source.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Padding<T: Element, L: Layout> {
    /// This pixel.
    Constant(L::Values<T>),
    /// The nearest pixel.
    Replicate,
    /// The image again.
    Wrap,
}

/// `src`, with its first pixel at `(left, top)` of an output of `size`.
fn padded<T: Element, L: Layout>(
    src: View<'_, T, L>,
    padding: Padding<T, L>,
    (left, top): (i32, i32),
    size: Size,
) -> Result<Input> {
    let (border, values) = match padding {
        Padding::Constant(values) => (BorderRule::Constant, bytes(&values)),
        _ if src.size().is_empty() && !size.is_empty() => return Err(Error::Empty),
        Padding::Replicate => (BorderRule::Replicate, [0; 4]),
        Padding::Wrap => (BorderRule::Wrap, [0; 4]),
    };
    // The kernel's coordinates are 32-bit, and a warp may overshoot a row.
    let reach = |outputs: usize, start: i32| {
        i32::try_from(outputs as i64 + 4096 - i64::from(start)).map_err(|_| Error::TooLarge)
    };
    reach(size.width * L::CHANNELS, left.min(0)).and(reach(size.height, top))?;
    let placement = Placement {
        left,
        top,
        width: src.size().width as i32,
        height: src.size().height as i32,
        border: border as u32,
    };
    Ok(Input::Padded(Padded { plane: src.plane, placement, border, channels: L::CHANNELS, values }))
}

operation! {
    /// The element types of [`copy_padded`], by [`Element::Bits`].
    Pad: move_rows for u8, u16, u32;
}

/// Fills `dst`, of any size, with `src` at column `left` and row `top`, and padding around it.
pub fn copy_padded<T: Element<Bits: Pad>, L: Layout>(
    src: View<'_, T, L>,
    dst: ViewMut<'_, T, L>,
    left: i32,
    top: i32,
    padding: Padding<T, L>,
    stream: Stream,
) -> Result<()> {
    let input = padded(src, padding, (left, top), dst.as_view().size())?;
    <T::Bits as Pad>::MAP.run_into(&[input], dst, Args::default(), stream)
}

operation! {
    /// The element types of [`copy_subpixel`].
    CopySubpixel: subpixel_rows for u8, u16, i16, i32, f32;
}

/// Samples `src` linearly, `dx` to the right and `dy` down, each at least 0 and below 1. Its last column
/// and row repeat. Like NPP, it computes in `f32`, and rounds ties away from zero.
pub fn copy_subpixel<T: CopySubpixel, L: Layout>(
    src: View<'_, T, L>,
    dst: ViewMut<'_, T, L>,
    dx: f32,
    dy: f32,
    stream: Stream,
) -> Result<()> {
    if !((0.0..1.0).contains(&dx) && (0.0..1.0).contains(&dy)) {
        return Err(Error::Fraction);
    }
    let moved = |by| padded(src, Padding::Replicate, by, dst.as_view().size());
    let inputs = [moved((0, 0))?, moved((-1, 0))?, moved((0, -1))?, moved((-1, -1))?];
    T::MAP.run_into(&inputs, dst, Args { factor: dx, offset: dy, ..Args::default() }, stream)
}

#[inline(always)]
fn between(a: f32, b: f32, fraction: f32) -> f32 {
    a.mul_add(1.0 - fraction, b * fraction)
}

fn subpixel_rows<T: Scalar>(rows: Rows<'_>) {
    let (dx, dy, round) = (rows.args.factor, rows.args.offset, truncating::<T>(ROUND_AWAY).expect("it truncates"));
    rows.apply(
        #[inline(always)]
        move |here: T, right: T, below: T, diagonal: T| {
            let value = between(between(here.cast(), right.cast(), dx), between(below.cast(), diagonal.cast(), dx), dy);
            if T::INTEGER { round(value) } else { T::from_f32(value) }
        },
    );
}
