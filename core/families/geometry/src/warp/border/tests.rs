use oxpp_loops::sample::Interpolation::{self, CatmullRom, Cubic, Lanczos, Linear, Nearest};

use crate::testing::*;
use crate::warp::*;

on_each_device!(borders_rust_only, wild_maps_rust_only, two_channels_in_runs_rust_only, maps_of_a_matrix_rust_only);

const RULES: [Border; 5] = [Border::Constant, Border::Replicate, Border::Wrap, Border::Mirror, Border::Reflect];
const VALUE: [f32; 4] = [7.0, 100.0, 31.0, 64.0];
/// Its positions are exact in `f32`.
const SLANT: Transform = Transform([[0.875, 0.3125, -41.375], [-0.1875, 1.375, -3.25], [0.0, 0.0, 1.0]]);

fn sampled<T: Scalar, L: Layout>(
    src: &TightImage<T, L>,
    settings: WarpBorderedSettings,
    at: [f32; 2],
    c: usize,
) -> f64 {
    let [columns, rows] = at.map(|at| taps(settings.interpolation, if settings.truncates { at.trunc() } else { at }));
    let index = |i: isize, size: usize| settings.border.rule.index(i as i64, size).map(|i| i as isize);
    let tap = |x, y| {
        index(x, src.size.width).zip(index(y, src.size.height)).map_or(VALUE[c].into(), |(x, y)| src.at(x, y, c))
    };
    rows.iter().flat_map(|&(y, down)| columns.iter().map(move |&(x, across)| down * across * tap(x, y))).sum()
}

/// Each rule with each filter. The first nearest filter truncates.
fn choices(filters: &[Interpolation]) -> impl Iterator<Item = WarpBorderedSettings> {
    filters.iter().enumerate().flat_map(|(i, &interpolation)| {
        let truncates = i == 0 && interpolation == Nearest;
        RULES.map(|rule| WarpBorderedSettings { interpolation, border: BorderFill { rule, value: VALUE }, truncates })
    })
}

fn check_slant<T: Scalar + Warp, L: Layout>(memory: Memory, sizes: [Size; 2], settings: WarpBorderedSettings) {
    with_one_answer::<T, L>(
        memory,
        sizes,
        |src, dst, _| warp_bordered(Pairs::new(src, dst)?, &SLANT, settings, STREAM),
        |src, dst| {
            dst.assert_near(&format!("{settings:?} of {}", src.size), |x, y, channel| {
                let at = [0, 1].map(|i| (SLANT.0[i][0] * x as f64 + SLANT.0[i][1] * y as f64 + SLANT.0[i][2]) as f32);
                Some(sampled(src, settings, at, channel))
            })
        },
    );
}

fn borders_rust_only(memory: Memory) {
    fn format<T: Scalar + Warp, L: Layout>(memory: Memory, from: Size) {
        for settings in choices(&[Nearest, Nearest, Linear, CatmullRom, Lanczos]) {
            check_slant::<T, L>(memory, [from, Size::new(161, 23)], settings);
        }
    }
    for from in [Size::new(1, 2), Size::new(2, 3), Size::new(3, 1)] {
        format::<u8, C3>(memory, from);
    }
    let bytes = [format::<u8, C1>, format::<u8, C2>, format::<u8, C3>, format::<u8, AC4>];
    for check in bytes.into_iter().chain([format::<u16, C2>, format::<i16, C2>, format::<f32, C2>, format::<i32, C1>]) {
        check(memory, Size::new(91, 20));
    }
}

/// The GPU takes several pixels at a time only in a larger image.
fn two_channels_in_runs_rust_only(memory: Memory) {
    for settings in choices(&[Nearest, Linear]).step_by(2).chain(choices(&[Cubic]).take(1)) {
        for check in [check_slant::<u8, C2>, check_slant::<f32, C2>, check_slant::<u8, C3>] {
            check(memory, [Size::new(401, 300), Size::new(515, 281)], settings);
        }
    }
}

fn wild_maps_rust_only(memory: Memory) {
    fn format<T: Scalar + Warp + Remap<Map: Scalar>, L: Layout>(memory: Memory) {
        let (sizes, reach) = ([Size::new(37, 11), Size::new(131, 9)], BORDER_REACH as f32);
        let odd = [f32::NAN, f32::INFINITY, -3e38, 3e9, -0.5, -1.0, -2.0, 3.5, 36.25, 37.0, 1000.75, -1e6, 73.5, -74.0];
        let map = |axis: usize, i: usize| odd[random(axis as u64, i) as usize % odd.len()];
        for (warp, relative) in choices(&[Nearest, Linear, CatmullRom]).flat_map(|warp| [(warp, false), (warp, true)]) {
            with_one_answer::<T, L>(
                memory,
                sizes,
                |src, dst, memory| {
                    let values = |axis| (0..131 * 9).map(|i| map(axis, i).cast()).collect();
                    let maps = [0, 1].map(|axis| TightImage::<T::Map, C1>::of(values(axis), sizes[1], memory));
                    let settings = RemapBorderedSettings { relative, warp };
                    remap_bordered(Pairs::new(src, dst)?, maps.each_ref().map(TightImage::view), settings, STREAM)
                },
                |src, dst| {
                    dst.assert_near(&format!("{warp:?}, {relative}"), |x, y, channel| {
                        let at = [0, 1]
                            .map(|axis| map(axis, y * 131 + x) + if relative { [x, y][axis] as f32 } else { 0.0 });
                        Some(sampled(
                            src,
                            warp,
                            at.map(|at| if at.is_nan() { -reach } else { at.clamp(-reach, reach) }),
                            channel,
                        ))
                    })
                },
            );
        }
    }
    format::<u8, C3>(memory);
    format::<f64, C1>(memory);
}

fn maps_of_a_matrix_rust_only(memory: Memory) {
    let size = Size::new(141, 19);
    for backward in [SLANT, Transform([[1.05, 0.02, 2.3], [0.03, 1.1, -1.9], [0.0004, 0.001, 1.0]])] {
        let position = |axis: usize, i: usize| {
            let dots = backward.in_floats().map(|[a, b, c]| a.mul_add((i % 141) as f32, b * (i / 141) as f32) + c);
            dots[axis] / dots[2]
        };
        for_each_setting(memory, || {
            let mut maps = [1, 2].map(|seed| TightImage::<f32, C1>::noise(seed, size, memory));
            warp_maps(&backward, maps.each_mut().map(TightImage::view_mut), STREAM).unwrap();
            for (axis, map) in maps.iter().enumerate() {
                let want: Vec<f32> = (0..141 * 19).map(|i| position(axis, i)).collect();
                assert_same(&map.result(), &want, |_| format!("axis {axis}"));
            }
        });
    }
}

#[test]
fn a_border_needs_a_source() {
    let mut dst = [0_u8; 3];
    let images = Pairs::new(View::<u8, C1>::from_row(&[]).unwrap(), ViewMut::from_row(&mut dst).unwrap()).unwrap();
    assert_eq!(warp_bordered(images, &SLANT, Default::default(), STREAM), Err(Error::Empty));
}
