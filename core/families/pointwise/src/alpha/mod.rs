//! Porter and Duff's compositing.

pub(crate) mod blend;
mod constant;
mod pair;
mod per_pixel;
mod rule;

pub use self::constant::*;
pub use self::per_pixel::*;
pub use self::rule::*;
