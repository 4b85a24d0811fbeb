//! Launches `preprocess.cuh`. The pictures travel in its parameters, so nothing is copied to the GPU.

use std::array::from_fn;

use oxpp_base::cuda::Launcher;
use oxpp_base::os::memory::{self, Gather};
use oxpp_base::{Result, Stream};
use oxpp_loops::frame::Component;

use super::batch::{Source, Tensor};
use super::params::*;
use crate::catalog::Preprocess;
use crate::resize_as::*;

/// A `LOOP_` constant, and a `SOURCE_` one.
type Kind = (u32, u32);

/// The pictures of one launch.
struct Group<'a> {
    kind: Kind,
    /// The image from which theirs are counted.
    first: usize,
    pictures: Vec<BatchPicture>,
    /// Pictures that are resized alike share a table.
    geometries: Vec<&'a Geometry>,
    resizes: Vec<Resampling>,
}

macro_rules! kernel_of {
    ($kind:expr, $capacity:ident) => {
        kernel_of!($kind, $capacity:
            SOURCE_INTERLEAVED: LOOP_DIRECT LOOP_DENSE_LINEAR LOOP_DENSE_CUBIC LOOP_PILLOW LOOP_OPENCV,
            SOURCE_BYTES: LOOP_DIRECT LOOP_FLOATS LOOP_PILLOW LOOP_OPENCV,
            SOURCE_WORDS: LOOP_DIRECT LOOP_FLOATS)
    };
    ($kind:expr, $capacity:ident: $($source:ident: $($loop:ident)*),*) => {
        match $kind {
            $($(($loop, $source) => Preprocess::<$loop, $source, $capacity>::KERNEL,)*)*
            kind => unreachable!("no picture is of the kind {kind:?}"),
        }
    };
}

/// # Safety
/// The frames must be readable and the tensor writable, by the GPU, and apart. The tensor must have an image for each
/// source. Each picture must lie within its frame and its image, and all have one convention and filter.
pub unsafe fn run(sources: &[Source], tensor: &Tensor<'_>, stream: Stream) -> Result<()> {
    let launcher = Launcher::new(stream, tensor.rows.data)?;
    let long = sources.len() > SHORT_BATCH as usize && launcher.takes_long_parameters();
    let groups = groups(sources, tensor, if long { LONG_BATCH } else { SHORT_BATCH } as usize);
    // All memory comes first, so that a call that lacks some writes nothing.
    let tables_for = |group: &Group<'_>| {
        Tables::new(&launcher, group.kind.0, group.geometries.iter().copied(), tensor.size, tensor.rows.data)
    };
    for (group, tables) in groups.iter().zip(&groups.iter().map(tables_for).try_gather()?) {
        let scalar_bytes = group.pictures[0].components[0].bytes.into();
        macro_rules! launch {
            ($params:ident, $capacity:ident) => {{
                let kernel = kernel_of!(group.kind, $capacity);
                let (work, blocks) = tables.work(&launcher, kernel, scalar_bytes, tensor.size, group.pictures.len())?;
                // A long batch's would take half of a small stack.
                let mut place = Box::<$params>::new_uninit();
                let params = place.as_mut_ptr();
                // SAFETY: the box has room for the struct, and each of its fields is written before it is read.
                let params = unsafe {
                    (&raw mut (*params).tensor).write(shared(tensor, group.first));
                    (&raw mut (*params).work).write(work);
                    for i in 0..$capacity as usize {
                        (&raw mut (*params).pictures[i]).write(group.pictures.get(i).copied().unwrap_or_default());
                    }
                    &*params
                };
                // SAFETY: the tables were made for these resizes. The grid covers just this launch's pictures, and the
                // kernel stays within their frames, images and tables.
                unsafe {
                    tables.fill(&launcher, &group.resizes, tensor.size)?;
                    launcher.launch(kernel, blocks, RESAMPLE_THREADS, params)
                }
            }};
        }
        let is_long = group.pictures.len() > SHORT_BATCH as usize;
        if is_long { launch!(LongBatchParams, LONG_BATCH) } else { launch!(ShortBatchParams, SHORT_BATCH) }?;
    }
    Ok(())
}

/// Each run of `capacity` sources, split by the kernels that they need.
fn groups<'a>(sources: &'a [Source], tensor: &Tensor<'_>, capacity: usize) -> Vec<Group<'a>> {
    let mut groups = Vec::<Group<'a>>::new();
    for (first, batch) in (0..).step_by(capacity).zip(sources.chunks(capacity)) {
        let earlier = groups.len();
        for (image, source) in (0..).zip(batch) {
            let (kind, mut picture) = picture(source, tensor);
            let index = (earlier..groups.len()).find(|&i| groups[i].kind == kind).unwrap_or(groups.len());
            if index == groups.len() {
                let pictures = memory::with_capacity(batch.len());
                memory::push(&mut groups, Group { kind, first, pictures, geometries: Vec::new(), resizes: Vec::new() });
            }
            let group = &mut groups[index];
            let axes = |how: &Resampling| how.axes.map(|axis| [axis.sources, axis.outputs, axis.origin, axis.place]);
            if group.resizes.last().is_none_or(|last| axes(last) != axes(&picture.how)) {
                memory::push(&mut group.geometries, &source.geometry);
                memory::push(&mut group.resizes, picture.how);
            }
            (picture.image, picture.table) = (image, (group.resizes.len() - 1) as u8);
            group.pictures.push(picture);
        }
    }
    groups
}

/// The tensor from image `first` on.
fn shared(tensor: &Tensor<'_>, first: usize) -> BatchTensor {
    let (Tensor { rows, size, .. }, channels) = (tensor, tensor.channels.len());
    let (plane_bytes, pixel_bytes) = (size.height as i64 * rows.step as i64, rows.row_bytes / size.width);
    let image_bytes = if tensor.planar { channels as i64 * plane_bytes } else { plane_bytes };
    let channel = |c: usize| &tensor.channels[c % channels];
    BatchTensor {
        data: rows.data.wrapping_offset(first as isize * image_bytes as isize),
        image_bytes,
        channel_bytes: if tensor.planar { plane_bytes } else { (pixel_bytes / channels) as i64 },
        pixel_bytes: pixel_bytes as u32,
        step: rows.step as i32,
        channels: channels as u32,
        element: tensor.element,
        scale: from_fn(|c| channel(c).scale),
        wide_scale: from_fn(|c| channel(c).scale / 257.0),
        offset: from_fn(|c| channel(c).offset),
        fill: u32::from_le_bytes(from_fn(|c| channel(c).fill as u8)),
        keeps_levels: tensor.channels.iter().all(|channel| channel.scale == 1.0 && channel.offset == 0.0),
    }
}

fn picture(source: &Source, tensor: &Tensor<'_>) -> (Kind, BatchPicture) {
    let weights = |c: usize| {
        let [a, b, c, _, constant] = source.decoding.matrix[tensor.channels[c % tensor.channels.len()].component];
        [a, b, c, constant]
    };
    let components = from_fn(|c| source.frame.component(c.min(source.frame.components() - 1)));
    let (bytes, matrix) = (source.frame.element.size(), from_fn(weights));
    let how = source.geometry.describe(bytes, source.crop, source.place);
    let picture = BatchPicture { components, matrix, how, packing: packing(&components), ..BatchPicture::default() };
    let interleaved = interleaved(&picture);
    let gpu_loop = source.geometry.gpu_loop(bytes, interleaved.map(|picture| picture.components[0].stride.into()));
    match interleaved.filter(|_| gpu_loop != LOOP_FLOATS) {
        Some(picture) => ((gpu_loop, SOURCE_INTERLEAVED), picture),
        None => ((gpu_loop, if bytes == 1 { SOURCE_BYTES } else { SOURCE_WORDS }), picture),
    }
}

/// Whether `b`'s samples are the bytes after `a`'s.
fn follows(a: &Component, b: &Component) -> bool {
    b.data == a.data.wrapping_add(1) && (a.step, a.stride, a.shift, a.last) == (b.step, b.stride, b.shift, b.last)
}

/// The picture for `SOURCE_INTERLEAVED`, if its levels are adjacent bytes as they lie.
fn interleaved(picture: &BatchPicture) -> Option<BatchPicture> {
    let only = |c: usize| from_fn(|i| f32::from(i == c));
    let taken = |weights: [f32; 4]| (0..3).find(|&c| weights == only(c)).map(|c| picture.components[c]);
    let [Some(a), Some(b), Some(c)] = picture.matrix.map(taken) else { return None };
    let reversed = c.data < a.data;
    let components @ [a, b, c] = if reversed { [c, b, a] } else { [a, b, c] };
    (matches!(a.stride, 3 | 4) && a.bytes == 1 && follows(&a, &b) && follows(&b, &c)).then_some(BatchPicture {
        components,
        reversed,
        ..*picture
    })
}

fn packing([first, second, third]: &[Component; 3]) -> Packing {
    match [first, second, third].map(|component| (component.stride, component.shift[0])) {
        _ if first.bytes != 1 => Packing::Other,
        [(1, 0), (1, 0), (1, 0)] => Packing::Planes,
        [(1, 0), (1, 1), (1, 1)] => Packing::HalvedPlanes,
        [(1, 0), (2, 1), (2, 1)] if follows(second, third) || follows(third, second) => Packing::ChromaPairs,
        _ => Packing::Other,
    }
}
