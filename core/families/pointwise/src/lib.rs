//! The operations.
//!
//! Each takes its sources, then its destination, then its settings, then a [`Stream`](oxpp_base::Stream).
//! All images of a call have one size, unless it says otherwise. A trait lists the element types
//! that each operation has, so one that a type lacks does not compile.

mod absolute;
mod accumulate;
mod alpha;
mod arithmetic;
mod border;
mod channels;
pub mod colour;
mod compare;
mod complex;
mod convert;
mod copy;
mod exponential;
mod filter;
mod geometry;
mod logic;
mod operand;
mod pad;
pub(crate) mod pipeline;
mod power;
mod preprocess;
mod range;
mod scale;
pub mod statistics;
mod threshold;
mod transpose;
mod window;

pub use absolute::*;
pub use accumulate::*;
pub use alpha::*;
pub use arithmetic::*;
pub(crate) use border::BorderRule;
pub use border::{Border, Bordered};
pub use channels::*;
pub use compare::*;
pub use complex::*;
pub use convert::*;
pub use copy::*;
pub use exponential::*;
pub use filter::*;
pub use geometry::*;
pub use logic::*;
pub use operand::*;
pub use pad::*;
pub use power::*;
pub use preprocess::*;
pub use range::*;
pub use scale::{Rounding, ScaleFactor};
pub use threshold::*;
pub use transpose::*;
pub use window::*;

/// Declares an operation's trait, and implements it for each type from the catalog's kernel of the
/// same name and a CPU function that is generic over the type.
///
/// The part in brackets gives `f16` a second map, for its `f32` constants.
macro_rules! operation {
    ($(#[$doc:meta])* $name:ident: $($cpu:ident for $($type:ty),+;)+ $([f16 by $float_cpu:ident, with f32 constants in $kernel:ident])?) => {
        $(#[$doc])*
        pub trait $name: $oxpp_base::Element {
            #[doc(hidden)]
            const MAP: &'static $oxpp_loops::map::Map;
            #[doc(hidden)]
            const WITH_CONSTANTS: &'static $oxpp_loops::map::Map = Self::MAP;
        }
        $($(
            impl $name for $type {
                const MAP: &'static $oxpp_loops::map::Map =
                    $oxpp_loops::map::map!($name<$type>, $cpu::<<$type as $oxpp_loops::map::OnCpu>::Type>);
            }
        )+)+
        $(
            impl $name for $oxpp_base::f16 {
                const MAP: &'static $oxpp_loops::map::Map = $oxpp_loops::map::map!($name<f16>, $float_cpu::<f32>);
                const WITH_CONSTANTS: &'static $oxpp_loops::map::Map = $oxpp_loops::map::map!($kernel<f16>, $float_cpu::<f32>);
            }
        )?
    };
}
use operation;

/// The same for an operation whose unit is a pixel. The trait has layouts as parameters, and each
/// `(LAYOUT, ... => CHANNELS, ...)` names the kernel and CPU function that serve those.
macro_rules! pixel_operation {
    ($(#[$doc:meta])* $name:ident<$($parameter:ident),+>: $($kernel:ident by $cpu:ident for $types:tt in $($layouts:tt),+;)+) => {
        $(#[$doc])*
        pub trait $name<$($parameter),+>: $oxpp_base::Element {
            #[doc(hidden)]
            const MAP: &'static $oxpp_loops::map::Map;
        }
        $($(pixel_operation!(@types $name $kernel $cpu $types $layouts);)+)+
    };
    (@types $name:ident $kernel:ident $cpu:ident [$($type:ty),+] $layouts:tt) => {
        $(pixel_operation!(@one $name $kernel $cpu $type $layouts);)+
    };
    (@one $name:ident $kernel:ident $cpu:ident $type:tt ($($layout:ident),+ => $($channels:literal),*)) => {
        impl $name<$($crate::$layout),+> for $type {
            const MAP: &'static $oxpp_loops::map::Map = $oxpp_loops::map::map!($kernel<$type $(, $channels)*>, $cpu::<$type $(, $channels)*>);
        }
    };
}
use pixel_operation;
