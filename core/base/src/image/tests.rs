//! Each image here is a heap block of just its size, so that Miri or valgrind sees any access beyond it.

use crate::*;

const STREAM: Stream = Stream::DEFAULT;

fn counting(count: usize) -> Vec<u16> {
    (0..count as u16).collect()
}

#[test]
fn rois_copy_only_their_pixels() {
    let (size, elements) = (Size::new(7, 4), counting(7 * 4 * 3));
    for memory in [Memory::Host, Memory::HostTight] {
        let mut image = Image::<u16, C3>::new(Size::new(3, 2), memory).unwrap();
        let corner = View::from_slice(&elements, size).unwrap().roi(Rect::new(5, 3, 2, 1)).unwrap();
        image.view_mut().roi(Rect::new(1, 1, 2, 1)).unwrap().copy_from(corner, STREAM).unwrap();
        assert_eq!(image.view().to_vec(STREAM).unwrap(), [&[0; 12], &elements[78..]].concat());
    }
}

#[test]
fn a_negative_step_goes_upwards() {
    let elements = counting(6);
    // SAFETY: the three rows, from the last upwards, are the vector's six elements.
    let view = unsafe { View::<u16, C1>::from_raw_parts(elements.as_ptr().add(4), -4, Size::new(2, 3)) }.unwrap();
    assert_eq!(view.to_vec(STREAM).unwrap(), [4, 5, 2, 3, 0, 1]);
    assert_eq!(view.roi(Rect::new(1, 1, 1, 2)).unwrap().row(1).unwrap(), [1]);
}

#[test]
fn a_copy_between_overlapping_rows_is_that_of_separate_ones() {
    let mut elements = counting(12);
    let (data, size) = (elements.as_mut_ptr(), Size::new(3, 3));
    // SAFETY: both are three rows of the four, and one copy is all that uses them.
    let (src, dst) =
        unsafe { (View::<u16, C1>::from_raw_parts(data, 6, size), ViewMut::from_raw_parts(data.add(3), 6, size)) };
    dst.unwrap().copy_from(src.unwrap(), STREAM).unwrap();
    assert_eq!(elements, [0, 1, 2, 0, 1, 2, 3, 4, 5, 6, 7, 8]);
}

#[test]
fn run_time_types_guard_the_typed_views() {
    let elements = counting(6);
    let any = AnyView::from(View::<u16, C3>::from_row(&elements).unwrap());
    assert!(matches!(any.typed::<i16, C3>(), Err(Error::TypeMismatch { .. })));
    assert_eq!(any.cast(PixelType::of::<u16, C4>()).unwrap_err(), Error::OutOfBounds);
    let pairs = any.cast(PixelType::of::<u16, C2>()).unwrap();
    assert_eq!(pairs.leading(2).unwrap().typed::<u16, C2>().unwrap().row(0).unwrap(), [0, 1, 2, 3]);
    assert_eq!(pairs.leading(4).unwrap_err(), Error::TooFewValues { given: 3, needed: 4 });
    let odd = any.cast(PixelType::of::<u8, C1>()).unwrap().roi(Rect::new(1, 0, 2, 1)).unwrap();
    assert!(matches!(odd.cast(PixelType::of::<u16, C1>()), Err(Error::Misaligned { .. })));
    assert!(AnyViewMut::empty(PixelType::of::<f64, C4>()).size().is_empty());
}

#[test]
fn raw_allocations_are_writable_to_their_end() {
    let (data, step) = Allocation::new(Size::new(5, 3), 3, Memory::HostTight).unwrap().into_raw();
    assert_eq!(step, 15);
    // SAFETY: the allocation has three rows of that step, and is freed after their last use.
    unsafe {
        data.write_bytes(7, 3 * step);
        assert_eq!(data.add(44).read(), 7);
        Allocation::free_raw(data).unwrap();
    }
}

#[test]
fn a_temporary_holds_a_copy_of_its_source() {
    let (elements, mut temporaries) = (counting(15), Temporaries::new(STREAM));
    let view = AnyView::from(View::<u16, C1>::from_slice(&elements, Size::new(5, 3)).unwrap());
    // SAFETY: the source is the view's, and the copy lives as long as `temporaries`.
    let copy = unsafe { AnyView::from_plane(temporaries.copy_of(&view.plane().flipped()).unwrap(), view.pixel()) };
    assert!(!copy.plane().shares_bytes_with(&view.plane()));
    assert_eq!(copy.typed::<u16, C1>().unwrap().row(2).unwrap(), &elements[..5]);
}

#[test]
fn scratch_gives_no_more_than_it_has() {
    let mut image = Image::<u8, C1>::new(Size::new(1024, 1), Memory::HostTight).unwrap();
    let mut scratch = Scratch::from(image.view_mut());
    let data = scratch.take(700).unwrap();
    // SAFETY: these are the 700 bytes that were taken.
    unsafe { data.write_bytes(1, 700) };
    assert!(scratch.take(700).is_err());
    assert_eq!(image.view().row(0).unwrap().iter().filter(|&&byte| byte == 1).count(), 700);
}
