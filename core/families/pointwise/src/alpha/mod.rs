//! Porter and Duff's compositing, and blending by weights.

pub(crate) mod blend;
mod constant;
mod pair;
mod per_pixel;
mod rule;
mod weighted;

pub use self::constant::*;
pub use self::per_pixel::*;
pub use self::rule::*;
pub use self::weighted::*;
