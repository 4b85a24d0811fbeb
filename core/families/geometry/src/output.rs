//! Where a loop puts a row of results.

use std::slice;

use oxpp_base::simd::Token;
use oxpp_base::simd::store::{Buffer, Store};

/// A plain store goes straight to the image. The others take the row from a buffer.
pub struct Output {
    pub token: Token,
    pub store: Store,
    waiting: Buffer,
}

impl Output {
    pub fn new(store: Store) -> Self {
        Self { token: Token::current(), store, waiting: Buffer::default() }
    }

    /// Where to write the `bytes` that are meant for `to`.
    #[inline(always)]
    pub fn start(&mut self, to: *mut u8, bytes: usize) -> *mut u8 {
        if self.store == Store::Plain { to } else { self.waiting.first(bytes).as_mut_ptr() }
    }

    /// Follows each [`start`](Self::start), with the same arguments.
    ///
    /// # Safety
    /// The bytes must be this thread's to write.
    #[inline(always)]
    pub unsafe fn finish(&mut self, to: *mut u8, bytes: usize) {
        if self.store != Store::Plain {
            // SAFETY: the bytes are this thread's to write.
            self.store.write(self.token, self.waiting.first(bytes), unsafe { slice::from_raw_parts_mut(to, bytes) });
        }
    }
}
