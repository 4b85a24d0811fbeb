//! Opening, closing, and the other operations that take both a dilation and an erosion.

use oxpp_base::InPlace;
use oxpp_base::{
    AnyView, AnyViewMut, Border, BorderFill, ElementType, Layout, PixelType, Plane, Point, Result, Scratch, Size,
    Stream, Table, Temporaries, ViewMut, settings, type_table,
};
use oxpp_loops::map::{Input, Map};
use oxpp_loops::window::{AnyFilterSource, CheckedCall, FilterSource};

use crate::catalog;
use crate::extremes::{Extreme, Extremes};
use crate::taps::{AnyMask, Mask};

/// The widest mask for which [`morph_scratch_bytes`] is always enough.
const USUAL_MASK_SIDE: usize = 33;

settings! {
    /// An operation of two steps. Integer differences saturate.
    enum Morph {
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

    /// The settings of a morphological operation of two steps.
    struct MorphSettings {
        /// Which one it is.
        kind: Morph = Morph::Open,
        /// What stands outside the source.
        border: BorderFill = BorderFill::REPLICATE,
    }
}

type_table! {
    /// The element types of [`morph`].
    trait MorphElement: Extremes;
    static DIFFERENCES: Table<ElementType, Map> {
        [u8, u16, i16] => Map::new(catalog::MorphDifference::<T>::KERNEL, |rows, ()| rows.apply(T::saturating_sub));
        [f32] => Map::new(catalog::MorphDifference::<T>::KERNEL, |rows, ()| rows.apply(|a: T, b: T| a - b));
    }
}

/// The [`Scratch`] memory with which [`morph`] allocates nothing, for a whole image or a mask of up to 33 x 33.
pub fn morph_scratch_bytes(size: Size, pixel: PixelType) -> usize {
    let [width, height] = [size.width, size.height].map(|side| side.min(Plane::LIMIT) + USUAL_MASK_SIDE - 1);
    Temporaries::step(width * pixel.bytes()).saturating_mul(height).saturating_add(Scratch::ALIGNMENT)
}

/// Runs a dilation and an erosion of `src` under `mask`. The result is that crop of the whole image's.
///
/// The first step's result, over the region and the margin that the second reads, goes into `scratch` if it fits.
///
/// # Errors
/// [`OutOfBounds`](oxpp_base::Error::OutOfBounds) if a hat's region does not lie within the source.
/// [`MixedMemory`](oxpp_base::Error::MixedMemory) if the images, or a table that must be with them, are not for one
/// device.
///
/// ```
/// # use oxpp_base::*; use oxpp_filter as ops;
/// let (src, mut dst) = (View::<u8, C1>::from_row(&[1, 9, 1, 5, 5])?, [0; 5]);
/// let mask = ops::Mask::new(View::from_row(&[1, 1, 1])?, ops::Window::centred(Size::new(3, 1))?)?;
/// ops::morph(src, ViewMut::from_row(&mut dst)?, mask, Scratch::NONE, Default::default(), Stream::DEFAULT)?;
/// assert_eq!(dst, [1, 1, 1, 5, 5]);
/// # Ok::<(), Error>(())
/// ```
pub fn morph<'a, T: MorphElement, L: Layout>(
    src: impl Into<FilterSource<'a, T, L>>,
    dst: ViewMut<'_, T, L>,
    mask: Mask<'_>,
    scratch: Scratch<'_>,
    settings: MorphSettings,
    stream: Stream,
) -> Result<()> {
    morph_any(src.into().into(), dst.into(), mask.into(), scratch, settings, stream)
}

/// [`morph`] for types that are known at run time.
pub fn morph_any(
    src: AnyFilterSource<'_>,
    dst: AnyViewMut<'_>,
    mask: AnyMask<'_>,
    scratch: Scratch<'_>,
    settings: MorphSettings,
    stream: Stream,
) -> Result<()> {
    let (MorphSettings { kind, border }, pixel, size, window) = (settings, src.pixel(), dst.size(), mask.window);
    let (difference, mut dst, mut scratch) = (DIFFERENCES.get(pixel.element)?, dst.of_type(pixel)?, scratch);
    let [first, second] = match kind {
        Morph::Close | Morph::BlackHat => [Extreme::Greatest, Extreme::Least],
        _ => [Extreme::Least, Extreme::Greatest],
    };
    let mut own = matches!(kind, Morph::TopHat | Morph::BlackHat).then(|| src.own_pixels(size)).transpose()?;
    let call = CheckedCall::new(src, dst.reborrow(), window, border)?.with_taps([Some(mask.selection()?), None]);
    call.check_reach()?;
    if call.location()?.is_none() {
        return Ok(());
    }
    let (whole, offset, output) = (src.image().size(), src.offset(), dst.plane());
    let rule = Some(border.rule).filter(|_| kind != Morph::Gradient && !src.is_unbounded());
    let x = Margin::new(offset.x, size.width, window.anchor.x, window.size.width, whole.width, rule);
    let y = Margin::new(offset.y, size.height, window.anchor.y, window.size.height, whole.height, rule);

    let (mut temporaries, row_bytes) = (Temporaries::new(stream), x.count * pixel.bytes());
    let step = Temporaries::step(row_bytes);
    let data = scratch.take_or_allocate(step * y.count, &output, &mut temporaries)?;
    if let Some(own) = own.as_mut().filter(|own| own.plane().shares_bytes_with(&output)) {
        // SAFETY: a view's pixels are readable, and their copy lasts as long as the call's temporaries.
        *own = unsafe { AnyView::from_plane(temporaries.copy_of(&own.plane())?, pixel) };
    }

    let around = if rule.is_some() { AnyFilterSource::at(src.image(), Point::new(x.start, y.start))? } else { src };
    let (around, plane) =
        (around.with_all_channels()?, Plane { data, step: step as isize, row_bytes, height: y.count, ..output });
    // SAFETY: the plane is the aligned working memory that was just taken, which nothing else uses.
    let mut middle = unsafe { AnyViewMut::from_plane(plane, around.pixel()) };
    first.under(around, middle.reborrow(), mask, border, stream)?;
    let middle = middle.as_view().cast(pixel)?;
    let from = if kind == Morph::Gradient { src } else { AnyFilterSource::at(middle, Point::new(x.region, y.region))? };
    second.under(
        from,
        dst.reborrow(),
        mask,
        if src.is_unbounded() { BorderFill::REPLICATE } else { border },
        stream,
    )?;

    let operands: [Input<'_>; 2] = match (kind, own) {
        (Morph::Gradient, _) => [InPlace.into(), middle.into()],
        (Morph::TopHat, Some(own)) => [own.into(), InPlace.into()],
        (_, Some(own)) => [InPlace.into(), own.into()],
        (_, None) => return Ok(()),
    };
    difference.with(()).run(&operands, dst, stream)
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
    fn new(offset: usize, outputs: usize, anchor: usize, side: usize, whole: usize, border: Option<Border>) -> Self {
        let (first, count) = (offset as i64 - anchor as i64, outputs + side - 1);
        match border {
            None => Self { start: offset, count: outputs, region: 0 },
            // The first step's result repeats as the image does, so it is simply continued past the edge.
            Some(Border::Wrap) if count < whole => {
                Self { start: first.rem_euclid(whole as i64) as usize, count, region: anchor }
            }
            Some(border) => {
                let reach = border.reach(first..first + count as i64, whole);
                Self { start: reach.start, count: reach.len(), region: offset - reach.start }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::*;

    on_each_device!(two_steps);

    fn two_steps(memory: Memory) {
        fn format<T: MorphElement, L: Layout>(memory: Memory, scene: &Scene) {
            let mask = mask_of(scene, false);
            let once = |spot: Spot<'_>, sign| largest(under(scene, &mask).map(|place| spot.at(place)), sign);
            let twice = |spot: Spot<'_>, sign: f64| {
                // The image that the second step sees: all of it, unless there is only the region to go by.
                let Rect { origin, size } = match scene.border {
                    None => scene.roi,
                    _ => Rect { size: scene.image, ..Rect::default() },
                };
                let place = |at: isize, first: usize, size| {
                    stand_in(spot.picture.border, at - first as isize, size).map(|at| (at + first) as isize)
                };
                let first_step = |(x, y)| match place(spot.x + x, origin.x, size.width).zip(place(
                    spot.y + y,
                    origin.y,
                    size.height,
                )) {
                    Some((x, y)) => once(Spot { x, y, ..spot }, -sign),
                    None => spot.picture.outside[spot.channel],
                };
                largest(under(scene, &mask).map(first_step), sign)
            };
            for kind in [Morph::Open, Morph::Close, Morph::TopHat, Morph::BlackHat, Morph::Gradient] {
                let run: Run<'_, T, L, T, L> = &|src, dst, memory| {
                    let bytes =
                        if scene.tight { 1 } else { morph_scratch_bytes(scene.roi.size, PixelType::of::<T, L>()) };
                    let (mut scratch, table) = (Image::new(Size::new(bytes, 1), memory)?, table(&mask, memory));
                    let (mask, settings) =
                        (Mask::new(table.view(), scene.window())?, MorphSettings { kind, border: scene.border() });
                    morph(src, dst, mask, scratch.view_mut().into(), settings, STREAM)
                };
                check(memory, scene, run, 0.0, &|spot| match kind {
                    Morph::Open => twice(spot, 1.0),
                    Morph::Close => twice(spot, -1.0),
                    Morph::TopHat => spot.at((0, 0)) - twice(spot, 1.0),
                    Morph::BlackHat => twice(spot, -1.0) - spot.at((0, 0)),
                    Morph::Gradient => once(spot, 1.0) - once(spot, -1.0),
                });
            }
        }
        each_scene(
            memory,
            &[(1, 1), (3, 3), (2, 4), (5, 3), (9, 8), (40, 3)],
            false,
            &[format::<u8, C3>, format::<i16, C1>, format::<f32, C1>, format::<u16, AC4>],
        );
    }
}
