//! Colour conversion and processing.
//!
//! These operations work on [`Frame`]s, whose [`Format`] may be interleaved, planar or subsampled, in
//! any order of components. A [`View`](oxpp_base::View) converts into an interleaved one.
//!
//! ```
//! use oxpp_core::ops::colour::{self, Format, Frame, YuvMatrix};
//! use oxpp_core::{C3, Size, Stream, View, ViewMut};
//!
//! let size = Size::new(2, 2);
//! let planes = [View::from_slice(&[16, 16, 236, 236], size)?, View::from_slice(&[128, 128], Size::new(2, 1))?];
//! let mut rgb = [0; 12];
//! let dst = ViewMut::<u8, C3>::from_slice(&mut rgb, size)?;
//! colour::yuv_to_rgb(Frame::new(Format::NV12, size, &planes)?, dst, YuvMatrix::Limited709, Stream::DEFAULT)?;
//! assert_eq!(rgb, [0, 0, 0, 0, 0, 0, 255, 255, 255, 255, 255, 255]);
//! # Ok::<(), oxpp_core::Error>(())
//! ```

mod cie;
mod cube;
mod curve;
mod demosaic;
mod frame;
mod grey;
mod hue;
mod key;
mod lookup;
mod matrix;
mod print;
mod space;
mod twist;
mod yuv;

pub use cube::*;
pub use demosaic::*;
pub use frame::{Frame, FrameMut};
pub use grey::*;
pub use key::*;
pub use lookup::*;
pub use space::{Space, from_rgb, to_rgb};
pub use twist::*;
pub use yuv::*;

pub use self::print::{cmyk_to_rgb, ycck_to_cmyk};
pub use oxpp_loops::frame::{Format, Subsampling};

/// Declares an operation's trait, and implements it for each type from the catalog's kernel of the
/// same name and a CPU function that is generic over the type.
macro_rules! frame_operation {
    ($(#[$doc:meta])* $name:ident: $from:tt => $to:ident, $($cpu:ident for $($type:ty),+;)+) => {
        $(#[$doc])*
        pub trait $name: $oxpp_base::numeric::Scalar {
            #[doc(hidden)]
            const CONVERSION: &'static $oxpp_loops::frame::Conversion;
        }
        $($(
            impl $name for $type {
                const CONVERSION: &'static $oxpp_loops::frame::Conversion =
                    $oxpp_loops::frame::conversion!($name<$type>: $from => $to, $cpu::<$type>);
            }
        )+)+
    };
}
use frame_operation;
