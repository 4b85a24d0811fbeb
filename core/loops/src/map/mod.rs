//! The map loop: each output unit is a function of the input units at the same place.
//!
//! A unit is one scalar where an operation treats all channels alike, and otherwise a pixel. The loop checks sizes and
//! devices. That the images have the operation's types is for the operation to check, and a wrong size of type panics.

mod call;
mod chain;
mod cpu;
mod cpu_inputs;
mod fused;
mod gpu;
mod input;
mod kernel;
mod params;
mod rows;
mod shuffle;
mod step;

use oxpp_base::shared::{SettingsBytes, Shared};
use oxpp_base::{AnyViewMut, Plane, Result, Stream};

use self::call::{MapCall, Written};
pub use self::input::Input;
use self::input::{Constants, InputKind, Padded, from_channel};
pub use self::kernel::{AsStep, FusedKernels, MapKernel, MapShape, Unit};
pub use self::params::*;
pub use self::rows::{OnCpu, Rows};
pub use self::shuffle::Origin;
pub use self::step::Step;

const INPUTS: usize = MAP_INPUTS as usize;
const OUTPUTS: usize = MAP_OUTPUTS as usize;

/// One operation on one set of types, for both back ends.
pub struct Map<Settings: 'static = ()> {
    kernel: &'static MapKernel<Settings>,
    cpu: fn(Rows<'_>, Settings),
}

impl<Settings: Shared> Map<Settings> {
    /// `cpu` sees `f16` operands as `f32`: the loop converts them.
    pub const fn new(kernel: &'static MapKernel<Settings>, cpu: fn(Rows<'_>, Settings)) -> Self {
        Self { kernel, cpu }
    }

    #[inline]
    pub fn with(&'static self, settings: Settings) -> MapOperation {
        MapOperation { kernel: &self.kernel.shape, function: self, settings: SettingsBytes::new(settings) }
    }
}

/// A [`Map`]'s CPU function, whatever its settings.
trait RowFunction: Sync {
    /// # Safety
    /// The settings must be of the function's type.
    unsafe fn call(&self, rows: Rows<'_>, settings: &SettingsBytes);
}

impl<Settings: Shared> RowFunction for Map<Settings> {
    unsafe fn call(&self, rows: Rows<'_>, settings: &SettingsBytes) {
        // SAFETY: the bytes were made from a `Settings`.
        (self.cpu)(rows, unsafe { settings.get() });
    }
}

/// A [`Map`] with its settings. From here on, the loop is compiled once.
#[derive(Clone, Copy)]
pub struct MapOperation {
    kernel: &'static MapShape,
    function: &'static dyn RowFunction,
    settings: SettingsBytes,
}

impl Written {
    fn of(dst: &AnyViewMut<'_>) -> Self {
        if dst.pixel().layout.keeps_alpha() { Self::ExceptAlpha } else { Self::All }
    }
}

impl MapOperation {
    /// Fills `dst`, which keeps its alpha if its layout has one.
    pub fn run(&self, inputs: &[Input<'_>], dst: AnyViewMut<'_>, stream: Stream) -> Result<()> {
        self.with_call(inputs, &[dst.plane()], Written::of(&dst), |call| call.run(stream))
    }

    /// Refuses what [`run`](Self::run) would, and does nothing else.
    pub fn check(&self, inputs: &[Input<'_>], dst: &AnyViewMut<'_>) -> Result<()> {
        self.with_call(inputs, &[dst.plane()], Written::of(dst), |call| call.validate().map(drop))
    }

    /// For a `planar` output.
    pub fn run_to_planes(&self, inputs: &[Input<'_>], planes: &mut [AnyViewMut<'_>], stream: Stream) -> Result<()> {
        let each: [_; OUTPUTS] = std::array::from_fn(|i| planes[i % planes.len()].plane());
        self.with_call(inputs, &each[..planes.len()], Written::All, |call| call.run(stream))
    }

    /// For a `strided` output, which is one channel of `dst`. The others are not stored to.
    pub fn run_to_channel(
        &self,
        inputs: &[Input<'_>],
        dst: AnyViewMut<'_>,
        channel: usize,
        stream: Stream,
    ) -> Result<()> {
        let written = if dst.pixel().layout.channels() == 1 { Written::All } else { Written::FirstChannel };
        self.with_call(inputs, &[from_channel(dst.as_view(), channel)?], written, |call| call.run(stream))
    }

    /// For a `sparse` output, of which only the pixels whose second input is nonzero are stored to.
    pub fn run_masked(&self, inputs: &[Input<'_>], dst: AnyViewMut<'_>, stream: Stream) -> Result<()> {
        let written = Written::Masked { channels: dst.pixel().layout.written() };
        self.with_call(inputs, &[dst.plane()], written, |call| call.run(stream))
    }

    #[inline]
    fn with_call(
        &self,
        inputs: &[Input<'_>],
        outputs: &[Plane],
        written: Written,
        work: impl FnOnce(MapCall<'_, '_>) -> Result<()>,
    ) -> Result<()> {
        let resolve = |i: usize| match inputs.get(i).map(|input| &input.kind) {
            None | Some(InputKind::Output) => InputKind::Image(outputs[0]),
            Some(other) => *other,
        };
        work(MapCall {
            earlier: &mut [],
            map: *self,
            inputs: &mut std::array::from_fn::<_, INPUTS, _>(resolve)[..inputs.len()],
            outputs: &mut std::array::from_fn::<_, OUTPUTS, _>(|i| outputs[i % outputs.len()])[..outputs.len()],
            written,
        })
    }

    #[inline]
    fn on_cpu(&self, rows: Rows<'_>) {
        // SAFETY: `Map::with` paired the function with settings of its own type.
        unsafe { self.function.call(rows, &self.settings) }
    }
}
