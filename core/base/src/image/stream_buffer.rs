//! Memory that comes and goes in a stream's order.

use std::ptr;

use super::Temporaries;
use crate::{Error, Memory, Plane, Result, Stream};

/// Bytes of the preferred memory, for the work that one stream gets while it lives. On a GPU, neither making it nor
/// dropping it waits.
pub struct StreamBuffer {
    data: *mut u8,
    _owner: Temporaries,
}

impl StreamBuffer {
    /// Its contents are undefined.
    pub fn new(bytes: usize, stream: Stream) -> Result<Self> {
        if bytes == 0 {
            return Err(Error::Empty);
        }
        let location = Memory::preferred().location();
        let (mut owner, anywhere) =
            (Temporaries::new(stream), Plane { data: ptr::null_mut(), step: 0, row_bytes: 0, height: 0, location });
        Ok(Self { data: owner.bytes(bytes, &anywhere)?, _owner: owner })
    }

    /// Its first byte, which is aligned to 64.
    pub fn as_ptr(&self) -> *mut u8 {
        self.data
    }
}
