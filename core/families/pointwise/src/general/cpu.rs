//! Takes short stretches of rows through conversions and a formula, by way of buffers in the first cache.

use std::ops::Range;
use std::slice;

use bytemuck::{Pod, cast_slice, cast_slice_mut};
use oxpp_base::cpu::{self, TASK_COST};
use oxpp_base::simd::Token;
use oxpp_base::simd::masked::store_masked;
use oxpp_base::simd::store::{Buffer, CACHE_LINE, Store, store_some};
use oxpp_base::{ElementType, Result, Stream, dispatch};
use oxpp_loops::map::{BLOCK, Stretch};

use super::casts::{self, Cast};
use super::images::{Images, Side};

/// The most bytes of one operand that a buffer takes: whole blocks, and whole pixels, of any type.
const STRETCH_BYTES: usize = 6 * BLOCK * size_of::<f64>();

/// What a formula's function takes and gives.
#[derive(Clone, Copy)]
pub(crate) struct Types {
    pub operands: [ElementType; 2],
    pub result: ElementType,
}

type Compute<'a> = &'a (dyn Fn(Stretch) + Sync);

struct Plan<'a> {
    images: &'a Images,
    token: Token,
    types: Types,
    /// The most outputs in a stretch.
    length: usize,
    loads: [Option<Cast>; 2],
    compute: Option<Compute<'a>>,
    finish: Option<Cast>,
    store: Store,
}

/// One thread's buffers.
#[derive(Default)]
struct Workspace {
    padded: [Buffer; 2],
    operands: [Buffer; 2],
    results: Buffer,
    finished: Buffer,
}

/// Has `compute` turn the operands into results, which without it are the first operand. Where the output has one
/// channel and the operands several, their unit is a pixel.
pub(crate) fn walk(images: &Images, types: Types, compute: Option<Compute<'_>>, stream: Stream) -> Result<()> {
    let (size, output) = (images.size(), &images.output);
    let is_in_place = images.inputs.iter().flatten().any(|side| side.plane.data == output.plane.data);
    let pixel_bytes: usize = images.sides().map(Side::pixel_bytes).sum();
    let elements = images.sides().map(|side| side.element).chain(types.operands).chain([types.result]);
    let widest = elements.map(ElementType::bytes).fold(1, usize::max);
    let loads = [0, 1].map(|i| casts::between(images.inputs[i]?.element, types.operands[i]));
    let finish = casts::between(types.result, output.element);
    let has_buffers = loads.iter().chain([&finish]).any(Option::is_some)
        || images.constants.iter().any(Option::is_some)
        || images.inputs.iter().flatten().any(|side| side.channels < images.layout.channels())
        || images.is_partial();
    let whole_row = (size.width * output.channels).next_multiple_of(BLOCK);
    let plan = Plan {
        images,
        token: Token::current(),
        types,
        length: if has_buffers { whole_row.min(STRETCH_BYTES / widest) } else { whole_row },
        loads,
        compute,
        finish,
        store: if is_in_place { Store::Plain } else { Store::dense(size.width * size.height * pixel_bytes) },
    };
    let (cost, stretch) = (pixel_bytes + images.layout.channels() * widest, plan.length / output.channels);
    // This many pixels are whole blocks.
    let granule = BLOCK >> output.channels.trailing_zeros();
    let task_pixels = (TASK_COST / cost).next_multiple_of(BLOCK);
    let (parts, rows) = (size.width.div_ceil(task_pixels), (task_pixels / size.width).max(1));
    cpu::run(stream, || {
        cpu::share(parts * size.height.div_ceil(rows), size.width * size.height * cost, &|tasks| {
            let mut workspace = plan.workspace();
            for task in tasks {
                let (left, top) = (task % parts * task_pixels, task / parts * rows);
                let right = size.width.min(left + task_pixels);
                for y in top..size.height.min(top + rows) {
                    let mut x = left;
                    while x < right {
                        let count = stretch.min(right - x);
                        let end = x + if count < granule { count } else { count & !(granule - 1) };
                        // SAFETY: these pixels lie within the images, and belong to this task alone.
                        unsafe { plan.run(&mut workspace, y, x..end) };
                        x = end;
                    }
                }
            }
            plan.store.finish();
        })
    })
}

impl Plan<'_> {
    fn workspace(&self) -> Workspace {
        let mut workspace = Workspace::default();
        for (i, buffer) in workspace.operands.iter_mut().enumerate() {
            let bytes = self.types.operands[i].bytes();
            if let Some(four) = self.images.first_four(i, self.types.operands[i]) {
                let (row, mut done) = (buffer.first::<u8>(self.length * bytes), self.images.layout.channels() * bytes);
                row[..done].copy_from_slice(&cast_slice(&four)[..done]);
                while done < row.len() {
                    row.copy_within(..done.min(row.len() - done), done);
                    done *= 2;
                }
            }
        }
        workspace
    }

    /// # Safety
    /// These `pixels` of row `y`, at most a stretch, must exist, and no other thread may be using them.
    #[inline(always)]
    unsafe fn run(&self, workspace: &mut Workspace, y: usize, pixels: Range<usize>) {
        let (images, output, token) = (self.images, &self.images.output, self.token);
        let count = pixels.len() * output.channels;
        let (blocks, lanes) = (count.div_ceil(BLOCK), images.layout.channels() / output.channels);
        let padded_count = blocks * BLOCK;
        let place = |side: &Side| side.plane.row(y).wrapping_add(pixels.start * side.pixel_bytes());
        // SAFETY: an input's pixels are readable, and nothing is written while they are borrowed.
        let bytes_of = |side: &Side| unsafe { slice::from_raw_parts(place(side), pixels.len() * side.pixel_bytes()) };
        let pass = |from, bytes, output| Stretch {
            token,
            blocks,
            inputs: [(from, bytes); 2],
            output,
            prefetches: false,
            streams: false,
        };

        let (mut inputs, mut is_in_memory) = ([(std::ptr::null(), 0); 2], [false; 2]);
        for i in 0..2 {
            let (padded, operand) = (&mut workspace.padded[i], &mut workspace.operands[i]);
            let (mut from, bytes) = (operand.values::<u8>().as_ptr(), self.types.operands[i].bytes());
            if let Some(side) = &images.inputs[i] {
                let (own, copies) = (side.element.bytes(), images.layout.channels() / side.channels);
                is_in_memory[i] = copies == 1 && count == padded_count;
                from = match is_in_memory[i] {
                    true => place(side),
                    false => spread(token, bytes_of(side), own, copies, padded.first(padded_count * lanes * own)),
                };
                if let Some(load) = self.loads[i] {
                    let to = operand.first::<u8>(padded_count * lanes * bytes).as_mut_ptr();
                    let prefetches = std::mem::take(&mut is_in_memory[i]);
                    // SAFETY: the image or a buffer has these blocks, and the other buffer has room for them.
                    unsafe { load(Stretch { blocks: blocks * lanes, prefetches, ..pass(from, own, (to, bytes)) }) };
                    from = to;
                }
            }
            inputs[i] = (from, bytes * lanes);
        }

        let (to, bytes) = (place(output), output.element.bytes());
        let is_partial = images.is_partial();
        let is_direct = !is_partial && count == padded_count;
        let streams = is_direct && self.store == Store::Streaming && to.addr().is_multiple_of(CACHE_LINE);
        let mut results = inputs[0].0;
        if let Some(compute) = self.compute {
            let (is_last, bytes) = (is_direct && self.finish.is_none(), self.types.result.bytes());
            let to = if is_last { to } else { workspace.results.first::<u8>(padded_count * bytes).as_mut_ptr() };
            let (prefetches, streams) =
                (is_in_memory == [true, false] && self.store == Store::Streaming, is_last && streams);
            compute(Stretch { inputs, prefetches, streams, ..pass(results, 0, (to, bytes)) });
            results = to;
        }
        if let Some(finish) = self.finish {
            let to = if is_direct { to } else { workspace.finished.first::<u8>(padded_count * bytes).as_mut_ptr() };
            // SAFETY: the results are whole blocks, for which the image or the buffer has room.
            unsafe { finish(Stretch { streams, ..pass(results, self.types.result.bytes(), (to, bytes)) }) };
            results = to;
        }
        if results == to {
            return;
        }
        // SAFETY: they are in a buffer, or in an image that is apart from the output.
        let results = unsafe { slice::from_raw_parts(results, count * bytes) };
        let (pixel_bytes, written) = (output.pixel_bytes(), images.layout.written().min(output.channels) * bytes);
        // SAFETY: these pixels of the output are this thread's alone.
        unsafe {
            match &images.inputs[2] {
                Some(mask) => store_masked(token, results, to, pixel_bytes, written, bytes_of(mask)),
                None if is_partial => store_some(results, to, pixel_bytes, written, None),
                None => to.copy_from_nonoverlapping(results.as_ptr(), results.len()),
            }
        }
    }
}

/// Starts `to` with that many `copies` of each element, and gives its address.
fn spread(token: Token, from: &[u8], bytes: usize, copies: usize, to: &mut [u8]) -> *const u8 {
    #[inline(always)]
    fn repeat<T: Pod, const COPIES: usize>(from: &[u8], to: &mut [u8]) {
        let pixels = cast_slice_mut::<_, T>(to).as_chunks_mut::<COPIES>().0;
        for (pixel, element) in pixels.iter_mut().zip(cast_slice::<_, T>(from)) {
            for channel in pixel {
                *channel = *element;
            }
        }
    }
    match (bytes, copies) {
        (_, 1) => to[..from.len()].copy_from_slice(from),
        (4, 3) => dispatch!(token, _simd => repeat::<u32, 3>(from, to)),
        (4, 4) => dispatch!(token, _simd => repeat::<u32, 4>(from, to)),
        _ => {
            for (pixel, element) in to.chunks_exact_mut(bytes * copies).zip(from.chunks_exact(bytes)) {
                pixel.chunks_exact_mut(bytes).for_each(|channel| channel.copy_from_slice(element));
            }
        }
    }
    to.as_ptr()
}
