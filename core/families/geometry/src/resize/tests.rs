use oxpp_loops::sample::Interpolation::{Area, CatmullRom, Cubic, Lanczos, Lanczos4, Linear, Nearest, WideLanczos};
use oxpp_loops::sample::{GeometryLayout, Region};

use super::*;
use crate::Margins;
use crate::testing::*;

on_each_device!(
    stretches,
    the_default_is_centred,
    factors_cover_the_source,
    infinite_margins_repeat_the_edge,
    rust_only_halves,
    rust_only_each_kernel,
    factors_and_shifts,
    grids_rust_only,
    smooth_shrinking,
    batches_with_their_own_regions,
    rust_only_batches_in_tiles,
    zero_weights_hide_infinities
);

/// For an area, `position` is the footprint's start, and nothing counts from `end` on.
fn axis_taps(interpolation: Interpolation, position: f32, scale: f32, end: usize) -> Taps {
    if interpolation != Area {
        return taps(interpolation, position);
    }
    let (from, to) = (f64::from(position).max(0.0), f64::from(position + scale).min(end as f64));
    if to <= from {
        return vec![(from as isize, 1.0)];
    }
    let share = |i: isize| (to.min(i as f64 + 1.0) - from.max(i as f64)) / (to - from);
    ((from as isize).max(0)..(to.ceil() as isize).min(end as isize)).map(|i| (i, share(i))).collect()
}

fn assert_separable<T: Scalar, L: Layout>(
    src: &TightImage<T, L>,
    dst: &TightImage<T, L>,
    context: &str,
    axis: impl Fn(usize, usize) -> Option<Taps>,
) {
    let [columns, rows] = [(0, dst.size.width), (1, dst.size.height)]
        .map(|(i, count)| (0..count).map(|at| axis(i, at)).collect::<Vec<_>>());
    dst.assert_near(context, |x, y, channel| Some(src.filtered(columns[x].as_ref()?, rows[y].as_ref()?, channel)));
}

fn starts_and_lengths(Rect { origin, size }: Rect) -> [(usize, usize); 2] {
    [(origin.x, size.width), (origin.y, size.height)]
}

fn stretches(memory: Memory) {
    fn format<T: Scalar + Resize, L: GeometryLayout>(memory: Memory) {
        let whole = |width, height| (Size::new(width, height), Rect::new(0, 0, width, height));
        for ((src, from), (dst, to)) in [
            (whole(1, 1), whole(19, 3)),
            (whole(1300, 26), whole(867, 19)),
            (whole(1204, 8), whole(602, 4)),
            (whole(617, 9), whole(1100, 18)),
            (whole(2500, 90), whole(3, 2)),
            (whole(900, 70), whole(61, 9)),
            ((Size::new(92, 40), Rect::new(5, 3, 70, 20)), (Size::new(60, 50), Rect::new(7, 2, 33, 41))),
        ] {
            let early =
                [Nearest, Linear, Cubic, Lanczos, Area].map(|filter| (filter, ResizeSampling::QuarterEarlyIfGrowing));
            let centred = [Linear, Cubic].map(|filter| (filter, ResizeSampling::CentredFromRegion));
            for (interpolation, sampling) in early.into_iter().chain(centred) {
                let axis = |i: usize, at: usize| {
                    let ((start, length), (first, count)) = (starts_and_lengths(from)[i], starts_and_lengths(to)[i]);
                    let scale = length as f32 / count as f32;
                    let offset = match sampling {
                        ResizeSampling::CentredFromRegion => (scale - 1.0) / 2.0,
                        _ if count > length && interpolation != Area => -0.25,
                        _ => 0.0,
                    };
                    let position = (at.checked_sub(first).filter(|&i| i < count)? as f32).mul_add(scale, offset);
                    let taps = axis_taps(interpolation, position, scale, length).into_iter();
                    Some(taps.map(|(i, weight)| (i.max(0) + start as isize, weight)).collect())
                };
                let settings = ResizeSettings { interpolation, sampling, src_region: from, dst_region: to };
                with_one_answer::<T, L>(
                    memory,
                    [src, dst],
                    |src, dst, _| resize(Pairs::new(src, dst)?, settings, STREAM),
                    |src, dst| assert_separable(src, dst, &format!("{interpolation:?} from {from:?}"), axis),
                );
            }
        }
    }
    format::<u8, C1>(memory);
    format::<u8, C3>(memory);
    format::<u16, AC4>(memory);
    format::<i16, C1>(memory);
    format::<f16, C1>(memory);
    format::<f32, C4>(memory);
    format::<f64, C1>(memory);
}

fn factors_and_shifts(memory: Memory) {
    let (from, sizes) = (Rect::new(3, 2, 190, 17), [Size::new(200, 24), Size::new(300, 37)]);
    for (factor, shift) in
        [([0.61, 0.43], [7.3, -0.6]), ([1.7, 1.3], [-9.2, 4.4]), ([1e9, 0.5], [-5e9, 0.0]), ([1.0; 2], [f64::NAN, 0.0])]
    {
        for interpolation in [Linear, Lanczos, Area].into_iter().filter(|&mode| mode != Area || factor[0] < 1.0) {
            let axis = |i: usize, at: usize| {
                let ((start, length), scale) = (starts_and_lengths(from)[i], 1.0 / factor[i]);
                let centring = if interpolation == Area { 0.0 } else { (scale - 1.0) / 2.0 };
                let position = (at as f32).mul_add(scale as f32, (centring - shift[i] * scale) as f32);
                (start as f32 - 0.75..(start + length) as f32)
                    .contains(&position)
                    .then(|| axis_taps(interpolation, position, scale as f32, start + length))
            };
            let margins = Margins { before: 0.75, after: 1.0 };
            let settings =
                ResizeBySettings { factor, shift, interpolation, src_region: from, margins, ..Default::default() };
            with_one_answer::<f32, C3>(
                memory,
                sizes,
                |src, dst, _| resize_by(Pairs::new(src, dst)?, settings, STREAM),
                |src, dst| assert_separable(src, dst, &format!("{settings:?}"), axis),
            );
        }
    }
}

fn grids_rust_only(memory: Memory) {
    fn format<T: Scalar + Resize, L: Layout>(memory: Memory) {
        // The third reaches far past the source, and the last has enough outputs to share sums.
        for (spacing, start, to) in [
            ([2.0; 2], [0.0; 2], Size::new(150, 9)),
            ([0.61, 1.3], [-0.5, 0.25], Size::new(490, 14)),
            ([9.7, 0.4], [-30.0, -9.0], Size::new(41, 90)),
            ([0.3, 0.055], [0.0; 2], Size::new(1001, 321)),
        ] {
            let sizes = [Size::new(301, 19), to];
            for interpolation in [Nearest, Linear, CatmullRom, Lanczos4, Area] {
                if (interpolation == Area && start[0] < 0.0)
                    || (to.height > 300 && ![Linear, CatmullRom].contains(&interpolation))
                {
                    continue;
                }
                let settings = ResampleSettings { spacing, start, interpolation };
                let axis = |i: usize, at: usize| {
                    Some(axis_taps(interpolation, (at as f32).mul_add(spacing[i], start[i]), spacing[i], [301, 19][i]))
                };
                with_one_answer::<T, L>(
                    memory,
                    sizes,
                    |src, dst, _| resample(Pairs::new(src, dst)?, settings, STREAM),
                    |src, dst| assert_separable(src, dst, &format!("{settings:?}"), axis),
                );
            }
        }
    }
    for check in [format::<u8, C2>, format::<u8, C3>, format::<i16, C2>, format::<f32, C2>] {
        check(memory);
    }
}

fn smooth_shrinking(memory: Memory) {
    for factor in [[0.3, 0.45], [1.5, 0.1], [0.004, 1.0]] {
        let sides = [1200, 50];
        let sizes =
            [[1.0; 2], factor].map(|[x, y]| Size::new((sides[0] as f64 * x) as usize, (sides[1] as f64 * y) as usize));
        let axis = |i: usize, at: usize| {
            let weight = |tap: isize| lanczos((tap as f64 + 0.5 - (at as f64 + 0.5) / factor[i]) * factor[i].min(1.0));
            Some(normalised((0..sides[i]).map(|tap| (tap, weight(tap))).filter(|tap| tap.1 != 0.0)))
        };
        let margins = Margins { before: f32::INFINITY, after: f32::INFINITY };
        let settings = ResizeBySettings { factor, interpolation: WideLanczos, margins, ..Default::default() };
        with_one_answer::<u8, C1>(
            memory,
            sizes,
            |src, dst, _| resize_by(Pairs::new(src, dst)?, settings, STREAM),
            |src, dst| assert_separable(src, dst, &format!("{factor:?}"), axis),
        );
    }
}

fn batches_with_their_own_regions(memory: Memory) {
    let most = Size::new(180, 45);
    batch_of::<u8, C3>(memory, &[Nearest, Linear, Cubic, Area], most);
    batch_of::<f32, C3>(memory, &[Linear], most);
    batch_of::<f16, C4>(memory, &[Linear], most);
    batch_of::<f32, AC4>(memory, &[Linear], most);
}

/// The GPU shares sums only where a batch may have many outputs.
fn rust_only_batches_in_tiles(memory: Memory) {
    let most = Size::new(180, 500);
    batch_of::<u8, C3>(memory, &[Linear, Cubic], most);
    batch_of::<f32, C3>(memory, &[Linear, Cubic], most);
    batch_of::<f32, C1>(memory, &[Linear], most);
    batch_of::<f16, C1>(memory, &[Linear, Cubic], most);
    batch_of::<f16, C4>(memory, &[Linear], most);
    batch_of::<f32, AC4>(memory, &[Linear], most);
}

fn batch_of<T: Scalar + Resize, L: GeometryLayout>(memory: Memory, interpolations: &[Interpolation], most: Size) {
    // The sizes, then the regions, which may reach past their images.
    let pairs = [
        ([(700, 40), (150, 21)], [[0, 0, 700, 40], [0, 0, 150, 21]]),
        ([(31, 9), (200, 40)], [[-4, 2, 40, 5], [3, -5, 190, 50]]),
        ([(3000, 6), (9, 4)], [[10, 0, 2900, 6], [1, 1, 7, 2]]),
        ([(8, 8), (8, 8)], [[100, 0, 8, 8], [0, 0, 8, 8]]),
    ];
    let region = |[x, y, width, height]: [i32; 4]| Region { x, y, width, height };
    let samplings = [ResizeSampling::QuarterEarly, ResizeSampling::Centred];
    for (&interpolation, sampling) in interpolations.iter().flat_map(|filter| samplings.map(|each| (filter, each))) {
        let mut pictures = pairs.map(|(sizes, _)| {
            sizes.map(|(width, height)| TightImage::<T, L>::noise(width as u64, Size::new(width, height), memory))
        });
        let lists = [0, 1].map(|side| {
            let describe = |pair: &mut [TightImage<T, L>; 2]| {
                let Size { width, height } = pair[side].size;
                [
                    pair[side].view_mut().as_mut_ptr() as u64,
                    pair[side].step() as u64 | (width as u64) << 32,
                    height as u64,
                ]
            };
            list_in(&pictures.each_mut().map(describe), memory)
        });
        let regions = list_in(&pairs.map(|(_, regions)| regions.map(region)), memory);
        let [sources, destinations] = lists.each_ref().map(|list| list.view().as_ptr().cast());
        let given =
            ResizeLists { sources, destinations, regions: regions.view().as_ptr().cast(), count: pairs.len(), most };
        // SAFETY: the lists describe the pictures.
        unsafe { resize_each::<T, L>(given, ResizeEachSettings { interpolation, sampling }, STREAM) }.unwrap();
        for ([src, dst], (_, [from, to])) in pictures.iter().zip(pairs) {
            assert_separable(src, dst, &format!("{interpolation:?} from {from:?}"), |i, at| {
                let (output, scale) = (at as i32 - to[i], from[i + 2] as f32 / to[i + 2] as f32);
                let offset = match sampling {
                    _ if interpolation == Area => 0.0,
                    ResizeSampling::Centred => f64::from(from[i + 2]) / f64::from(to[i + 2]) / 2.0 - 0.5,
                    _ => -0.25,
                };
                let position = (output as f32).mul_add(scale, (f64::from(from[i]) + offset) as f32);
                let end = [src.size.width, src.size.height][i];
                let end = if interpolation == Area { end.min((from[i] + from[i + 2]) as usize) } else { end };
                let written =
                    (0..to[i + 2].min([most.width, most.height][i] as i32)).contains(&output) && position < end as f32;
                written.then(|| axis_taps(interpolation, position, scale, end))
            });
        }
    }
}

fn zero_weights_hide_infinities(memory: Memory) {
    fn format<L: GeometryLayout>(memory: Memory) {
        let size = Size::new(67, 5);
        let elements = (0..67 * 5 * L::CHANNELS).map(|i| [1.5, f32::INFINITY, -0.0, f32::NAN][i % 4]).collect();
        let src = TightImage::<f32, L>::of(elements, size, memory);
        for_each_setting(memory, || {
            for interpolation in [Nearest, Linear, Area] {
                let mut dst = TightImage::noise(1, size, memory);
                let images = Pairs::new(src.view(), dst.view_mut()).unwrap();
                resize(images, ResizeSettings { interpolation, ..Default::default() }, STREAM).unwrap();
                assert_same(&dst.result(), &src.elements, |_| format!("{interpolation:?}"));
            }
        });
    }
    format::<C1>(memory);
    format::<C3>(memory);
}

/// Output `at` of `count` that span `length` pixels from `start`, in a source of `side`.
fn centred_taps(
    interpolation: Interpolation,
    at: usize,
    count: usize,
    (start, length): (usize, usize),
    side: usize,
) -> Taps {
    let ratio = length as f64 / count as f64;
    let position = start as f64 + (at as f64 + 0.5) * ratio - 0.5;
    match interpolation {
        Area => axis_taps(Area, (start as f64 + at as f64 * ratio) as f32, ratio as f32, start + length),
        WideLanczos => normalised((0..side as isize).map(|i| (i, lanczos((i as f64 - position) / ratio.max(1.0))))),
        _ => taps(interpolation, position as f32),
    }
}

fn the_default_is_centred(memory: Memory) {
    fn format<T: Scalar + Resize, L: GeometryLayout>(memory: Memory) {
        for [width, height, across, down] in [[1, 1, 5, 3], [64, 24, 32, 12], [37, 9, 100, 20], [130, 26, 47, 31]] {
            let sizes = [Size::new(width, height), Size::new(across, down)];
            let part = Rect::new(width / 4, height / 3, width.div_ceil(2), height.div_ceil(2));
            let parts = [Cubic, Lanczos, Area, WideLanczos]
                .map(|interpolation| (ResizeSettings { interpolation, src_region: part, ..Default::default() }, part));
            for (settings, from) in
                [(ResizeSettings::default(), Rect::new(0, 0, width, height))].into_iter().chain(parts)
            {
                let axis = |i: usize, at: usize| {
                    let (count, side) = ([across, down][i], [width, height][i]);
                    Some(centred_taps(settings.interpolation, at, count, starts_and_lengths(from)[i], side))
                };
                with_one_answer::<T, L>(
                    memory,
                    sizes,
                    |src, dst, _| resize(Pairs::new(src, dst)?, settings, STREAM),
                    |src, dst| assert_separable(src, dst, &format!("{settings:?}"), axis),
                );
            }
        }
    }
    assert_eq!(ResizeSettings::default().interpolation, Linear);
    format::<u8, C3>(memory);
    format::<f32, C4>(memory);
}

/// By default, the outputs whose centres lie on the source are written, and no others.
fn factors_cover_the_source(memory: Memory) {
    for interpolation in [Linear, Area] {
        let settings = ResizeBySettings { factor: [4.0, 0.5], shift: [5.0, 2.0], interpolation, ..Default::default() };
        let axis = |i: usize, at: usize| {
            let (first, count, side) = [(5, 80, 20), (2, 6, 12)][i];
            // The area filter's margin counts from a footprint's start.
            let early = if interpolation == Area && i == 0 { 2 } else { 0 };
            let written = (first - early..first + count).contains(&at);
            written.then(|| centred_taps(interpolation, at.saturating_sub(first), count, (0, side), side))
        };
        with_one_answer::<u8, C1>(
            memory,
            [Size::new(20, 12), Size::new(90, 11)],
            |src, dst, _| resize_by(Pairs::new(src, dst)?, settings, STREAM),
            |src, dst| assert_separable(src, dst, &format!("{interpolation:?}"), axis),
        );
    }
}

fn infinite_margins_repeat_the_edge(memory: Memory) {
    let (margins, shift) = (Margins { before: f32::INFINITY, after: f32::INFINITY }, [900.0, 20.0]);
    for interpolation in [Nearest, Linear, Cubic, Lanczos] {
        let settings = ResizeBySettings { factor: [2.0; 2], shift, interpolation, margins, ..Default::default() };
        let axis = |i: usize, at: usize| Some(taps(interpolation, (at as f32 - shift[i] as f32) / 2.0 - 0.25));
        with_one_answer::<u8, C3>(
            memory,
            [Size::new(20, 3), Size::new(2000, 50)],
            |src, dst, _| resize_by(Pairs::new(src, dst)?, settings, STREAM),
            |src, dst| assert_separable(src, dst, &format!("{interpolation:?}"), axis),
        );
    }
}

fn rust_only_halves(memory: Memory) {
    let settings = ResizeSettings { interpolation: Lanczos, ..Default::default() };
    check_small::<f16, C1>(memory, |src, dst| resize(Pairs::new(src, dst)?, settings, STREAM));
}

/// The GPU shares sums only among many outputs, or those of wide filters that do not lie far apart.
fn rust_only_each_kernel(memory: Memory) {
    fn check<T: Scalar + Resize, L: GeometryLayout>(memory: Memory, filters: &[Interpolation]) {
        for &interpolation in filters {
            let settings = ResizeSettings { interpolation, ..Default::default() };
            for [width, height, across, down] in
                [[31, 17, 1031, 313], [71, 37, 45, 19], [303, 97, 3, 5], [99, 15, 33, 5]]
            {
                let work =
                    |src: View<'_, T, L>, dst: ViewMut<'_, T, L>, _| resize(Pairs::new(src, dst)?, settings, STREAM);
                with_one_answer(memory, [Size::new(width, height), Size::new(across, down)], work, |_, _| ());
            }
        }
    }
    for check in [check::<u8, C3>, check::<u16, C1>, check::<i16, C1>, check::<f16, C1>, check::<f32, C1>] {
        check(memory, &FILTERS);
        check(memory, &[Lanczos4]);
    }
    for check in [check::<u16, C4>, check::<i16, AC4>, check::<f16, C4>, check::<f32, C3>, check::<f32, C4>] {
        check(memory, &[Linear]);
    }
}

#[test]
fn empty_images_have_their_types_checked() {
    fn run<T: Element, L: Layout>(interpolation: Interpolation) -> Result<()> {
        let (src, dst) = (View::<T, L>::from_row(&[])?, ViewMut::<T, L>::from_row(&mut [])?);
        let settings = ResizeSettings { interpolation, ..Default::default() };
        resize_any(AnyPairs::new(src.into(), dst.into())?, settings, STREAM)
    }
    assert_eq!(run::<u8, C3>(Linear), Ok(()));
    assert!(matches!(run::<i32, C1>(Linear), Err(Error::UnsupportedType(_))));
    assert_eq!(run::<u8, C2>(Linear), Ok(()));
    assert!(matches!(run::<u8, C1>(Interpolation::BSpline), Err(Error::Setting { .. })));
}
