//! The ways into the map loop. Each makes a call, and hands it to a back end.

use oxpp_base::{AnySource, AnyView, AnyViewMut, Location, Plane, Result, Stream, Temporaries};

use super::input::from_channel;
use super::short::{Operand, ShortRun};
use super::{INPUTS, Input, InputKind, MapCall, MapOperation, OUTPUTS, Step, Written, cpu, fused, gpu};

impl MapCall<'_, '_> {
    fn run(mut self, stream: Stream) -> Result<()> {
        let location = self.validate()?;
        if self.outputs[0].is_empty() {
            return Ok(());
        }
        let mut temporaries = Temporaries::new(stream);
        self.detach_inputs(&mut temporaries)?;
        self.merge_rows();
        match location {
            Location::Host => oxpp_base::cpu::run(stream, || cpu::run(&self)),
            Location::Device if self.earlier.is_empty() => gpu::run(&self, stream),
            Location::Device => fused::run(&self, stream),
        }
    }
}

impl MapOperation {
    /// Fills `dst`, which keeps its alpha if its layout has one.
    pub fn run(&self, inputs: &[Input<'_>], dst: AnyViewMut<'_>, stream: Stream) -> Result<()> {
        let output = dst.plane();
        let input = |i: usize| Operand::of(&inputs.get(i)?.kind, &output);
        self.run_if_short(input, &dst, stream)
            .unwrap_or_else(|| self.with_call(inputs, &[output], Written::of(&dst), |call| call.run(stream)))
    }

    #[inline(always)]
    fn run_if_short<'a>(
        &'a self,
        input: impl Fn(usize) -> Option<Operand<'a>>,
        dst: &AnyViewMut<'_>,
        stream: Stream,
    ) -> Option<Result<()>> {
        let short = ShortRun::of(self, input, &dst.plane()).filter(|_| !dst.pixel().layout.keeps_alpha())?;
        // SAFETY: the inputs come from views, and the output from a mutable one.
        Some(oxpp_base::cpu::run(stream, || unsafe { short.run() }))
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
}

impl<'a> Step<'a> {
    /// Runs it alone.
    pub fn run(&self, src: AnySource<'_>, dst: AnyViewMut<'_>, stream: Stream) -> Result<()> {
        let dst = dst.of_type(self.output)?;
        let src = if let AnySource::Image(image) = src { image } else { dst.as_view() };
        let (first, output) = (src.of_type(self.input)?.plane(), dst.plane());
        let input = |i: usize| {
            if i == 0 { Some(Operand::Image(&first)) } else { Operand::of(&self.operands()[i - 1], &output) }
        };
        self.map
            .run_if_short(input, &dst, stream)
            .unwrap_or_else(|| self.run_after(&mut [], src, InputKind::Image(output), &dst, stream))
    }

    /// Whether one pass can take all these steps.
    pub fn fuse<'s>(steps: impl Iterator<Item = &'s Self> + Clone, location: Location) -> bool
    where
        'a: 's,
    {
        location == Location::Host || fused::takes(steps)
    }

    /// Takes `src` through one step, or several that [`fuse`](Self::fuse) and whose types follow on.
    pub fn run_all(steps: &[Self], src: AnyView<'_>, dst: AnyViewMut<'_>, stream: Stream) -> Result<()> {
        let (last, earlier) = steps.split_last().expect("a pass has a step");
        assert!(steps.windows(2).all(|pair| pair[0].map.kernel.outputs[0] == pair[1].map.kernel.inputs[0]));
        assert!(earlier.is_empty() || Self::fuse(steps.iter(), dst.location()));
        let (src, dst) = (src.of_type(steps[0].input)?, dst.of_type(last.output)?);
        let own_input = if earlier.is_empty() { InputKind::Image(src.plane()) } else { InputKind::Output };
        last.run_after(&mut earlier.to_vec(), src, own_input, &dst, stream)
    }

    #[inline]
    fn run_after(
        &self,
        earlier: &mut [Self],
        src: AnyView<'_>,
        in_place: InputKind,
        dst: &AnyViewMut<'_>,
        stream: Stream,
    ) -> Result<()> {
        let mut inputs = [InputKind::Image(src.plane()); INPUTS];
        for (input, operand) in inputs[1..].iter_mut().zip(self.operands()) {
            *input = if matches!(operand, InputKind::Output) { in_place } else { *operand };
        }
        let inputs = &mut inputs[..=self.operands().len()];
        MapCall { earlier, map: self.map, inputs, outputs: &mut [dst.plane()], written: Written::of(dst) }.run(stream)
    }
}
