//! Distances to the outline of a shape that covers parts of pixels. Twin of `distance/outline.cuh`.
//!
//! The outline crosses a pixel as the straight edge that leaves the pixel's coverage behind it, after Gustavson and
//! Strand's "Anti-aliased Euclidean distance transform".

use std::f32::consts::{FRAC_1_SQRT_2, SQRT_2};

use oxpp_base::numeric::Scalar;
use oxpp_base::{AnyView, ElementType};
use oxpp_loops::reduce::host_row;

use super::columns::NO_SITE;
use super::params::{DistanceParams, OutlineTerms, ValueRange};

impl OutlineTerms {
    /// A shape whose values are its coverage, except below `cutoff`.
    pub(super) fn of_coverage(element: ElementType, cutoff: f64, shift: [f64; 2]) -> Self {
        let from = |least: f64| ValueRange::within(element, least.max(cutoff), f64::INFINITY);
        let (touched, full, narrow_shift) = (from(0_f64.next_up()), from(1.0), shift.map(|shift| shift as f32));
        Self { touched, full, shift, narrow_shift, rising: 1.0, is_signed: true, ..Self::default() }
    }

    /// A shape that covers the sites, and fades from their values to black and to white.
    pub(super) fn of_sites(element: ElementType, least: f64, greatest: f64) -> Self {
        let top = if element.is_integer() { element.greatest() } else { 1.0 };
        let touched = ValueRange::within(element, least.min(0_f64.next_up()), greatest.max(top.next_down()));
        let (rising, falling) = ((1.0 / least) as f32, (1.0 / (top - greatest)) as f32);
        let full = ValueRange::within(element, least, greatest);
        Self { touched, full, rising, falling, top: top as f32, is_antialiased: true, ..Self::default() }
    }

    /// How far beyond a pixel's centre the edge lies, going along `way`, whose length is `length`.
    #[inline(always)]
    fn depth(&self, coverage: f32, way: [f32; 2], length: f32) -> f32 {
        if !self.is_antialiased || length == 0.0 {
            return 0.5 - coverage;
        }
        let [x, y] = way.map(|part| part.abs() / length);
        let (long, short, lesser) = (x.max(y), x.min(y), coverage.min(1.0 - coverage));
        if 2.0 * long * lesser >= short {
            return (0.5 - coverage) * long;
        }
        // The edge cuts off a corner.
        (0.5 * (long + short) - (2.0 * long * short * lesser).sqrt()).copysign(0.5 - coverage)
    }
}

struct Shape<'a, T> {
    src: &'a AnyView<'a>,
    params: &'a DistanceParams,
    touched: [T; 2],
    full: [T; 2],
}

impl<T: Scalar> Shape<'_, T> {
    #[inline(always)]
    fn value(&self, x: i32, y: i32) -> T {
        host_row::<T>(self.src, y as usize)[x as usize]
    }

    #[inline(always)]
    fn is_full(&self, value: T) -> bool {
        value >= self.full[0] && value <= self.full[1]
    }

    /// By the shape, or in a search from inside it, by the rest.
    #[inline(always)]
    fn coverage(&self, x: i32, y: i32) -> f32 {
        let (value, terms) = (self.value(x, y), &self.params.outline);
        let share = if self.is_full(value) {
            1.0
        } else if value >= self.touched[0] && value <= self.touched[1] {
            let real = value.cast::<f32>();
            if value < self.full[0] { real * terms.rising } else { (terms.top - real) * terms.falling }.min(1.0)
        } else {
            0.0
        };
        if self.params.is_inner { 1.0 - share } else { share }
    }

    /// From a pixel that the outline crosses, whose neighbours show the edge's direction.
    fn within_pixel(&self, x: i32, y: i32) -> f32 {
        let (params, terms) = (self.params, &self.params.outline);
        let at =
            |dx: i32, dy: i32| self.coverage((x + dx).clamp(0, params.width - 1), (y + dy).clamp(0, params.height - 1));
        let (down_right, up_right) = (at(1, 1) - at(-1, -1), at(1, -1) - at(-1, 1));
        let way = [
            (at(1, 0) - at(-1, 0)) * SQRT_2 + (down_right + up_right),
            (at(0, 1) - at(0, -1)) * SQRT_2 + (down_right - up_right),
        ];
        let length = (way[0] * way[0] + way[1] * way[1]).sqrt();
        let along = way[0] * terms.narrow_shift[0] + way[1] * terms.narrow_shift[1];
        terms.depth(at(0, 0), way, length) - if length > 0.0 { along / length } else { 0.0 }
    }

    /// From a pixel that it does not cross. The nearest part of the outline need not be in the pixel with the nearest
    /// centre, so this walks along it from `site` while that gains.
    #[inline(always)]
    fn across_pixels(&self, x: i32, y: i32, mut site: [i32; 2]) -> f64 {
        let (params, terms) = (self.params, &self.params.outline);
        let way_to = |[column, row]: [i32; 2]| {
            let way = [(column - x) as f32 - terms.narrow_shift[0], (row - y) as f32 - terms.narrow_shift[1]];
            (way, (way[0] * way[0] + way[1] * way[1]).sqrt())
        };
        let ((way, length), coverage) = (way_to(site), self.coverage(site[0], site[1]));
        let mut depth = terms.depth(coverage, way, length);
        let mut least = length + depth;
        let mut may_gain = coverage < 1.0 || terms.is_antialiased || terms.narrow_shift != [0.0; 2];
        while may_gain {
            let from = site;
            for row in (from[1] - 1).max(0)..(from[1] + 2).min(params.height) {
                for column in (from[0] - 1).max(0)..(from[0] + 2).min(params.width) {
                    let (way, length) = way_to([column, row]);
                    let coverage = if length - FRAC_1_SQRT_2 < least { self.coverage(column, row) } else { 0.0 };
                    if coverage > 0.0 {
                        let its_depth = terms.depth(coverage, way, length);
                        if length + its_depth < least {
                            (site, depth, least) = ([column, row], its_depth, length + its_depth);
                        }
                    }
                }
            }
            may_gain = site != from;
        }
        if params.distance != ElementType::F64 {
            return least.into();
        }
        let (dx, dy) = (f64::from(site[0] - x) - terms.shift[0], f64::from(site[1] - y) - terms.shift[1]);
        (dx * dx + dy * dy).sqrt() + f64::from(depth)
    }
}

/// Gives row `y`'s distances from its nearest sites. A pixel that is another search's to write gets NaN.
pub fn measure<T: Scalar>(src: &AnyView<'_>, params: &DistanceParams, y: i32, nearest: [&[i32]; 2], out: &mut [f64]) {
    let (terms, [columns, rises]) = (&params.outline, nearest);
    let shape = Shape::<T> { src, params, touched: terms.touched.ends(), full: terms.full.ends() };
    for ((x, &column), out) in (0..).zip(columns).zip(out) {
        let rise = rises[column as usize];
        let distance = if rise.abs() == NO_SITE {
            f64::INFINITY
        } else if (column, rise) != (x, 0) {
            shape.across_pixels(x, y, [column, y + rise])
        } else if params.is_inner {
            f64::NAN
        } else if shape.is_full(shape.value(x, y)) {
            if terms.is_signed { f64::NAN } else { 0.0 }
        } else {
            shape.within_pixel(x, y).into()
        };
        *out = match (terms.is_signed, params.is_inner) {
            (false, _) => {
                if distance > 0.0 {
                    distance
                } else {
                    0.0
                }
            }
            (true, false) => 0.0 - distance,
            (true, true) => distance,
        };
    }
}
