//! Frames, NPP's rules for their odd sizes, and colour's tables.

use std::ffi::c_int;
use std::mem::offset_of;

use oxpp_core::numeric::Scalar;
use oxpp_core::ops::colour::{Bayer, ColourNorm, Curve, Format, Frame, FrameMut};
use oxpp_core::ops::{Colours, Composite};
use oxpp_core::{C1, C2, Element, Error, Point, Size, View};

use super::{Call, Named, compositing, extent, host_array};
use crate::enums::*;
use crate::guard::{Failure, Outcome};
use crate::types::{NppiColorTwistBatchCXR, NppiImageDescriptor, NppiRect, NppiSize};

/// What a function does with an ROI that is not whole groups of the pixels that share their chroma.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Odd {
    /// Converts it all. Chroma planes round up.
    Whole,
    /// The same, but chroma planes round down.
    ShortChroma,
    /// Leaves out the partial groups, with a warning.
    TrimAndWarn,
    /// Leaves out an odd last row with a warning, whatever the subsampling.
    EvenRows,
    /// Refuses an odd width.
    RefuseOddWidth,
    /// Leaves out an odd last column, with a warning.
    EvenColumns,
    /// Converts it all, with a warning.
    Warn,
    /// Warns, and leaves out only a partial row of groups.
    WarnAndTrimRows,
}

/// The part of the ROI that is converted.
#[derive(Clone, Copy)]
pub struct Region {
    pub size: Size,
    short_chroma: bool,
    /// The leading columns whose chroma the destination has.
    chroma_columns: usize,
    /// The parameter to warn about.
    warning: Option<&'static str>,
}

impl Region {
    #[inline(never)]
    pub fn new(roi: Named<NppiSize>, odd: Odd, from: Format, to: Format) -> Outcome<Self> {
        let (asked, [from, to]) = (extent(roi)?, [from, to].map(|format| format.subsampling().group()));
        let group = Size::new(if to.width > 1 { to.width } else { from.width }, from.height.max(to.height));
        let trimmed = Size::new(asked.width / group.width * group.width, asked.height / group.height * group.height);
        let size = match odd {
            Odd::Whole | Odd::ShortChroma | Odd::Warn => asked,
            Odd::TrimAndWarn => trimmed,
            Odd::EvenRows => Size::new(asked.width, asked.height / 2 * 2),
            Odd::WarnAndTrimRows => Size::new(asked.width, trimmed.height),
            Odd::RefuseOddWidth if trimmed.width != asked.width => {
                return Err(Failure::new(NPP_SIZE_ERROR, roi.name, "the width is odd".into()));
            }
            Odd::RefuseOddWidth => asked,
            Odd::EvenColumns => Size::new(trimmed.width, asked.height),
        };
        let whole_groups = if matches!(odd, Odd::Warn | Odd::WarnAndTrimRows) { trimmed } else { size };
        let warns = whole_groups != asked && !asked.is_empty();
        let chroma_columns = size.width / group.width * group.width;
        Ok(Self { size, short_chroma: odd == Odd::ShortChroma, chroma_columns, warning: warns.then_some(roi.name) })
    }

    pub fn whole(size: Size) -> Self {
        Self { size, short_chroma: false, chroma_columns: size.width, warning: None }
    }

    /// The status of the call that gave `result`.
    #[inline(never)]
    pub fn report(self, result: oxpp_core::Result<()>) -> Outcome {
        result?;
        let warn = |name| {
            Err(Failure::new(NPP_DOUBLE_SIZE_WARNING, name, "it cuts through pixels that share their chroma".into()))
        };
        self.warning.map_or(Ok(()), warn)
    }

    /// A chroma plane also rounds down where its step has no room for more.
    fn plane_size<T>(self, format: Format, plane: usize, step: c_int) -> Size {
        let group = format.subsampling().group();
        let (width, height) =
            (self.size.width / group.width * group.width, self.size.height / group.height * group.height);
        let size_for = |width, height| format.plane_size(plane, Size::new(width, height));
        let wanted = match plane {
            0 => return size_for(self.size.width, self.size.height),
            // Of a 4:1:1 source, half a group may still be a whole one of the destination's.
            _ if self.short_chroma => size_for(width.max(self.chroma_columns), height),
            _ => size_for(self.size.width, self.size.height),
        };
        let has_room = step.unsigned_abs() as usize >= wanted.width * size_of::<T>();
        if has_room { wanted } else { Size::new(size_for(width, height).width, wanted.height) }
    }
}

/// The sources, outputs and matrices.
type TwistBatch<'a, T> = (Frame<'a, T>, FrameMut<'a, T>, View<'a, u8, C1>);
/// The entries, and the levels along each edge.
type Cube<'a> = (View<'a, u32, C1>, [&'a [u8]; 3]);
/// Each plane's pointer and step.
pub type PlaneArguments<P, const N: usize> = [(Named<P>, Named<c_int>); N];

/// # Safety
/// `array` must be null or point at `N` values.
pub unsafe fn each_named<P: Copy, const N: usize>(array: Named<*const P>) -> Outcome<[Named<P>; N]> {
    // SAFETY: the caller's promise.
    Ok(unsafe { host_array::<P, N>(array) }?.map(|value| Named { name: array.name, value }))
}

pub fn paired<P: Copy, const N: usize>(pointers: [Named<P>; N], steps: [Named<c_int>; N]) -> PlaneArguments<P, N> {
    std::array::from_fn(|plane| (pointers[plane], steps[plane]))
}

fn try_each<V, const N: usize>(mut make: impl FnMut(usize) -> Outcome<V>) -> Outcome<[V; N]> {
    let mut made = [const { None }; N];
    for (index, place) in made.iter_mut().enumerate() {
        *place = Some(make(index)?);
    }
    Ok(made.map(|place| place.expect("the loop filled each")))
}

impl<T> Named<*const T> {
    pub fn cast<U>(self) -> Named<*const U> {
        Named { name: self.name, value: self.value.cast() }
    }
}

impl<T> Named<*mut T> {
    pub fn cast<U>(self) -> Named<*const U> {
        self.cast_const().cast()
    }
}

impl Call {
    /// # Safety
    /// Each plane must be as [`View::from_raw_parts`] asks.
    #[inline(never)]
    pub unsafe fn frame<'a, T: Scalar, const N: usize>(
        &mut self,
        format: Format,
        region: Region,
        planes: PlaneArguments<*const T, N>,
    ) -> Outcome<Frame<'a, T>> {
        let size = |plane: usize| region.plane_size::<T>(format, plane, planes[plane].1.value);
        // SAFETY: the caller's promise.
        let views = try_each::<_, N>(|plane| unsafe { self.view(planes[plane].0, planes[plane].1, size(plane)) })?;
        Ok(Frame::new(format, region.size, &views)?)
    }

    /// # Safety
    /// Each plane must be as [`ViewMut::from_raw_parts`](oxpp_core::ViewMut::from_raw_parts) asks.
    #[inline(never)]
    pub unsafe fn frame_mut<'a, T: Scalar, const N: usize>(
        &mut self,
        format: Format,
        region: Region,
        planes: PlaneArguments<*mut T, N>,
    ) -> Outcome<FrameMut<'a, T>> {
        let size = |plane: usize| region.plane_size::<T>(format, plane, planes[plane].1.value);
        // SAFETY: the caller's promise.
        let views = try_each::<_, N>(|plane| unsafe { self.view_mut(planes[plane].0, planes[plane].1, size(plane)) })?;
        Ok(FrameMut::new(format, region.size, views)?)
    }

    /// The rest of each struct of a list, from the field at `offset`.
    ///
    /// # Safety
    /// `list` must be null or point at `count` structs.
    unsafe fn fields<'a, R>(
        &mut self,
        list: Named<*const R>,
        count: usize,
        offset: usize,
    ) -> Outcome<View<'a, u8, C1>> {
        let step = Named { name: list.name, value: size_of::<R>() as c_int };
        // SAFETY: the caller's promise.
        let records = unsafe { self.view::<u8, C1>(list.cast(), step, Size::new(size_of::<R>(), count)) }?;
        Ok(records.roi(oxpp_core::Rect::new(offset, 0, size_of::<R>() - offset, count))?)
    }

    /// # Safety
    /// Each list must be null or point at `count` descriptors, as [`Frame::listed`] asks.
    pub unsafe fn listed_frames<'a, const N: usize>(
        &mut self,
        format: Format,
        region: Region,
        lists: [Named<*const NppiImageDescriptor>; N],
        count: usize,
    ) -> Outcome<Frame<'a, u8>> {
        // SAFETY: the caller's promise.
        unsafe {
            Ok(Frame::listed(format, region.size, &try_each::<_, N>(|plane| self.fields(lists[plane], count, 0))?)?)
        }
    }

    /// # Safety
    /// `list` must be null or point at `count` descriptors, as [`FrameMut::listed`] asks.
    pub unsafe fn listed_outputs<'a>(
        &mut self,
        format: Format,
        region: Region,
        list: Named<*const NppiImageDescriptor>,
        count: usize,
        own_sizes: bool,
    ) -> Outcome<FrameMut<'a, u8>> {
        // SAFETY: the caller's promise, and a descriptor's size is two ints.
        unsafe {
            let frames = FrameMut::listed(format, region.size, &[self.fields(list, count, 0)?])?;
            let sizes = self.fields(list, count, offset_of!(NppiImageDescriptor, oSize))?;
            let sizes = View::<i32, C2>::from_raw_parts(sizes.as_ptr().cast(), sizes.step(), Size::new(1, count))?;
            Ok(if own_sizes { frames.with_sizes(sizes)? } else { frames })
        }
    }

    /// NPP's forms in place write to `pDst` too.
    ///
    /// # Safety
    /// `list` must be null or point at `count` structs, as [`twist_each`](oxpp_core::ops::colour::twist_each) asks.
    pub unsafe fn twist_batch<'a, T: Scalar>(
        &mut self,
        format: Format,
        size: Size,
        list: Named<*const NppiColorTwistBatchCXR>,
        count: usize,
    ) -> Outcome<TwistBatch<'a, T>> {
        // SAFETY: the caller's promise.
        unsafe {
            let src = Frame::listed(format, size, &[self.fields(list, count, 0)?])?;
            let dst =
                FrameMut::listed(format, size, &[self.fields(list, count, offset_of!(NppiColorTwistBatchCXR, pDst))?])?;
            Ok((src, dst, self.fields(list, count, offset_of!(NppiColorTwistBatchCXR, pTwist))?))
        }
    }

    /// # Safety
    /// Each pointer must be null or lead to its count of points.
    #[inline(never)]
    pub unsafe fn curves<'a, T, L: Element, const N: usize>(
        &mut self,
        values: [Named<*const L>; N],
        levels: [Named<*const L>; N],
        counts: [Named<c_int>; N],
    ) -> Outcome<[Curve<'a, L>; N]> {
        try_each(|c| {
            let count = level_count(counts[c], if size_of::<T>() == 1 { 256 } else { 1024 })?;
            // SAFETY: the caller's promise.
            unsafe { Ok(Curve { values: self.table(values[c], count)?, levels: self.table(levels[c], count)? }) }
        })
    }

    /// # Safety
    /// Each table must be null or have `lanes << bits` elements.
    pub unsafe fn palettes<'a, T: Element, const N: usize>(
        &mut self,
        tables: [Named<*const T>; N],
        bits: u32,
        lanes: usize,
    ) -> Outcome<[View<'a, T, C1>; N]> {
        // SAFETY: the caller's promise.
        try_each(|c| unsafe { self.table(tables[c], lanes << bits) })
    }

    /// # Safety
    /// `levels` and `counts` must be null or have three values each, and describe `values`.
    pub unsafe fn cube<'a>(
        &mut self,
        values: Named<*const u32>,
        levels: Named<*const *const u8>,
        counts: Named<*const c_int>,
    ) -> Outcome<Cube<'a>> {
        // SAFETY: the caller's promise. Each edge's levels are in host memory, which is checked.
        unsafe {
            let (levels, counts) = (each_named::<_, 3>(levels)?, each_named::<_, 3>(counts)?);
            let edges = try_each(|c| {
                let count = level_count(counts[c], 256)?;
                host_array::<u8, 1>(levels[c]).map(|_| std::slice::from_raw_parts(levels[c].value, count))
            })?;
            Ok((self.table(values, edges.iter().map(|edge: &&[u8]| edge.len()).product())?, edges))
        }
    }
}

fn level_count(count: Named<c_int>, most: c_int) -> Outcome<usize> {
    if (2..=most).contains(&count.value) {
        return Ok(count.value as usize);
    }
    Err(Failure::new(NPP_LUT_NUMBER_OF_LEVELS_ERROR, count.name, format!("{} is not from 2 to {most}", count.value)))
}

/// NPP also refuses a batch of one.
pub fn colour_batch_size(count: Named<c_int>) -> Outcome<usize> {
    let refusal = || Failure::new(NPP_BAD_ARGUMENT_ERROR, count.name, format!("{} is not positive", count.value));
    usize::try_from(count.value).ok().filter(|&count| count > 0).ok_or_else(refusal)
}

pub fn index_bits<T>(bits: Named<c_int>) -> Outcome<u32> {
    let most = 8 * size_of::<T>() as c_int;
    if (1..=most).contains(&bits.value) {
        return Ok(bits.value as u32);
    }
    Err(Failure::new(NPP_LUT_PALETTE_BITSIZE_ERROR, bits.name, format!("{} is not from 1 to {most}", bits.value)))
}

/// An AC4 output keeps its alpha.
pub fn with_layout<T: Scalar>(frame: FrameMut<'_, T>, written: usize, channels: usize) -> FrameMut<'_, T> {
    if written < channels { frame.keeping_alpha() } else { frame }
}

pub fn with_optional_alpha<T: Scalar>(frame: FrameMut<'_, T>, alpha: Option<T>) -> FrameMut<'_, T> {
    match alpha {
        Some(alpha) => frame.with_alpha(alpha),
        None => frame.keeping_alpha(),
    }
}

/// Its corner and size, which must be even. The size is cut to the image.
pub fn mosaic_region(whole: Size, roi: Named<NppiRect>) -> Outcome<(Point, Region)> {
    let NppiRect { x, y, width, height } = roi.value;
    let [x, y, width, height] =
        try_each(|i| Named { name: roi.name, value: [x, y, width, height][i] }.count(NPP_SIZE_ERROR))?;
    if (x | y | width | height) % 2 == 1 || width == 0 || height == 0 {
        return Err(Failure::new(NPP_SIZE_ERROR, roi.name, "it is empty, or its corner or size is odd".into()));
    }
    if x >= whole.width || y >= whole.height {
        return Err(Failure::blaming(roi.name, Error::OutOfBounds));
    }
    Ok((Point::new(x, y), Region::whole(Size::new(width.min(whole.width - x), height.min(whole.height - y)))))
}

pub fn bayer(grid: Named<NppiBayerGridPosition>, interpolation: Named<NppiInterpolationMode>) -> Outcome<Bayer> {
    interpolation.one_of(&[(NPPI_INTER_UNDEFINED, ())], NPP_BAD_ARGUMENT_ERROR)?;
    let choices = [
        (NPPI_BAYER_BGGR, Bayer::Bggr),
        (NPPI_BAYER_RGGB, Bayer::Rggb),
        (NPPI_BAYER_GBRG, Bayer::Gbrg),
        (NPPI_BAYER_GRBG, Bayer::Grbg),
    ];
    grid.one_of(&choices, NPP_BAD_ARGUMENT_ERROR)
}

pub fn colour_norm(norm: Named<NppiNorm>) -> Outcome<ColourNorm> {
    let choices = [(nppiNormInf, ColourNorm::Largest), (nppiNormL1, ColourNorm::Sum), (nppiNormL2, ColourNorm::Root)];
    norm.one_of(&choices, NPP_BAD_ARGUMENT_ERROR)
}

pub fn straight_compositing(operator: Named<NppiAlphaOp>) -> Outcome<Composite> {
    match compositing(operator)? {
        (composite, Colours::Straight) if composite != Composite::First => Ok(composite),
        _ => Err(Failure::new(
            NPP_NOT_SUPPORTED_MODE_ERROR,
            operator.name,
            "a colour key takes no PREMUL operator".into(),
        )),
    }
}
