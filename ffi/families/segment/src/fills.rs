//! The arguments and the report of NPP's flood fills.

use std::ffi::{c_int, c_void};

use oxpp_base::{AnyValues, AnyViewMut, Error, PixelType, Point, Rect, Scratch, Size, Stream};
use oxpp_ffi_arguments::*;
use oxpp_segment::{FilledRegion, FloodFillSettings, flood_fill_any};

pub type OxppFilledRegion = FilledRegion;

pub fn fill_seed(seed: Named<NppiPoint>, size: Size) -> Outcome<Point> {
    let point = Point::new(seed.value.x as usize, seed.value.y as usize);
    let is_outside = !size.is_empty() && (point.x >= size.width || point.y >= size.height);
    seed.refuse_if(is_outside, NPP_OUT_OFF_RANGE_ERROR, "it lies outside the ROI").map(|()| point)
}

/// Those of one or three unsigned channels.
pub fn fill_values(values: AnyValues) -> [u32; 3] {
    let ([low, high, ..], bits) = (values.words(), 8 * values.element().bytes());
    let all = u128::from(high) << 64 | u128::from(low);
    std::array::from_fn(|channel| (all >> (channel * bits) & ((1 << bits) - 1)) as u32)
}

/// # Safety
/// `array` must be null, the GPU's, or point at three of the pixel's elements.
pub unsafe fn fill_array(array: Named<*const c_void>, pixel: PixelType) -> Outcome<[u32; 3]> {
    // SAFETY: that is what `host_values` asks.
    unsafe { host_values(array, pixel.element, 3) }.map(fill_values)
}

pub fn fill_range(name: &'static str, low: [u32; 3], high: [u32; 3]) -> Outcome<([u32; 3], [u32; 3])> {
    let is_empty = low.iter().zip(&high).any(|(low, high)| low > high);
    Named { name, value: () }.refuse_if(is_empty, NPP_RANGE_ERROR, "it is above the maximum").map(|()| (low, high))
}

/// As in NPP, an empty ROI succeeds, and the box has its last column and row in place of a size.
pub fn fill(
    image: AnyViewMut<'_>,
    report: Option<&mut NppiConnectedRegion>,
    scratch: Scratch<'_>,
    settings: FloodFillSettings,
    stream: Stream,
) -> oxpp_base::Result<()> {
    let (size, mut region) = (image.size(), FilledRegion::DEFAULT);
    if report.is_some() && u32::try_from(size.width * size.height).is_err() {
        return Err(Error::TooLarge);
    }
    if !size.is_empty() {
        flood_fill_any(image, report.is_some().then_some(&mut region), scratch, settings, stream)?;
    }
    if let Some(report) = report {
        let FilledRegion { bounds: Rect { origin, size }, pixels, seed_value } = region;
        let last = |first: usize, count: usize| (first + count).saturating_sub(1) as c_int;
        let (width, height) = (last(origin.x, size.width), last(origin.y, size.height));
        *report = NppiConnectedRegion {
            oBoundingBox: NppiRect { x: origin.x as c_int, y: origin.y as c_int, width, height },
            nConnectedPixelCount: pixels as u32,
            aSeedPixelValue: seed_value,
        };
    }
    Ok(())
}
