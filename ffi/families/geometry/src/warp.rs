//! The warps, rotations and remapping.

use oxpp_base::{AnyView, Rect, Size, Stream};
use oxpp_ffi_arguments::*;
use oxpp_geometry::*;

use crate::quads::{is_affine_to, rounded_affine_between};
use crate::rectangles::{GivenRect, reach};

/// # Safety
/// `rows` must be null or point at `N` rows.
pub unsafe fn warp_matrix<const N: usize>(rows: Named<*const [f64; 3]>) -> Outcome<Transform> {
    let mut matrix = Transform::affine([[0.0; 3]; 2]);
    // SAFETY: the pointer is null or leads to `N` rows.
    matrix.0[..N].copy_from_slice(&unsafe { host_array::<_, N>(rows) }?);
    Ok(matrix)
}

pub fn inverted(matrix: Transform) -> Outcome<Transform> {
    matrix.inverse().ok_or_else(|| Failure::new(NPP_COEFFICIENT_ERROR, "aCoeffs", "it has no inverse".into()))
}

pub fn corners(from: Named<NppiRect>, matrix: Transform) -> Outcome<Quad> {
    Ok(matrix.apply(&Quad::of_corner_pixels(from.at_least(1, NPP_SIZE_ERROR)?.region())))
}

fn between(from: &Quad, to: Named<Quad>, kind: WarpKind) -> Outcome<Transform> {
    let found = match kind {
        WarpKind::Affine => Transform::affine_between(from, &to.value),
        WarpKind::Perspective => Transform::perspective_between(from, &to.value),
    };
    found.ok_or_else(|| Failure::new(NPP_COEFFICIENT_ERROR, to.name, "no matrix leads to it".into()))
}

pub fn matrix_onto(from: Named<NppiRect>, to: Named<Quad>, kind: WarpKind) -> Outcome<Transform> {
    let matrix = between(&Quad::of_extent(from.at_least(1, NPP_RECTANGLE_ERROR)?.region()), to, kind)?;
    let flat = kind == WarpKind::Affine && matrix.inverse().is_none();
    to.refuse_if(flat, NPP_COEFFICIENT_ERROR, "its first three vertices are in line").map(|()| matrix)
}

/// The matrix is written even with the warning.
pub fn affine_onto(from: Named<NppiRect>, to: Named<Quad>, rows: &mut [[f64; 3]]) -> Outcome {
    rows.copy_from_slice(&matrix_onto(from, to, WarpKind::Affine)?.0[..2]);
    let is_off = |axis: usize| {
        let [a, b, c, d] = to.value.0.map(|vertex| vertex[axis]);
        // Decimal vertices are not exact.
        (a + c - b - d).abs() > 4.0 * f64::EPSILON * (a.abs() + b.abs() + c.abs() + d.abs())
    };
    let warns = release().checks_affine_quads() && (is_off(0) || is_off(1));
    to.refuse_if(warns, NPP_AFFINE_QUAD_INCORRECT_WARNING, "its last vertex is not where the other three put it")
}

fn check_size(image: Size) -> Outcome {
    let size = Named { name: "oSrcSize", value: image };
    size.refuse_if(image.is_empty(), NPP_SIZE_ERROR, "its width or height is zero")
}

/// A warp's destination ROI may start before its image.
fn warp_rects(image: Size, from: Named<NppiRect>, to: Named<NppiRect>) -> Outcome<(Rect, Rect)> {
    check_size(image)?;
    let from = from.inside(image, NPP_RECTANGLE_ERROR, NPP_WRONG_INTERSECTION_ROI_ERROR)?;
    let (NppiRect { x, y, width, height }, end) = (to.at_least(0, NPP_SIZE_ERROR)?.value, reach(to.value));
    to.refuse_if(width > 0 && height > 0 && end.is_empty(), NPP_SIZE_ERROR, "it ends before its image")?;
    let (x, y) = (x.max(0) as usize, y.max(0) as usize);
    Ok((from, Rect::new(x, y, end.width.saturating_sub(x), end.height.saturating_sub(y))))
}

/// NPP's warps sample from the centre of the source ROI's first pixel to that of its last.
fn npp_settings(src_region: Rect, dst_region: Rect, interpolation: Interpolation) -> WarpSettings {
    WarpSettings { interpolation, src_region, dst_region, margins: Margins::NONE, linear_at_edges: true }
}

pub fn npp_warp(
    images: AnyPairs<'_>,
    from: Named<NppiRect>,
    to: Named<NppiRect>,
    backward: &Transform,
    mode: Interpolation,
    stream: Stream,
) -> Outcome {
    let (from, to) = warp_rects(images.sizes()[0], from, to)?;
    Ok(warp_any(images, backward, npp_settings(from, to, mode), stream)?)
}

fn check_quads(rects: [Named<NppiRect>; 2], quads: [Named<Quad>; 2]) -> Outcome {
    quads
        .iter()
        .try_for_each(|quad| quad.refuse_if(quad.value.is_improper(), NPP_QUADRANGLE_ERROR, "it is not convex"))?;
    rects[0].at_least(1, NPP_RECTANGLE_ERROR)?;
    quads.iter().zip(rects).try_for_each(|(quad, rect)| {
        let apart = rect.value.width.min(rect.value.height) < 1 || quad.value.misses(&Quad::of_extent(rect.region()));
        quad.refuse_if(apart, NPP_WRONG_INTERSECTION_QUAD_WARNING, "it misses its ROI")
    })
}

pub fn npp_warp_quad(
    images: AnyPairs<'_>,
    [from, to]: [Named<NppiRect>; 2],
    [from_quad, to_quad]: [Named<Quad>; 2],
    kind: WarpKind,
    mode: Interpolation,
    stream: Stream,
) -> Outcome {
    check_size(images.sizes()[0])?;
    check_quads([from, to], [from_quad, to_quad])?;
    let (from, to) = warp_rects(images.sizes()[0], from, to)?;
    let backward = match kind {
        WarpKind::Affine => rounded_affine_between(&to_quad.value, &from_quad.value),
        WarpKind::Perspective => between(&from_quad.value, to_quad, kind)?.inverse(),
    };
    let backward = backward.ok_or_else(|| Failure::new(NPP_QUADRANGLE_ERROR, to_quad.name, "it has no area".into()))?;
    warp_quad_any(images, &from_quad.value, &backward, npp_settings(from, to, mode), stream)?;
    let off = kind == WarpKind::Affine && !is_affine_to(&from_quad.value, &to_quad.value);
    to_quad.refuse_if(off, NPP_AFFINE_QUAD_INCORRECT_WARNING, "its last vertex is not where the other three put it")
}

pub fn npp_warp_batch(
    images: AnyPairs<'_>,
    from: Named<NppiRect>,
    to: Named<NppiRect>,
    kind: WarpKind,
    mode: Interpolation,
    stream: Stream,
) -> Outcome {
    let from = from.inside(images.sizes()[0], NPP_RECTANGLE_ERROR, NPP_RECTANGLE_ERROR)?;
    let to = to.at_least(1, NPP_RECTANGLE_ERROR)?.rect()?;
    warp_each_any(images, kind, npp_settings(from, to, mode), stream)
        .map_err(|error| Failure::blaming("pBatchList", error))
}

pub fn npp_rotate(
    images: AnyPairs<'_>,
    from: Named<NppiRect>,
    to: Named<NppiRect>,
    degrees: f64,
    shift: [f64; 2],
    mode: Interpolation,
    stream: Stream,
) -> Outcome {
    if images.sizes()[0].is_empty() {
        return Ok(());
    }
    let turned = corners(from.at_least(1, NPP_RECTANGLE_ERROR)?, Transform::rotation(degrees, shift))?;
    let apart = to.value.width.min(to.value.height) < 1 || turned.bounds_miss(&Quad::of_extent(to.region()));
    to.refuse_if(apart, NPP_WRONG_INTERSECTION_QUAD_WARNING, "the turned source misses it")?;
    let Some(from) = from.lenient_source(images.sizes()[0])? else { return Ok(()) };
    let warp = WarpSettings { margins: Margins { before: 0.5, after: 0.0 }, ..npp_settings(from, to.rect()?, mode) };
    Ok(rotate_any(images, RotateSettings { degrees, shift, warp }, stream)?)
}

pub fn npp_remap(
    images: AnyPairs<'_>,
    from: Named<NppiRect>,
    maps: [AnyView<'_>; 2],
    mode: Interpolation,
    stream: Stream,
) -> Outcome {
    let Some(from) = from.lenient_source(images.sizes()[0])? else { return Ok(()) };
    let settings =
        WarpSettings { margins: Margins { before: 0.5, after: 1.0 }, ..npp_settings(from, WHOLE_IMAGE, mode) };
    Ok(remap_any(images, maps, settings, stream)?)
}
