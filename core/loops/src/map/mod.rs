//! The map loop: each output unit is a function of the input units at the same place.
//!
//! A unit is one scalar where an operation treats all channels alike, and otherwise a pixel. The loop checks sizes and
//! devices. That the images have the operation's types is for the operation to check, and a wrong size of type panics.

mod byte_channels;
mod call;
mod chain;
mod cpu;
mod cpu_inputs;
mod fused;
mod gpu;
mod input;
mod kernel;
mod operation;
mod params;
mod rows;
mod run;
mod short;
mod shuffle;
mod step;

use self::call::{MapCall, Written};
pub use self::input::Input;
use self::input::{Constants, InputKind, Padded};
pub use self::kernel::{AsStep, FusedKernels, MapKernel, MapShape, Unit};
pub use self::operation::{Map, MapOperation};
pub use self::params::*;
pub use self::rows::{BLOCK, OnCpu, Rows, Stretch, UnitFunction};
pub use self::shuffle::Origin;
pub use self::step::Step;

const INPUTS: usize = MAP_INPUTS as usize;
const OUTPUTS: usize = MAP_OUTPUTS as usize;
