use oxpp_base::*;
use oxpp_testing::*;

use crate::*;

on_each_device!(
    curves_follow_their_points,
    splines_through_a_line_are_that_line,
    curves_round_and_reach_their_last_point,
    floats_find_their_piece_among_any_levels
);

fn curves_follow_their_points(memory: Memory) {
    // The second line's product needs more than 31 bits.
    let (levels, values) = ([100, 200, 65000, 65100], [0, 65535, 3, 903]);
    for_each_setting(memory, || {
        let [levels_there, values_there] =
            [levels, values].map(|points| upload::<i32, C1>(&points, Size::new(4, 1), memory));
        let curves = [Curve { levels: levels_there.view(), values: values_there.view() }];
        // The CPU tabulates only for the larger image.
        for size in [Size::new(256, 256), Size::new(256, 512)] {
            let ramp: Vec<u16> = (0..size.width * size.height).map(|i| i as u16).collect();
            let run = |joined| {
                let mut image = upload::<u16, C1>(&ramp, size, memory);
                lookup(
                    InPlace,
                    image.view_mut(),
                    &curves,
                    LookupSettings { joined, passes_last_level: true, truncates: true },
                    STREAM,
                )
                .unwrap();
                image.view().to_vec(STREAM).unwrap()
            };
            let (steps, lines, cubics) = (run(Joined::Steps), run(Joined::Linear), run(Joined::Cubic));
            for x in 0..65536 {
                let Some(k) = (0..3).find(|&k| (levels[k]..levels[k + 1]).contains(&(x as i32))) else {
                    assert_eq!([steps[x], lines[x], cubics[x]], [x as u16; 3]);
                    continue;
                };
                let change = (x as i64 - i64::from(levels[k])) * i64::from(values[k + 1] - values[k])
                    / i64::from(levels[k + 1] - levels[k]);
                assert_eq!([steps[x], lines[x]], [values[k] as u16, (i64::from(values[k]) + change) as u16], "{x}");
                assert!(x as i32 != levels[k] || cubics[x] == steps[x]);
            }
        }
    });
}

fn splines_through_a_line_are_that_line(memory: Memory) {
    let (size, line) = (Size::new(700, 33), |x: f32| 3.0 * x + 7.0);
    let elements = noise::<f32>(4, size.width * size.height * 3);
    // A GPU keeps the shorter curves in shared memory.
    let points = [2, 256, 257].map(|count| {
        let levels: Vec<f32> = (0..count).map(|i| -60.0 + 130.0 * (i as f32 / (count - 1) as f32).powi(2)).collect();
        [levels.clone(), levels.into_iter().map(line).collect()]
            .map(|points| upload::<f32, C1>(&points, Size::new(count, 1), memory))
    });
    let curves = points.each_ref().map(|[levels, values]| Curve { levels: levels.view(), values: values.view() });
    for_each_setting(memory, || {
        let mut image = upload::<f32, C3>(&elements, size, memory);
        lookup(
            InPlace,
            image.view_mut(),
            &curves,
            LookupSettings { joined: Joined::Cubic, ..Default::default() },
            STREAM,
        )
        .unwrap();
        for (got, &x) in image.view().to_vec(STREAM).unwrap().into_iter().zip(&elements) {
            let want = if (-60.0..70.0).contains(&x) { line(x) } else { x };
            assert!((got - want).abs() < 1e-3, "{x} gives {got}, not {want}");
        }
    });
}

/// A single pixel is too few for the CPU to make its tables, so it bisects all the levels.
fn floats_find_their_piece_among_any_levels(memory: Memory) {
    let crowded: Vec<f32> = (0..40).map(|i| 1.5_f32.powi(i / 2 * 2 - 28) - 50.0).collect();
    let mut unsorted = noise::<f32>(2, 40);
    [unsorted[0], unsorted[39]] = [-60.0, 60.0];
    let endless = [&[f32::NEG_INFINITY], &crowded[2..], &[f32::INFINITY]].concat();
    for levels in [crowded, unsorted, endless] {
        let given = [&noise::<f32>(3, 130), &levels[..], &[f32::NAN, f32::MAX, f32::MIN]].concat();
        let values = noise::<f32>(4, 40);
        let points = [&levels, &values].map(|points| upload::<f32, C1>(points, Size::new(40, 1), memory));
        let curves = [Curve { levels: points[0].view(), values: points[1].view() }];
        for (joined, passes_last_level) in [(Joined::Steps, false), (Joined::Linear, true), (Joined::Cubic, false)] {
            let run = |given: &[f32]| {
                let mut image = upload::<f32, C1>(given, Size::new(given.len(), 1), memory);
                let settings = LookupSettings { joined, passes_last_level, ..Default::default() };
                lookup(InPlace, image.view_mut(), &curves, settings, STREAM).unwrap();
                image.view().to_vec(STREAM).unwrap()
            };
            let mut want: Vec<_> = given.chunks(1).flat_map(run).collect();
            if joined == Joined::Steps && levels.is_sorted() {
                let step = |x: f32| levels.iter().rposition(|&level| level <= x).filter(|_| x <= levels[39]);
                want = given.iter().map(|&x| step(x).map_or(x, |k| values[k])).collect();
            }
            for_each_setting(memory, || assert_same(&run(&given), &want, |i| format!("{joined:?} at {}", given[i])));
        }
    }
}

fn curves_round_and_reach_their_last_point(memory: Memory) {
    fn check<T: Leveled<Level = i32>>(memory: Memory, joined: Joined) {
        let [levels, values] = [[10, 211], [250, 3]].map(|points| upload::<i32, C1>(&points, Size::new(2, 1), memory));
        let mut image = upload::<T, C1>(&(0..256).map(T::from_i32).collect::<Vec<_>>(), Size::new(256, 1), memory);
        let curves = [Curve { levels: levels.view(), values: values.view() }];
        lookup(InPlace, image.view_mut(), &curves, LookupSettings { joined, ..Default::default() }, STREAM).unwrap();
        let want = |x: f64| if (10.0..=211.0).contains(&x) { 250.0 - (x - 10.0) * 247.0 / 201.0 } else { x };
        let want: Vec<_> = (0..256).map(|x| T::from_f64(want(x.into()))).collect();
        assert_eq!(image.view().to_vec(STREAM).unwrap(), want);
    }
    for_each_setting(memory, || {
        for joined in [Joined::Linear, Joined::Cubic] {
            check::<u8>(memory, joined);
            check::<i16>(memory, joined);
        }
    });
}
