//! The arguments of NPP's Hough transforms and histograms of gradients.

use std::ffi::{c_int, c_void};

use oxpp_base::os::memory::Gather;
use oxpp_base::{AnyView, AnyViewMut, ElementType, Error, LayoutType, PixelType, Point, Rect, Size};
use oxpp_ffi_arguments::*;
use oxpp_segment::{HogOrder, HogSettings, HoughConvention, HoughSettings};

/// NPP takes a pixel for a point from this value on.
const LEAST_POINT: u8 = 251;
/// What the query gives for the descriptors' buffer, which is not used.
const HOG_BUFFER_BYTES: usize = 16;

/// # Safety
/// `place` must be null, the GPU's or writable.
pub unsafe fn report_detection_bytes<T: TryFrom<usize>>(place: Named<*mut T>, bytes: usize) -> Outcome {
    // SAFETY: that is what `out` asks.
    let answer = unsafe { out(place) }?;
    bytes.try_into().map(|bytes| *answer = bytes).map_err(|_| place.blame(Error::TooLarge))
}

fn positive(count: Named<c_int>, status: NppStatus) -> Outcome<usize> {
    count.refuse_if(count.value < 1, status, "it is under 1").map(|()| count.value as usize)
}

pub fn line_capacity(count: Named<c_int>) -> Outcome<usize> {
    positive(count, NPP_BAD_ARGUMENT_ERROR)
}

pub fn hough_steps(steps: Named<NppPointPolar>) -> Outcome<HoughSettings> {
    let NppPointPolar { rho: rho_step, theta: theta_step } = steps.value;
    let are_positive = [rho_step, theta_step].iter().all(|step| step.is_normal() && *step > 0.0);
    steps.refuse_if(!are_positive, NPP_BAD_ARGUMENT_ERROR, "a step is not a positive number")?;
    let convention = HoughConvention::Centred;
    Ok(HoughSettings { rho_step, theta_step, convention, least_value: LEAST_POINT, ..HoughSettings::DEFAULT })
}

pub fn hough_threshold(steps: HoughSettings, threshold: Named<c_int>) -> Outcome<HoughSettings> {
    Ok(HoughSettings { threshold: positive(threshold, NPP_BAD_ARGUMENT_ERROR)? as u32, ..steps })
}

/// # Safety
/// `corners` must be null, the GPU's, or point at two.
pub unsafe fn hough_region(settings: HoughSettings, corners: Named<*const NppPointPolar>) -> Outcome<HoughSettings> {
    // SAFETY: that is what `host_array` asks.
    let [from, to] = unsafe { host_array(corners) }?;
    let is_ordered = from.rho <= to.rho && from.theta <= to.theta;
    corners.refuse_if(!is_ordered, NPP_BAD_ARGUMENT_ERROR, "its first corner is beyond its second")?;
    Ok(HoughSettings { rho_range: [from.rho, to.rho], theta_range: [from.theta, to.theta], ..settings })
}

/// No image has more lines than a row holds, since the scratch memory's size would not fit an int.
///
/// # Safety
/// `lines` must be null, or have room for `capacity`.
pub unsafe fn hough_room<'a>(
    call: &mut Call,
    lines: Named<*mut NppPointPolar>,
    capacity: usize,
) -> Outcome<AnyViewMut<'a>> {
    let floats = 2 * capacity.min(c_int::MAX as usize / size_of::<NppPointPolar>());
    // SAFETY: each line is two floats.
    let row = unsafe { call.table_mut(lines.cast(), floats, ElementType::F32) }?;
    Ok(row.cast(PixelType::new(ElementType::F32, LayoutType::C2))?)
}

/// NPP's blocks are 2 x 2 cells, and its windows are whole blocks.
pub fn hog_settings(config: Named<NppiHOGConfig>) -> Outcome<HogSettings> {
    let NppiHOGConfig { cellSize: cell, histogramBlockSize: block, nHistogramBins: bins, detectionWindowSize } =
        config.value;
    let (sides, status) = ([detectionWindowSize.width, detectionWindowSize.height], NPP_NOT_SUPPORTED_MODE_ERROR);
    config.refuse_if(cell < 1 || cell.checked_mul(2) != Some(block), status, "a block's side is not two cells")?;
    config.refuse_if(
        sides.iter().any(|&side| side < 1 || side % block != 0),
        status,
        "the window is not whole blocks",
    )?;
    let window = Size::new(sides[0] as usize, sides[1] as usize);
    let settings = HogSettings { window, cell: cell as u32, bins: bins as u32, order: HogOrder::Rows };
    settings.descriptor_length().map(|_| settings).map_err(|error| Failure::new(status, config.name, error.to_string()))
}

/// # Safety
/// `points` must be null, the GPU's, or point at `count`.
pub unsafe fn window_corners(points: Named<*const NppiPoint>, count: Named<c_int>) -> Outcome<Vec<Point>> {
    let count = positive(count, NPP_OUT_OFF_RANGE_ERROR)?;
    // SAFETY: there is at least one point, unless the pointer is refused.
    unsafe { host_array::<_, 1>(points) }?;
    let corner = |index| {
        // SAFETY: the host can read the points, and this is one of them.
        let NppiPoint { x, y } = unsafe { points.value.add(index).read_unaligned() };
        x.try_into().ok().zip(y.try_into().ok()).map(|(x, y)| Point::new(x, y)).ok_or(Error::OutOfBounds)
    };
    (0..count).map(corner).try_gather().map_err(|error| points.blame(error))
}

fn check_windows(corners: &[Point], window: Size, roi: Size) -> Outcome {
    let is_inside = |corner: &Point| corner.x + window.width <= roi.width && corner.y + window.height <= roi.height;
    let cause = "a window is not within oSizeROI";
    Named { name: "hpLocations", value: () }.refuse_if(!corners.iter().all(is_inside), NPP_OUT_OFF_RANGE_ERROR, cause)
}

pub fn hog_buffer_bytes(corners: &[Point], settings: HogSettings, roi: Size) -> Outcome<usize> {
    check_windows(corners, settings.window, roi).map(|()| HOG_BUFFER_BYTES)
}

pub fn descriptor_bytes(settings: HogSettings, count: Named<c_int>) -> Outcome<usize> {
    Ok(settings.descriptor_length()? * size_of::<f32>() * count.count(NPP_OUT_OFF_RANGE_ERROR)?)
}

/// The whole of an image, from a view of its size that starts at `offset` in it.
///
/// # Safety
/// That image must be readable.
pub unsafe fn whole_image(at_offset: AnyView<'_>, offset: Named<NppiPoint>) -> Outcome<(AnyView<'_>, Point)> {
    let coordinate = |value| Named { name: offset.name, value }.count(NPP_OUT_OFF_RANGE_ERROR);
    let (x, y, pixel) = (coordinate(offset.value.x)?, coordinate(offset.value.y)?, at_offset.pixel());
    let plane = at_offset.plane().translated(-((x * pixel.bytes()) as isize), -(y as isize));
    // SAFETY: that is the whole image.
    Ok((unsafe { AnyView::from_plane(plane, pixel) }, Point::new(x, y)))
}

/// Describes windows whose corners count from the start of `roi`.
///
/// # Safety
/// `descriptors` must be null, or have room for those of all windows.
pub unsafe fn describe_windows(
    call: &mut Call,
    (src, roi): (AnyView<'_>, Rect),
    mut corners: Vec<Point>,
    descriptors: Named<*mut c_void>,
    settings: HogSettings,
    stream: oxpp_base::Stream,
) -> Outcome {
    let size = Size::new(settings.descriptor_length()?, corners.len());
    let step = Named { name: descriptors.name, value: (size.width * size_of::<f32>()) as c_int };
    // SAFETY: null is refused, and otherwise the descriptors are these rows.
    let descriptors = unsafe { call.view_mut(descriptors, step, size, scalars(ElementType::F32)) }?;
    if roi.size.is_empty() {
        return Err(Failure::blaming("oSizeROI", Error::Empty));
    }
    check_windows(&corners, settings.window, roi.size)?;
    corners.iter_mut().for_each(|corner| *corner = Point::new(corner.x + roi.origin.x, corner.y + roi.origin.y));
    Ok(oxpp_segment::hog_any(src, &corners, descriptors, settings, stream)?)
}
