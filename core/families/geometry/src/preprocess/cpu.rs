//! The loop on the CPU. A task makes a band of one picture's output: it decodes just the source
//! rows that the band takes, resizes each component, and normalises the result, all within the caches.

use std::collections::HashMap;
use std::ops::Range;
use std::slice;
use std::sync::{Arc, OnceLock};

use bytemuck::{cast_slice, zeroed_box};
use oxpp_base::numeric::Scalar;
use oxpp_base::os::memory::{self, Gather};
use oxpp_base::simd::store::{Buffer, CACHE_LINE, Store};
use oxpp_base::simd::{Token, dispatch};
use oxpp_base::{Plane, Size, cpu};
use oxpp_loops::frame::{BLOCK, READ_ALIGNMENT, ReadBuffers, Reader};
use oxpp_loops::sample::PixelFormat;

use super::batch::{Source, Tensor};
use crate::resize_as::cpu::{Resampler, Worker};

/// Rows of padding in a task.
const PADDING_BAND: usize = 64;

impl Source {
    fn rows(&self) -> Range<usize> {
        self.place.y..self.place.y + self.geometry.axes[1].wanted.len()
    }

    fn format(&self) -> PixelFormat {
        PixelFormat { scalar_bytes: self.frame.element.size(), channels: 1, keeps_alpha: false }
    }

    /// Bands of the image, each within the picture or outside it.
    fn bands(&self, height: usize) -> impl Iterator<Item = Range<usize>> + use<> {
        let (rows, band) = (self.rows(), self.geometry.band_height());
        let parts = [(0..rows.start, PADDING_BAND), (rows.clone(), band), (rows.end..height, PADDING_BAND)];
        parts.into_iter().flat_map(|(part, band)| part.clone().step_by(band).map(move |y| y..part.end.min(y + band)))
    }
}

/// # Safety
/// The frames must be readable and the tensor writable, in host memory, and apart. The tensor must have an image for
/// each source. Each picture must lie within its frame and its image, and all have one convention and filter.
pub unsafe fn run(sources: &[Source], tensor: &Tensor<'_>) {
    // Pictures of one size share their taps, which the first task to need them works out.
    let key = |source: &Source| (source.geometry.clone(), source.frame.element.size());
    let mut resamplers = HashMap::<_, OnceLock<Arc<Resampler>>>::new();
    memory::require(resamplers.try_reserve(sources.len()).is_ok(), size_of_val(sources));
    resamplers.extend(sources.iter().map(|source| (key(source), OnceLock::new())));
    let bands = |(image, source): (usize, &Source)| source.bands(tensor.size.height).map(move |rows| (image, rows));
    let tasks: Vec<_> = sources.iter().enumerate().flat_map(bands).gather();
    let written = tensor.rows.row_bytes * tensor.rows.height;
    let pixels: usize =
        sources.iter().map(|source| source.geometry.axes.iter().map(|axis| axis.sources).product::<usize>()).sum();
    let (token, store) = (Token::current(), Store::dense(written));
    cpu::share(tasks.len(), 8 * pixels + 2 * written, &|mine| {
        let mut resizer =
            Resizer { worker: Worker::new(Store::Plain, 1), read: zeroed_box(), rows: Default::default() };
        let mut writer = Writer { tensor, token, store, buffers: Default::default() };
        for (image, rows) in mine.map(|task| tasks[task].clone()) {
            let source = &sources[image];
            let resized = source.rows().contains(&rows.start).then(|| {
                let resampler =
                    resamplers[&key(source)].get_or_init(|| Resampler::of(&source.geometry, source.format()));
                // SAFETY: the frame is readable host memory, and the resampler was made for its geometry and type.
                unsafe { resizer.resize(source, resampler, rows.start - source.place.y..rows.end - source.place.y) }
            });
            // SAFETY: the tensor is writable, and these rows of this image belong to this task alone.
            unsafe { writer.write(image, source, rows, resized) };
        }
        store.finish();
    });
}

struct Resizer {
    worker: Worker,
    read: Box<ReadBuffers>,
    rows: [Buffer; 2],
}

impl Resizer {
    /// Returns each component's rows of these outputs, one component below another.
    ///
    /// # Safety
    /// The source's frame must be one readable image in host memory, and `resampler` made for it.
    unsafe fn resize(&mut self, source: &Source, resampler: &Resampler, outputs: Range<usize>) -> &[u8] {
        let (element, [decoded, resized]) = (source.frame.element.size(), &mut self.rows);
        let (rows, band) = resampler.sparse_band(outputs.clone());
        let (start, end) = (source.crop.x + resampler.columns.start, source.crop.x + resampler.columns.end);
        let columns = start - start % READ_ALIGNMENT..end;
        // The extra line keeps the rows in different cache sets.
        let pitch = columns.len().next_multiple_of(BLOCK) * element + CACHE_LINE;
        // SAFETY: the frame is one readable image in host memory.
        let (step, reader) = (source.components * pitch, unsafe { Reader::new(&source.frame, source.decoding) });
        let decoded = decoded.first::<u8>(rows.len() * step);
        for (i, results) in decoded.chunks_exact_mut(step).enumerate() {
            let this_and_next = [i, i + 1].map(|i| source.crop.y + rows[i.min(rows.len() - 1)]);
            reader.read(&mut self.read, this_and_next, columns.clone(), results, pitch);
        }

        let row_bytes = source.geometry.axes[0].wanted.len() * element;
        let resized = resized.first::<u8>(source.components * outputs.len() * row_bytes);
        for (component, results) in resized.chunks_exact_mut(outputs.len() * row_bytes).enumerate() {
            let plane = |data: &mut [u8], step: usize, row_bytes, height| Plane {
                data: data.as_mut_ptr(),
                step: step as isize,
                row_bytes,
                height,
                location: oxpp_base::Location::Host,
            };
            let first = component * pitch + (start - columns.start) * element;
            let from = plane(&mut decoded[first..], step, (end - start) * element, rows.len());
            let to = plane(results, row_bytes, row_bytes, outputs.len());
            // SAFETY: both planes lie within their own buffers, and the taps are among the decoded rows.
            unsafe { resampler.run(&mut self.worker, source.sum, [from, to], &band) };
        }
        resized
    }
}

struct Writer<'a> {
    tensor: &'a Tensor<'a>,
    token: Token,
    store: Store,
    buffers: [Buffer; 3],
}

impl Writer<'_> {
    /// # Safety
    /// These `rows` of the image must be this thread's alone.
    unsafe fn write(&mut self, image: usize, source: &Source, rows: Range<usize>, resized: Option<&[u8]>) {
        let Self { tensor, token, store, buffers: [ref mut apart, ref mut together, ref mut narrowed] } = *self;
        let (Size { width, height }, channels) = (tensor.size, tensor.channels.len());
        let (columns, element) = (source.geometry.axes[0].wanted.len(), source.frame.element.size());
        let apart = apart.first::<f32>(channels * width);
        for (row, channel) in apart.chunks_exact_mut(width).zip(tensor.channels) {
            row.fill(channel.padding());
        }
        let mut put = |y: usize, values: &[f32]| {
            // SAFETY: it is given only these rows of this image, which are this thread's to write.
            let to = unsafe { slice::from_raw_parts_mut(tensor.rows.row(y), tensor.rows.row_bytes) };
            store.write(token, (tensor.narrow)(token, values, narrowed), to);
        };
        for (i, y) in rows.clone().enumerate() {
            for (row, channel) in apart.chunks_exact_mut(width).zip(tensor.channels) {
                let Some(resized) = resized else { break };
                let first = channel.component.min(source.components - 1) * rows.len() + i;
                let (from, to) =
                    (&resized[first * columns * element..][..columns * element], &mut row[source.place.x..]);
                match element {
                    1 => normalise::<u8>(token, from, [channel.scale, channel.offset], to),
                    _ => normalise::<u16>(token, cast_slice(from), [channel.scale / 257.0, channel.offset], to),
                }
            }
            if tensor.planar || channels == 1 {
                (image * channels..)
                    .zip(apart.chunks_exact(width))
                    .for_each(|(plane, row)| put(plane * height + y, row));
            } else {
                put(image * height + y, interleave(token, apart, together.first(width)));
            }
        }
    }
}

fn normalise<T: Scalar>(token: Token, from: &[T], [scale, offset]: [f32; 2], to: &mut [f32]) {
    dispatch!(token, _simd => {
        let (scale, offset) = (scale, offset);
        to.iter_mut().zip(from).for_each(
            #[inline(always)]
            |(to, from)| *to = from.cast::<f32>().mul_add(scale, offset),
        );
    });
}

fn interleave<'a>(token: Token, rows: &[f32], pixels: &'a mut [[f32; 3]]) -> &'a [f32] {
    let width = pixels.len();
    let [a, b, c] = [0, 1, 2].map(|i| &rows[i * width..][..width]);
    dispatch!(token, _simd => for (((pixel, a), b), c) in pixels.iter_mut().zip(a).zip(b).zip(c) {
        *pixel = [*a, *b, *c];
    });
    pixels.as_flattened()
}
