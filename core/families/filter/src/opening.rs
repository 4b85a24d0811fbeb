//! Opening, closing, and the other operations that take both a dilation and an erosion.

use super::rank::Extreme;
use super::{Extremes, Images, Mask};
use oxpp_loops::map::{Input, Map, Written};
use crate::ops::scale::scaled;
use crate::ops::{Border, BorderRule, Bordered, Sub};
use oxpp_base::{Element, Layout, Plane, Point, Result, Scratch, Size, Stream, Temporaries, ViewMut};

/// The widest mask for which [`morph_scratch_bytes`] is always enough.
const USUAL_MASK_SIDE: usize = 33;

/// An operation of two steps. Integer differences saturate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Morph {
    /// The dilation of the erosion.
    Open,
    /// The erosion of the dilation.
    Close,
    /// The source less its opening.
    TopHat,
    /// The closing less the source.
    BlackHat,
    /// The dilation less the erosion.
    Gradient,
}

/// The [`Scratch`] memory with which [`morph`] allocates nothing, for a whole image or a mask of up to 33 x 33.
pub fn morph_scratch_bytes<T: Element, L: Layout>(size: Size) -> usize {
    let [width, height] = [size.width, size.height].map(|side| side.min(Plane::LIMIT) + USUAL_MASK_SIDE - 1);
    Temporaries::step(width * L::CHANNELS * size_of::<T>()).saturating_mul(height).saturating_add(Scratch::ALIGNMENT)
}

/// Runs both steps. The result is that crop of the whole image's. The hats' region must lie within the source.
///
/// The first step's result, over the region and the margin that the second reads, goes into `scratch` if it fits.
pub fn morph<T: Extremes + Sub, L: Layout>(
    src: Bordered<'_, T, L>,
    dst: ViewMut<'_, T, L>,
    scratch: Scratch<'_>,
    kind: Morph,
    mask: Mask<'_>,
    stream: Stream,
) -> Result<()> {
    run(
        &Images::new(src, dst),
        scratch,
        kind,
        mask,
        [Extreme::least::<T>(), Extreme::greatest::<T>()],
        <T as Sub>::MAP,
        stream,
    )
}

fn run(
    images: &Images,
    mut scratch: Scratch<'_>,
    kind: Morph,
    mask: Mask<'_>,
    [least, greatest]: [Extreme; 2],
    subtract: &Map,
    stream: Stream,
) -> Result<()> {
    let [first, second] =
        if matches!(kind, Morph::Close | Morph::BlackHat) { [greatest, least] } else { [least, greatest] };
    let mut own = matches!(kind, Morph::TopHat | Morph::BlackHat).then(|| images.own_pixels()).transpose()?;
    if images.call(mask.window).checked_location()?.is_none() {
        return mask.apply(first, images, stream);
    }
    let (whole, window) = (images.src.size(images.pixel_bytes()), mask.window);
    let border = images.border.filter(|_| kind != Morph::Gradient).map(|border| border.parts().0);
    let x = Margin::new(images.offset.x, images.size.width, window.anchor[0], window.size.width, whole.width, border);
    let y =
        Margin::new(images.offset.y, images.size.height, window.anchor[1], window.size.height, whole.height, border);

    let (mut temporaries, row_bytes) = (Temporaries::new(stream), x.count * images.pixel_bytes());
    let step = Temporaries::step(row_bytes);
    let data = scratch.take_or_allocate(step * y.count, &images.dst, &mut temporaries)?;
    let middle = Plane { data, step: step as isize, row_bytes, height: y.count, ..images.dst };
    if let Some(own) = &mut own {
        // SAFETY: they are pixels of the source.
        unsafe { temporaries.detach(own, [&images.dst]) }?;
    }

    let (offset, size) = (Point::new(x.start, y.start), Size::new(x.count, y.count));
    mask.apply(first, &Images { dst: middle, offset, size, keep_alpha: false, ..*images }, stream)?;
    let (offset, border) = (Point::new(x.region, y.region), images.border.or(Some(Border::Replicate)));
    let of_middle = Images { src: middle, offset, border, ..*images };
    mask.apply(second, if kind == Morph::Gradient { images } else { &of_middle }, stream)?;

    let operands = match (kind, own) {
        (Morph::Gradient, _) => [Input::Output, Input::Image(middle)],
        (Morph::TopHat, Some(own)) => [Input::Image(own), Input::Output],
        (_, Some(own)) => [Input::Output, Input::Image(own)],
        (_, None) => return Ok(()),
    };
    let written = if images.keep_alpha { Written::ExceptAlpha } else { Written::All };
    subtract.run(&operands, &[images.dst], written, scaled(0), stream)
}

/// The first step's outputs that the second reads, along one axis. The border rule finds the same among them as it
/// would in the whole image.
struct Margin {
    start: usize,
    count: usize,
    /// Where among them the region starts.
    region: usize,
}

impl Margin {
    /// Without a border, they are those of the region alone.
    fn new(offset: usize, outputs: usize, anchor: i64, side: usize, whole: usize, border: Option<BorderRule>) -> Self {
        let (first, count) = (offset as i64 - anchor, outputs + side - 1);
        match border {
            None => Self { start: offset, count: outputs, region: 0 },
            // The first step's result repeats as the image does, so it is simply continued past the edge.
            Some(BorderRule::Wrap) if count < whole => {
                Self { start: first.rem_euclid(whole as i64) as usize, count, region: anchor as usize }
            }
            Some(border) => {
                let reach = border.reach(first..first + count as i64, whole);
                Self { start: reach.start, count: reach.len(), region: offset - reach.start }
            }
        }
    }
}
