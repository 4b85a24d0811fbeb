//! Checks C arguments and turns them into `oxpp-core`'s types. A failure names the C parameter.

mod colour;
mod filters;
mod geometry;
mod images;
mod pipeline;
pub mod preprocess;
mod statistics;
mod values;
mod windows;

pub use colour::*;
pub use filters::*;
pub use geometry::*;
pub use images::*;
pub use pipeline::*;
pub use statistics::*;
pub use values::*;
pub use windows::*;

/// A C argument with its parameter's name.
#[derive(Clone, Copy)]
pub struct Named<T> {
    pub name: &'static str,
    pub value: T,
}

macro_rules! named {
    ($parameter:ident) => {
        $crate::arguments::Named { name: stringify!($parameter), value: $parameter }
    };
}
pub(crate) use named;
