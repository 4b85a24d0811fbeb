//! From frames to a model's input in one call.

mod fit;
mod picture;

use bytemuck::cast_slice;
pub use fit::Fit;
pub use picture::{Picture, PictureElement, Standard, YuvRange};

use super::{Convention, Interpolation};
use oxpp_base::os::memory::Gather;
use oxpp_base::simd::store::Buffer;
use oxpp_base::simd::{Token, dispatch, half};
use crate::loops::geometry::resample::{Axis, Geometry};
use crate::loops::tensor::{self, Channel, Narrow, Source, Tensor};
use oxpp_base::numeric::Scalar;
use oxpp_base::{C1, Element, Error, Point, Result, Size, Stream, ViewMut, bf16, f16};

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

    fn components(&self) -> &'static [usize] {
        match self.channels {
            Channels::Rgb => &[0, 1, 2],
            Channels::Bgr => &[2, 1, 0],
            Channels::Grey => &[0],
        }
    }

    fn source(&self, picture: &Picture<'_>) -> Result<Source> {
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

/// The element types that [`preprocess`] writes. Each is rounded once, with ties to even, and `u8` saturates.
pub trait TensorElement: Element {
    #[doc(hidden)]
    const NARROW: Narrow;
    #[doc(hidden)]
    const CODE: u32;
}

impl TensorElement for f32 {
    const CODE: u32 = TENSOR_F32;
    const NARROW: Narrow = |_, values, _| cast_slice(values);
}

impl TensorElement for f16 {
    const CODE: u32 = TENSOR_F16;
    const NARROW: Narrow = |token, values, buffer| {
        let halves = buffer.first(values.len());
        half::narrow(token, values, halves);
        cast_slice(halves)
    };
}

impl TensorElement for bf16 {
    const CODE: u32 = TENSOR_BF16;
    const NARROW: Narrow = |token, values, buffer| each(token, values, buffer, bf16::from_f32);
}

impl TensorElement for u8 {
    const CODE: u32 = TENSOR_U8;
    const NARROW: Narrow = |token, values, buffer| each(token, values, buffer, u8::from_f32);
}

fn each<'a, T: Element>(token: Token, values: &[f32], buffer: &'a mut Buffer, convert: impl Fn(f32) -> T) -> &'a [u8] {
    let results = buffer.first(values.len());
    dispatch!(token, _simd => for (result, value) in results.iter_mut().zip(values) {
        *result = convert(*value);
    });
    cast_slice(results)
}

/// Turns pictures of any sizes and formats into one batch, of [`ModelInput::tensor_size`].
///
/// Each gives what these steps would: rounding it to RGB or grey of its own element type,
/// [`resize_as`](super::resize_as), padding, and the scale and offset. On the GPU, each 180 pictures are one launch.
///
/// ```
/// use oxpp_core::ops::colour::{Format, Frame};
/// use oxpp_core::ops::{Convention, Fit, Interpolation, ModelInput, Picture, Standard, YuvRange, preprocess};
/// use oxpp_core::{C1, Image, Memory, Size, Stream, View, f16};
///
/// let (size, white) = (Size::new(1920, 1080), [vec![235_u8; 1920 * 1080], vec![128; 1920 * 540]]);
/// let planes = [View::from_slice(&white[0], size)?, View::from_slice(&white[1], Size::new(1920, 540))?];
/// let picture = Picture::yuv(Frame::new(Format::NV12, size, &planes)?, Standard::Bt709, YuvRange::Limited)?;
///
/// let mut input = ModelInput::new(Size::new(640, 640), Convention::OpenCv, Interpolation::Linear);
/// (input.fit, input.fill, input.scale) = (Fit::Letterbox, [114; 3], [1.0 / 255.0; 3]);
/// let mut tensor = Image::<f16, C1>::new(input.tensor_size(1), Memory::HostTight)?;
/// preprocess(&[picture], tensor.view_mut(), &input, Stream::DEFAULT)?;
/// assert_eq!(tensor.view().row(139)?[0], f16::from_f32(114.0 / 255.0));
/// assert_eq!(tensor.view().row(140)?[0], f16::ONE);
/// # Ok::<(), oxpp_core::Error>(())
/// ```
pub fn preprocess<T: TensorElement>(
    pictures: &[Picture<'_>],
    tensor: ViewMut<'_, T, C1>,
    input: &ModelInput,
    stream: Stream,
) -> Result<()> {
    input.interpolation.for_resize()?;
    if !input.has_usable_scale() {
        return Err(Error::Setting { name: "each channel's scale", rule: "a finite number other than zero" });
    }
    let (wanted, given) = (input.tensor_size(pictures.len()), tensor.as_view().size());
    if wanted != given {
        return Err(Error::SizeMismatch(wanted, given));
    }
    let mut sources = pictures.iter().map(|picture| input.source(picture)).try_gather()?;
    let channel = |(c, &component): (usize, &usize)| Channel {
        component,
        scale: input.scale[c],
        offset: input.offset[c],
        fill: input.fill[c].into(),
    };
    let channels = input.components().iter().enumerate().map(channel).collect();
    let (rows, ModelInput { size, planar, .. }) = (tensor.plane, *input);
    tensor::run(&mut sources, &Tensor { rows, size, planar, channels, narrow: T::NARROW, element: T::CODE }, stream)
}
