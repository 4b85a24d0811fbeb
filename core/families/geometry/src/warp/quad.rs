//! Quadrilaterals in an image's plane.

use std::array;

use oxpp_loops::sample::Region;

/// Four vertices in order, each an x and a y.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Quad(pub [[f64; 2]; 4]);

impl Quad {
    fn of_box(rect: Region, less: f64) -> Self {
        let (left, top) = (f64::from(rect.x), f64::from(rect.y));
        let (right, bottom) = (left + f64::from(rect.width) - less, top + f64::from(rect.height) - less);
        Self([[left, top], [right, top], [right, bottom], [left, bottom]])
    }

    /// The centres of a rectangle's corner pixels, clockwise from the top left.
    pub fn of_corner_pixels(rect: Region) -> Self {
        Self::of_box(rect, 1.0)
    }

    /// The same with the right and the bottom a pixel further out, so that its sides are the rectangle's.
    pub fn of_extent(rect: Region) -> Self {
        Self::of_box(rect, 0.0)
    }

    /// The least x and y, then the greatest.
    pub fn bounds(&self) -> [[f64; 2]; 2] {
        [f64::min, f64::max]
            .map(|pick| [0, 1].map(|axis| self.0.iter().fold(f64::NAN, |so_far, p| pick(so_far, p[axis]))))
    }

    /// For each side, `[a, b, c]` such that `a * x + b * y + c` is zero along it and above zero inside.
    pub(super) fn sides(&self) -> [[f64; 3]; 4] {
        let sides: [_; 4] = array::from_fn(|i| {
            let ([x, y], [next_x, next_y]) = (self.0[i], self.0[(i + 1) % 4]);
            [y - next_y, next_x - x, x * next_y - y * next_x]
        });
        let sign = height(sides[0], self.0[2]).signum();
        sides.map(|side| side.map(|value| value * sign))
    }

    /// Whether it is flat at a vertex, bends inwards or crosses itself. One with a NaN does not.
    pub fn is_improper(&self) -> bool {
        (0..4).zip(self.sides()).any(|(i, side)| height(side, self.0[(i + 2) % 4]) <= 0.0)
    }

    /// Whether no point is in both this and `other`, which must both be convex.
    pub fn misses(&self, other: &Self) -> bool {
        let parts =
            |a: &Self, b: &Self| a.sides().iter().any(|&side| b.0.iter().all(|&point| height(side, point) < 0.0));
        parts(self, other) || parts(other, self) || self.bounds_miss(other)
    }

    /// The same for the boxes around them.
    pub fn bounds_miss(&self, other: &Self) -> bool {
        let ([low, high], [other_low, other_high]) = (self.bounds(), other.bounds());
        (0..2).any(|axis| high[axis] < other_low[axis] || other_high[axis] < low[axis])
    }

    /// Whether it is its own bounding box.
    pub(super) fn is_upright(&self) -> bool {
        (0..4).all(|i| (0..2).any(|axis| self.0[i][axis] == self.0[(i + 1) % 4][axis]))
    }
}

fn height([a, b, c]: [f64; 3], [x, y]: [f64; 2]) -> f64 {
    a * x + b * y + c
}

pub(super) fn cross(p: [f64; 2], q: [f64; 2]) -> f64 {
    p[0] * q[1] - p[1] * q[0]
}
