//! Hands short filters of narrow integers to the window kernels, which take the same terms in the same
//! order, but a word of pixels at a time.


use super::{Axis, Call, Weights};
use oxpp_base::cuda::Launcher;
use crate::loops::window::{self, Plan, Settings};
use oxpp_base::{Location, Plane, Result};

/// The most taps with which the window loop is faster on a column.
const COLUMN_TAPS: usize = 32;

pub struct Short {
    /// For one axis.
    pub window: &'static Plan,
    /// For both axes. Only `f32` taps have this.
    pub both_axes: Option<&'static Plan>,
    /// The bits of the element nearest to a value.
    pub bits_of: fn(f32) -> u64,
}

impl Short {
    /// `None` if the filter is too long.
    ///
    /// # Safety
    /// As for [`super::Separable::run`], with the planes in the GPU's memory.
    pub(super) unsafe fn launch(&self, launcher: &Launcher, call: &Call, element_bytes: usize) -> Option<Result<()>> {
        static ONE: f32 = 1.0;
        let is_short = call.x.window().max(call.y.window()) <= SHORT_SEPARABLE_TAPS as usize;
        let (plan, taps) = match (call.x.taps, call.y.taps, self.both_axes) {
            (None, Some(taps), _) if taps.count <= COLUMN_TAPS => (self.window, [Some(taps), None]),
            (Some(taps), None, None) if is_short => (self.window, [Some(taps), None]),
            (Some(rows), columns, Some(plan))
                if is_short && (rows.count - 1) * call.channels <= SHORT_SEPARABLE_HALO as usize =>
            {
                let table = Plane { data: (&raw const ONE).cast_mut().cast(), location: Location::Host, ..rows.table };
                (plan, [Some(rows), columns.or(Some(Weights { table, count: 1, reversed: false }))])
            }
            _ => return None,
        };
        let axis = |axis: &Axis| window::Axis {
            start: axis.start,
            size: axis.size,
            window: axis.window(),
            centre: 0,
            lead: 0,
        };
        let mut short = window::Call {
            src: call.src,
            dst: call.dst,
            size: call.size,
            x: axis(&call.x),
            y: axis(&call.y),
            channels: call.channels,
            element_bytes,
            keep_alpha: call.keep_alpha,
            border: call.border,
            border_bits: call.border_value.map(self.bits_of),
            taps,
            taps_travel: true,
            settings: Settings {
                scale: 1.0,
                mode: if call.truncate { SHORT_TRUNCATED } else { SHORT_ROUNDED },
                ..Settings::default()
            },
            vectors: [None; 4],
        };
        short.divide_by(call.divisor);
        // SAFETY: it is the caller's call, and any taps in host memory are few enough to travel.
        short.is_within_reach().then(|| unsafe { plan.launch(launcher, &short) })
    }
}
