//! Vector instructions: choosing a level at run time, and what the compiler does not find by itself.

#![allow(missing_docs, reason = "only oxpp's own crates use these")]

pub mod blockwise;
pub mod bundles;
pub mod byte_sums;
pub mod channels;
pub mod half;
pub mod lanes;
mod level;
pub mod masked;
pub mod narrow;
pub mod permute;
pub mod picks;
pub mod reorder;
pub mod store;
pub mod table;
#[cfg(test)]
mod tests;
pub mod words;

pub use level::{Level, Token, align_stack, level, set_level};

pub use crate::dispatch;
