use oxpp_loops::sample::Interpolation::{self, B05C03, BSpline, CatmullRom, Cubic, Lanczos, Linear, Nearest};
use oxpp_loops::sample::{GeometryLayout, Region};

use super::*;
use crate::testing::*;
use crate::{Margins, WHOLE_IMAGE};

on_each_device!(
    matrices,
    the_default_covers_the_source,
    maps_fill_a_region,
    maps_with_odd_values,
    quarter_turns_move_pixels,
    quads_bound_what_is_written,
    batches,
    batches_have_one_answer,
    wide_integers_round_alike_at_ties,
    large_images_rust_only,
    rows_that_go_upwards
);

const SLANT: Transform = Transform([[0.91, 0.13, -3.4], [-0.11, 0.87, 21.7], [0.0, 0.0, 1.0]]);
const VANISHING: Transform = Transform([[1.05, 0.02, 2.3], [0.03, 1.1, -1.9], [0.0004, 0.001, 1.0]]);

/// With no margins, and with cubics that give way at the edges.
fn strict(src_region: Rect, dst_region: Rect, interpolation: Interpolation) -> WarpSettings {
    WarpSettings { interpolation, src_region, dst_region, margins: Margins::NONE, linear_at_edges: true }
}

/// The source at a position within `from`.
fn sampled<T: Scalar, L: Layout>(
    src: &TightImage<T, L>,
    interpolation: Interpolation,
    [x, y]: [f32; 2],
    channel: usize,
) -> f64 {
    let fits = (1.0..src.size.width as f32 - 2.0).contains(&x) && (1.0..src.size.height as f32 - 2.0).contains(&y);
    let interpolation =
        if !fits && [BSpline, CatmullRom, B05C03].contains(&interpolation) { Linear } else { interpolation };
    src.filtered(&taps(interpolation, x), &taps(interpolation, y), channel)
}

fn holds(Rect { origin, size }: Rect, [x, y]: [f32; 2]) -> bool {
    let within = |at: f32, start: usize, length: usize| (start as f32..=(start + length - 1) as f32).contains(&at);
    within(x, origin.x, size.width) && within(y, origin.y, size.height)
}

fn position(backward: &Transform, x: usize, y: usize) -> [f32; 2] {
    let [x, y, depth] = backward.0.map(|[a, b, c]| (a as f32).mul_add(x as f32, b as f32 * y as f32) + c as f32);
    [x / depth, y / depth]
}

fn matrices(memory: Memory) {
    fn format<T: Scalar + Warp, L: GeometryLayout>(memory: Memory, width: usize, modes: &[Interpolation]) {
        let (sizes, from, to) =
            ([Size::new(width, 90), Size::new(204, 75)], Rect::new(2, 0, width - 2, 88), Rect::new(3, 1, 200, 74));
        let horizon = Transform([[1.0, 0.0, -50.0], [0.0, 1.0, -20.0], [0.0, 0.03125, -1.0]]);
        for (backward, &interpolation) in
            [SLANT, VANISHING, horizon].iter().flat_map(|matrix| modes.iter().map(move |mode| (matrix, mode)))
        {
            with_one_answer::<T, L>(
                memory,
                sizes,
                |src, dst, _| warp(Pairs::new(src, dst)?, backward, strict(from, to, interpolation), STREAM),
                |src, dst| {
                    dst.assert_near(&format!("{interpolation:?} by {backward:?}"), |x, y, channel| {
                        let at = position(backward, x, y);
                        (holds(to, [x as f32, y as f32]) && holds(from, at))
                            .then(|| sampled(src, interpolation, at, channel))
                    })
                },
            );
        }
    }
    format::<u8, C1>(memory, 191, &[Nearest, Linear, Cubic, BSpline, CatmullRom, B05C03, Lanczos]);
    format::<u8, C3>(memory, 192, &[Nearest, Linear]);
    format::<u8, C3>(memory, 191, &[Linear, Cubic]);
    format::<u8, AC4>(memory, 191, &[Linear]);
    format::<u16, C1>(memory, 191, &[Linear]);
    format::<i16, C4>(memory, 191, &[Linear]);
    format::<f16, C1>(memory, 191, &[Linear]);
    format::<u16, C3>(memory, 191, &[Nearest, Cubic]);
    format::<i32, C1>(memory, 191, &[Nearest, Linear, Cubic, Lanczos]);
    format::<f32, C1>(memory, 191, &[Linear, Lanczos]);
    format::<f64, C3>(memory, 191, &[Cubic]);
}

fn maps_with_odd_values(memory: Memory) {
    fn format<T: Scalar + Warp + Remap<Map: Scalar>, L: GeometryLayout>(memory: Memory) {
        let (sizes, from) = ([Size::new(140, 60), Size::new(200, 50)], Rect::new(4, 0, 130, 60));
        let odd = [f32::NAN, f32::INFINITY, -3e38, 3e9, -0.5, -0.0, 3.5, 3.4, 133.9, 134.0, 59.99, 60.0];
        let map = |axis: usize, i: usize| match i / 200 {
            40.. => odd[random(axis as u64, i) as usize % odd.len()],
            y => {
                [(i % 200) as f32 * 0.61 + 6.0, y as f32 * 1.3 + 2.0][axis]
                    + (random(axis as u64, i) % 64) as f32 / 64.0
            }
        };
        for interpolation in [Nearest, Linear, Lanczos] {
            with_one_answer::<T, L>(
                memory,
                sizes,
                |src, dst, memory| {
                    let maps = [0, 1].map(|axis| {
                        TightImage::<T::Map, C1>::of(
                            (0..200 * 50).map(|i| map(axis, i).cast()).collect(),
                            sizes[1],
                            memory,
                        )
                    });
                    let margins = Margins { before: 0.5, after: 1.0 };
                    let settings = WarpSettings { margins, ..strict(from, WHOLE_IMAGE, interpolation) };
                    remap(Pairs::new(src, dst)?, maps.each_ref().map(TightImage::view), settings, STREAM)
                },
                |src, dst| {
                    dst.assert_near(&format!("{interpolation:?}"), |x, y, channel| {
                        let [x, y] = [0, 1].map(|axis| map(axis, y * 200 + x));
                        ((3.5..134.0).contains(&x) && (-0.5..60.0).contains(&y))
                            .then(|| sampled(src, interpolation, [x.max(4.0), y.max(0.0)], channel))
                    })
                },
            );
        }
    }
    format::<u8, C3>(memory);
    format::<f32, C1>(memory);
    format::<f64, C1>(memory);
}

fn quarter_turns_move_pixels(memory: Memory) {
    let (sizes, from, to) =
        ([Size::new(132, 70), Size::new(70, 132)], Rect::new(0, 0, 132, 70), Rect::new(0, 0, 70, 132));
    for interpolation in [Nearest, Linear, Cubic] {
        with_one_answer::<u8, C3>(
            memory,
            sizes,
            |src, dst, _| {
                let warp = strict(from, to, interpolation);
                rotate(Pairs::new(src, dst)?, RotateSettings { degrees: 90.0, shift: [0.0, 131.0], warp }, STREAM)
            },
            |src, dst| {
                dst.assert_near("a quarter turn", |x, y, channel| Some(src.at(131 - y as isize, x as isize, channel)))
            },
        );
    }
}

fn quads_bound_what_is_written(memory: Memory) {
    let (size, whole) = (Size::new(70, 70), Rect::new(0, 0, 70, 70));
    let diamond = [[30.0, 9.5], [50.5, 30.0], [30.0, 50.5], [9.5, 30.0]];
    for quad in [Quad(diamond), Quad([3, 2, 1, 0].map(|i| diamond[i]))] {
        with_one_answer::<u16, C1>(
            memory,
            [size; 2],
            |src, dst, _| {
                warp_quad(
                    Pairs::new(src, dst)?,
                    &quad,
                    &Transform::rotation(0.0, [0.0; 2]),
                    strict(whole, whole, Linear),
                    STREAM,
                )
            },
            |src, dst| {
                dst.assert_near("a diamond", |x, y, _| {
                    (x.abs_diff(30) + y.abs_diff(30) <= 20).then(|| src.at(x as isize, y as isize, 0))
                })
            },
        );
    }
}

fn batches(memory: Memory) {
    fn of_kind<const WORDS: usize>(memory: Memory, kind: WarpKind, backward: Transform) {
        let (size, whole, to) = (Size::new(90, 70), Rect::new(0, 0, 90, 70), Rect::new(5, 3, 80, 60));
        // The last has no inverse.
        let forward =
            [backward.inverse().unwrap(), Transform::rotation(90.0, [0.5, 70.5]), Transform::affine([[0.0; 3]; 2])];
        let matrices = list_in(&forward, memory);
        let mut pictures =
            [0, 1, 2].map(|i| [2 * i, 2 * i + 1].map(|seed| TightImage::<u8, C3>::noise(seed, size, memory)));
        let mut entries = [[0; WORDS]; 3];
        for (i, (entry, [src, dst])) in entries.iter_mut().zip(&mut pictures).enumerate() {
            entry[..4].copy_from_slice(&entry_of(src, dst));
            entry[4] = matrices.view().as_ptr() as u64 + (i * size_of::<Transform>()) as u64;
        }
        let mut list = list_in(&entries, memory);
        let list = list.view_mut().as_mut_ptr().cast::<[u64; WORDS]>();
        // SAFETY: the list describes the pictures and the matrices.
        let pairs = unsafe {
            prepare_warp_list(list, 3, kind, STREAM).and_then(|()| Pairs::<u8, C3>::from_list(list, 3, size, size))
        };
        warp_each(pairs.unwrap(), kind, strict(whole, to, Linear), STREAM).unwrap();
        for ([src, dst], forward) in pictures.iter().zip(forward) {
            dst.assert_near(&format!("{forward:?}"), |x, y, channel| {
                let place = Quad([[x as f64 - 5.0, y as f64 - 3.0]; 4]);
                let at = forward.inverse()?.apply(&place).0[0].map(|at| at as f32);
                (holds(to, [x as f32, y as f32]) && holds(whole, at)).then(|| sampled(src, Linear, at, channel))
            });
        }
    }
    of_kind::<11>(memory, WarpKind::Affine, Transform::affine([[0.9137, 0.1291, -3.4173], [-0.1093, 0.8719, 21.7031]]));
    of_kind::<14>(memory, WarpKind::Perspective, VANISHING);
}

/// A float image shows a position's last bit, which the GPU must find without `f64`.
fn batches_have_one_answer(memory: Memory) {
    let (size, whole) = (Size::new(300, 200), Rect::new(0, 0, 300, 200));
    let cancelling = Transform([[0.5, 0.0, -1e-9], [1e-7, 1.0 + 0.5_f64.powi(24), 0.0], [0.0, 0.0, 1.0]]);
    let horizon = Transform([[1.01, 0.0, -50.3], [0.0, 0.97, -20.1], [1e-5, 0.0123, -1.0]]);
    for backward in [SLANT, VANISHING, cancelling, horizon] {
        let kind = if backward.is_affine() { WarpKind::Affine } else { WarpKind::Perspective };
        with_one_answer::<f32, C1>(
            memory,
            [size; 2],
            |src, mut dst, memory| {
                let mut entry =
                    vec![src.as_ptr() as u64, src.step() as u64, dst.as_mut_ptr() as u64, src.step() as u64, 0];
                entry.extend(backward.0[..kind as usize].as_flattened().iter().map(|value| value.to_bits()));
                let (list, pixel) = (list_in(&entry, memory), PixelType::of::<f32, C1>());
                // SAFETY: the list's one entry describes the two images.
                let pairs = unsafe {
                    AnyPairs::from_list(pixel, list.view().as_ptr(), size_of_val(&entry[..]) as u32, 1, [size; 2])
                }?;
                warp_each_any(pairs, kind, strict(whole, whole, Linear), STREAM)
            },
            |_, dst| assert_ne!(dst.result(), dst.elements),
        );
    }
}

/// Halves and quarters give exact ties, and the fractions beside them give sums that miss a tie by little.
fn wide_integers_round_alike_at_ties(memory: Memory) {
    let (size, whole) = (Size::new(200, 60), Rect::new(0, 0, 200, 60));
    for (scale, shift) in [(0.25, 2.0), (1.0, 0.5), (1.0 / 2048.0, 1.5), (0.3, 1.0)] {
        let backward = Transform::affine([[scale, 0.0, shift], [0.0, scale, shift]]);
        for interpolation in [Linear, Cubic] {
            with_one_answer::<i32, C3>(
                memory,
                [size; 2],
                |src, dst, _| warp(Pairs::new(src, dst)?, &backward, strict(whole, whole, interpolation), STREAM),
                |src, dst| {
                    dst.assert_near(&format!("{interpolation:?} by {backward:?}"), |x, y, channel| {
                        let at = position(&backward, x, y);
                        holds(whole, at).then(|| sampled(src, interpolation, at, channel))
                    })
                },
            );
        }
    }
}

/// A GPU's threads take runs of pixels, or several runs, of an image that keeps it busy.
fn large_images_rust_only(memory: Memory) {
    fn format<T: Scalar + Warp, L: GeometryLayout>(memory: Memory, size: Size, interpolation: Interpolation) {
        let backward = Transform::affine([[0.31, 0.02, -9.3], [-0.07, 0.3, 20.1]]);
        let (from, to) = (Rect::new(0, 0, 301, 200), Rect { size, ..Rect::default() });
        with_one_answer::<T, L>(
            memory,
            [from.size, size],
            |src, dst, _| warp(Pairs::new(src, dst)?, &backward, strict(from, to, interpolation), STREAM),
            |src, dst| {
                // Where rounding decides whether a position is sampled, the devices need only agree.
                let (results, near) = (dst.result(), Rect::new(0, 0, 303, 202));
                dst.assert_near(&format!("{interpolation:?}"), |x, y, channel| {
                    let at = position(&backward, x, y);
                    if holds(from, at) {
                        return Some(sampled(src, interpolation, at, channel));
                    }
                    holds(near, at.map(|at| at + 1.0))
                        .then(|| results[(y * size.width + x) * L::CHANNELS + channel].cast())
                })
            },
        );
    }
    fn layouts<T: Scalar + Warp>(memory: Memory) {
        let size = Size::new(643, 641);
        format::<T, C1>(memory, size, Linear);
        format::<T, C3>(memory, size, Nearest);
        format::<T, AC4>(memory, size, Nearest);
    }
    format::<u8, C1>(memory, Size::new(1501, 1203), Linear);
    format::<u8, C3>(memory, Size::new(903, 761), Cubic);
    for layouts in
        [layouts::<u8>, layouts::<u16>, layouts::<i16>, layouts::<f16>, layouts::<i32>, layouts::<f32>, layouts::<f64>]
    {
        layouts(memory);
    }
}

fn rows_that_go_upwards(memory: Memory) {
    let (size, whole) = (Size::new(200, 90), Rect::new(0, 0, 200, 90));
    with_one_answer::<u8, C3>(
        memory,
        [size; 2],
        |src, dst, _| {
            // SAFETY: they are the source's own rows.
            let src = unsafe { View::from_raw_parts(src.as_ptr().byte_offset(89 * src.step()), -src.step(), size) }?;
            warp(Pairs::new(src, dst)?, &SLANT, strict(whole, whole, Linear), STREAM)
        },
        |src, dst| {
            dst.assert_near("upside down", |x, y, channel| {
                let [x, y] = position(&SLANT, x, y);
                holds(whole, [x, y]).then(|| sampled(src, Linear, [x, 89.0 - y], channel))
            })
        },
    );
}

#[test]
fn transforms_take_quads_to_quads() {
    let from = Quad::of_corner_pixels(Region { x: 5, y: 3, width: 40, height: 30 });
    let to = Quad([[1.5, 2.0], [60.0, 7.0], [52.0, 41.0], [4.0, 33.0]]);
    let near = |got: Quad, vertices: usize| {
        got.0[..vertices].as_flattened().iter().zip(to.0.as_flattened()).all(|(a, b)| (a - b).abs() < 1e-9)
    };
    assert!(near(Transform::perspective_between(&from, &to).unwrap().apply(&from), 4));
    assert!(near(Transform::affine_between(&from, &to).unwrap().apply(&from), 3));
    assert!(!to.is_improper() && Quad([0, 2, 1, 3].map(|i| to.0[i])).is_improper());
}

/// Each pixel reaches half a pixel from its centre, and a cubic stays one up to the edge.
fn the_default_covers_the_source(memory: Memory) {
    let backward = Transform::affine([[0.25, 0.0, -1.125], [0.0, 0.25, -0.875]]);
    let around = Quad([[-9.0, -9.0], [99.0, -8.0], [99.0, 99.0], [-9.0, 99.0]]);
    let cubic = WarpSettings { interpolation: CatmullRom, ..Default::default() };
    for (settings, quad) in [(WarpSettings::default(), None), (cubic, None), (cubic, Some(around))] {
        with_one_answer::<u8, C3>(
            memory,
            [Size::new(40, 9), Size::new(170, 45)],
            |src, dst, _| match quad {
                None => warp(Pairs::new(src, dst)?, &backward, settings, STREAM),
                Some(quad) => warp_quad(Pairs::new(src, dst)?, &quad, &backward, settings, STREAM),
            },
            |src, dst| {
                dst.assert_near(&format!("{settings:?}"), |x, y, channel| {
                    let [x, y] = position(&backward, x, y);
                    let [columns, rows] = [x, y].map(|at| taps(settings.interpolation, at.max(0.0)));
                    ((-0.5..39.5).contains(&x) && (-0.5..8.5).contains(&y))
                        .then(|| src.filtered(&columns, &rows, channel))
                })
            },
        );
    }
}

fn maps_fill_a_region(memory: Memory) {
    let (size, dst_region) = (Size::new(80, 9), Rect::new(3, 2, 70, 5));
    with_one_answer::<u8, C1>(
        memory,
        [size; 2],
        |src, dst, memory| {
            let mirrored = |axis: usize| (0..80 * 9).map(|i| [79 - i % 80, i / 80][axis] as f32).collect();
            let maps = [0, 1].map(|axis| TightImage::<f32, C1>::of(mirrored(axis), size, memory));
            let settings = WarpSettings { dst_region, ..Default::default() };
            remap(Pairs::new(src, dst)?, maps.each_ref().map(TightImage::view), settings, STREAM)
        },
        |src, dst| {
            dst.assert_near("a region", |x, y, _| {
                holds(dst_region, [x as f32, y as f32]).then(|| src.at(79 - x as isize, y as isize, 0))
            })
        },
    );
}
