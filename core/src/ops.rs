//! The operations.
//!
//! Each takes its sources, then its destination, then its settings, then a [`Stream`](crate::Stream).
//! All images of a call have one size, unless it says otherwise. A trait lists the element types
//! that each operation has, so one that a type lacks does not compile.
//!
//! Each has a twin, such as [`abs_any`] for [`abs`], whose images' types are known only at run time.
//!
//! # Errors
//! A refused call writes nothing. Besides the errors that it lists, any operation may give these:
//!
//! | Error | When |
//! |---|---|
//! | [`MixedMemory`](crate::Error::MixedMemory) | Some of its memory is the GPU's, and some is ordinary host memory. |
//! | [`OutOfMemory`](crate::Error::OutOfMemory) | It needs working memory, and there is none. |
//! | [`TooLarge`](crate::Error::TooLarge) | An image is beyond what its loop can count. |
//! | [`NoKernels`](crate::Error::NoKernels), [`UnusableGpu`](crate::Error::UnusableGpu), [`Cuda`](crate::Error::Cuda) | The GPU cannot run it. |
//! | [`UnsupportedType`](crate::Error::UnsupportedType), [`TypeMismatch`](crate::Error::TypeMismatch) | An `_any` twin is given types that the typed function would not compile with. |

pub use oxpp_base::{Border, BorderFill, InPlace, Rounding, ScaleFactor, Source};
pub use oxpp_filter::*;
pub use oxpp_geometry::*;
pub use oxpp_linear::*;
pub use oxpp_loops::map::Step;
pub use oxpp_pointwise::*;
#[doc(inline)]
pub use oxpp_segment as segment;
#[doc(inline)]
pub use oxpp_statistics as statistics;

/// Colour spaces, YUV formats, twists, colour keys and lookup tables.
pub mod colour {
    pub use oxpp_colour::*;
    pub use oxpp_pointwise::{ColourKey, colour_key, colour_key_any, composite_keyed, composite_keyed_any};
}
