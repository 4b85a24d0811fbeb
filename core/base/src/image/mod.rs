//! Images: the memory that holds them, and borrowed views of it.

mod allocation;
mod any;
mod copy;
mod overlap;
mod owned;
mod scratch;
mod stream_buffer;
mod temporaries;
#[cfg(test)]
mod tests;
mod values;
mod view;

pub use allocation::{Allocation, Memory};
pub use any::{AnySource, AnyView, AnyViewMut, InPlace};
pub use overlap::PlaneIndex;
pub use owned::Image;
pub use scratch::Scratch;
pub use stream_buffer::StreamBuffer;
pub use temporaries::{Temporaries, copy, write_apart};
pub use values::AnyValues;
pub use view::{Source, View, ViewMut};
