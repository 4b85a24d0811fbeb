//! Affine and projective maps of the plane.

use super::quad::{Quad, cross};

pub type Matrix = [[f64; 3]; 3];

/// The inverse, which is not finite where the determinant is zero, and the determinant.
pub fn invert(matrix: &Matrix) -> (Matrix, f64) {
    let at = |row: usize, column: usize| matrix[row % 3][column % 3];
    let cofactor = |r: usize, c: usize| at(r + 1, c + 1) * at(r + 2, c + 2) - at(r + 1, c + 2) * at(r + 2, c + 1);
    let determinant = at(0, 0) * cofactor(0, 0) + at(0, 1) * cofactor(0, 1) + at(0, 2) * cofactor(0, 2);
    ([0, 1, 2].map(|row| [0, 1, 2].map(|column| cofactor(column, row) / determinant)), determinant)
}

/// Takes `(x, y, 1)` to the product with this matrix, over that product's last element.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Transform(pub [[f64; 3]; 3]);

impl Transform {
    const AFFINE_ROW: [f64; 3] = [0.0, 0.0, 1.0];

    /// From the matrix's first two rows.
    pub fn affine([first, second]: [[f64; 3]; 2]) -> Self {
        Self([first, second, Self::AFFINE_ROW])
    }

    /// Turns anticlockwise on the screen about the origin, then shifts.
    pub fn rotation(degrees: f64, [x, y]: [f64; 2]) -> Self {
        let (sin, cos) = degrees.to_radians().sin_cos();
        // A quarter turn moves whole pixels, however pi rounds.
        let [sin, cos] = [sin, cos].map(|value| if degrees % 90.0 == 0.0 { value.round() } else { value });
        Self::affine([[cos, sin, x], [-sin, cos, y]])
    }

    /// The affine map that takes the first three vertices of `from` to those of `to`, if `from`'s span an area.
    pub fn affine_between(from: &Quad, to: &Quad) -> Option<Self> {
        let from_square = |&Quad([a, b, c, _])| Self::affine([0, 1].map(|i| [b[i] - a[i], c[i] - b[i], a[i]]));
        Some(from_square(from).inverse()?.then(&from_square(to)))
    }

    /// The projective map that takes `from` to `to`, scaled so that its last element is 1.
    pub fn perspective_between(from: &Quad, to: &Quad) -> Option<Self> {
        let Self(matrix) = Self::from_square(from).inverse()?.then(&Self::from_square(to));
        (matrix[2][2] != 0.0).then(|| Self(matrix.map(|row| row.map(|value| value / matrix[2][2]))))
    }

    /// Takes the unit square to a quadrilateral.
    fn from_square(&Quad([a, b, c, d]): &Quad) -> Self {
        let (right, bottom) = ([0, 1].map(|i| b[i] - c[i]), [0, 1].map(|i| d[i] - c[i]));
        let bend = [0, 1].map(|i| a[i] - b[i] + c[i] - d[i]);
        let (g, h) = (cross(bend, bottom) / cross(right, bottom), cross(right, bend) / cross(right, bottom));
        let row = |i: usize| [b[i] - a[i] + g * b[i], d[i] - a[i] + h * d[i], a[i]];
        Self([row(0), row(1), [g, h, 1.0]])
    }

    /// This map, then `next`.
    pub fn then(&self, next: &Self) -> Self {
        Self(next.0.map(|row| [0, 1, 2].map(|column| (0..3).map(|i| row[i] * self.0[i][column]).sum())))
    }

    /// The map that undoes it, unless its determinant is zero.
    pub fn inverse(&self) -> Option<Self> {
        let (inverse, determinant) = invert(&self.0);
        let last = if self.is_affine() { Self::AFFINE_ROW } else { inverse[2] };
        (determinant != 0.0).then_some(Self([inverse[0], inverse[1], last]))
    }

    /// Whether it keeps parallel lines parallel.
    pub fn is_affine(&self) -> bool {
        self.0[2] == Self::AFFINE_ROW
    }

    /// The matrix that positions are worked out from.
    pub(super) fn in_floats(&self) -> [[f32; 3]; 3] {
        self.0.map(|row| row.map(|value| value as f32))
    }

    /// For each axis, the summed magnitudes of the terms that give a position, at their greatest over those of
    /// `reached`. They bound the position's rounding error. The map is applied to points less `origin`.
    pub fn terms_at(&self, reached: &Quad, origin: [f64; 2]) -> [f64; 2] {
        let points = self.inverse().map_or(*reached, |inverse| inverse.apply(reached));
        let at_vertex = |axis: usize, ([u, v], position): ([f64; 2], [f64; 2])| {
            let terms = |[a, b, c]: [f64; 3]| {
                a.abs() * (u.abs() + origin[0].abs()) + b.abs() * (v.abs() + origin[1].abs()) + c.abs()
            };
            let depth = self.0[2][0] * u + self.0[2][1] * v + self.0[2][2];
            let of_depth = if self.is_affine() { 0.0 } else { position[axis].abs() * terms(self.0[2]) };
            (terms(self.0[axis]) + of_depth) / depth.abs()
        };
        [0, 1].map(|axis| points.0.into_iter().zip(reached.0).map(|vertex| at_vertex(axis, vertex)).fold(0.0, f64::max))
    }

    /// Where a quadrilateral's vertices go.
    pub fn apply(&self, quad: &Quad) -> Quad {
        Quad(quad.0.map(|[x, y]| {
            let [x, y, depth] = self.0.map(|[a, b, c]| a * x + b * y + c);
            [x / depth, y / depth]
        }))
    }
}
