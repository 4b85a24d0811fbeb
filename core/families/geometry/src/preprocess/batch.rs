//! A batch, as both back ends see it.

use oxpp_base::simd::Token;
use oxpp_base::simd::store::Buffer;
use oxpp_base::{ElementType, Plane, Point, Size};
use oxpp_loops::frame::{Decoding, Planes};

use crate::resize::cpu::BandFunction;
use crate::resize_as::Geometry;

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
pub struct Tensor<'a> {
    pub rows: Plane,
    pub size: Size,
    pub planar: bool,
    pub channels: &'a [Channel],
    pub narrow: Narrow,
    pub element: ElementType,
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
    pub fn padding(&self) -> f32 {
        self.fill.mul_add(self.scale, self.offset)
    }
}
