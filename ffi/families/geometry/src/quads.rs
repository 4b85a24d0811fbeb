//! The arithmetic of NPP's affine warps between quadrilaterals.

use oxpp_geometry::{Quad, Transform};

/// [`Transform::affine_between`] with the roundings of `nppiWarpAffineQuad`, which show in a detailed image. Its
/// results are those of reaching `to` by way of a square of side 10, with both maps kept in `f32`. Where that would
/// miss a vertex by more than a few roundings, it is the exact map.
pub fn rounded_affine_between(from: &Quad, to: &Quad) -> Option<Transform> {
    const SQUARE: Quad = Quad([[0.0, 0.0], [10.0, 0.0], [10.0, 10.0], [0.0, 10.0]]);
    let rounded = |from: &Quad, to: &Quad| {
        let (Transform(exact), round) = (Transform::affine_between(from, to)?, |value: f64| f64::from(value as f32));
        Some(Transform::affine([0, 1].map(|i| {
            let (a, b) = (round(exact[i][0]), round(exact[i][1]));
            [a, b, round(to.0[0][i] - a * from.0[0][0] - b * from.0[0][1])]
        })))
    };
    let exact = Transform::affine_between(from, to)?;
    let (wanted, terms) = (exact.apply(from), exact.terms_at(&exact.apply(from), [0.0; 2]));
    let is_close = |map: &Transform| {
        let misses = |(got, wanted): (&[f64; 2], [f64; 2])| {
            (0..2).any(|i| (got[i] - wanted[i]).abs() > 2.0 * f64::from(f32::EPSILON) * terms[i])
        };
        !map.apply(from).0.iter().zip(wanted.0).any(misses)
    };
    let by_square = || rounded(from, &rounded(to, &SQUARE)?.inverse()?.apply(&SQUARE));
    Some(by_square().filter(is_close).unwrap_or(exact))
}

/// Whether the affine map that takes `quad`'s first three vertices to `other`'s takes the last there too.
/// As in NPP, a rounding error is enough to fail.
pub fn is_affine_to(quad: &Quad, other: &Quad) -> bool {
    let cross = |p: [f64; 2], q: [f64; 2]| p[0] * q[1] - p[1] * q[0];
    let edges =
        |&Quad([a, b, c, d]): &Quad| [(a, b), (b, c), (a, d)].map(|(from, to)| [to[0] - from[0], to[1] - from[1]]);
    let ([top, right, left], [other_top, other_right, _]) = (edges(quad), edges(other));
    let (along, down) = (cross(left, right) / cross(top, right), cross(top, left) / cross(top, right));
    let error = |i: usize| other.0[0][i] + along * other_top[i] + down * other_right[i] - other.0[3][i];
    !(0..2).any(|axis| error(axis).abs() > f64::EPSILON)
}

#[test]
fn affine_maps_between_quads() {
    let from = Quad([[5.0, 3.0], [44.0, 3.0], [44.0, 32.0], [5.0, 32.0]]);
    let to = Quad([[1.5, 2.0], [60.0, 7.0], [52.0, 41.0], [4.0, 33.0]]);
    let rounded = rounded_affine_between(&from, &to).unwrap().apply(&from);
    assert!(rounded.0[..3].as_flattened().iter().zip(to.0.as_flattened()).all(|(a, b)| (a - b).abs() < 1e-4));
    assert!(!is_affine_to(&from, &to));
    assert!(is_affine_to(&from, &Quad([[2.0, 1.0], [20.0, 3.0], [18.0, 11.0], [0.0, 9.0]])));
}
