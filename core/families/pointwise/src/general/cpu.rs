//! Takes short stretches of rows through conversions and a formula, by way of buffers in the first cache.

use std::ops::Range;
use std::slice;

use bytemuck::{Pod, cast_slice, cast_slice_mut};
use fearless_simd::{Simd, SimdBase};
use oxpp_base::cpu::{self, TASK_COST};
use oxpp_base::simd::Token;
use oxpp_base::simd::store::{Buffer, CACHE_LINE, Store, store_some};
use oxpp_base::{ElementType, Result, Stream, dispatch};
use oxpp_loops::map::{BLOCK, Stretch};

use super::casts::{self, Cast};
use super::images::{Images, Side};

/// Outputs in a stretch: whole blocks, and whole pixels of any layout.
pub(super) const STRETCH: usize = 6 * BLOCK;

type Compute<'a> = &'a (dyn Fn(Stretch) + Sync);

struct Plan<'a> {
    images: &'a Images,
    token: Token,
    work: ElementType,
    result: ElementType,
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
    selected: Buffer,
}

/// Has `compute` turn operands of the type `work` into `result`s, which without it are the first operand. Where the
/// output has one channel and the operands several, their unit is a pixel.
pub(crate) fn walk(
    images: &Images,
    work: ElementType,
    result: ElementType,
    compute: Option<Compute<'_>>,
    stream: Stream,
) -> Result<()> {
    let (size, output) = (images.size(), &images.output);
    let is_in_place = images.inputs.iter().flatten().any(|side| side.plane.data == output.plane.data);
    let pixel_bytes: usize = images.sides().map(Side::pixel_bytes).sum();
    let plan = Plan {
        images,
        token: Token::current(),
        work,
        result,
        loads: [0, 1].map(|i| casts::between(images.inputs[i]?.element, work)),
        compute,
        finish: casts::between(result, output.element),
        store: if is_in_place { Store::Plain } else { Store::dense(size.width * size.height * pixel_bytes) },
    };
    let cost = pixel_bytes + images.layout.channels() * work.bytes();
    let (task_pixels, stretch) = ((TASK_COST / cost).next_multiple_of(STRETCH), STRETCH / output.channels);
    let (parts, rows) = (size.width.div_ceil(task_pixels), (task_pixels / size.width).max(1));
    cpu::run(stream, || {
        cpu::share(parts * size.height.div_ceil(rows), size.width * size.height * cost, &|tasks| {
            let mut workspace = plan.workspace();
            for task in tasks {
                let (left, top) = (task % parts * task_pixels, task / parts * rows);
                let right = size.width.min(left + task_pixels);
                for y in top..size.height.min(top + rows) {
                    for x in (left..right).step_by(stretch) {
                        // SAFETY: these pixels lie within the images, and belong to this task alone.
                        unsafe { plan.run(&mut workspace, y, x..right.min(x + stretch)) };
                    }
                }
            }
            plan.store.finish();
        })
    })
}

impl Plan<'_> {
    fn workspace(&self) -> Workspace {
        let (mut workspace, bytes) = (Workspace::default(), self.work.bytes());
        for (i, buffer) in workspace.operands.iter_mut().enumerate() {
            if let Some(four) = self.images.first_four(i, self.work) {
                let (row, mut done) = (buffer.first::<u8>(STRETCH * bytes), self.images.layout.channels() * bytes);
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
            let (mut from, bytes) = (operand.values::<u8>().as_ptr(), self.work.bytes());
            if let Some(side) = &images.inputs[i] {
                let (own, copies) = (side.element.bytes(), images.layout.channels() / side.channels);
                is_in_memory[i] = copies == 1 && count == blocks * BLOCK;
                from = match is_in_memory[i] {
                    true => place(side),
                    false => spread(token, bytes_of(side), own, copies, padded.first(STRETCH * lanes * own)),
                };
                if let Some(load) = self.loads[i] {
                    let to = operand.first::<u8>(STRETCH * lanes * bytes).as_mut_ptr();
                    let prefetches = std::mem::take(&mut is_in_memory[i]);
                    // SAFETY: the image or a buffer has these blocks, and the other buffer has room for them.
                    unsafe { load(Stretch { blocks: blocks * lanes, prefetches, ..pass(from, own, (to, bytes)) }) };
                    from = to;
                }
            }
            inputs[i] = (from, bytes * lanes);
        }

        let (to, bytes) = (place(output), output.element.bytes());
        let is_partial = images.inputs[2].is_some() || images.keeps_alpha();
        let is_direct = !is_partial && count == blocks * BLOCK;
        let streams = is_direct && self.store == Store::Streaming && to.addr().is_multiple_of(CACHE_LINE);
        let mut results = inputs[0].0;
        if let Some(compute) = self.compute {
            let (is_last, bytes) = (is_direct && self.finish.is_none(), self.result.bytes());
            let to = if is_last { to } else { workspace.results.first::<u8>(STRETCH * bytes).as_mut_ptr() };
            let (prefetches, streams) = (is_in_memory == [true, false], is_last && streams);
            compute(Stretch { inputs, prefetches, streams, ..pass(results, 0, (to, bytes)) });
            results = to;
        }
        if let Some(finish) = self.finish {
            let to = if is_direct { to } else { workspace.finished.first::<u8>(STRETCH * bytes).as_mut_ptr() };
            // SAFETY: the results are whole blocks, for which the image or the buffer has room.
            unsafe { finish(Stretch { streams, ..pass(results, self.result.bytes(), (to, bytes)) }) };
            results = to;
        }
        if results == to {
            return;
        }
        // SAFETY: they are in a buffer, or in an image that is apart from the output.
        let results = unsafe { slice::from_raw_parts(results, count * bytes) };
        if !is_partial {
            // SAFETY: these pixels of the output are this thread's alone.
            return unsafe { to.copy_from_nonoverlapping(results.as_ptr(), results.len()) };
        }
        let selected = workspace.selected.first::<u8>(count);
        match &images.inputs[2] {
            Some(mask) => _ = spread(token, bytes_of(mask), 1, output.channels, selected),
            None => selected.fill(1),
        }
        if images.keeps_alpha() {
            selected.iter_mut().skip(3).step_by(4).for_each(|flag| *flag = 0);
        }
        // SAFETY: these pixels of the output are this thread's alone.
        dispatch!(token, simd => unsafe { store_selected(simd, results, to, bytes, selected) });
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
        (1, 3) => dispatch!(token, _simd => repeat::<u8, 3>(from, to)),
        (1, 4) => dispatch!(token, _simd => repeat::<u8, 4>(from, to)),
        (4, 4) => dispatch!(token, _simd => repeat::<u32, 4>(from, to)),
        (1, 2) => repeat::<u8, 2>(from, to),
        _ => {
            for (pixel, element) in to.chunks_exact_mut(bytes * copies).zip(from.chunks_exact(bytes)) {
                pixel.chunks_exact_mut(bytes).for_each(|channel| channel.copy_from_slice(element));
            }
        }
    }
    to.as_ptr()
}

/// Stores the elements whose flags are nonzero, and touches no other.
///
/// # Safety
/// Those must be writable at `to`, which is aligned for them.
#[inline(always)]
unsafe fn store_selected<S: Simd>(_: S, from: &[u8], to: *mut u8, bytes: usize, flags: &[u8]) {
    /// The compiler makes masked stores of this, where there are any.
    #[inline(always)]
    unsafe fn each<T: Pod>(from: &[u8], to: *mut u8, flags: &[u8]) {
        for (i, (&value, &flag)) in cast_slice::<_, T>(from).iter().zip(flags).enumerate() {
            if flag != 0 {
                // SAFETY: this element is selected.
                unsafe { to.cast::<T>().add(i).write(value) };
            }
        }
    }
    // SAFETY: each stores only the selected elements.
    unsafe {
        match (S::u8s::LEN, bytes) {
            (64, 1) => each::<u8>(from, to, flags),
            (64, 2) => each::<u16>(from, to, flags),
            (64, 4) => each::<u32>(from, to, flags),
            (64, 8) => each::<u64>(from, to, flags),
            _ => store_some(from, to, bytes, bytes, Some(flags)),
        }
    }
}
