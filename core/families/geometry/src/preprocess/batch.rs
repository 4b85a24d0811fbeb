//! The preprocessing loop: it decodes, resizes, pads and normalises each picture of a batch in one pass.

mod cpu;
mod gpu;

use super::frame::{Decoding, Planes};
use super::geometry::resample::Geometry;
use super::geometry::resize::cpu::BandFunction;
use oxpp_base::simd::Token;
use oxpp_base::simd::store::Buffer;
use oxpp_base::{Location, Plane, Point, Result, Size, Stream, Temporaries};

/// One picture of a batch.
pub struct Source {
    pub frame: Planes,
    pub decoding: Decoding,
    /// How many components that gives: one for each of the output's channels, or one for all.
    pub components: usize,
    /// Where the part that is resized starts.
    pub crop: Point,
    pub geometry: Geometry,
    /// The resize loop for the frame's elements.
    pub sum: BandFunction,
    /// Where the wanted outputs start in the picture's image.
    pub place: Point,
}

/// Turns floats into the output's elements, in the buffer unless they already are.
pub type Narrow = for<'a> fn(Token, &'a [f32], &'a mut Buffer) -> &'a [u8];

/// The images, one below another. A planar one is its planes, one below another.
pub struct Tensor {
    pub rows: Plane,
    pub size: Size,
    pub planar: bool,
    pub channels: Vec<Channel>,
    pub narrow: Narrow,
    /// A `TENSOR_` constant.
    pub element: u32,
}

pub struct Channel {
    pub component: usize,
    /// For levels of 0 to 255.
    pub scale: f32,
    pub offset: f32,
    /// The level outside the picture.
    pub fill: f32,
}

impl Channel {
    fn padding(&self) -> f32 {
        self.fill.mul_add(self.scale, self.offset)
    }
}

/// The frames and the tensor must come from views, the tensor from a mutable one that has an image for each
/// source. Each picture must lie within its frame and its image, and all have one convention and filter.
pub fn run(sources: &mut [Source], tensor: &Tensor, stream: Stream) -> Result<()> {
    let locations = sources.iter().flat_map(|source| source.frame.locations());
    let (location, mut temporaries) =
        (oxpp_base::common_location(tensor.rows.location, locations)?, Temporaries::new(stream));
    for source in &mut *sources {
        source.frame.detach(&mut temporaries, |_, plane| plane.shares_bytes_with(&tensor.rows))?;
    }
    match location {
        Location::Host => oxpp_base::cpu::run(stream, || cpu::run(sources, tensor)),
        Location::Device => gpu::run(sources, tensor, stream),
    }
}
