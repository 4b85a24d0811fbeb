//! Colour by the caller's own matrix. Twin of `twist.cuh`.

mod each;
mod matrix;
mod plain;
#[cfg(test)]
mod tests;
mod yuv;

pub use self::each::*;
pub use self::matrix::TwistMatrix;
pub use self::plain::*;
pub use self::yuv::*;
