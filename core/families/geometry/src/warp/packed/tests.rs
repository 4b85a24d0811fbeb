//! Halves are interpolated pixel by pixel, and every type that is packed has the same sums.

use oxpp_loops::sample::Interpolation::{self, CatmullRom, Cubic, Lanczos, Linear};
use oxpp_loops::sample::{GeometryLayout, Pairs, Sample};

use crate::testing::*;
use crate::warp::{Transform, Warp, WarpSettings, warp};

const SIZES: [Size; 2] = [Size::new(150, 31), Size::new(141, 38)];

/// From bytes of noise onto zeros.
fn warped<T: Scalar + Warp, L: GeometryLayout>(backward: &Transform, interpolation: Interpolation) -> Vec<T> {
    let [from, to] = SIZES.map(|size| size.width * size.height * L::CHANNELS);
    let pixels: Vec<T> = noise::<u8>(1, from).into_iter().map(Scalar::cast).collect();
    let mut results = vec![T::zeroed(); to];
    let (src, dst) = (View::<T, L>::from_slice(&pixels, SIZES[0]), ViewMut::from_slice(&mut results, SIZES[1]));
    let settings = WarpSettings { interpolation, ..Default::default() };
    warp(Pairs::new(src.unwrap(), dst.unwrap()).unwrap(), backward, settings, STREAM).unwrap();
    results
}

#[test]
fn each_type_rounds_the_same_sums() {
    fn check<T: Scalar + Warp + Sample<Real = f32>, L: GeometryLayout>(backward: &Transform, filter: Interpolation) {
        let want: Vec<T> = warped::<f32, L>(backward, filter).into_iter().map(T::finish).collect();
        assert!(want.iter().filter(|value| value.load() != 0.0).count() > want.len() / 2);
        for_each_setting(Memory::Host, || {
            assert_same(&warped::<T, L>(backward, filter), &want, |_| format!("{filter:?}, {} channels", L::CHANNELS));
        });
    }
    fn layout<L: GeometryLayout>(backward: &Transform, filter: Interpolation) {
        for check in [check::<f16, L>, check::<u8, L>, check::<u16, L>, check::<i16, L>, check::<f32, L>] {
            check(backward, filter);
        }
    }
    // The second has sums that lie on a tie, or a rounding away from one.
    let turned = Transform([[1.03, -0.09, 2.4], [0.07, 0.85, -3.1], [0.0, 0.0, 1.0]]);
    for backward in [turned, Transform([[1.1, 0.0, 0.5], [0.0, 0.5, 0.0], [0.0, 0.0, 1.0]])] {
        for filter in [Linear, Cubic, CatmullRom, Lanczos] {
            for layout in [layout::<C1>, layout::<C3>, layout::<C4>] {
                layout(&backward, filter);
            }
        }
    }
}
