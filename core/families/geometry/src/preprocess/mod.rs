//! From frames to a model's input in one call.

mod batch;
mod cpu;
mod fit;
mod gpu;
mod model;
mod params;
mod picture;
#[cfg(test)]
mod tests;

use batch::{Channel, Narrow, Tensor};
use bytemuck::cast_slice;
pub use fit::Fit;
pub use model::{Channels, ModelInput};
use oxpp_base::numeric::Scalar;
use oxpp_base::os::memory::Gather;
use oxpp_base::simd::store::Buffer;
use oxpp_base::simd::{Token, dispatch, half};
use oxpp_base::{
    AnyViewMut, C1, Element, ElementType, Error, LayoutType, Location, Result, Stream, Table, Temporaries,
};
use oxpp_base::{ViewMut, bf16, common_location, f16, require, type_table};
pub use params::*;
pub use picture::{Picture, PictureElement};

use crate::resize_as;

type_table! {
    /// The element types that [`preprocess`] writes. Each is rounded once, with ties to even, and `u8` saturates.
    trait TensorElement;
    static NARROWERS: Table<ElementType, Narrow> {
        [f32] => |_, values, _| cast_slice(values);
        [f16] => to_halves;
        [bf16] => |token, values, buffer| each(token, values, buffer, bf16::from_f32);
        [u8] => |token, values, buffer| each(token, values, buffer, u8::from_f32);
    }
}

fn to_halves<'a>(token: Token, values: &'a [f32], buffer: &'a mut Buffer) -> &'a [u8] {
    let halves = buffer.first(values.len());
    half::narrow(token, values, halves);
    cast_slice(halves)
}

fn each<'a, T: Element>(token: Token, values: &[f32], buffer: &'a mut Buffer, convert: impl Fn(f32) -> T) -> &'a [u8] {
    let results = buffer.first(values.len());
    dispatch!(token, _simd => for (result, value) in results.iter_mut().zip(values) {
        *result = convert(*value);
    });
    cast_slice(results)
}

/// Turns `pictures` of any sizes and formats into the batch that `input` describes, in a `tensor` of
/// [`ModelInput::tensor_size`].
///
/// Each gives what these steps would: rounding it to RGB or grey of its own element type,
/// [`resize_as`](crate::resize_as()), padding, and the scale and offset. On the GPU, each 176 pictures of one kind
/// are one launch, after one that works out the weights if there are more than two.
///
/// # Errors
/// [`Error::SizeMismatch`] for a tensor of another size, [`Error::Setting`] for a scale of zero or a filter that the
/// convention lacks, and those of [`Fit::place`].
///
/// ```
/// # use oxpp_base::*; use oxpp_geometry as ops; use oxpp_loops::frame::{Format, Frame};
/// use ops::{Convention, Fit, Interpolation, ModelInput, Picture, Standard, YuvRange, preprocess};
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
/// # Ok::<(), Error>(())
/// ```
pub fn preprocess<T: TensorElement>(
    pictures: &[Picture<'_>],
    tensor: ViewMut<'_, T, C1>,
    input: &ModelInput,
    stream: Stream,
) -> Result<()> {
    preprocess_any(pictures, tensor.into(), input, stream)
}

/// [`preprocess`] for a tensor whose type is known at run time.
pub fn preprocess_any(
    pictures: &[Picture<'_>],
    tensor: AnyViewMut<'_>,
    input: &ModelInput,
    stream: Stream,
) -> Result<()> {
    let pixel = tensor.pixel().with_layout(LayoutType::C1);
    let (&narrow, tensor) = (NARROWERS.get(pixel.element)?, tensor.of_type(pixel)?);
    resize_as::check_filter(input.interpolation)?;
    require(input.has_usable_scale(), "each channel's scale", "a finite number other than zero")?;
    let (wanted, given) = (input.tensor_size(pictures.len()), tensor.size());
    if wanted != given {
        return Err(Error::SizeMismatch(wanted, given));
    }
    let mut sources = pictures.iter().map(|picture| input.source(picture)).try_gather()?;
    let components = input.components();
    let channels: [_; 3] = std::array::from_fn(|c| Channel {
        component: components[c % components.len()],
        scale: input.scale[c],
        offset: input.offset[c],
        fill: input.fill[c].into(),
    });
    let (rows, ModelInput { size, planar, .. }) = (tensor.plane(), *input);
    let tensor = Tensor { rows, size, planar, channels: &channels[..components.len()], narrow, element: pixel.element };

    let locations = sources.iter().flat_map(|source| source.frame.locations());
    let (location, mut temporaries) = (common_location(rows.location, locations)?, Temporaries::new(stream));
    // SAFETY: the frames and the tensor come from views on one device, and the frames are detached first. The tensor
    // has an image for each picture, and `input` has placed them all.
    unsafe {
        for source in &mut sources {
            source.frame.detach(&mut temporaries, |_, plane| plane.shares_bytes_with(&rows))?;
        }
        match location {
            Location::Host => oxpp_base::cpu::run(stream, || cpu::run(&sources, &tensor)),
            Location::Device => gpu::run(&sources, &tensor, stream),
        }
    }
}
