use crate::testing::*;

on_each_device!(edges);

fn edges(memory: Memory) {
    fn format<L: GradientLayout>(memory: Memory, scene: &Scene) {
        for (operator, norm) in OPERATORS.into_iter().zip([
            GradientNorm::Largest,
            GradientNorm::Sum,
            GradientNorm::Length,
            GradientNorm::Sum,
        ]) {
            // With one threshold every candidate is kept. `right_values.py` checks the following of edges.
            let settings = CannySettings { stencil: operator, norm, low: 300, high: 300, border: scene.border() };
            let run: Run<'_, u8, L, u8, C1> = &|src, dst, _| canny(src, dst, Scratch::NONE, settings, STREAM);
            check(memory, scene, run, 0.0, &|spot| {
                let strength = |place| match (nearby(scene, spot, place, operator), norm) {
                    ([x, y], GradientNorm::Largest) => x.abs().max(y.abs()),
                    ([x, y], GradientNorm::Sum) => x.abs() + y.abs(),
                    ([x, y], GradientNorm::Length) => x.hypot(y).trunc(),
                };
                let [x, y] = gradient(spot, operator);
                let (dx, dy) = [(1, 0), (1, 1), (0, 1), (-1, 1)][(y.atan2(x).to_degrees() / 45.0 + 4.5) as usize % 4];
                if strength((0, 0)) >= strength((dx, dy)).max(strength((-dx, -dy))).max(300.0) { 255.0 } else { 0.0 }
            });
        }
    }
    each_scene(memory, &REACH, true, &[format::<C1>, format::<C3>]);
}
