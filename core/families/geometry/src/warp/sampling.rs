//! Which positions a warp samples. One that misses its bounds by no more than rounding could explain is sampled too.

use oxpp_base::{
    AnyView, ElementType, Error, LayoutType, PixelType, Rect, Result, Stream, Temporaries, common_location, require,
};
use oxpp_loops::sample::{AnyPairs, Interpolation, Members, PairSet};

use super::listed::{self, WarpKind};
use super::params::{BORDER_REACH, PositionKind, Positions, WarpBorder};
use super::quad::Quad;
use super::settings::{WarpBorderedSettings, WarpSettings};
use super::taps;
use super::transform::Transform;
use super::warper::{WARPERS, Warper};
use crate::regions::{Margins, clipped, sides};

/// The most by which a position in `f32` is off, as a share of the terms that it is summed from: the rounding of each
/// coefficient, product and sum, and as much again for a matrix that was itself worked out in `f32`.
const ROUNDING: f64 = 4.0 * f32::EPSILON as f64;
/// Near a horizon that bound is useless. No position counts as inside from further away than this.
const WIDEST_TOLERANCE: f64 = 1.0 / 16.0;

/// A warp before its positions are known.
pub struct Sampling<'a> {
    images: AnyPairs<'a>,
    warper: &'static Warper,
    /// The type of the maps that it takes.
    map: ElementType,
    settings: WarpSettings,
    /// The part of each destination that is written.
    written: Rect,
    positions: Positions,
    border: WarpBorder,
    /// The quadrilateral that bounds them, if one does.
    outline: Option<Quad>,
}

impl<'a> Sampling<'a> {
    pub fn new(images: AnyPairs<'a>, settings: WarpSettings) -> Result<Self> {
        let (pixel, Margins { before, after }) = (images.pixel(), settings.margins);
        let loops = WARPERS.get(pixel.element)?;
        let warper =
            loops.by_channels[pixel.layout.channels() - 1].as_ref().ok_or_else(|| Error::unsupported(&pixel))?;
        let is_for_resizes = matches!(
            settings.interpolation,
            Interpolation::Area | Interpolation::WideLanczos | Interpolation::Lanczos4
        );
        require(!is_for_resizes, "a warp's interpolation", "none of those that only resizes have")?;
        require((0.0..=1.0).contains(&before) && (0.0..=1.0).contains(&after), "a warp's margins", "from 0 to 1")?;

        let [src, dst] = images.sizes();
        let (sources, [x, y]) = (clipped(settings.src_region, src), clipped(settings.dst_region, dst));
        let is_empty = sources.iter().any(|range| range.is_empty());
        let written = if is_empty { Rect::default() } else { Rect::new(x.start, y.start, x.len(), y.len()) };
        let (floor, last) = ([0, 1].map(|i| sources[i].start as f32), [0, 1].map(|i| sources[i].end as f32 - 1.0));
        let high = last.map(|last| if after == 0.0 { last } else { (last + after).next_down() });
        let positions = Positions { low: floor.map(|start| start - before), high, floor, ..Positions::default() };
        let border = WarpBorder::NONE;
        Ok(Self { images, warper, map: loops.map, settings, written, positions, border, outline: None })
    }

    /// One that writes every output.
    pub fn bordered(images: AnyPairs<'a>, settings: WarpBorderedSettings) -> Result<Self> {
        let (WarpBorderedSettings { interpolation, border, truncates }, [src, dst]) = (settings, images.sizes());
        let mut sampling = Self::new(images, WarpSettings { interpolation, ..WarpSettings::DEFAULT })?;
        if src.is_empty() {
            return if dst.is_empty() { Ok(sampling) } else { Err(Error::Empty) };
        }
        if src.width.max(src.height) > BORDER_REACH as usize {
            return Err(Error::TooLarge);
        }
        sampling.border = WarpBorder::new(border, sampling.images.pixel().element, src);
        // Any further from the source, all taps are the constant.
        let reach = taps::count(interpolation).div_ceil(2);
        let (low, high) = match sampling.border.is_constant {
            true => ([-(reach as f32); 2], sides(src).map(|side| (side - 1 + reach) as f32)),
            false => ([-(BORDER_REACH as f32); 2], [BORDER_REACH as f32; 2]),
        };
        let truncates = truncates && interpolation == Interpolation::Nearest;
        sampling.positions = Positions { low, high, floor: low, truncates, ..Positions::default() };
        Ok(sampling)
    }

    /// Adds each output's place to what the maps hold for it.
    pub fn relative(self, is_relative: bool) -> Self {
        Self { positions: Positions { is_relative, ..self.positions }, ..self }
    }

    fn set(&self) -> PairSet {
        PairSet { dst: self.written, ..self.images.set() }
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

    /// Samples only what is also in a convex quadrilateral.
    pub fn within(mut self, quad: &Quad) -> Self {
        let Positions { low, high, floor, edges, has_edges, .. } = &mut self.positions;
        let [least, greatest] = quad.bounds();
        (*low, *high) = ([0, 1].map(|i| low[i].max(least[i] as f32)), [0, 1].map(|i| high[i].min(greatest[i] as f32)));
        *floor = [0, 1].map(|i| floor[i].max(low[i]));
        if !quad.is_upright() {
            (*edges, *has_edges) = (quad.sides().map(|side| side.map(|value| value as f32)), true);
        }
        Self { outline: Some(*quad), ..self }
    }

    /// Runs it at the positions that `backward` gives for each output less `origin`.
    pub fn by_matrix(mut self, backward: &Transform, origin: [f64; 2], stream: Stream) -> Result<()> {
        if !self.border.is_present() {
            let terms = backward.terms_at(&self.outline.unwrap_or(self.corners()), origin);
            self = self.with_tolerance(terms.map(|terms| terms * ROUNDING));
        }
        let positions = Positions {
            kind: if backward.is_affine() { PositionKind::Affine } else { PositionKind::Perspective },
            matrix: backward.in_floats(),
            origin: origin.map(|value| value as f32),
            ..self.positions
        };
        // SAFETY: the loop is for the images' type, `new` kept the bounds near them, and these positions read no
        // memory.
        unsafe { self.warper.run(self.set(), positions, self.border, &self.settings, stream) }
    }

    /// Runs it at the x and the y that two maps hold for each output.
    pub fn by_maps(self, maps: [AnyView<'_>; 2], stream: Stream) -> Result<()> {
        let (set, size, map_type) = (self.set(), self.images.sizes()[1], PixelType::new(self.map, LayoutType::C1));
        if let Some(map) = maps.iter().find(|map| map.size() != size) {
            return Err(Error::SizeMismatch(map.size(), size));
        }
        common_location(set.location, maps.map(|map| map.location()))?;
        let [x, y] = maps.map(|map| map.of_type(map_type)?.roi(self.written));
        let (mut maps, mut temporaries) = ([x?.plane(), y?.plane()], Temporaries::new(stream));
        for map in &mut maps {
            // SAFETY: it comes from a view.
            unsafe { temporaries.detach(map, set.outputs().iter().flatten()) }?;
        }
        let positions = Positions {
            kind: if map_type.bytes() == size_of::<f64>() { PositionKind::WideMaps } else { PositionKind::Maps },
            maps: maps.map(|map| map.data),
            map_steps: maps.map(|map| map.step as i32),
            ..self.positions
        };
        // SAFETY: the loop is for the images' type. The maps are views of what is written, where the images are.
        unsafe { self.warper.run(set, positions, self.border, &self.settings, stream) }
    }

    /// Runs it at the positions that each entry of the images' list gives.
    pub fn by_list(mut self, kind: WarpKind, stream: Stream) -> Result<()> {
        let bytes = listed::entry_bytes(kind as usize);
        let fits = matches!(self.images.set().members, Members::Listed { stride, .. } if stride as usize == bytes);
        require(fits, "the pairs", "a list of this kind of entry")?;
        // Only the GPU may know the matrices. Positions are in `f64`, so it is the caller's own rounding that counts.
        let extent = self.positions.high.iter().map(|&last| f64::from(last) + 1.0).sum::<f64>();
        self = self.with_tolerance([extent * ROUNDING; 2]);
        let kind = if kind == WarpKind::Affine { PositionKind::ListedAffine } else { PositionKind::ListedPerspective };
        // SAFETY: the loop is for the images' type. The list's entries are readable, and have the size of this kind's.
        unsafe {
            self.warper.run(self.set(), Positions { kind, ..self.positions }, self.border, &self.settings, stream)
        }
    }
}
