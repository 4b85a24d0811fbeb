//! Frames and lists of tables, from `oxpp.h`'s descriptors.

use std::ffi::c_int;

use oxpp_base::{AnyView, Error, Size};
use oxpp_colour::Subsampling::{S411, S420, S422};
use oxpp_colour::{AnyCurve, AnyFrame, AnyFrameMut, Format};
use oxpp_ffi_arguments::*;

use crate::exports::oxpp_colour::*;

impl OxppFrame {
    /// Its format and size, given its first plane.
    fn shape(&self, name: &'static str, first: AnyView<'_>) -> Outcome<(Format, Size)> {
        let (channels, count) =
            (first.pixel().layout.channels(), self.planes.iter().take_while(|plane| !plane.is_null()).count());
        let layouts = [
            (OXPP_FRAME_INTERLEAVED, Format::interleaved(channels)),
            (OXPP_FRAME_INTERLEAVED_OPAQUE, Format::interleaved(channels)),
            (OXPP_FRAME_PLANAR, Format::planar(count)),
            (OXPP_FRAME_PLANAR_422, Format::planar(3).subsampled(S422)),
            (OXPP_FRAME_PLANAR_420, Format::planar(3).subsampled(S420)),
            (OXPP_FRAME_PLANAR_411, Format::planar(3).subsampled(S411)),
            (OXPP_FRAME_SEMIPLANAR_422, Format::NV12.subsampled(S422)),
            (OXPP_FRAME_SEMIPLANAR_420, Format::NV12.subsampled(S420)),
            (OXPP_FRAME_SEMIPLANAR_411, Format::NV12.subsampled(S411)),
            (OXPP_FRAME_YUYV, Format::YUYV),
            (OXPP_FRAME_UYVY, Format::UYVY),
            (OXPP_FRAME_UYVP, Format::UYVP),
            (OXPP_FRAME_UYVP_LITTLE_ENDIAN, Format::UYVP_LITTLE_ENDIAN),
        ];
        let format = Named { name, value: self.layout }.one_of(&layouts, NPP_NOT_SUPPORTED_MODE_ERROR)?;
        let (Size { width, height }, lanes) = (first.size(), format.plane_size(0, Size::new(1, 1)).width);
        let (fits, width) = match format.has_ten_bits() {
            true => (channels == 1 && width % lanes == 0, width / lanes * 2),
            false => (channels == lanes, width),
        };
        if !fits || format.planes() != count {
            let cause = "its planes, or the first one's channels or width, are not its layout's".into();
            return Err(Failure::new(NPP_BAD_ARGUMENT_ERROR, name, cause));
        }
        let orders = [
            (OXPP_ORDER_NATURAL, format),
            (OXPP_ORDER_BGR, format.reversed()),
            (OXPP_ORDER_CR_FIRST, format.with_chroma_swapped()),
            (OXPP_ORDER_ARGB, format.with_alpha_first()),
            (OXPP_ORDER_ABGR, format.reversed().with_alpha_first()),
        ];
        Ok((Named { name, value: self.order }.one_of(&orders, NPP_NOT_SUPPORTED_MODE_ERROR)?, Size::new(width, height)))
    }
}

/// # Safety
/// `given` must be null, the GPU's, or lead to a struct whose planes are as [`Call::described`] asks.
pub unsafe fn described_frame<'a>(call: &mut Call, given: Named<*const OxppFrame>) -> Outcome<AnyFrame<'a>> {
    // SAFETY: the struct is readable, and any bits are one.
    let ([frame], name) = (unsafe { host_array(given) }?, given.name);
    // SAFETY: each plane is null or describes readable rows.
    let mut view = |plane: usize| unsafe { call.described(Named { name, value: frame.planes[plane] }) };
    let first = view(0)?;
    let (format, size) = frame.shape(name, first)?;
    let views = try_each::<_, 4>(|plane| if (1..format.planes()).contains(&plane) { view(plane) } else { Ok(first) })?;
    AnyFrame::new(format, size, &views[..format.planes()]).map_err(|error| given.blame(error))
}

/// # Safety
/// `given` must be null, the GPU's, or lead to a struct whose planes are as [`Call::described_mut`] asks.
pub unsafe fn described_frame_mut<'a>(call: &mut Call, given: Named<*const OxppFrame>) -> Outcome<AnyFrameMut<'a>> {
    // SAFETY: the struct is readable, and any bits are one.
    let ([frame], name) = (unsafe { host_array(given) }?, given.name);
    // SAFETY: each plane is null or describes writable rows.
    let mut view = |plane: usize| unsafe { call.described_mut(Named { name, value: frame.planes[plane] }) };
    let first = view(0)?;
    let (layout, (format, size)) = (first.pixel().layout, frame.shape(name, first.as_view())?);
    let others = try_each::<_, 3>(|i| (i + 1 < format.planes()).then(|| view(i + 1)).transpose())?;
    let views = [first].into_iter().chain(others.into_iter().flatten());
    let output = AnyFrameMut::new(format, size, views).map_err(|error| given.blame(error))?;
    Ok(match frame.layout {
        _ if layout.keeps_alpha() => output.keeping_alpha(),
        OXPP_FRAME_INTERLEAVED_OPAQUE => output.opaque(),
        _ => output,
    })
}

pub fn table_count(count: Named<c_int>) -> Outcome<usize> {
    let refusal = || count.blame(Error::Setting { name: "it", rule: "from 1 to 4" });
    if (1..=4).contains(&count.value) { Ok(count.value as usize) } else { Err(refusal()) }
}

/// The last is repeated, to make four.
///
/// # Safety
/// `tables` must be null, the GPU's, or lead to `count` structs as [`Call::described`] asks.
pub unsafe fn described_tables<'a>(
    call: &mut Call,
    tables: Named<*const OxppImage>,
    count: usize,
) -> Outcome<[AnyView<'a>; 4]> {
    // SAFETY: each index is within the array, and a null array is refused at the first.
    try_each(|i| unsafe { call.described(Named { value: tables.value.wrapping_add(i.min(count - 1)), ..tables }) })
}

pub fn curves_of<'a>(levels: [AnyView<'a>; 4], values: [AnyView<'a>; 4]) -> [AnyCurve<'a>; 4] {
    std::array::from_fn(|c| AnyCurve { levels: levels[c], values: values[c] })
}
