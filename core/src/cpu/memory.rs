//! Working memory that the system may refuse.
//!
//! Rust aborts when an ordinary allocation fails. Whatever grows with a call's arguments is therefore allocated
//! here, where a failure unwinds to [`catching`]. [`ReserveAllocator`] sees the small rest through.

use std::alloc::{GlobalAlloc, Layout, System};
use std::mem::MaybeUninit;
use std::panic::{self, AssertUnwindSafe};
use std::ptr::{self, NonNull};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use linked_list_allocator::Heap;

use crate::{Error, Result};

const RESERVE_BYTES: usize = 8 << 20;
/// The most that one allocation may usually take from the reserve, and so the most that need not be made here.
pub const SMALL_BYTES: usize = 64 << 10;

static mut RESERVE: [MaybeUninit<u8>; RESERVE_BYTES] = [MaybeUninit::uninit(); RESERVE_BYTES];

/// Calls that are within [`finishing`].
static FINISHING: AtomicUsize = AtomicUsize::new(0);

/// Lets `work` take large blocks from the reserve too. Memory that other threads gave back may be in pieces, and a call
/// that has begun to write must not fail for that.
pub fn finishing(work: impl FnOnce()) {
    struct Counted;
    impl Drop for Counted {
        fn drop(&mut self) {
            FINISHING.fetch_sub(1, Ordering::Relaxed);
        }
    }
    FINISHING.fetch_add(1, Ordering::Relaxed);
    let _counted = Counted;
    work();
}

/// The system's allocator, which serves small requests from a static reserve once the system has no more.
/// With it as the `#[global_allocator]`, a call that runs out of memory can still unwind and say so.
pub struct ReserveAllocator;

fn reserve_heap() -> MutexGuard<'static, Heap> {
    static HEAP: Mutex<Heap> = Mutex::new(Heap::empty());
    let mut heap = HEAP.lock().unwrap_or_else(PoisonError::into_inner);
    if heap.size() == 0 {
        // SAFETY: this runs once, and nothing else reads or writes the array.
        unsafe { heap.init((&raw mut RESERVE).cast(), RESERVE_BYTES) };
    }
    heap
}

fn is_reserved(data: *const u8) -> bool {
    data.addr().wrapping_sub((&raw const RESERVE).addr()) < RESERVE_BYTES
}

/// `data`, unless that is null and the reserve can stand in.
fn or_reserved(data: *mut u8, layout: Layout) -> *mut u8 {
    if !data.is_null() || (layout.size() > SMALL_BYTES && FINISHING.load(Ordering::Relaxed) == 0) {
        return data;
    }
    reserve_heap().allocate_first_fit(layout).map_or(ptr::null_mut(), NonNull::as_ptr)
}

// SAFETY: each block comes from one of two sound allocators, and its address takes it back to the same one.
unsafe impl GlobalAlloc for ReserveAllocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the trait asks the same of the layout as `System` does.
        or_reserved(unsafe { System.alloc(layout) }, layout)
    }

    unsafe fn dealloc(&self, data: *mut u8, layout: Layout) {
        // SAFETY: the block is live, has this layout, and came from the allocator that its address lies in.
        unsafe {
            if is_reserved(data) {
                reserve_heap().deallocate(NonNull::new_unchecked(data), layout);
            } else {
                System.dealloc(data, layout);
            }
        }
    }
}

/// What a failed allocation unwinds with: the bytes that were asked for.
struct Exhausted(usize);

/// Turns the failure of an allocation of this module's, within `work`, into an error.
pub fn catching<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    panic::catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|payload| match payload.downcast::<Exhausted>() {
        Ok(exhausted) => Err(Error::OutOfMemory { bytes: exhausted.0 }),
        Err(other) => panic::resume_unwind(other),
    })
}

/// Fails as an allocation of `bytes` does, unless it `succeeded`.
pub fn require(succeeded: bool, bytes: usize) {
    if !succeeded {
        panic::resume_unwind(Box::new(Exhausted(bytes)));
    }
}

/// Makes room for `more` items.
#[inline]
pub fn reserve<T>(items: &mut Vec<T>, more: usize) {
    #[cold]
    fn grow<T>(items: &mut Vec<T>, more: usize) {
        // Half of the reserve is kept for the allocations that cannot fail.
        let is_spared = |items: &[T]| !is_reserved(items.as_ptr().cast()) || reserve_heap().used() <= RESERVE_BYTES / 2;
        let bytes = items.len().saturating_add(more).saturating_mul(size_of::<T>());
        require(items.try_reserve(more).is_ok() && is_spared(items), bytes);
    }
    if items.capacity() - items.len() < more {
        grow(items, more);
    }
}

pub fn with_capacity<T>(count: usize) -> Vec<T> {
    let mut items = Vec::new();
    reserve(&mut items, count);
    items
}

pub fn filled<T: Clone>(value: T, count: usize) -> Vec<T> {
    let mut items = with_capacity(count);
    items.resize(count, value);
    items
}

#[inline]
pub fn push<T>(items: &mut Vec<T>, item: T) {
    reserve(items, 1);
    items.push(item);
}

/// `collect` and `extend`, which may fail as [`reserve`] does.
pub trait Gather: Iterator + Sized {
    #[inline]
    fn gather_into(self, items: &mut Vec<Self::Item>) {
        let (least, most) = self.size_hint();
        reserve(items, least);
        if most == Some(least) { items.extend(self) } else { self.for_each(|item| push(items, item)) }
    }

    #[inline]
    fn gather(self) -> Vec<Self::Item> {
        let mut items = Vec::new();
        self.gather_into(&mut items);
        items
    }

    /// Stops at the first error.
    fn try_gather<T>(mut self) -> Result<Vec<T>>
    where
        Self: Iterator<Item = Result<T>>,
    {
        let mut items = Vec::new();
        catching(|| self.try_for_each(|item| item.map(|item| push(&mut items, item)))).map(|()| items)
    }
}

impl<I: Iterator> Gather for I {}
