//! Copies that reach beyond their source.

use super::copy::move_rows;
use super::operand::bytes;
use super::{BorderRule, operation};
use oxpp_loops::map::{Args, Input, Padded, Placement};
use oxpp_base::{Element, Error, Layout, Result, Stream, View, ViewMut};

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
    let size = dst.as_view().size();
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
        row_units: (size.width * L::CHANNELS) as i32,
    };
    let input = Input::Padded(Padded { plane: src.plane, placement, border, channels: L::CHANNELS, values });
    <T::Bits as Pad>::MAP.run_into(&[input], dst, Args::default(), stream)
}
