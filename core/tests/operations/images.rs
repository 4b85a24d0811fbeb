use oxpp_core::*;

use oxpp_testing::{STREAM, noise, on_each_device, upload};

on_each_device!(rois_copy_between_all_kinds, bad_sizes_are_refused, images_beyond_4_gib_work);

fn kinds(memory: Memory) -> Vec<Memory> {
    let gpu = [Memory::Pinned, Memory::Device].into_iter().filter(|_| memory == Memory::Device);
    [Memory::Host, Memory::HostTight].into_iter().chain(gpu).collect()
}

fn rois_copy_between_all_kinds(memory: Memory) {
    let (size, elements) = (Size::new(37, 9), noise::<u16>(1, 37 * 9 * 3));
    for from in kinds(memory) {
        for to in kinds(memory) {
            let (source, mut target) =
                (upload::<u16, C3>(&elements, size, from), Image::<u16, C3>::new(Size::new(20, 6), to).unwrap());
            let part = source.view().roi(Rect::new(30, 4, 7, 5)).unwrap();
            target.view_mut().roi(Rect::new(2, 1, 7, 5)).unwrap().copy_from(part, STREAM).unwrap();
            for (i, got) in target.view().to_vec(STREAM).unwrap().into_iter().enumerate() {
                let (x, y) = (i / 3 % 20, i / 60);
                let want =
                    if (2..9).contains(&x) && y >= 1 { elements[((y + 3) * 37 + x + 28) * 3 + i % 3] } else { 0 };
                assert_eq!(got, want, "{from:?} to {to:?} at {x}, {y}");
            }
        }
    }
}

fn bad_sizes_are_refused(memory: Memory) {
    for kind in kinds(memory) {
        let error = |width, height| Image::<f32, C4>::new(Size::new(width, height), kind).unwrap_err();
        assert_eq!([error(0, 1), error(1, 0)], [Error::Empty, Error::Empty]);
        assert_eq!([error(usize::MAX, 1), error(1 << 27, 1), error(1, 1 << 31)], [const { Error::TooLarge }; 3]);
        assert!(matches!(error(1 << 26, 1 << 30), Error::OutOfMemory { .. }), "{kind:?}");
    }
}

fn images_beyond_4_gib_work(memory: Memory) {
    // A few narrow rows, so far apart that the last lies beyond 4 GiB. The host never touches the rest.
    const STEP: usize = 3 << 29;
    let size = Size::new(100, 4);
    let (data, _) = Allocation::new(Size::new(STEP, size.height), 1, memory).unwrap().into_raw();
    // SAFETY: the allocation holds both, side by side.
    let [mut left, mut right] = [0, 200]
        .map(|x| unsafe { ViewMut::<u8, C1>::from_raw_parts(data.as_ptr().add(x), STEP as isize, size) }.unwrap());
    let rows: Vec<u8> = (0..400).map(|i| (i / 100 + 1) as u8).collect();
    left.copy_from(View::from_slice(&rows, size).unwrap(), STREAM).unwrap();
    ops::sqr(ops::InPlace, left.reborrow(), Default::default(), STREAM).unwrap();
    let taps = ops::Taps::from_slice(&[1.0_f32, 1.0], 1).unwrap();
    let settings = ops::ConvolveSettings { border: ops::BorderFill::WRAP, ..Default::default() };
    ops::filter_column(left.as_view(), right.reborrow(), taps, settings, STREAM).unwrap();
    assert_eq!(right.as_view().to_vec(STREAM).unwrap(), [[5; 100], [13; 100], [25; 100], [17; 100]].concat());
    // SAFETY: the views are not used again.
    unsafe { Allocation::free_raw(data) }.unwrap();
}

#[test]
fn host_pitches_are_tight_or_aligned() {
    let step = |memory| Image::<f32, C3>::new(Size::new(7, 2), memory).unwrap().view().step();
    assert_eq!([step(Memory::HostTight), step(Memory::Host)], [84, 128]);
}

#[test]
fn views_stay_within_their_images() {
    let mut elements = [0_u8; 12];
    assert_eq!(View::<u8, C3>::from_slice(&elements, Size::new(2, 3)).unwrap_err(), Error::OutOfBounds);
    let mut view = ViewMut::<u8, C2>::from_slice(&mut elements, Size::new(2, 3)).unwrap();
    for rect in [Rect::new(1, 0, 2, 1), Rect::new(0, 3, 1, 1), Rect::new(usize::MAX, 0, 2, 1)] {
        assert_eq!(view.as_view().roi(rect).unwrap_err(), Error::OutOfBounds);
    }
    assert_eq!(view.row_mut(3).unwrap_err(), Error::OutOfBounds);
    let other = View::from_slice(&[0; 12], Size::new(3, 2)).unwrap();
    assert!(matches!(ops::sqr(other, view.reborrow(), Default::default(), STREAM), Err(Error::SizeMismatch(..))));
    view.roi(Rect::new(1, 1, 1, 2)).unwrap().row_mut(1).unwrap().fill(7);
    assert_eq!(elements, [0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 7, 7]);
}

#[test]
#[ignore = "needs a GPU"]
fn the_host_reads_gpu_memory_only_once_it_is_safe() {
    let size = Size::new(2000, 2000);
    let mut pinned = upload::<u8, C1>(&vec![3; 2000 * 2000], size, Memory::Pinned);
    assert_eq!(pinned.view().row(0).unwrap_err(), Error::NotHostMemory);
    ops::sqr(ops::InPlace, pinned.view_mut(), Default::default(), STREAM).unwrap();
    assert_eq!(pinned.host_view().unwrap().as_view().row(1999).unwrap(), [9; 2000]);

    let mut host = Image::new(size, Memory::Host).unwrap();
    assert_eq!(ops::sqr(pinned.view(), host.view_mut(), Default::default(), STREAM).unwrap_err(), Error::MixedMemory);
    assert_eq!(Image::<u8, C1>::new(size, Memory::Device).unwrap().host_view().unwrap_err(), Error::NotHostMemory);
}
