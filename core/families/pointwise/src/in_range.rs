//! Which pixels lie between two bounds.

use oxpp_base::numeric::Scalar;
use oxpp_base::{
    AnyValues, AnyView, AnyViewMut, C1, ElementType, Layout, Location, Result, Stream, Temporaries, View, ViewMut,
    shared_types,
};
use oxpp_loops::map::{Map, Rows, Stretch};

use crate::catalog;
use crate::general::{self, FormulaTerms, Images, Numeric, RANGE_PIXELS, Types, numbers_of};
use crate::operand::MASK;

shared_types! {
    /// The bounds of a pixel of bytes.
    struct ByteRange {
        /// The least of each channel, from the lowest byte up.
        low: u32,
        /// The greatest.
        high: u32,
    }
}

static GREY: Map<ByteRange> = Map::new(catalog::InRange::<u8, 1>::KERNEL, byte_rows::<1>);
static COLOUR: Map<ByteRange> = Map::new(catalog::InRange::<u8, 3>::KERNEL, byte_rows::<3>);
static COLOUR_AND_ALPHA: Map<ByteRange> = Map::new(catalog::InRange::<u8, 4>::KERNEL, byte_rows::<4>);

/// Writes 255 to `dst` where each written channel of `src` is from its entry in `low` to that in `high`, and 0
/// elsewhere. The bounds are rounded only if `src` has floats. NaN is in no range.
///
/// # Errors
/// [`SizeMismatch`](oxpp_base::Error::SizeMismatch) if the images differ in size.
///
/// ```
/// # use oxpp_base::*; use oxpp_pointwise as ops;
/// let (src, mut dst) = (View::<u8, C2>::from_row(&[10, 255, 10, 4])?, [0; 2]);
/// ops::in_range(src, [10.0, 4.5], [20.0, 1000.0], ViewMut::from_row(&mut dst)?, Stream::DEFAULT)?;
/// assert_eq!(dst, [255, 0]);
/// # Ok::<(), Error>(())
/// ```
pub fn in_range<T: Numeric, L: Layout>(
    src: View<'_, T, L>,
    low: L::Values<f64>,
    high: L::Values<f64>,
    dst: ViewMut<'_, u8, C1>,
    stream: Stream,
) -> Result<()> {
    in_range_any(src.into(), AnyValues::new(low.as_ref()), AnyValues::new(high.as_ref()), dst.into(), stream)
}

/// [`in_range`] for types that are known at run time. The bounds are `f64`.
pub fn in_range_any(
    src: AnyView<'_>,
    low: AnyValues,
    high: AnyValues,
    dst: AnyViewMut<'_>,
    stream: Stream,
) -> Result<()> {
    let (element, layout, dst) = (src.pixel().element, src.pixel().layout, dst.of_type(MASK)?);
    let [low, high] = [low, high].map(|bounds| numbers_of(bounds.of_type(ElementType::F64, layout.written())?));
    let bounds = bounds_in(element, low?, high?, layout.written())?;
    let words = |element| bounds.map(|numbers| AnyValues::nearest(element, &numbers).words());

    let map = [Some(&GREY), None, Some(&COLOUR), Some(&COLOUR_AND_ALPHA)][layout.channels() - 1];
    if let Some(map) = map.filter(|_| element == ElementType::U8) {
        let [low, high] = words(element).map(|words| words[0] as u32);
        return map.with(ByteRange { low, high }).run(&[src.into()], dst, stream);
    }
    let mut temporaries = Temporaries::new(stream);
    let Some(images) = Images::new([Some(src.into()), None], None, &dst, layout, &mut temporaries)? else {
        return Ok(());
    };
    let work = if element == ElementType::I32 || element == ElementType::F64 { element } else { ElementType::F32 };
    let (bounds, written) = (words(work), layout.written());
    if images.location() == Location::Device {
        let terms = FormulaTerms { options: written as u32, ..FormulaTerms::default() };
        let kernel = catalog::GeneralRange::KERNEL;
        return general::launch(kernel, &images, work, terms, bounds, RANGE_PIXELS as usize, stream);
    }
    let test = |rows: Rows<'_>| match work {
        ElementType::I32 => general_rows::<i32>(rows, bounds, layout.channels(), written),
        ElementType::F32 => general_rows::<f32>(rows, bounds, layout.channels(), written),
        _ => general_rows::<f64>(rows, bounds, layout.channels(), written),
    };
    let types = Types { operands: [work; 2], result: ElementType::U8 };
    // SAFETY: the walk lends whole blocks of pixels in the working type, and of bytes.
    general::walk(&images, types, Some(&|stretch: Stretch| unsafe { stretch.run(test) }), stream)
}

/// The bounds among that type's values that let the same elements through. A channel that is not written has the widest.
fn bounds_in(element: ElementType, mut low: [f64; 4], mut high: [f64; 4], written: usize) -> Result<[[f64; 4]; 2]> {
    low[written..].fill(f64::NEG_INFINITY);
    high[written..].fill(f64::INFINITY);
    let nearest = |numbers: [f64; 4]| numbers_of(AnyValues::nearest(element, &numbers));
    if !element.is_integer() {
        return Ok([nearest(low)?, nearest(high)?]);
    }
    let (first, last) = (nearest(low.map(f64::ceil))?, nearest(high.map(f64::floor))?);
    let has_values = (0..4).all(|c| first[c] >= low[c] && last[c] <= high[c]);
    Ok(if has_values { [first, last] } else { [[1.0; 4], [0.0; 4]] })
}

fn byte_rows<const C: usize>(rows: Rows<'_>, range: ByteRange) {
    let (low, high) = (range.low.to_le_bytes(), range.high.to_le_bytes());
    // The compiler would part the channels of comparisons a bit at a time.
    let excess = move |x: u8, c: usize| low[c].saturating_sub(x) | x.saturating_sub(high[c]);
    rows.apply(
        #[inline(always)]
        move |pixel: [u8; C]| if (0..C).fold(0, |all, c| all | excess(pixel[c], c)) == 0 { u8::MAX } else { 0 },
    );
}

fn general_rows<W: Scalar>(rows: Rows<'_>, bounds: [[u64; 4]; 2], channels: usize, written: usize) {
    #[inline(always)]
    fn test<W: Scalar, const C: usize>(rows: Rows<'_>, [low, high]: [[W; 4]; 2], skips_alpha: bool) {
        let is_within = move |x: W, c: usize| (x >= low[c]) & (x <= high[c]) | (c == 3) & skips_alpha;
        rows.apply(
            #[inline(always)]
            move |pixel: [W; C]| if (0..C).fold(true, |all, c| all & is_within(pixel[c], c)) { u8::MAX } else { 0 },
        );
    }
    let bounds = bounds.map(|words| std::array::from_fn(|c| bytemuck::cast_slice::<_, W>(&words)[c]));
    match channels {
        1 => test::<W, 1>(rows, bounds, false),
        2 => test::<W, 2>(rows, bounds, false),
        3 => test::<W, 3>(rows, bounds, false),
        _ => test::<W, 4>(rows, bounds, written < channels),
    }
}
