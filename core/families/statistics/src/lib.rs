//! Statistics: reductions, histograms, integrals and image quality.
//!
//! Results go where the images are, one for each channel, into the start of a [`Results`] row. A reduction
//! on the GPU also needs [`scratch_bytes`] of [`Scratch`] memory. Of an empty image, nothing is written.
//!
//! ```
//! use oxpp_core::ops::statistics::{self, Scratch};
//! use oxpp_core::{C3, Size, Stream, View, ViewMut};
//!
//! let image = View::<u8, C3>::from_slice(&[1, 2, 3, 11, 22, 33], Size::new(2, 1))?;
//! let mut means = [0.0; 3];
//! statistics::mean(image, ViewMut::from_slice(&mut means, Size::new(3, 1))?, Scratch::NONE, Stream::DEFAULT)?;
//! assert_eq!(means, [6.0, 12.0, 18.0]);
//! # Ok::<(), oxpp_core::Error>(())
//! ```

mod deviation;
mod errors;
mod every;
mod extremes;
mod histogram;
mod integral;
mod norms;
mod similarity;
mod sums;
mod terms;

pub use oxpp_base::Scratch;
pub use oxpp_loops::reduce::scratch_bytes;
pub use deviation::*;
pub use errors::*;
pub use every::*;
pub use extremes::*;
pub use histogram::*;
pub use integral::*;
pub use norms::*;
pub use similarity::*;
pub use sums::*;

use oxpp_loops::reduce::{Call, OUTPUTS};
use oxpp_loops::reduce::walk::{CHANNELS, Walk};
use oxpp_base::{C1, Element, Error, Layout, Plane, Rect, Result, View, ViewMut};

/// A row with room for one result of each channel.
pub type Results<'a, T> = ViewMut<'a, T, C1>;

/// The pixels and channels that a reduction looks at.
#[derive(Clone, Copy, Debug)]
pub struct Selection<'a> {
    /// Only the pixels where this is not zero.
    pub mask: Option<View<'a, u8, C1>>,
    /// Only this channel, counted from 0. Its result is the first.
    pub channel: Option<usize>,
}

impl Selection<'_> {
    /// Every pixel, and every channel but alpha.
    pub const ALL: Self = Self { mask: None, channel: None };
}

/// The first `count` values of a row.
fn leading<T: Element>(results: Results<'_, T>, count: usize) -> Result<Plane> {
    let size = results.as_view().size();
    let given = if size.is_empty() { 0 } else { size.width };
    results
        .roi(Rect::new(0, 0, count, 1))
        .map(|row| row.plane)
        .map_err(|_| Error::TooFewValues { given, needed: count })
}

impl Call {
    fn new<T: Element, L: Layout>([a, b]: [View<'_, T, L>; 2], selection: Selection<'_>, report: u32) -> Self {
        let mut walk = Walk::new::<T>([a.plane, b.plane], L::CHANNELS);
        walk.mask = selection.mask.map(|mask| mask.plane);
        let results = selection.channel.map_or(0..L::WRITTEN, |channel| channel..channel.saturating_add(1));
        Self { walk, results, report, outputs: [None; OUTPUTS], bounds: [[0.0; 2]; CHANNELS], unbounded: 0.0 }
    }

    /// `R` must be the type that the report writes there.
    fn writing<R: Element>(mut self, output: usize, results: Option<Results<'_, R>>) -> Result<Self> {
        self.outputs[output] = results.map(|results| leading(results, self.results.len())).transpose()?;
        Ok(self)
    }
}

/// Declares a reduction's trait, and implements it for each type.
macro_rules! reduced {
    ($(#[$doc:meta])* $name:ident: $kernel:ident for $($type:tt by $cpu:expr, $reporter:expr;)+) => {
        $(#[$doc])*
        pub trait $name: $oxpp_base::numeric::Scalar {
            #[doc(hidden)]
            const REDUCTION: &'static $oxpp_loops::reduce::Reduction;
        }
        $(impl $name for $type {
            const REDUCTION: &'static $oxpp_loops::reduce::Reduction =
                $oxpp_loops::reduce::reduction!($kernel<$type>, $reporter, $cpu);
        })+
    };
}
use reduced;
