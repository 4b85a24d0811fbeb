//! Gradients and detectors.

use oxpp_core::ops::*;

use super::*;

on_each_device!(vectors, edges, corners);

const OPERATORS: [GradientOperator; 4] = [
    GradientOperator::Prewitt,
    GradientOperator::Scharr,
    GradientOperator::Sobel(Aperture::Three),
    GradientOperator::Sobel(Aperture::Five),
];
/// Room for the largest operator and margin.
const REACH: [(usize, usize); 2] = [(9, 9), (9, 11)];

/// Of the channel whose gradient is the longest.
fn gradient(spot: Spot<'_>, operator: GradientOperator) -> [f64; 2] {
    let (weights, slopes, sign): (&[f64], &[f64], _) = match operator {
        GradientOperator::Prewitt => (&[1.0, 1.0, 1.0], &[-1.0, 0.0, 1.0], -1.0),
        GradientOperator::Scharr => (&[3.0, 10.0, 3.0], &[-1.0, 0.0, 1.0], 1.0),
        GradientOperator::Sobel(Aperture::Three) => (&[1.0, 2.0, 1.0], &[-1.0, 0.0, 1.0], -1.0),
        GradientOperator::Sobel(Aperture::Five) => (&[1.0, 4.0, 6.0, 4.0, 1.0], &[-1.0, -2.0, 0.0, 2.0, 1.0], -1.0),
    };
    let first = -(weights.len() as isize / 2);
    let weigh = |channel, across: &[f64], down: &[f64]| -> f64 {
        let line = |y| (first..).zip(across).map(|(x, tap)| tap * Spot { channel, ..spot }.at((x, y))).sum::<f64>();
        (first..).zip(down).map(|(y, tap)| tap * line(y)).sum()
    };
    let each = (0..spot.picture.channels)
        .map(|channel| [sign * weigh(channel, slopes, weights), weigh(channel, weights, slopes)]);
    each.reduce(|a, b| if b[0].powi(2) + b[1].powi(2) > a[0].powi(2) + a[1].powi(2) { b } else { a }).unwrap()
}

/// That of a neighbour. A replicated border repeats the edge's.
fn nearby(scene: &Scene, spot: Spot<'_>, (x, y): (isize, isize), operator: GradientOperator) -> [f64; 2] {
    let place = |at: isize, size: usize| {
        if scene.border == Some(Border::Replicate) { at.clamp(0, size as isize - 1) } else { at }
    };
    gradient(
        Spot { x: place(spot.x + x, scene.image.width), y: place(spot.y + y, scene.image.height), ..spot },
        operator,
    )
}

fn vectors(memory: Memory) {
    fn format<S: Gradient<D>, D: Scalar, L: GradientLayout>(memory: Memory, scene: &Scene) {
        for operator in OPERATORS {
            let run = |src: Bordered<'_, S, L>, dst: GradientVectors<'_, D>| {
                gradient_vectors(src, dst, operator, GradientNorm::Sum, STREAM)
            };
            let tolerance = if S::INTEGER { 0.0 } else { 0.01 };
            let of = |spot: Spot<'_>| gradient(spot, operator);
            check(
                memory,
                scene,
                &|src, dst, _| run(src, GradientVectors { x: Some(dst), ..none() }),
                tolerance,
                &|spot| of(spot)[0],
            );
            check(
                memory,
                scene,
                &|src, dst, _| run(src, GradientVectors { y: Some(dst), ..none() }),
                tolerance,
                &|spot| of(spot)[1],
            );
            let size = |spot: Spot<'_>| of(spot).map(f64::abs).iter().sum();
            check(
                memory,
                scene,
                &|src, dst, _| run(src, GradientVectors { magnitude: Some(dst), ..none() }),
                tolerance,
                &size,
            );
            if S::INTEGER {
                let angle = |spot: Spot<'_>| (of(spot)[1] + 0.0).atan2(of(spot)[0] + 0.0);
                check(
                    memory,
                    scene,
                    &|src, dst, _| run(src, GradientVectors { angle: Some(dst), ..none() }),
                    5e-7,
                    &angle,
                );
            }
        }
    }
    fn none<'a, D>() -> GradientVectors<'a, D> {
        GradientVectors { x: None, y: None, magnitude: None, angle: None }
    }
    each_scene(
        memory,
        &REACH,
        true,
        &[format::<u8, i16, C3>, format::<u16, f32, C1>, format::<i16, f32, C1>, format::<f32, f32, C1>],
    );
}

fn edges(memory: Memory) {
    fn format<L: GradientLayout>(memory: Memory, scene: &Scene) {
        for (operator, norm) in OPERATORS.into_iter().zip([
            GradientNorm::Largest,
            GradientNorm::Sum,
            GradientNorm::Length,
            GradientNorm::Sum,
        ]) {
            // With one threshold every candidate is kept. `right_values.py` checks the following of edges.
            let settings = Canny { operator, norm, low: 300, high: 300 };
            let run: Run<'_, u8, L, u8, C1> = &|src, dst, _| canny(src, dst, settings, Scratch::NONE, STREAM);
            check(memory, scene, run, 0.0, &|spot| {
                let strength = |place| match (nearby(scene, spot, place, operator), norm) {
                    ([x, y], GradientNorm::Largest) => x.abs().max(y.abs()),
                    ([x, y], GradientNorm::Sum) => x.abs() + y.abs(),
                    ([x, y], GradientNorm::Length) => x.hypot(y).trunc(),
                };
                let [x, y] = gradient(spot, operator);
                let x = if operator == GradientOperator::Scharr { x } else { -x };
                let (dx, dy) = [(1, 0), (1, 1), (0, 1), (-1, 1)][(y.atan2(x).to_degrees() / 45.0 + 4.5) as usize % 4];
                if strength((0, 0)) >= strength((dx, dy)).max(strength((-dx, -dy))).max(300.0) { 255.0 } else { 0.0 }
            });
        }
    }
    each_scene(memory, &REACH, true, &[format::<C1>, format::<C3>]);
}

fn corners(memory: Memory) {
    fn format(memory: Memory, scene: &Scene) {
        let kinds = [
            (OPERATORS[2], Aperture::Three, 1e-12),
            (OPERATORS[1], Aperture::Five, 1e-15),
            (OPERATORS[3], Aperture::Five, 1e-17),
        ];
        for (operator, window, scale) in kinds {
            let settings = Harris { operator, window, k: 0.04, scale };
            check::<u8, C1, f32, C1>(memory, scene, &|src, dst, _| harris(src, dst, settings, STREAM), 1e-4, &|spot| {
                let side = window as isize;
                let gradients =
                    (0..side * side).map(|i| nearby(scene, spot, (i % side - side / 2, i / side - side / 2), operator));
                let [xx, yy, xy] =
                    gradients.fold([0.0; 3], |[xx, yy, xy], [x, y]| [xx + x * x, yy + y * y, xy + x * y]);
                (xx * yy - xy * xy - 0.04 * (xx + yy).powi(2)) * f64::from(scale)
            });
        }
    }
    each_scene(memory, &REACH, true, &[format]);
}
