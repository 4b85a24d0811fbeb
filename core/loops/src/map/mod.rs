//! The map loop: each output unit is a function of the input units at the same place.
//!
//! A unit is one scalar where an operation treats all channels alike, and otherwise a pixel.

mod chain;
mod cpu;
mod cpu_inputs;
mod fused;
mod gpu;
mod rows;
mod shuffle;

pub use chain::Step;
pub use oxpp_kernels::params::MapArgs as Args;
pub use oxpp_kernels::params::Placement;
use oxpp_kernels::params::{MAP_INPUTS, MAP_OUTPUTS};
use oxpp_kernels::{MapInstance, MapKernel, Unit};
pub use rows::{OnCpu, Rows, WideFunction};
pub use shuffle::Origin;

use crate::ops::BorderRule;
use crate::{Element, Error, Layout, Location, Plane, Result, Stream, Temporaries, ViewMut};

const INPUTS: usize = MAP_INPUTS as usize;
const OUTPUTS: usize = MAP_OUTPUTS as usize;

/// One operation on one set of types, for both back ends.
pub struct Map {
    kernel: &'static MapKernel,
    cpu: fn(Rows<'_>),
}

/// A `&'static Map` from a kernel of the catalog and a CPU function. It is a static so that the
/// function is compiled here, with this crate's optimisation, and not in each crate that uses it.
macro_rules! map {
    ($kernel:ident $(<$($argument:tt),+>)?, $cpu:expr) => {{
        static MAP: $crate::loops::map::Map =
            $crate::loops::map::Map::new::<oxpp_kernels::catalog::$kernel$(<$($argument),+>)?>($cpu);
        &MAP
    }};
}
pub(crate) use map;

#[derive(Clone, Copy)]
pub enum Input {
    Image(Plane),
    /// The first output, before it is written. In a [`Step`], that step's first input.
    Output,
    Constants(Constants),
    Padded(Padded),
}

impl Input {
    /// What it reads from the caller's memory.
    pub fn memory(&self) -> Option<&Plane> {
        match self {
            Self::Image(plane) | Self::Padded(Padded { plane, .. }) => Some(plane),
            Self::Constants(constants) => constants.table.as_ref(),
            Self::Output => None,
        }
    }
}

/// An image of any size at some place in the output's frame, with a border around it.
#[derive(Clone, Copy)]
pub struct Padded {
    pub plane: Plane,
    /// In pixels. The image is empty only if the border is constant.
    pub placement: Placement,
    /// Constant, replicate or wrap.
    pub border: BorderRule,
    pub channels: usize,
    /// A constant border's pixel.
    pub values: [u64; 4],
}

/// `count` units that repeat every `period` units of a row. The last fills any gap.
#[derive(Clone, Copy)]
pub struct Constants {
    /// Where they are when the work runs, if not in `values`.
    pub table: Option<Plane>,
    pub values: [u64; 4],
    pub count: usize,
    pub period: usize,
}

/// Which parts of the output get results.
#[derive(Clone, Copy)]
pub enum Written {
    All,
    /// All but the last of every four channels.
    ExceptAlpha,
    /// The first channel of each pixel. The others are not even stored to.
    FirstChannel,
    /// These leading channels of the pixels whose second input is nonzero, and nothing else.
    Masked {
        channels: usize,
    },
}

impl Written {
    /// An output keeps its alpha if its layout has one.
    pub fn of<L: Layout>() -> Self {
        if L::WRITTEN < L::CHANNELS { Self::ExceptAlpha } else { Self::All }
    }
}

struct Call<'a> {
    /// The steps that the first input goes through on its way to `map`. Without any, no input is `Input::Output`.
    earlier: &'a mut [Step],
    map: &'a Map,
    inputs: &'a mut [Input],
    outputs: &'a mut [Plane],
    written: Written,
    args: Args,
}

impl Map {
    /// `cpu` sees `f16` operands as `f32`: the loop converts them.
    pub const fn new<K: MapInstance>(cpu: fn(Rows<'_>)) -> Self {
        Self { kernel: K::KERNEL, cpu }
    }

    /// For an operation with one output, which keeps its alpha if its layout has one.
    pub fn run_into<T: Element, L: Layout>(
        &self,
        inputs: &[Input],
        dst: ViewMut<'_, T, L>,
        args: Args,
        stream: Stream,
    ) -> Result<()> {
        self.run(inputs, &[dst.plane], Written::of::<L>(), args, stream)
    }

    /// As [`Self::run_into`], for two images of one type. Unless the results depend on the second, that is only checked,
    /// and the first is read in its place.
    pub fn run_on_pair<T: Element, L: Layout>(
        &self,
        [first, second]: [Input; 2],
        reads_second: bool,
        dst: ViewMut<'_, T, L>,
        args: Args,
        stream: Stream,
    ) -> Result<()> {
        if !reads_second {
            let (inputs, outputs) = (&mut [first, second], &mut [dst.plane]);
            Call { earlier: &mut [], map: self, inputs, outputs, written: Written::of::<L>(), args }.validate()?;
        }
        self.run_into(&[first, if reads_second { second } else { first }], dst, args, stream)
    }

    /// The planes must come from views, the outputs from mutable ones, that outlive the call.
    pub fn run(&self, inputs: &[Input], outputs: &[Plane], written: Written, args: Args, stream: Stream) -> Result<()> {
        assert!(inputs.len() == self.kernel.inputs.len() && outputs.len() == self.kernel.outputs.len());
        let resolve = |i: usize| match inputs.get(i) {
            None | Some(Input::Output) => Input::Image(outputs[0]),
            Some(other) => *other,
        };
        Call {
            earlier: &mut [],
            map: self,
            inputs: &mut std::array::from_fn::<_, INPUTS, _>(resolve)[..inputs.len()],
            outputs: &mut std::array::from_fn::<_, OUTPUTS, _>(|i| outputs[i % outputs.len()])[..outputs.len()],
            written,
            args,
        }
        .run(stream)
    }
}

/// Whether one pass can take all these steps.
pub fn fuse<'a>(steps: impl Iterator<Item = &'a Step> + Clone, location: Location) -> bool {
    location == Location::Host || fused::takes(steps)
}

/// Takes `src` through one step, or several that [`fuse`]. The planes are as for [`Map::run`].
pub fn run_steps(steps: &[Step], src: Plane, dst: Plane, written: Written, stream: Stream) -> Result<()> {
    let (last, earlier) = steps.split_last().expect("a pass has a step");
    let mut inputs = [Input::Image(src); INPUTS];
    for (input, operand) in inputs[1..].iter_mut().zip(&last.operands) {
        if !(earlier.is_empty() && matches!(operand, Input::Output)) {
            *input = *operand;
        }
    }
    let inputs = &mut inputs[..=last.operands.len()];
    Call { earlier: &mut earlier.to_vec(), map: last.map, inputs, outputs: &mut [dst], written, args: last.args }
        .run(stream)
}

impl Call<'_> {
    fn run(mut self, stream: Stream) -> Result<()> {
        let location = self.validate()?;
        if self.outputs[0].is_empty() {
            return Ok(());
        }
        let mut temporaries = Temporaries::new(stream);
        self.detach_inputs(&mut temporaries)?;
        self.merge_rows();
        match location {
            Location::Host => crate::cpu::run(stream, || cpu::run(&self)),
            Location::Device if self.earlier.is_empty() => gpu::run(&self, stream),
            Location::Device => fused::run(&self, stream),
        }
    }

    /// Copies each input that an output could overwrite before it is read.
    fn detach_inputs(&mut self, temporaries: &mut Temporaries) -> Result<()> {
        let units = std::array::from_fn::<_, INPUTS, _>(|i| (i < self.inputs.len()).then(|| self.input_unit(i)));
        let output_bytes = self.map.kernel.outputs[0].bytes();
        // Within a unit, only another channel can lie.
        let slack = if matches!(self.written, Written::FirstChannel) { output_bytes } else { 1 };
        let operands =
            self.earlier.iter_mut().flat_map(|step| step.operands.iter_mut().zip(&step.map.kernel.inputs[1..]));
        for (input, unit) in self.inputs.iter_mut().zip(units.iter().flatten()).chain(operands) {
            let (plane, is_pointwise) = match input {
                Input::Image(plane) => (plane, unit.bytes() == output_bytes),
                Input::Padded(Padded { plane, .. }) | Input::Constants(Constants { table: Some(plane), .. }) => {
                    (plane, false)
                }
                _ => continue,
            };
            let Plane { data, step, .. } = *plane;
            let is_in_place = |output: &Plane| {
                is_pointwise && output.step == step && output.data.addr().abs_diff(data.addr()) < slack
            };
            // SAFETY: the inputs come from views.
            unsafe { temporaries.detach(plane, self.outputs.iter().filter(|output| !is_in_place(output))) }?;
        }
        Ok(())
    }

    /// The unit of one of `inputs`, as it is in memory.
    fn input_unit(&self, i: usize) -> Unit {
        self.earlier.first().filter(|_| i == 0).map_or(self.map, |step| step.map).kernel.inputs[i]
    }

    /// Those of the earlier steps too.
    fn all_inputs(&self) -> impl Iterator<Item = (&Input, Unit)> {
        let operands = self.earlier.iter().flat_map(|step| step.operands.iter().zip(&step.map.kernel.inputs[1..]));
        let own = self.inputs.iter().enumerate().map(|(i, input)| (input, self.input_unit(i)));
        own.chain(operands.map(|(operand, unit)| (operand, *unit)))
    }

    /// Every image, with the bytes in its unit.
    fn images(&self) -> impl Iterator<Item = (&Plane, usize)> {
        let inputs = self.all_inputs().filter_map(|(input, unit)| match input {
            Input::Image(plane) => Some((plane, unit)),
            _ => None,
        });
        let outputs = self.outputs.iter().zip(self.map.kernel.outputs.iter().copied());
        outputs.chain(inputs).map(|(plane, unit)| (plane, unit.bytes()))
    }

    /// In units.
    fn size(&self) -> crate::Size {
        self.outputs[0].size(self.map.kernel.outputs[0].bytes())
    }

    fn validate(&self) -> Result<Location> {
        let size = self.size();
        if let Some(other) = self.images().map(|(plane, unit)| plane.size(unit)).find(|other| *other != size) {
            return Err(Error::SizeMismatch(size, other));
        }
        let planes = self.all_inputs().filter_map(|(input, _)| input.memory()).chain(&*self.outputs);
        super::common_location(self.outputs[0].location, planes.map(|plane| plane.location))
    }

    /// Images without padding become one long row, so that narrow ones run at full speed.
    fn merge_rows(&mut self) {
        let mergeable = |(plane, unit): (&Plane, usize)| {
            plane.is_contiguous()
                && plane.row_bytes.is_multiple_of(unit)
                && plane.row_bytes * plane.height <= Plane::LIMIT
        };
        if !self.images().all(mergeable) || self.inputs.iter().any(|input| matches!(input, Input::Padded(_))) {
            return;
        }
        let operands = self.earlier.iter_mut().flat_map(|step| &mut step.operands);
        let inputs = self.inputs.iter_mut().chain(operands).filter_map(|input| match input {
            Input::Image(plane) => Some(plane),
            _ => None,
        });
        for plane in inputs.chain(self.outputs.iter_mut()) {
            *plane = Plane { row_bytes: plane.row_bytes * plane.height, height: 1, ..*plane };
        }
    }
}
