//! The checks and the memory that a transform's searches share.

use oxpp_base::cuda::{DevicePlane, Kernel};
use oxpp_base::{
    AnyView, AnyViewMut, ElementType, Error, LayoutType, Location, PixelType, Result, Scratch, Size, Stream,
    Temporaries, common_location,
};

use super::params::{DISTANCE_LONGEST, DistanceParams, is_vast};
use super::{AnyDistanceOutputs, cpu, gpu};

/// The longest side of which 16 bits hold every place and offset.
const LONGEST_WITH_SITES: usize = 1 << 15;

/// What reads a source of one type.
pub struct SiteFinder {
    pub kernel: &'static Kernel<DistanceParams>,
    pub cpu: cpu::Readers,
}

pub fn scratch_bytes(size: Size, location: Location) -> usize {
    if location == Location::Host { cpu::scratch_bytes(size) } else { gpu::scratch_bytes(size) }
}

/// Refuses what is wrong with the images, and gives the parameters that say what they are.
pub fn describe(src: AnyView<'_>, dst: &AnyDistanceOutputs<'_>, distances: &[ElementType]) -> Result<DistanceParams> {
    let size = src.of_type(src.pixel().with_layout(LayoutType::C1))?.size();
    let output = |image: &Option<AnyViewMut<'_>>, elements: &[ElementType], layout| {
        let Some(image) = image else { return Ok((DevicePlane::default(), elements[0])) };
        let element = elements.iter().find(|&&element| element == image.pixel().element).unwrap_or(&elements[0]);
        if image.as_view().of_type(PixelType::new(*element, layout))?.size() != size {
            return Err(Error::SizeMismatch(size, image.size()));
        }
        common_location(image.location(), [src.location()])?;
        Ok((DevicePlane::new(&image.plane(), element.bytes()), *element))
    };
    let (distances, distance) = output(&dst.distances, distances, LayoutType::C1)?;
    let (places, _) = output(&dst.sites, &[ElementType::I16], LayoutType::C2)?;
    let (offsets, offset) = output(&dst.offsets, &[ElementType::I16, ElementType::U16], LayoutType::C2)?;
    let longest = if dst.has_sites() { LONGEST_WITH_SITES } else { DISTANCE_LONGEST as usize };
    if size.width.max(size.height) > longest {
        return Err(Error::TooLarge);
    }
    Ok(DistanceParams {
        src: DevicePlane::new(&src.plane(), src.pixel().bytes()),
        distances,
        places,
        offsets,
        element: src.pixel().element,
        distance,
        width: size.width as i32,
        height: size.height as i32,
        is_absolute: offset == ElementType::U16,
        is_vast: is_vast(size),
        ..DistanceParams::default()
    })
}

/// Runs the searches in turn.
///
/// # Safety
/// Each must be what [`describe`] gave for these images, less any outputs, and `finder` must be for the source's type.
pub unsafe fn run(
    finder: &SiteFinder,
    src: AnyView<'_>,
    dst: AnyDistanceOutputs<'_>,
    searches: &[DistanceParams],
    mut scratch: Scratch<'_>,
    stream: Stream,
) -> Result<()> {
    let outputs = [dst.distances, dst.sites, dst.offsets].map(|output| output.map(|output| output.plane()));
    if src.size().is_empty() || outputs.iter().all(Option::is_none) {
        return Ok(());
    }
    let (mut temporaries, mut plane) = (Temporaries::new(stream), src.plane());
    let words = scratch.take_or_allocate(scratch_bytes(src.size(), plane.location), &plane, &mut temporaries)?;
    // A search to the sites' centres has read all of the source before it writes.
    if searches.iter().any(|search| search.is_to_outline) {
        // SAFETY: a view's rows are readable.
        unsafe { temporaries.detach(&mut plane, outputs.iter().flatten()) }?;
    }
    for search in searches {
        let params = DistanceParams { src: DevicePlane::new(&plane, src.pixel().bytes()), words, ..*search };
        // SAFETY: the plane is the source or its copy, the outputs are borrowed mutably, and the scratch memory has the
        // size for their device.
        unsafe {
            let src = AnyView::from_plane(plane, src.pixel());
            match plane.location {
                Location::Host => oxpp_base::cpu::run(stream, || cpu::search(&finder.cpu, &src, &params)),
                Location::Device => gpu::search(finder.kernel, &params, stream),
            }
        }?;
    }
    Ok(())
}
