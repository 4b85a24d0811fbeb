//! The operations.
//!
//! Each takes its sources, then its destination, then its settings, then a [`Stream`](crate::Stream).
//! All images of a call have one size, unless it says otherwise. A trait lists the element types
//! that each operation has, so one that a type lacks does not compile.

mod border;
mod convert;
mod filter;
mod operand;
mod power;
mod scale;

pub(crate) use border::BorderRule;
pub use border::{Border, Bordered};
pub use convert::*;
pub use filter::*;
pub use operand::*;
pub use power::*;
pub use scale::{Rounding, ScaleFactor};

/// Declares an operation's trait, and implements it for each type from the catalog's kernel of the
/// same name and a CPU function that is generic over the type.
macro_rules! operation {
    ($(#[$doc:meta])* $name:ident: $($cpu:ident for $($type:ty),+;)+) => {
        $(#[$doc])*
        pub trait $name: $crate::Element {
            #[doc(hidden)]
            const MAP: &'static $crate::loops::map::Map;
        }
        $($(
            impl $name for $type {
                const MAP: &'static $crate::loops::map::Map =
                    $crate::loops::map::map!($name<$type>, $cpu::<<$type as $crate::loops::map::OnCpu>::Type>);
            }
        )+)+
    };
}
use operation;
