//! Frames and batches, from NPP's pointers and steps.

use std::ffi::{c_int, c_void};
use std::mem::offset_of;

use oxpp_base::{AnyView, C2, ElementType, LayoutType, PixelType, Rect, Size};
use oxpp_colour::{AnyFrame, AnyFrameMut, Format};
use oxpp_ffi_arguments::*;

use crate::region::Region;

/// Each plane's pointer and step.
pub type PlaneArguments<P, const N: usize> = [(Named<P>, Named<c_int>); N];

/// NPP declares many arrays that it only reads without `const`.
pub trait ReadOnly {
    fn read_only<U>(self) -> Named<*const U>;
}

impl<T> ReadOnly for Named<*const T> {
    fn read_only<U>(self) -> Named<*const U> {
        self.cast()
    }
}

impl<T> ReadOnly for Named<*mut T> {
    fn read_only<U>(self) -> Named<*const U> {
        self.cast_const().cast()
    }
}

pub fn paired<P: Copy, const N: usize>(pointers: [Named<P>; N], steps: [Named<c_int>; N]) -> PlaneArguments<P, N> {
    std::array::from_fn(|plane| (pointers[plane], steps[plane]))
}

/// # Safety
/// Each plane must be null, or as [`AnyView::from_raw_parts`] asks.
#[inline(never)]
pub unsafe fn frame<'a, const N: usize>(
    call: &mut Call,
    pixel: PixelType,
    format: Format,
    region: Region,
    planes: PlaneArguments<*const c_void, N>,
) -> Outcome<AnyFrame<'a>> {
    let views = try_each::<_, N>(|plane| {
        let ((data, step), element) = (planes[plane], pixel.element);
        // SAFETY: the plane is null, or has the rows that serve the region.
        unsafe { call.view(data, step, region.plane_size(format, element, plane, step.value), scalars(element)) }
    })?;
    Ok(AnyFrame::new(format, region.size, &views)?)
}

/// An AC4 output keeps its alpha.
///
/// # Safety
/// Each plane must be null, or as [`AnyViewMut::from_raw_parts`](oxpp_base::AnyViewMut::from_raw_parts) asks.
#[inline(never)]
pub unsafe fn frame_mut<'a, const N: usize>(
    call: &mut Call,
    pixel: PixelType,
    format: Format,
    region: Region,
    planes: PlaneArguments<*mut c_void, N>,
) -> Outcome<AnyFrameMut<'a>> {
    let views = try_each::<_, N>(|plane| {
        let ((data, step), element) = (planes[plane], pixel.element);
        // SAFETY: the plane is null, or has writable rows that serve the region.
        unsafe { call.view_mut(data, step, region.plane_size(format, element, plane, step.value), scalars(element)) }
    })?;
    let frame = AnyFrameMut::new(format, region.size, views)?;
    Ok(if pixel.layout.keeps_alpha() { frame.keeping_alpha() } else { frame })
}

/// The rest of each struct of a list, from the field at `offset`.
///
/// # Safety
/// `list` must be null or point at `count` structs.
unsafe fn fields<'a, R>(call: &mut Call, list: Named<*const R>, count: usize, offset: usize) -> Outcome<AnyView<'a>> {
    let step = Named { name: list.name, value: size_of::<R>() as c_int };
    // SAFETY: each struct is one row of bytes.
    let records = unsafe { call.view(list.cast(), step, Size::new(size_of::<R>(), count), scalars(ElementType::U8)) }?;
    Ok(records.roi(Rect::new(offset, 0, size_of::<R>() - offset, count))?)
}

/// # Safety
/// Each list must be null or point at `count` descriptors, as [`AnyFrame::listed`] asks.
pub unsafe fn listed_frames<'a, const N: usize>(
    call: &mut Call,
    format: Format,
    region: Region,
    lists: [Named<*const NppiImageDescriptor>; N],
    count: usize,
) -> Outcome<AnyFrame<'a>> {
    // SAFETY: each descriptor starts with a readable plane's pointer and step.
    unsafe {
        let lists = try_each::<_, N>(|plane| fields(call, lists[plane], count, 0))?;
        Ok(AnyFrame::listed(ElementType::U8, format, region.size, &lists)?)
    }
}

/// # Safety
/// `list` must be null or point at `count` descriptors, as [`AnyFrameMut::listed`] asks.
pub unsafe fn listed_outputs<'a>(
    call: &mut Call,
    format: Format,
    region: Region,
    list: Named<*const NppiImageDescriptor>,
    count: usize,
    own_sizes: bool,
) -> Outcome<AnyFrameMut<'a>> {
    // SAFETY: each descriptor starts with a writable plane's pointer and step.
    let (frames, sizes) = unsafe {
        let frames = AnyFrameMut::listed(ElementType::U8, format, region.size, &[fields(call, list, count, 0)?])?;
        (frames, fields(call, list, count, offset_of!(NppiImageDescriptor, oSize))?)
    };
    let sizes = sizes.roi(Rect::new(0, 0, size_of::<NppiSize>(), count))?;
    let sizes = sizes.cast(PixelType::new(ElementType::I32, LayoutType::C2))?.typed::<i32, C2>()?;
    Ok(if own_sizes { frames.with_sizes(sizes)? } else { frames })
}

/// The sources, outputs and matrices. NPP's forms in place write to `pDst` too.
///
/// # Safety
/// `list` must be null or point at `count` structs, as [`twist_each`](oxpp_colour::twist_each) asks.
pub unsafe fn twist_batch<'a>(
    call: &mut Call,
    pixel: PixelType,
    size: Size,
    list: Named<*const NppiColorTwistBatchCXR>,
    count: usize,
) -> Outcome<(AnyFrame<'a>, AnyFrameMut<'a>, AnyView<'a>)> {
    let format = Format::interleaved(pixel.layout.channels());
    // SAFETY: each struct has a readable plane's pointer and step, a writable one's, and a matrix's pointer.
    unsafe {
        let mut from = |offset| fields(call, list, count, offset);
        let src = AnyFrame::listed(pixel.element, format, size, &[from(0)?])?;
        let dst = AnyFrameMut::listed(pixel.element, format, size, &[from(offset_of!(NppiColorTwistBatchCXR, pDst))?])?;
        Ok((src, dst, from(offset_of!(NppiColorTwistBatchCXR, pTwist))?))
    }
}

/// NPP also refuses a batch of one.
pub fn colour_batch_size(count: Named<c_int>) -> Outcome<usize> {
    let refusal = || Failure::new(NPP_BAD_ARGUMENT_ERROR, count.name, format!("{} is not positive", count.value));
    usize::try_from(count.value).ok().filter(|&count| count > 0).ok_or_else(refusal)
}

pub fn with_optional_alpha<T: oxpp_base::Element>(
    frame: AnyFrameMut<'_>,
    alpha: Option<T>,
) -> Outcome<AnyFrameMut<'_>> {
    Ok(match alpha {
        Some(alpha) => frame.with_alpha(one_value(alpha))?,
        None => frame.keeping_alpha(),
    })
}
