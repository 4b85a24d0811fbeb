//! The map loop: each output unit is a function of the input units at the same place.
//!
//! A unit is one scalar where an operation treats all channels alike, and otherwise a pixel.

mod cpu;
mod cpu_inputs;
mod gpu;
mod rows;
mod shuffle;

pub use oxpp_kernels::params::MapArgs as Args;
pub use oxpp_kernels::params::Placement;
use oxpp_kernels::params::{MAP_INPUTS, MAP_OUTPUTS};
use oxpp_kernels::{MapInstance, MapKernel};
pub use rows::{OnCpu, Rows, WideFunction};
pub use shuffle::Origin;

use crate::ops::BorderRule;
use crate::{Element, Error, Layout, Location, Plane, Result, Stream, ViewMut};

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
    /// The first output, before it is written.
    Output,
    Constants(Constants),
    Padded(Padded),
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

/// A validated call, in which no input is `Input::Output`.
struct Call<'a> {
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
        let written = if L::WRITTEN < L::CHANNELS { Written::ExceptAlpha } else { Written::All };
        self.run(inputs, &[dst.plane], written, args, stream)
    }

    /// The planes must come from views, the outputs from mutable ones, that outlive the call.
    pub fn run(&self, inputs: &[Input], outputs: &[Plane], written: Written, args: Args, stream: Stream) -> Result<()> {
        assert!(inputs.len() == self.kernel.inputs.len() && outputs.len() == self.kernel.outputs.len());
        let resolve = |i: usize| match inputs.get(i) {
            None | Some(Input::Output) => Input::Image(outputs[0]),
            Some(other) => *other,
        };
        let mut call = Call {
            map: self,
            inputs: &mut std::array::from_fn::<_, INPUTS, _>(resolve)[..inputs.len()],
            outputs: &mut std::array::from_fn::<_, OUTPUTS, _>(|i| outputs[i % outputs.len()])[..outputs.len()],
            written,
            args,
        };
        let location = call.validate()?;
        if outputs[0].is_empty() {
            return Ok(());
        }
        call.merge_rows();
        match location {
            Location::Host => cpu::run(&call),
            Location::Device => gpu::run(&call, stream)?,
        }
        Ok(())
    }
}

impl Call<'_> {
    /// Every image, with the bytes in its unit.
    fn images(&self) -> impl Iterator<Item = (&Plane, usize)> {
        let inputs = self.inputs.iter().zip(self.map.kernel.inputs).filter_map(|(input, unit)| match input {
            Input::Image(plane) => Some((plane, unit)),
            _ => None,
        });
        self.outputs.iter().zip(self.map.kernel.outputs).chain(inputs).map(|(plane, unit)| (plane, unit.bytes()))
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
        let tables = self.inputs.iter().filter_map(|input| match input {
            Input::Constants(constants) => constants.table.as_ref(),
            Input::Padded(padded) => Some(&padded.plane),
            _ => None,
        });
        let planes = self.images().map(|(plane, _)| plane).chain(tables);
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
        let inputs = self.inputs.iter_mut().filter_map(|input| match input {
            Input::Image(plane) => Some(plane),
            _ => None,
        });
        for plane in inputs.chain(self.outputs.iter_mut()) {
            *plane = Plane { row_bytes: plane.row_bytes * plane.height, height: 1, ..*plane };
        }
    }
}
