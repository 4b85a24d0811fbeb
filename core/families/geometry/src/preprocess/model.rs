//! What a model takes.

use oxpp_base::{Point, Result, Size};
use oxpp_loops::sample::Interpolation;

use super::batch::Source;
use super::fit::Fit;
use super::picture::Picture;
use crate::resize_as::{Axis, Convention, Geometry};

/// An output image's channels, in their order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Channels {
    /// Red, green and blue. A grey picture gives all three.
    Rgb,
    /// The same, blue first.
    Bgr,
    /// A YUV picture's luma, or BT.601's of an RGB one.
    Grey,
}

/// What a model takes. Start with [`new`](Self::new), and change the fields that differ.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ModelInput {
    /// Of each output image.
    pub size: Size,
    /// At first, `Rgb`.
    pub channels: Channels,
    /// NCHW as at first, or else NHWC.
    pub planar: bool,
    /// At first, `Stretch`.
    pub fit: Fit,
    /// Whose resize the model was trained with.
    pub convention: Convention,
    /// The filter of that resize.
    pub interpolation: Interpolation,
    /// Each output channel's level where the picture does not reach. At first, 0.
    pub fill: [u8; 3],
    /// Each output channel is `level * scale + offset`, for levels of 0 to 255. At first, 1.
    pub scale: [f32; 3],
    /// At first, 0.
    pub offset: [f32; 3],
}

impl ModelInput {
    /// A scale of zero, as in a struct that was only cleared, would give a tensor that is the same for every picture.
    pub fn has_usable_scale(&self) -> bool {
        self.scale[..self.components().len()].iter().all(|scale| scale.is_finite() && *scale != 0.0)
    }

    /// Planar RGB levels of 0 to 255, stretched to `size`.
    pub fn new(size: Size, convention: Convention, interpolation: Interpolation) -> Self {
        let (channels, fit) = (Channels::Rgb, Fit::Stretch);
        Self {
            size,
            channels,
            planar: true,
            fit,
            convention,
            interpolation,
            fill: [0; 3],
            scale: [1.0; 3],
            offset: [0.0; 3],
        }
    }

    /// Sets the scale and offset to give `(level / 255 - mean) / deviation`.
    pub fn normalised(self, mean: [f64; 3], deviation: [f64; 3]) -> Self {
        let offset = std::array::from_fn(|c| (-mean[c] / deviation[c]) as f32);
        Self { scale: deviation.map(|deviation| (1.0 / (255.0 * deviation)) as f32), offset, ..self }
    }

    /// The size of the view that holds a batch: its images, or their planes, one below another.
    pub fn tensor_size(&self, pictures: usize) -> Size {
        let channels = self.components().len();
        let (across, down) = if self.planar { (1, channels) } else { (channels, 1) };
        Size::new(
            self.size.width.saturating_mul(across),
            self.size.height.saturating_mul(down).saturating_mul(pictures),
        )
    }

    pub(super) fn components(&self) -> &'static [usize] {
        match self.channels {
            Channels::Rgb => &[0, 1, 2],
            Channels::Bgr => &[2, 1, 0],
            Channels::Grey => &[0],
        }
    }

    pub(super) fn source(&self, picture: &Picture<'_>) -> Result<Source> {
        let (from, to) = (picture.crop.size, self.fit.place(picture.crop.size, self.size)?);
        let axis = |sources: usize, start: i32, outputs: i32, room: usize| {
            let (hidden, outputs) = (start.min(0).unsigned_abs() as usize, outputs as usize);
            Axis { sources, outputs, wanted: hidden..outputs.min(hidden + room) }
        };
        let axes =
            [axis(from.width, to.x, to.width, self.size.width), axis(from.height, to.y, to.height, self.size.height)];
        let (decoding, components) = picture.decoding(self.channels == Channels::Grey);
        Ok(Source {
            frame: picture.frame,
            decoding,
            components,
            crop: picture.crop.origin,
            geometry: Geometry { axes, convention: self.convention, interpolation: self.interpolation },
            sum: picture.sum,
            place: Point { x: to.x.max(0) as usize, y: to.y.max(0) as usize },
        })
    }
}
