//! Between RGB and the luma and chroma models. Twin of `yuv.cuh`.

mod decode;
mod encode;
mod settings;
#[cfg(test)]
mod tests;

pub use self::decode::*;
pub use self::encode::*;
pub use self::settings::*;
