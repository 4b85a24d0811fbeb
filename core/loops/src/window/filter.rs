//! A filter's two halves, for one set of types.

use oxpp_base::{Element, ElementType, Error, PixelType, Result, Stream};

use super::checked::CheckedCall;
use super::gpu::WindowLaunch;
use super::host::HostCall;

/// One filter of one element type, for both back ends. `Terms` are the numbers that both work from.
pub struct WindowFilter<Terms> {
    source: ElementType,
    output: ElementType,
    gpu: fn(WindowLaunch<'_>, Terms) -> Result<()>,
    cpu: fn(&HostCall<'_>, Terms),
}

impl<Terms: Copy> WindowFilter<Terms> {
    /// From elements `S` to elements `D`, in any one layout. `gpu` is a part of the filter's CUDA code: it names the
    /// kernels of those types, each with the shape of launch that it is written for.
    pub const fn new<S: Element, D: Element>(
        gpu: fn(WindowLaunch<'_>, Terms) -> Result<()>,
        cpu: fn(&HostCall<'_>, Terms),
    ) -> Self {
        Self { source: S::TYPE, output: D::TYPE, gpu, cpu }
    }

    /// Refuses images of other types, and does nothing else for an empty destination.
    pub fn run(&self, call: CheckedCall<'_>, terms: Terms, stream: Stream) -> Result<()> {
        check_types(&call, [self.source, self.output])?;
        call.check_reach()?;
        call.run(stream, &|call| (self.cpu)(call, terms), &|launch| (self.gpu)(launch, terms))
    }

    /// Its GPU half, for another filter of the same types that hands a call over.
    pub fn launch(&self, launch: WindowLaunch<'_>, terms: Terms) -> Result<()> {
        assert!(launch.call().element_bytes == self.source.bytes() && launch.output_bytes() == self.output.bytes());
        (self.gpu)(launch, terms)
    }
}

fn check_types(call: &CheckedCall<'_>, elements: [ElementType; 2]) -> Result<()> {
    let wanted = elements.map(|element| PixelType::new(element, call.source.layout));
    match [call.source, call.output].into_iter().zip(wanted).find(|(given, wanted)| given != wanted) {
        Some((given, wanted)) => Err(Error::TypeMismatch { given, wanted }),
        None => Ok(()),
    }
}
