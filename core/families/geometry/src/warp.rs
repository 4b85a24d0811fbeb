//! Warps, rotations and remapping. An output whose position is not sampled keeps its value.
//!
//! `from` bounds the positions that are sampled. Taps may lie outside it, and stop at the image's edge. A position that
//! misses it by no more than rounding could explain is sampled too.

use oxpp_base::f16;

use super::pairs::{GeometryLayout, Pairs, clipped};
use super::{Interpolation, Quad, Transform};
use oxpp_base::common_location;
use crate::loops::geometry::pairs::{Members, PairSet};
use crate::loops::geometry::warp::{Warper, cpu, listed};
use oxpp_base::{C1, Element, Error, Rect, Result, Stream, Temporaries, View};

/// The most by which a position in `f32` is off, as a share of the terms that it is summed from: the rounding of each
/// coefficient, product and sum, and as much again for a matrix that was itself worked out in `f32`.
const ROUNDING: f64 = 4.0 * f32::EPSILON as f64;
/// Near a horizon that bound is useless. No position counts as inside from further away than this.
const WIDEST_TOLERANCE: f64 = 1.0 / 16.0;

/// The types of the warps. They sum in `f32`, except for `i32` and `f64`.
pub trait Warp: Element {
    /// The type of [`remap`]'s positions.
    type Map: Element;
    #[doc(hidden)]
    const WARPER: &'static Warper;
}

macro_rules! warps {
    (@kernels $name:ident $type:ty) => {
        [catalog::$name::<$type, 1>::KERNEL, catalog::$name::<$type, 3>::KERNEL, catalog::$name::<$type, 4>::KERNEL]
    };
    ($($type:ty: $map:ty),*) => {$(
        impl Warp for $type {
            type Map = $map;
            const WARPER: &'static Warper = {
                // A static, for the reason that `map!` gives.
                static WARPER: Warper = Warper {
                    kernels: warps!(@kernels Warp $type),
                    linear_kernels: warps!(@kernels WarpLinear $type),
                    cpu: [cpu::sample::<$type, 1>, cpu::sample::<$type, 3>, cpu::sample::<$type, 4>],
                };
                &WARPER
            };
        }
    )*};
}

warps!(u8: f32, u16: f32, i16: f32, f16: f32, i32: f32, f32: f32, f64: f64);

/// A warp before its positions are known.
struct Sampling {
    set: PairSet,
    positions: Positions,
    filter: u32,
    /// The quadrilateral that bounds them, if one does.
    outline: Option<Quad>,
}

impl Sampling {
    /// Samples between the centres of `from`'s outer pixels, and writes within `to`.
    fn new(set: PairSet, from: Rect, to: Rect, interpolation: Interpolation) -> Result<Self> {
        let (sources, [x, y]) = (clipped(from, set.src.size), clipped(to, set.dst.size));
        let dst = if sources.iter().any(|range| range.is_empty()) {
            Rect::default()
        } else {
            Rect::new(x.start, y.start, x.len(), y.len())
        };
        let (low, high) = ([0, 1].map(|i| sources[i].start as f32), [0, 1].map(|i| sources[i].end as f32 - 1.0));
        let positions = Positions { low, high, floor: low, ..Positions::default() };
        Ok(Self { set: PairSet { dst, ..set }, positions, filter: interpolation.for_warp()?, outline: None })
    }

    /// Also samples up to half a pixel before `from`, as if at its start.
    fn with_margin(mut self) -> Self {
        self.positions.low = self.positions.floor.map(|start| start - 0.5);
        self
    }

    /// The corners of what is sampled.
    fn corners(&self) -> Quad {
        let [[left, top], [right, bottom]] =
            [self.positions.floor, self.positions.high].map(|corner| corner.map(f64::from));
        Quad([[left, top], [right, top], [right, bottom], [left, bottom]])
    }

    /// Also samples positions that are this far outside, along each axis.
    fn with_tolerance(mut self, tolerance: [f64; 2]) -> Self {
        let Positions { low, high, floor, edges, .. } = &mut self.positions;
        let tolerance = tolerance.map(|distance| distance.min(WIDEST_TOLERANCE) as f32);
        *low = [0, 1].map(|i| low[i].min(floor[i] - tolerance[i]));
        *high = [0, 1].map(|i| high[i] + tolerance[i]);
        // Twice, since a side's own test rounds as much.
        edges.iter_mut().for_each(|[a, b, c]| *c += 2.0 * (a.abs() * tolerance[0] + b.abs() * tolerance[1]));
        self
    }

    fn within(mut self, quad: &Quad) -> Self {
        let Positions { low, high, floor, edges, has_edges, .. } = &mut self.positions;
        let [least, greatest] = quad.bounds();
        (*low, *high) = ([0, 1].map(|i| low[i].max(least[i] as f32)), [0, 1].map(|i| high[i].min(greatest[i] as f32)));
        *floor = *low;
        if !quad.is_upright() {
            (*edges, *has_edges) = (quad.sides().map(|side| side.map(|value| value as f32)), 1);
        }
        Self { outline: Some(*quad), ..self }
    }

    fn by_matrix(mut self, warper: &Warper, backward: &Transform, origin: [f64; 2], stream: Stream) -> Result<()> {
        let terms = backward.terms_at(&self.outline.unwrap_or(self.corners()), origin);
        self = self.with_tolerance(terms.map(|terms| terms * ROUNDING));
        let positions = Positions {
            kind: if backward.is_affine() { POSITIONS_AFFINE } else { POSITIONS_PERSPECTIVE },
            matrix: backward.0.map(|row| row.map(|value| value as f32)),
            origin: origin.map(|value| value as f32),
            ..self.positions
        };
        // SAFETY: these positions read no memory.
        unsafe { warper.run(self.set, positions, self.filter, stream) }
    }
}

/// Fills the pixels of `to` whose places `backward` takes into `from`.
pub fn warp<T: Warp, L: GeometryLayout>(
    images: Pairs<'_, T, L>,
    from: Rect,
    to: Rect,
    backward: &Transform,
    interpolation: Interpolation,
    stream: Stream,
) -> Result<()> {
    Sampling::new(images.set, from, to, interpolation)?.by_matrix(T::WARPER, backward, [0.0; 2], stream)
}

/// The same for places that it takes into both `from` and a convex quadrilateral.
pub fn warp_quad<T: Warp, L: GeometryLayout>(
    images: Pairs<'_, T, L>,
    (from, quad): (Rect, &Quad),
    to: Rect,
    backward: &Transform,
    interpolation: Interpolation,
    stream: Stream,
) -> Result<()> {
    Sampling::new(images.set, from, to, interpolation)?.within(quad).by_matrix(T::WARPER, backward, [0.0; 2], stream)
}

/// Warps by [`Transform::rotation`], and also samples up to half a pixel before `from`.
pub fn rotate<T: Warp, L: GeometryLayout>(
    images: Pairs<'_, T, L>,
    from: Rect,
    to: Rect,
    degrees: f64,
    shift: [f64; 2],
    interpolation: Interpolation,
    stream: Stream,
) -> Result<()> {
    let backward = Transform::rotation(-degrees, [0.0; 2]);
    Sampling::new(images.set, from, to, interpolation)?.with_margin().by_matrix(T::WARPER, &backward, shift, stream)
}

/// Samples each output at the x and the y that two maps of the destination's size hold for it. Positions
/// count from half a pixel before `from` until a whole pixel past its last.
pub fn remap<T: Warp, L: GeometryLayout>(
    images: Pairs<'_, T, L>,
    from: Rect,
    maps: [View<'_, T::Map, C1>; 2],
    interpolation: Interpolation,
    stream: Stream,
) -> Result<()> {
    let to = images.set.dst;
    if let Some(map) = maps.iter().find(|map| map.size() != to.size) {
        return Err(Error::SizeMismatch(map.size(), to.size));
    }
    common_location(images.set.location, maps.map(|map| map.location()))?;
    let Sampling { set, positions, filter, .. } = Sampling::new(images.set, from, to, interpolation)?.with_margin();
    let (mut maps, mut temporaries) = (maps.map(|map| map.plane), Temporaries::new(stream));
    for map in &mut maps {
        // SAFETY: it comes from a view.
        unsafe { temporaries.detach(map, set.outputs().iter().flatten()) }?;
    }
    let positions = Positions {
        kind: if size_of::<T::Map>() == size_of::<f64>() { POSITIONS_WIDE_MAPS } else { POSITIONS_MAPS },
        maps: maps.map(|map| map.data),
        map_steps: maps.map(|map| map.step as i32),
        high: positions.high.map(|last| (last + 1.0).next_down()),
        ..positions
    };
    // SAFETY: the maps are views of the destination's size, where the images are.
    unsafe { T::WARPER.run(set, positions, filter, stream) }
}

/// A kind of matrix, numbered by the rows that NPP stores of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WarpKind {
    /// As in a list of `NppiWarpAffineBatchCXR`.
    Affine = 2,
    /// As in a list of `NppiWarpPerspectiveBatchCXR`.
    Perspective = 3,
}

/// Stores the inverse of each entry's matrix in that entry, for [`warp_each`]. The call runs where the
/// list is. A pair whose matrix has no inverse is then not written.
///
/// # Safety
/// `list` must be null or hold `count` writable entries of this kind, whose matrices are null or readable.
pub unsafe fn prepare_warp_list<Entry>(list: *mut Entry, count: usize, kind: WarpKind, stream: Stream) -> Result<()> {
    // SAFETY: the caller's promise.
    unsafe { listed::invert_all(list.cast(), count, kind as usize, stream) }
}

/// Warps each pair of a list that [`prepare_warp_list`] has filled. As in NPP, the matrices count
/// destination pixels from the corner of `to`.
pub fn warp_each<T: Warp, L: GeometryLayout>(
    images: Pairs<'_, T, L>,
    from: Rect,
    to: Rect,
    kind: WarpKind,
    interpolation: Interpolation,
    stream: Stream,
) -> Result<()> {
    if !matches!(images.set.members, Members::Listed { stride, .. } if stride as usize == listed::entry_bytes(kind as usize))
    {
        return Err(Error::Setting { name: "the pairs", rule: "a list of this kind of entry" });
    }
    // Only the GPU may know the matrices. Positions are worked out in `f64`, so it is the caller's own rounding that counts.
    let sampling = Sampling::new(images.set, from, to, interpolation)?;
    let extent = sampling.positions.high.iter().map(|&last| f64::from(last) + 1.0).sum::<f64>();
    let Sampling { set, positions, filter, .. } = sampling.with_tolerance([extent * ROUNDING; 2]);
    let kind = if kind == WarpKind::Affine { POSITIONS_LISTED_AFFINE } else { POSITIONS_LISTED_PERSPECTIVE };
    // SAFETY: the list's entries are readable, and have the size of this kind's.
    unsafe { T::WARPER.run(set, Positions { kind, ..positions }, filter, stream) }
}
