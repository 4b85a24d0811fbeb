//! Each buffer here is a heap block of just its size, so that Miri or valgrind sees any access beyond it.

use std::sync::Mutex;

use fearless_simd::{Simd, SimdBase};

use super::masked::store_masked;
use super::store::{Buffer, CHUNK, Store, store_some};
use super::{Level, Token, channels, dispatch, half, narrow, set_level, table, words};
use crate::f16;

/// On either side of a vector, a cache line and a chunk.
const LENGTHS: [usize; 9] = [0, 1, 15, 16, 63, 64, 65, 200, 333];

pub(super) fn each_level_and_length(check: impl Fn(Token, usize)) {
    static LEVEL: Mutex<()> = Mutex::new(());
    for level in Level::supported() {
        let token = LEVEL.lock().map(|_held| set_level(level).map(|()| Token::current())).unwrap().unwrap();
        LENGTHS.into_iter().for_each(|length| check(token, length));
    }
}

pub(super) fn counting(length: usize) -> Vec<u8> {
    (0..length).map(|i| (i % 251 + 1) as u8).collect()
}

#[test]
fn stores_write_their_bytes_at_any_offset() {
    each_level_and_length(|token, pixels| {
        for store in [Store::Plain, Store::Streaming, Store::KeepAlpha { pixel_bytes: 4 }] {
            let (from, mut whole, mut chunked) =
                (counting(4 * pixels), vec![0; 4 * pixels + 3], vec![0; 4 * pixels + 3]);
            store.write(token, &from, &mut whole[3..]);
            let chunk = |first: usize| -> [u8; CHUNK] { std::array::from_fn(|i| *from.get(first + i).unwrap_or(&0)) };
            let (to, mut spare) = (chunked[3..].as_mut_ptr(), Buffer::default());
            // SAFETY: the vector has as many bytes from there as the source.
            dispatch!(token, simd => unsafe { store.write_chunks(simd, token, to, from.len(), &mut spare, chunk) });
            store.finish();
            let kept = |i: usize| matches!(store, Store::KeepAlpha { .. }) && i % 4 == 3;
            let want: Vec<_> =
                [0; 3].into_iter().chain((0..from.len()).map(|i| if kept(i) { 0 } else { from[i] })).collect();
            assert_eq!([whole, chunked], [want.clone(), want]);
        }
    });
}

#[test]
fn partial_stores_leave_the_other_bytes() {
    for (pixels, [pixel_bytes, bytes]) in
        LENGTHS.into_iter().flat_map(|n| [[1, 1], [3, 1], [4, 3], [16, 12]].map(|p| (n, p)))
    {
        let (from, mask) =
            (counting(pixels * pixel_bytes), (0..pixels).map(|i| u8::from(i % 40 < 23)).collect::<Vec<_>>());
        // The last pixel's other bytes are not there at all.
        let mut to = vec![0; from.len().saturating_sub(pixel_bytes - bytes)];
        // SAFETY: the vector has the first `bytes` of each pixel.
        unsafe { store_some(&from, to.as_mut_ptr(), pixel_bytes, bytes, Some(&mask)) };
        let is_stored = |i: usize| i % pixel_bytes < bytes && mask[i / pixel_bytes] != 0;
        assert!(to.iter().enumerate().all(|(i, &byte)| byte == if is_stored(i) { from[i] } else { 0 }));
    }
}

#[test]
fn masked_stores_leave_the_other_bytes() {
    each_level_and_length(|token, pixels| {
        for [pixel_bytes, bytes] in [[1, 1], [3, 3], [4, 3], [24, 24], [32, 24]] {
            let from = counting(pixels * pixel_bytes);
            let mask: Vec<_> = (0..pixels).map(|i| u8::from(i % 150 < 70 && i % 7 != 3) << (i % 8)).collect();
            let mut to = vec![0; from.len().saturating_sub(pixel_bytes - bytes)];
            // SAFETY: the vector has the first `bytes` of each pixel.
            unsafe { store_masked(token, &from, to.as_mut_ptr(), pixel_bytes, bytes, &mask) };
            let is_stored = |i: usize| i % pixel_bytes < bytes && mask[i / pixel_bytes] != 0;
            assert!(to.iter().enumerate().all(|(i, &byte)| byte == if is_stored(i) { from[i] } else { 0 }));
        }
    });
}

#[test]
fn halves_widen_and_narrow_to_themselves() {
    each_level_and_length(|token, length| {
        let halves: Vec<_> = (0..length).map(|i| f16::from_bits(i as u16 * 89)).collect();
        let (mut floats, mut back) = (vec![0.0; length], vec![f16::MAX; length]);
        half::widen(token, &halves, &mut floats);
        half::narrow(token, &floats, &mut back);
        assert!(floats.iter().zip(&halves).all(|(float, half)| *float == half.to_f32()) && back == halves);
    });
}

#[test]
fn tables_translate_each_byte() {
    each_level_and_length(|token, length| {
        let (from, mut to) = (counting(length), vec![0; length]);
        table::translate(token, &std::array::from_fn(|i| !(i as u8)), &from, &mut to);
        assert!(from.iter().zip(&to).all(|(from, to)| *to == !from));
    });
}

#[test]
fn floats_narrow_to_bytes_as_a_cast_does() {
    each_level_and_length(|token, length| {
        let floats = std::array::from_fn(|i| if i == 9 { f32::NAN } else { (i * length) as f32 * 0.37 - 20.0 });
        let mut bytes = [0; 64];
        dispatch!(token, simd => narrow::to_bytes::<_, false>(simd, &floats, &mut bytes));
        assert_eq!(bytes, floats.map(|float| float as u8));
        let halves = floats.map(|float| (2.0 * float).floor() / 2.0);
        dispatch!(token, simd => narrow::to_nearest_bytes(simd, &halves, &mut bytes));
        assert_eq!(bytes, halves.map(|half| half.round_ties_even() as u8));
    });
}

#[test]
fn channels_part_and_join() {
    #[inline(always)]
    fn check<S: Simd, const N: usize>(simd: S) {
        let bytes = counting(N * S::u8s::LEN);
        let pixels: [_; N] =
            std::array::from_fn(|i| S::u8s::from_slice(simd, &bytes[i * S::u8s::LEN..][..S::u8s::LEN]));
        let channel = |c: usize| bytes.iter().skip(c).step_by(N);
        let parted = channels::split(simd, pixels);
        assert!((0..N).all(|c| parted[c].as_slice().iter().eq(channel(c))));
        assert!(channels::merge(simd, parted).iter().flat_map(|vector| vector.as_slice()).eq(&bytes));
        if N > 2 && channels::has_byte_shuffle::<S>() {
            let chosen = [N as u8 - 1, 0, 1];
            // SAFETY: these are a vector's worth of pixels.
            let widened = unsafe { words::Widener::<S, N>::new(simd, chosen).read(bytes.as_ptr()) };
            for (samples, c) in widened.into_iter().zip(chosen) {
                assert!(words::to_bytes(simd, samples).as_slice().iter().eq(channel(c.into())));
            }
        }
    }
    each_level_and_length(
        |token, _| dispatch!(token, simd => [check::<_, 2>, check::<_, 3>, check::<_, 4>].iter().for_each(|check| check(simd))),
    );
}
