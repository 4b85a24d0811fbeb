//! A separable filter's second half on the CPU: from column sums to outputs. It knows nothing of the source's type, so
//! that each pair of types needs no code of its own.

use std::ops::Range;
use std::slice;

use oxpp_base::numeric::Scalar;
use oxpp_base::simd::store::{Buffer, CHUNK, Store, prefetch};
use oxpp_base::simd::{Token, dispatch};
use oxpp_base::{ElementType, f16};
use oxpp_loops::window::{HostCall, WindowCall};

use super::finish::{Cast, Finish};
use crate::fir::{self, ROWS, Sum};

type Put<A, F> = unsafe fn(&RowFilter<'_, A, F>, &mut Buffer, &[A], &Range<usize>, usize);

/// Its call is a [`HostCall`]'s, whose output has the elements that `put` stores.
pub struct RowFilter<'a, A, F> {
    call: &'a WindowCall<'a>,
    token: Token,
    pub taps: Vec<A>,
    finish: F,
    pub store: Store,
    /// Whether the images are large enough for prefetches to repay their cost.
    is_far: bool,
    put: Put<A, F>,
}

impl<'a> RowFilter<'a, f32, Cast> {
    pub fn of_floats(call: &'a HostCall<'a>, output: ElementType, finish: Cast, taps: Vec<f32>) -> Self {
        match output {
            ElementType::U8 => Self::new::<u8>(call, finish, taps),
            ElementType::U16 => Self::new::<u16>(call, finish, taps),
            ElementType::I16 => Self::new::<i16>(call, finish, taps),
            ElementType::I32 => Self::new::<i32>(call, finish, taps),
            ElementType::F16 => Self::new::<f16>(call, finish, taps),
            _ => Self::new::<f32>(call, finish, taps),
        }
    }
}

impl<'a, A: Sum, F: Finish<A>> RowFilter<'a, A, F> {
    /// For outputs of type `D`.
    pub fn new<D: Scalar>(call: &'a HostCall<'a>, finish: F, taps: Vec<A>) -> Self {
        assert!(call.dst.row_bytes == call.size.width * call.channels * size_of::<D>());
        let (token, store, is_far) = (Token::current(), call.store(), call.is_far());
        Self { call, token, taps, finish, store, is_far, put: put_as::<D, A, F> }
    }

    /// Makes the outputs in `columns` of row `y` from their column sums, which have a chunk to spare.
    ///
    /// # Safety
    /// They must be outputs of the call, and this thread's alone.
    pub unsafe fn put(&self, spare: &mut Buffer, line: &[A], columns: &Range<usize>, y: usize) {
        // SAFETY: `new` has checked the output's type, and the caller vouches for the place.
        unsafe { (self.put)(self, spare, line, columns, y) }
    }
}

/// # Safety
/// As for [`RowFilter::put`], and the output's elements must have `D`'s size.
unsafe fn put_as<D: Scalar, A: Sum, F: Finish<A>>(
    filter: &RowFilter<'_, A, F>,
    spare: &mut Buffer,
    line: &[A],
    columns: &Range<usize>,
    y: usize,
) {
    let (call, channels) = (filter.call, filter.call.channels);
    let out = call.dst.row(y).wrapping_add(columns.start * channels * size_of::<D>());
    // The row that this one's successor in the next group will be the first to read.
    let ahead = call.y.start + (y + ROWS + call.y.window - 1) as i64;
    let left = (call.x.start + columns.start as i64) * (channels * call.element_bytes) as i64;
    let ahead = call.src.data.wrapping_offset((ahead * call.src.step as i64 + left) as isize);
    let below = out.wrapping_offset(call.dst.step);
    dispatch!(filter.token, simd => {
        let &RowFilter { token, finish, store, is_far, .. } = filter;
        let (taps, channels, element_bytes) = (&filter.taps[..], channels, call.element_bytes);
        // SAFETY: `out` leads to that many elements of the output, which no other thread writes.
        unsafe {
            store.write_chunks(simd, token, out.cast(), columns.len() * channels, spare, #[inline(always)] |first| {
                if is_far {
                    store.prepare(below.wrapping_add(first * size_of::<D>()), size_of::<[D; CHUNK]>());
                    if !taps.is_empty() {
                        // A constant length unrolls the prefetches.
                        prefetch(ahead.wrapping_add(first * element_bytes), size_of::<[D; CHUNK]>());
                    }
                }
                let mut sums = [A::default(); CHUNK];
                if taps.is_empty() {
                    sums.copy_from_slice(&line[first..][..CHUNK]);
                } else {
                    fir::filter_row(simd, &line[first..], channels, taps, slice::from_mut(&mut sums));
                }
                finish.of::<_, D>(simd, token, &sums)
            });
        }
    });
}
