use super::*;
use crate::testing::*;

on_each_device!(octaves_rust_only);

/// Each tap of output `at` in a source of `size` pixels.
fn axis(at: usize, size: usize, grows: bool) -> Taps {
    let taps = (at as i64 - 2..).zip([1.0, 4.0, 6.0, 4.0, 1.0]);
    let mirrored = |i: i64, size: usize| Border::Mirror.index(i, size).unwrap() as isize;
    match grows {
        true => normalised(taps.filter(|(i, _)| i % 2 == 0).map(|(i, tap)| (mirrored(i, 2 * size) / 2, tap))),
        false => normalised(taps.map(|(i, tap)| (mirrored(i + at as i64, size), tap))),
    }
}

fn octaves_rust_only(memory: Memory) {
    fn format<T: Scalar + Octave, L: Layout>(memory: Memory) {
        // The widths end a pixel or two into a strip, and at a tile's end.
        let sizes =
            [(1, 1), (2, 2), (3, 5), (1920 / L::CHANNELS + 1, 4), (1920 / L::CHANNELS + 2, 3), (480, 9), (37, 70)];
        for ((width, height), grows) in sizes.into_iter().flat_map(|size| [(size, false), (size, true)]) {
            let [wide, high] = [width, height].map(|side| if grows { 2 * side } else { side.div_ceil(2) });
            with_one_answer::<T, L>(
                memory,
                [Size::new(width, height), Size::new(wide, high)],
                |src, dst, _| if grows { pyr_up(src, dst, STREAM) } else { pyr_down(src, dst, STREAM) },
                |src, dst| {
                    for (i, got) in dst.result().into_iter().map(Scalar::cast::<f64>).enumerate() {
                        let (x, y) = (i / L::CHANNELS % wide, i / L::CHANNELS / wide);
                        let want = src.filtered(&axis(x, width, grows), &axis(y, height, grows), i % L::CHANNELS);
                        let is_right =
                            if T::INTEGER { got == want.round_ties_even() } else { (got - want).abs() < 1e-3 };
                        assert!(is_right, "{got} is not {want} at {x}, {y} of {wide}x{high}x{}", L::CHANNELS);
                    }
                },
            );
        }
    }
    for check in
        [format::<u8, C1>, format::<u8, C3>, format::<u16, C2>, format::<i16, C3>, format::<i32, C4>, format::<f32, C3>]
    {
        check(memory);
    }
}

#[test]
fn refusals() {
    let (src, mut dst) = ([0_u8; 16], [0_u8; 8]);
    let wide = pyr_down(View::<u8, C1>::from_row(&src[..14]).unwrap(), ViewMut::from_row(&mut dst).unwrap(), STREAM);
    assert!(matches!(wide, Err(Error::SizeMismatch(..))));
    let alpha = pyr_down(View::<u8, AC4>::from_row(&src).unwrap(), ViewMut::from_row(&mut dst).unwrap(), STREAM);
    assert!(matches!(alpha, Err(Error::UnsupportedType(_))));
}
