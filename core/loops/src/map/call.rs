//! A call of the map loop, and its checks.

use oxpp_base::{AnyViewMut, Error, Location, Plane, Result, Temporaries};

use super::input::{Constants, InputKind, Padded, is_aligned};
use super::{MapOperation, Step, Unit};

/// Which parts of the output get results.
#[derive(Clone, Copy)]
pub(super) enum Written {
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
    pub fn of(dst: &AnyViewMut<'_>) -> Self {
        if dst.pixel().layout.keeps_alpha() { Self::ExceptAlpha } else { Self::All }
    }
}

/// Its planes come from views, the outputs from mutable ones, that outlive it.
pub(super) struct MapCall<'a, 'b> {
    /// The steps that the first input goes through on its way to `map`. Without any, no input is the output.
    pub earlier: &'a mut [Step<'b>],
    pub map: MapOperation,
    pub inputs: &'a mut [InputKind],
    pub outputs: &'a mut [Plane],
    pub written: Written,
}

impl MapCall<'_, '_> {
    /// Copies each input that an output could overwrite before it is read.
    pub fn detach_inputs(&mut self, temporaries: &mut Temporaries) -> Result<()> {
        let first = self.earlier.first().map_or(self.map.kernel, |step| step.map.kernel).inputs.first();
        let units = first.into_iter().chain(self.map.kernel.inputs.iter().skip(1));
        let output_bytes = self.map.kernel.outputs[0].bytes();
        // Within a unit, only another channel can lie.
        let slack = if matches!(self.written, Written::FirstChannel) { output_bytes } else { 1 };
        let operands = self.earlier.iter_mut().flat_map(|step| {
            let units = &step.map.kernel.inputs[1..];
            step.operands_mut().iter_mut().zip(units)
        });
        for (input, unit) in self.inputs.iter_mut().zip(units).chain(operands) {
            let (plane, is_pointwise) = match input {
                InputKind::Image(plane) => (plane, unit.bytes() == output_bytes),
                InputKind::Padded(Padded { plane, .. })
                | InputKind::Constants(Constants { table: Some(plane), .. }) => (plane, false),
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
    pub fn input_unit(&self, i: usize) -> Unit {
        self.earlier.first().filter(|_| i == 0).map_or(self.map.kernel, |step| step.map.kernel).inputs[i]
    }

    /// Those of the earlier steps too.
    fn all_inputs(&self) -> impl Iterator<Item = (&InputKind, Unit)> {
        let operands = self.earlier.iter().flat_map(|step| step.operands().iter().zip(&step.map.kernel.inputs[1..]));
        let own = self.inputs.iter().enumerate().map(|(i, input)| (input, self.input_unit(i)));
        own.chain(operands.map(|(operand, unit)| (operand, *unit)))
    }

    /// Every image, with the bytes in its unit.
    pub fn images(&self) -> impl Iterator<Item = (&Plane, usize)> {
        let inputs = self.all_inputs().filter_map(|(input, unit)| match input {
            InputKind::Image(plane) => Some((plane, unit)),
            _ => None,
        });
        let outputs = self.outputs.iter().zip(self.map.kernel.outputs.iter().copied());
        outputs.chain(inputs).map(|(plane, unit)| (plane, unit.bytes()))
    }

    /// In units.
    pub fn size(&self) -> oxpp_base::Size {
        self.outputs[0].size(self.map.kernel.outputs[0].bytes())
    }

    pub fn validate(&self) -> Result<Location> {
        let (size, shape) = (self.size(), self.map.kernel);
        assert!(self.inputs.len() == shape.inputs.len() && self.outputs.len() == shape.outputs.len());
        let holds = |(plane, unit): (&Plane, &Unit)| is_aligned(plane, *unit);
        assert!(self.all_inputs().all(|(input, unit)| input.holds(unit)), "an input has another type");
        assert!(self.outputs.iter().zip(shape.outputs).all(holds), "an output has another type");
        if let Some(other) = self.images().map(|(plane, unit)| plane.size(unit)).find(|other| *other != size) {
            return Err(Error::SizeMismatch(size, other));
        }
        let planes = self.all_inputs().filter_map(|(input, _)| input.memory()).chain(&*self.outputs);
        oxpp_base::common_location(self.outputs[0].location, planes.map(|plane| plane.location))
    }

    /// Images without padding become one long row, so that narrow ones run at full speed.
    pub fn merge_rows(&mut self) {
        let mergeable = |(plane, unit): (&Plane, usize)| {
            plane.is_contiguous()
                && plane.row_bytes.is_multiple_of(unit)
                && plane.row_bytes * plane.height <= Plane::LIMIT
        };
        if !self.images().all(mergeable) || self.inputs.iter().any(|input| matches!(input, InputKind::Padded(_))) {
            return;
        }
        let operands = self.earlier.iter_mut().flat_map(|step| step.operands_mut());
        let inputs = self.inputs.iter_mut().chain(operands).filter_map(|input| match input {
            InputKind::Image(plane) => Some(plane),
            _ => None,
        });
        for plane in inputs.chain(self.outputs.iter_mut()) {
            *plane = Plane { row_bytes: plane.row_bytes * plane.height, height: 1, ..*plane };
        }
    }
}
