use oxpp_core::f16;
use oxpp_core::numeric::*;

use oxpp_testing::random;

fn samples() -> impl Iterator<Item = f64> {
    let halves = (-140_000..140_000).map(|i| f64::from(i) / 2.0);
    let limits = [-2_147_483_648.0, 2_147_483_647.0, 4_294_967_295.0_f64]
        .into_iter()
        .flat_map(|x| (-4..=4).map(move |i| x + f64::from(i) / 2.0));
    let any = (0..100_000).flat_map(|i| [f64::from_bits(random(1, i)), f32::from_bits(random(2, i) as u32).into()]);
    halves.chain(limits).flat_map(|x| [x, x.next_up(), x.next_down()]).chain(any).chain([
        f64::NAN,
        f64::INFINITY,
        f64::NEG_INFINITY,
    ])
}

#[test]
fn casts_to_integers_round_to_even_and_saturate() {
    macro_rules! check {
        ($($type:ty),*) => {$(
            for x in samples() {
                assert_eq!(saturate_cast::<$type>(x), x.round_ties_even() as $type, "{x}");
                assert_eq!(saturate_cast::<$type>(x as f32), (x as f32).round_ties_even() as $type, "{x}");
                assert_eq!(saturate_cast::<$type>(x as i32), f64::from(x as i32) as $type, "{x}");
                assert_eq!(saturate_cast::<$type>(x as u32), f64::from(x as u32) as $type, "{x}");
            }
        )*};
    }
    check!(u8, i8, u16, i16, u32, i32);
}

#[test]
fn f64_rounds_to_f16_once() {
    for bits in 0..f16::MAX.to_bits() {
        let (low, high) = (f16::from_bits(bits), f16::from_bits(bits + 1));
        let tie = (low.to_f64() + high.to_f64()) / 2.0;
        assert_eq!(
            saturate_cast::<[f16; 3]>([tie.next_down(), tie, tie.next_up()]),
            [low, if bits % 2 == 0 { low } else { high }, high]
        );
    }
    assert_eq!(saturate_cast::<[f16; 3]>([65519.9, 65520.0, -1e300]), [f16::MAX, f16::INFINITY, f16::NEG_INFINITY]);
}

#[test]
fn math_saturates() {
    assert_eq!(abs([i8::MIN, -127, 0, 5]), [127, 127, 0, 5]);
    assert_eq!(abs(i32::MIN), i32::MAX);
    assert_eq!(sqrt([-4_i16, 2, 3, 32767]), [0, 1, 2, 181]);
    assert_eq!(exp([0_u8, 1, 5, 6]), [1, 3, 148, 255]);
    assert_eq!(pow([-2_i8, -2, 2, 0], [7, 9, -1, -1]), [-128, -128, 0, 127]);
    assert_eq!(pow([4.0_f32, 9.0], 0.5), [2.0, 3.0]);
    assert_eq!(clamp([0_u8, 100, 255], -5, 99.5), [0, 100, 100]);
}

#[test]
fn rounding_has_four_directions() {
    let values = [-1.5_f32, -0.5, 2.5, 2.7];
    assert_eq!(round_to::<[i8; 4]>(values, Round::NearestEven), [-2, 0, 2, 3]);
    assert_eq!(round_to::<[u8; 4]>(values, Round::Up), [0, 0, 3, 3]);
    assert_eq!(round(values, Round::Down), [-2.0, -1.0, 2.0, 2.0]);
    assert_eq!(round(values, Round::TowardZero), [-1.0, 0.0, 2.0, 2.0]);
}

#[test]
fn min_and_max_pass_over_nan_and_order_zeros() {
    assert_eq!(min([f32::NAN, 1.0], [2.0, f32::NAN]), [2.0, 1.0]);
    assert_eq!(max([f32::NAN, 1.0], [2.0, f32::NAN]), [2.0, 1.0]);
    assert!(min(0.0_f32, -0.0).is_sign_negative() && max(-0.0_f32, 0.0).is_sign_positive());
    assert_eq!(clamp(f64::NAN, 1, 2), 1.0);
}
