//! What a filter's CPU function is given.

use std::marker::PhantomData;
use std::ops::Deref;
use std::slice;

use bytemuck::Pod;

use super::block::{Block, BlockScratch};
use super::call::WindowCall;
use super::in_place;
use super::rows::{Load, walk};
use super::squares::square_side;

/// A checked call whose images and taps are in host memory. A type of the wrong size panics.
pub struct HostCall<'a>(WindowCall<'a>, PhantomData<*const ()>);

impl<'a> Deref for HostCall<'a> {
    type Target = WindowCall<'a>;

    #[inline]
    fn deref(&self) -> &WindowCall<'a> {
        &self.0
    }
}

impl<'a> HostCall<'a> {
    /// # Safety
    /// The source within the axes' sizes and the taps must be readable, and the output writable, all in host memory.
    /// The output must not be empty, nor share bytes with what is read.
    pub(super) unsafe fn new(call: &WindowCall<'a>) -> Self {
        Self(*call, PhantomData)
    }

    /// Calls `make` for every block, on several threads. `cost` is its work for a scalar, in bytes that take as long to
    /// move.
    pub fn walk<W: Pod + Sync>(
        &self,
        cost: usize,
        load: Load<'_, W>,
        make: &(dyn Fn(&Block<'_, W>, &mut BlockScratch) + Sync),
    ) {
        assert!(self.holds::<W>() || matches!(load, Load::Converted(_)));
        // SAFETY: `new` has the images' guarantees, and only elements of `W`'s size are read as they are. The call is
        // not `Sync`, so no other thread walks it.
        unsafe { walk(self, cost, load, make) }
    }

    /// The same for a `make` that only calls [`store_squares`](super::squares::store_squares). Its blocks may have any
    /// number of rows, and no padding.
    pub fn walk_squares<W: Pod + Sync>(
        &self,
        cost: usize,
        load: Load<'_, W>,
        make: &(dyn Fn(&Block<'_, W>, &mut BlockScratch) + Sync),
    ) {
        assert!(square_side(self).is_some());
        match in_place::middle(self).filter(|_| matches!(load, Load::InPlace) && self.holds::<W>()) {
            // SAFETY: `new` has the images' guarantees, and their elements have `W`'s size. No other thread walks it.
            Some(middle) => unsafe { in_place::walk(self, middle, cost, make) },
            None => self.walk(cost, load, make),
        }
    }

    /// Whether the source's elements can be read as `W`.
    fn holds<W>(&self) -> bool {
        size_of::<W>() == self.element_bytes
            && self.src.data.cast::<W>().is_aligned()
            && self.src.step % align_of::<W>() as isize == 0
    }

    /// Its first or second table of taps, in order of rising source position. It panics beyond the last.
    pub fn taps<K: Pod>(&self, index: usize) -> impl Fn(usize) -> K + use<'a, K> {
        let (table, reversed): (&[K], _) = self.0.taps[index].map_or((&[], false), |weights| {
            let plane = weights.table().plane();
            // SAFETY: the view lends that row, which is in host memory.
            (bytemuck::cast_slice(unsafe { slice::from_raw_parts(plane.data, plane.row_bytes) }), weights.reversed)
        });
        move |i| table[if reversed { table.len() - 1 - i } else { i }]
    }

    /// Its taps or mask as a function of a window's column and row, if it has any.
    pub fn window_taps<K: Pod>(&self) -> Option<impl Fn(usize, usize) -> K + use<'a, K>> {
        let (tap, width) = (self.taps::<K>(0), self.x.window);
        self.0.taps[0].map(|_| move |column, row| tap(row * width + column))
    }
}
