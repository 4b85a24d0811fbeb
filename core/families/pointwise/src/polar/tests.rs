use oxpp_base::numeric::Scalar;
use oxpp_base::*;
use oxpp_testing::*;

use super::*;

on_each_device!(rust_only_to_polar, rust_only_from_polar, outputs_may_be_the_inputs);

const SIZE: Size = Size::new(277, 7);
const COUNT: usize = SIZE.width * SIZE.height;
const EDGES: [f64; 8] = [0.0, -0.0, 1.0, -90.0, 1e-30, 1e30, f64::INFINITY, f64::NAN];

/// Every pair of edge values, and then values of many sizes.
fn pairs<T: Scalar>() -> Vec<[T; 2]> {
    let value = |i: usize| f64::from(random(1, i) as i32 >> (i % 23)) / 21_475.0;
    let pair = |i: usize| if i < 64 { [EDGES[i / 8], EDGES[i % 8]] } else { [value(2 * i), value(2 * i + 1)] };
    (0..COUNT).map(|i| pair(i).map(T::from_f64)).collect()
}

/// The same pairs as two planes and as complex elements, each in a ROI at an odd offset.
struct Pairs<T: Scalar>([Image<T, C1>; 2], Image<Complex<T>, C1>)
where
    Complex<T>: Element;

const ROI: Rect = Rect::new(1, 0, SIZE.width, SIZE.height);

impl<T: Scalar> Pairs<T>
where
    Complex<T>: Element,
{
    fn new(pairs: &[[T; 2]], memory: Memory) -> Self {
        let size = Size::new(SIZE.width + 1, SIZE.height);
        let all: Vec<[T; 2]> = pairs.chunks(SIZE.width).flat_map(|row| [&row[..1], row].concat()).collect();
        let plane = |part: usize| upload(&all.iter().map(|pair| pair[part]).collect::<Vec<_>>(), size, memory);
        Self([plane(0), plane(1)], upload(bytemuck::cast_slice(&all), size, memory))
    }

    fn views(&self, is_complex: bool) -> (AnyView<'_>, Option<AnyView<'_>>) {
        let [first, second] = self.0.each_ref().map(|plane| plane.view().roi(ROI).unwrap().into());
        if is_complex { (self.1.view().roi(ROI).unwrap().into(), None) } else { (first, Some(second)) }
    }

    fn views_mut(&mut self, is_complex: bool) -> (AnyViewMut<'_>, Option<AnyViewMut<'_>>) {
        let [first, second] = self.0.each_mut().map(|plane| plane.view_mut().roi(ROI).unwrap().into());
        if is_complex { (self.1.view_mut().roi(ROI).unwrap().into(), None) } else { (first, Some(second)) }
    }

    /// Interleaved.
    fn values(&self, is_complex: bool) -> Vec<T> {
        let [first, second] = self.0.each_ref().map(|plane| plane.view().roi(ROI).unwrap().to_vec(STREAM).unwrap());
        let complex = self.1.view().roi(ROI).unwrap().to_vec(STREAM).unwrap();
        let planar = first.into_iter().zip(second).flat_map(<[T; 2]>::from);
        if is_complex { bytemuck::cast_slice(&complex).to_vec() } else { planar.collect() }
    }
}

type Operation<'a> = &'a dyn Fn((AnyView<'_>, Option<AnyView<'_>>), (AnyViewMut<'_>, Option<AnyViewMut<'_>>));

/// The CPU's results, once every form in `memory` has given their bits.
fn results<T: Scalar>(memory: Memory, operation: Operation<'_>) -> Vec<T>
where
    Complex<T>: Element,
{
    let run = |memory, from_complex, to_complex| {
        let mut dst = Pairs::new(&[[T::from_f64(7.0); 2]; COUNT], memory);
        operation(Pairs::new(&pairs::<T>(), memory).views(from_complex), dst.views_mut(to_complex));
        dst.values(to_complex)
    };
    let wanted = run(Memory::Host, false, false);
    for_each_setting(memory, || {
        for (from, to) in [(false, false), (false, true), (true, false), (true, true)] {
            assert_same(&run(memory, from, to), &wanted, |i| format!("from {:?}", pairs::<T>()[i / 2]));
        }
    });
    wanted
}

fn rust_only_to_polar(memory: Memory) {
    for [degrees, positive_angles, squares_magnitudes] in [[false; 3], [false, true, true], [true, true, false]] {
        let settings = CartToPolarSettings { degrees, positive_angles, squares_magnitudes };
        let got = results::<f32>(memory, &|(x, y), (magnitudes, angles)| {
            cart_to_polar_any(x, y, Some(magnitudes), angles, settings, STREAM).unwrap();
        });
        let singly = results::<f32>(memory, &|(x, y), (magnitudes, angles)| {
            cart_to_polar_any(x, y, Some(magnitudes), None, settings, STREAM).unwrap();
            angles
                .into_iter()
                .for_each(|angles| cart_to_polar_any(x, y, None, Some(angles), settings, STREAM).unwrap());
        });
        assert_same(&singly, &got, |_| "one output at a time".into());
        for (pair, got) in pairs::<f32>().into_iter().zip(got.chunks(2)) {
            let [x, y, magnitude, angle] = [pair[0], pair[1], got[0], got[1]].map(f64::from);
            assert_eq!(angle.is_nan(), x.is_nan() || y.is_nan() || (x.is_infinite() && y.is_infinite()), "{pair:?}");
            let (length, signed) = (x.hypot(y), (y + 0.0).atan2(x + 0.0));
            let direction = if positive_angles && signed < 0.0 { signed + std::f64::consts::TAU } else { signed };
            let error = (if degrees { angle.to_radians() } else { angle } - direction).abs();
            assert!(
                angle.is_nan() || error <= 1e-6 || (error - std::f64::consts::TAU).abs() <= 1e-6,
                "{pair:?}: {got:?}"
            );
            assert!(angle >= 0.0 || angle.is_nan() || !positive_angles);
            let wanted = if squares_magnitudes { length * length } else { length };
            assert!(
                !(1e-18..1e18).contains(&length) || (magnitude / wanted - 1.0).abs() <= 1.2e-7,
                "{pair:?}: {got:?}"
            );
        }
    }
}

fn rust_only_from_polar(memory: Memory) {
    fn check<T: Scalar>(memory: Memory, epsilon: f64, degrees: bool)
    where
        Complex<T>: Element,
    {
        let settings = PolarToCartSettings { degrees };
        let got = results::<T>(memory, &|(magnitudes, angles), (x, y)| {
            polar_to_cart_any(Some(magnitudes), angles, x, y, settings, STREAM).unwrap();
        });
        let (src, mut units) = (Pairs::new(&pairs::<T>(), memory), Pairs::new(&pairs::<T>(), memory));
        let (x, y) = units.views_mut(false);
        polar_to_cart_any(None, src.views(false).1, x, y, settings, STREAM).unwrap();
        for ((pair, got), unit) in pairs::<T>().into_iter().zip(got.chunks(2)).zip(units.values(false).chunks(2)) {
            let [length, angle]: [f64; 2] = pair.map(T::cast);
            // Whole turns and half turns are taken away exactly.
            let rest = angle % 180.0 - if (angle % 180.0).abs() > 90.0 { 180.0_f64.copysign(angle) } else { 0.0 };
            let sign = if (angle - rest) % 360.0 == 0.0 { 1.0 } else { -1.0 };
            let (sign, radians) = if degrees { (sign, rest.to_radians()) } else { (1.0, angle) };
            for (i, wanted) in [sign * radians.cos(), sign * radians.sin()].into_iter().enumerate() {
                let [got, unit]: [f64; 2] = [got[i], unit[i]].map(T::cast);
                assert!(if angle.is_finite() { unit.abs() <= 1.0 } else { unit.is_nan() }, "{pair:?}: {unit}");
                if angle.abs() <= 1e5 && length.is_finite() {
                    assert!((unit - wanted).abs() <= 2.0 * epsilon, "{pair:?}: {unit}");
                    assert!((got - length * wanted).abs() <= 2.0 * epsilon * length.abs(), "{pair:?}: {got}");
                }
            }
        }
    }
    for degrees in [false, true] {
        check::<f32>(memory, f32::EPSILON.into(), degrees);
        check::<f64>(memory, f64::EPSILON, degrees);
    }
}

fn outputs_may_be_the_inputs(memory: Memory) {
    for_each_setting(memory, || {
        let (mut pairs, mut apart) = (Pairs::new(&pairs::<f32>(), memory), Pairs::new(&pairs::<f32>(), memory));
        let ((x, y), (magnitudes, angles)) = (pairs.views(false), apart.views_mut(false));
        cart_to_polar_any(x, y, Some(magnitudes), angles, Default::default(), STREAM).unwrap();
        let (first, second) = pairs.views_mut(false);
        // SAFETY: only the call that writes them reads them.
        let [x, y] =
            [&first, second.as_ref().unwrap()].map(|view| unsafe { AnyView::from_plane(view.plane(), view.pixel()) });
        cart_to_polar_any(x, Some(y), Some(first), second, Default::default(), STREAM).unwrap();
        assert_same(&pairs.values(false), &apart.values(false), |_| "in place".into());
    });
}
