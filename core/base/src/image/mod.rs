//! Images: their formats, the memory that holds them, and borrowed views of it.

mod allocation;
mod channel;
mod copy;
mod format;
mod geometry;
mod overlap;
mod owned;
mod plane;
mod scratch;
mod temporaries;
mod view;

pub use allocation::{Allocation, Memory};
pub use channel::{Channel, ChannelMut};
pub use format::{AC4, C1, C2, C3, C4, Complex, Element, Layout};
pub use geometry::{Point, Rect, Size};
pub(crate) use overlap::PlaneIndex;
pub use owned::Image;
pub use plane::Location;
pub(crate) use plane::Plane;
pub use scratch::Scratch;
pub(crate) use temporaries::{Temporaries, write_apart};
pub use view::{View, ViewMut};
