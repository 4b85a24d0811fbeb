use oxpp_base::Image;
use oxpp_testing::*;

use super::*;
use crate::patterns::{SIZES, patterns};
use crate::regions::tests::is_on_outline;

fn a_point_is_the_mean_of_its_square(memory: Memory) {
    for (size, (name, labels)) in
        SIZES[..7].iter().flat_map(|&size| patterns(size).into_iter().map(move |pattern| (size, pattern)))
    {
        let mean = |i: usize| {
            let own = (i % size.width, i / size.width);
            let counts = |&(x, y): &(usize, usize)| {
                x < size.width
                    && y < size.height
                    && labels[y * size.width + x] == labels[i]
                    && is_on_outline(&labels, size, x, y)
            };
            let square = [(0, 0), (1, 0), (0, 1), (1, 1)].map(|(x, y)| (own.0 + x, own.1 + y));
            let square: Vec<_> = if counts(&own) { square.into_iter().filter(counts).collect() } else { vec![own] };
            let sums = square.iter().fold([0; 2], |[x, y], corner| [x + corner.0, y + corner.1]);
            sums.map(|sum| sum as f64 / square.len() as f64)
        };
        let (want, src): (Vec<_>, _) = ((0..labels.len()).flat_map(mean).collect(), upload(&labels, size, memory));
        let (mut singles, mut doubles) =
            (Image::<f32, C2>::new(size, memory).unwrap(), Image::<f64, C2>::new(size, memory).unwrap());
        interpolate_outlines(src.view(), singles.view_mut(), STREAM).unwrap();
        interpolate_outlines(src.view(), doubles.view_mut(), STREAM).unwrap();
        let got = singles.view().to_vec(STREAM).unwrap().into_iter().zip(doubles.view().to_vec(STREAM).unwrap());
        for ((single, double), want) in got.zip(want) {
            assert!(
                (f64::from(single) - want).abs() <= want * f64::from(f32::EPSILON),
                "{name} of {size}: {single} for {want}"
            );
            assert!((double - want).abs() <= want * f64::EPSILON, "{name} of {size}: {double} for {want}");
        }
    }
}

on_each_device!(a_point_is_the_mean_of_its_square);
