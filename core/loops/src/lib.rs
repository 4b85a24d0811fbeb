//! The loops that operations share. Each validates a call, picks the device, and has one
//! implementation for each back end. They know bytes and sizes, and no operation's arithmetic.

pub mod frame;
pub mod geometry;
pub mod histogram;
pub mod hysteresis;
pub mod integral;
pub mod map;
pub mod reduce;
pub mod separable;
pub mod tensor;
pub mod transpose;
pub mod walk;
pub mod window;

use crate::{Error, Location, Result};

/// Where a call runs: with its output, if everything else is there too.
pub(crate) fn common_location(output: Location, others: impl IntoIterator<Item = Location>) -> Result<Location> {
    if others.into_iter().all(|other| other == output) { Ok(output) } else { Err(Error::MixedMemory) }
}
