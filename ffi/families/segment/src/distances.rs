//! The outputs and settings of NPP's distance transforms.

use std::ffi::{c_int, c_void};

use oxpp_base::{
    AnyValues, AnyView, AnyViewMut, C2, ElementType, LayoutType, PixelType, Result, Scratch, Size, Stream,
};
use oxpp_ffi_arguments::*;
use oxpp_segment::{
    AnyDistanceOutputs, DistanceSettings, SignedDistanceSettings, distance_transform_any, signed_distance_transform_any,
};

/// What a query gives for the buffer that only asks for antialiasing. Programs may take an allocation of nothing as
/// failed.
pub const ANTIALIASING_BYTES: usize = 16;

/// NPP has two images of sites, which get the same values.
pub struct NppDistanceOutputs<'a> {
    outputs: AnyDistanceOutputs<'a>,
    sites_again: Option<AnyViewMut<'a>>,
}

impl<'a> NppDistanceOutputs<'a> {
    /// From the two of sites, the offsets and the distances, of which any three may be null.
    ///
    /// # Safety
    /// Each must be null, or as [`Call::view_mut`] asks.
    pub unsafe fn new(
        call: &mut Call,
        images: [(Named<*mut c_void>, Named<c_int>); 4],
        size: Size,
        offset: ElementType,
        distance: PixelType,
    ) -> Outcome<Self> {
        let pairs = |element| PixelType::new(element, LayoutType::C2);
        let pixels = [pairs(ElementType::I16), pairs(ElementType::I16), pairs(offset), distance];
        let has_none = images.iter().all(|image| image.0.value.is_null());
        let [sites, sites_again, offsets, distances] = try_each(|i| {
            let ((data, step), is_needed) = (images[i], has_none && i == 3);
            // SAFETY: null is refused, and otherwise the rows are writable.
            (is_needed || !data.value.is_null())
                .then(|| unsafe { call.view_mut(data, step, size, pixels[i]) })
                .transpose()
        })?;
        let (sites, sites_again) = if sites.is_some() { (sites, sites_again) } else { (sites_again, None) };
        Ok(Self { outputs: AnyDistanceOutputs { distances, sites, offsets }, sites_again })
    }

    fn fill(self, stream: Stream, transform: impl FnOnce(AnyDistanceOutputs<'_>) -> Result<()>) -> Result<()> {
        let AnyDistanceOutputs { distances, mut sites, offsets } = self.outputs;
        transform(AnyDistanceOutputs { distances, sites: sites.as_mut().map(AnyViewMut::reborrow), offsets })?;
        let Some((from, to)) = sites.zip(self.sites_again) else { return Ok(()) };
        to.typed::<i16, C2>()?.copy_from(from.as_view().typed()?, stream)
    }
}

/// # Safety
/// Each must be null, or as [`Call::described_mut`] asks. They cannot all be null.
pub unsafe fn described_distances<'a>(
    call: &mut Call,
    images: [Named<*const OxppImage>; 3],
) -> Outcome<AnyDistanceOutputs<'a>> {
    let has_none = images.iter().all(|image| image.value.is_null());
    let wanted = |i: usize| {
        // SAFETY: null is refused, and otherwise it describes writable rows.
        (has_none || !images[i].value.is_null()).then(|| unsafe { call.described_mut(images[i]) }).transpose()
    };
    try_each(wanted).map(|[distances, sites, offsets]| AnyDistanceOutputs { distances, sites, offsets })
}

/// The first of some real values.
pub fn first_number(values: AnyValues) -> f64 {
    let bits = values.words()[0];
    match values.element() {
        ElementType::I8 => (bits as i8).into(),
        ElementType::I16 => (bits as i16).into(),
        ElementType::F32 => f32::from_bits(bits as u32).into(),
        ElementType::F64 => f64::from_bits(bits),
        _ => bits as f64,
    }
}

pub fn transform_to_sites(
    src: AnyView<'_>,
    dst: NppDistanceOutputs<'_>,
    scratch: Scratch<'_>,
    [least, greatest]: [f64; 2],
    antialiases: bool,
    stream: Stream,
) -> Outcome {
    let (is_ordered, settings) = (least <= greatest, DistanceSettings { least, greatest, antialiases });
    Named { name: "nMinSiteValue", value: () }.refuse_if(
        !is_ordered,
        NPP_RANGE_ERROR,
        "it is not at most nMaxSiteValue",
    )?;
    Ok(dst.fill(stream, |dst| distance_transform_any(src, dst, scratch, settings, stream))?)
}

pub fn transform_to_outline(
    src: AnyView<'_>,
    dst: NppDistanceOutputs<'_>,
    scratch: Scratch<'_>,
    (cutoff, shift): (f64, [f64; 2]),
    antialiases: bool,
    stream: Stream,
) -> Outcome {
    let settings = SignedDistanceSettings { cutoff, shift, antialiases };
    Ok(dst.fill(stream, |dst| signed_distance_transform_any(src, dst, scratch, settings, stream))?)
}

/// Whether the buffer asks for antialiasing. It is not used.
///
/// # Safety
/// As for [`Call::optional_scratch`].
pub unsafe fn asks_for_antialiasing(call: &mut Call, buffer: Named<*mut u8>) -> Outcome<bool> {
    // SAFETY: no byte of it is taken.
    unsafe { call.optional_scratch(buffer, 0) }.map(|_| !buffer.value.is_null())
}
