use super::*;
use crate::testing::*;

on_each_device!(apart_and_in_place, a_bad_pair_in_a_list);

fn mirrored<T: Scalar, L: Layout>(src: &TightImage<T, L>, dst: &TightImage<T, L>, flip: Flip) -> Vec<T> {
    let Size { width, height } = src.size;
    let element = |i: usize| {
        let (x, y, channel) = (i / L::CHANNELS % width, i / L::CHANNELS / width, i % L::CHANNELS);
        let (x, y) = (
            if flip == Flip::Rows { x } else { width - 1 - x },
            if flip == Flip::Columns { y } else { height - 1 - y },
        );
        if channel < L::WRITTEN { src.elements[(y * width + x) * L::CHANNELS + channel] } else { dst.elements[i] }
    };
    (0..src.elements.len()).map(element).collect()
}

fn apart_and_in_place(memory: Memory) {
    fn format<T: Scalar + Mirror, L: GeometryLayout>(memory: Memory) {
        for size in [(1, 1), (2, 7), (35, 4), (1024, 3), (2077, 9)].map(|(width, height)| Size::new(width, height)) {
            for flip in [Flip::Rows, Flip::Columns, Flip::Both] {
                for_each_setting(memory, || {
                    let [mut src, mut dst] = [1, 2].map(|seed| TightImage::<T, L>::noise(seed, size, memory));
                    mirror(Pairs::new(src.view(), dst.view_mut()).unwrap(), MirrorSettings { flip }, STREAM).unwrap();
                    assert_same(&dst.result(), &mirrored(&src, &dst, flip), |_| format!("{flip:?} of {size}"));
                    mirror_in_place(src.view_mut(), MirrorSettings { flip }, STREAM).unwrap();
                    assert_same(&src.result(), &mirrored(&src, &src, flip), |_| format!("{flip:?} of {size} in place"));
                });
            }
        }
    }
    format::<u8, C1>(memory);
    format::<u8, C3>(memory);
    format::<u8, AC4>(memory);
    format::<i16, C3>(memory);
    format::<u16, C4>(memory);
    format::<f32, C3>(memory);
    format::<i32, AC4>(memory);
}

fn a_bad_pair_in_a_list(memory: Memory) {
    let size = Size::new(33, 5);
    let [src, mut first, mut second] = [1, 2, 3].map(|seed| TightImage::<f32, C1>::noise(seed, size, memory));
    let (good, [_, src_step, dst, dst_step]) = (entry_of(&src, &mut first), entry_of(&src, &mut second));
    let list = list_in(&[good, [0, src_step, dst, dst_step], [good[0], src_step, dst, 16]], memory);
    // SAFETY: the list describes the pictures, or has faults that are checked.
    let pairs = unsafe { Pairs::<f32, C1>::from_list(list.view().as_ptr().cast::<[u64; 4]>(), 3, size, size) };
    let outcome = mirror(pairs.unwrap(), MirrorSettings { flip: Flip::Both }, STREAM);
    if memory == Memory::Host {
        assert_eq!((outcome, first.result()), (Err(Error::NullPointer), first.elements));
    } else {
        assert_eq!((outcome, first.result()), (Ok(()), mirrored(&src, &first, Flip::Both)));
    }
    assert_eq!(second.result(), second.elements);
}
