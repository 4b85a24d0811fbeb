use crate::testing::*;

on_each_device!(ranges, places, rust_only_masked_types, ties_nan_and_empty_masks);

fn range<T: MinMax, L: Layout>(src: &Sample<T, L>, memory: Memory) -> Vec<T> {
    let mut greatest = Vec::new();
    let least = results(L::WRITTEN, memory, |least| {
        let work =
            |out: Results<'_, T>, scratch: Scratch<'_>| min_max(src.view(), Some(least), Some(out), scratch, STREAM);
        greatest = reduce(L::WRITTEN, src.size, memory, work);
    });
    [least, greatest].concat()
}

fn ranges(memory: Memory) {
    fn check<T: MinMax, L: Layout>(memory: Memory) {
        for size in SIZES {
            let src = &Sample::<T, L>::noise(1, size, memory);
            let each = |pick| {
                (0..L::WRITTEN).map(move |channel| src.channel(channel).into_iter().reduce(pick).unwrap().cast())
            };
            let want: Vec<T> = [f64::min, f64::max].into_iter().flat_map(each).collect();
            for_each_setting(memory, || assert_eq!(range(src, memory), want, "{size}"));
        }
    }
    check::<u8, C3>(memory);
    check::<u16, C4>(memory);
    check::<i16, AC4>(memory);
    check::<f32, C1>(memory);
}

/// Each channel's value, column and row.
fn placed<T: MinMaxPlaces, L: Layout>(
    src: &Sample<T, L>,
    choice: &Choice,
    greatest: bool,
    memory: Memory,
) -> Vec<(f64, i32, i32)> {
    let (count, mut values, mut rows) = (choice.channels::<L>().len(), Vec::new(), Vec::new());
    let settings = MinMaxPlacesSettings { channels: choice.selected() };
    let columns = results(count, memory, |x| {
        rows = results(count, memory, |y| {
            values = reduce(count, src.size, memory, |value, scratch| {
                let wanted = Some(Extreme { value, place: Some([x, y]) });
                let (least, greatest) = if greatest { (None, wanted) } else { (wanted, None) };
                min_max_places(src.view(), choice.mask(), least, greatest, settings, scratch, STREAM)
            });
        });
    });
    (0..count).map(|i| (values[i].cast(), columns[i], rows[i])).collect()
}

fn check_places<T: MinMaxPlaces, L: Layout>(size: Size, memory: Memory) {
    let src = Sample::<T, L>::noise(1, size, memory);
    for (choice, greatest) in
        Choice::each::<L>(size, memory).iter().flat_map(|choice| [(choice, false), (choice, true)])
    {
        let reference = |channel| {
            let extreme =
                choice.values(&src, channel).into_iter().reduce(if greatest { f64::max } else { f64::min })?;
            let values = src.channel(channel);
            let first = (0..values.len()).find(|&i| choice.has(i) && values[i] == extreme)?;
            Some((extreme, (first % size.width) as i32, (first / size.width) as i32))
        };
        let want: Vec<_> = choice.channels::<L>().map(|channel| reference(channel).unwrap_or_default()).collect();
        for_each_setting(memory, || {
            assert_eq!(placed(&src, choice, greatest, memory), want, "{} {size}", type_name::<(T, L)>())
        });
    }
}

fn places(memory: Memory) {
    for size in SIZES {
        check_places::<u8, C3>(size, memory);
        check_places::<f32, C1>(size, memory);
    }
    check_places::<i8, C1>(SIZES[3], memory);
    check_places::<u16, C3>(SIZES[3], memory);
    check_places::<i16, AC4>(SIZES[3], memory);
}

fn rust_only_masked_types(memory: Memory) {
    for check in [check_places::<i16, C1>, check_places::<u32, C1>, check_places::<i32, C1>, check_places::<f64, C1>] {
        check(Size::new(301, 77), memory);
    }
}

fn ties_nan_and_empty_masks(memory: Memory) {
    const NAN: f32 = f32::NAN;
    let (size, all) = (Size::new(3, 2), Choice { mask: None, channel: None });
    let image = |values: [f32; 6]| Sample::<f32, C1>::new(values.to_vec(), size, memory);
    let tied = image([NAN, 1.0, 9.0, 9.0, -0.0, 0.0]);
    assert_eq!(placed(&tied, &all, true, memory), [(9.0, 2, 0)]);
    assert_eq!(placed(&tied, &all, false, memory), [(0.0, 1, 1)]);
    assert_same(&range(&tied, memory), &[0.0, 9.0], |_| "ties".into());
    assert_same(&range(&image([NAN; 6]), memory), &[NAN; 2], |_| "only NaN".into());
    assert_eq!(placed(&image([NAN; 6]), &all, false, memory), [(0.0, 0, 0)]);
    assert_eq!(placed(&image([NAN, NAN, NAN, NAN, f32::INFINITY, NAN]), &all, false, memory), [(f64::INFINITY, 1, 1)]);
    let nothing = Choice { mask: Some(Sample::new(vec![0; 6], size, memory)), channel: None };
    assert_eq!(placed(&Sample::<u8, C1>::new(vec![255; 6], size, memory), &nothing, false, memory), [(0.0, 0, 0)]);
}
