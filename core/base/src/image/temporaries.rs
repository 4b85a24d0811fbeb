//! Images that live for one call, such as the copy of a source that the destination shares bytes with.

#![allow(missing_docs, reason = "only oxpp's own crates use these")]

use super::copy::copy_apart;
use super::{Allocation, Memory};
use crate::os::memory;
use crate::{Location, Plane, Result, Stream, cuda};

/// The most that a row is aligned to.
const ROW_ALIGNMENT: usize = 128;

/// It owns them, so must outlive the launches that use them. Until it is asked for one, it costs nothing.
pub struct Temporaries {
    stream: Stream,
    on_host: Vec<Allocation>,
    on_gpu: Vec<cuda::StreamMemory>,
}

impl Temporaries {
    #[inline]
    pub fn new(stream: Stream) -> Self {
        Self { stream, on_host: Vec::new(), on_gpu: Vec::new() }
    }

    /// `bytes` in one piece, in the kind of memory that `beside` is in.
    pub fn bytes(&mut self, bytes: usize, beside: &Plane) -> Result<*mut u8> {
        fn keep<T>(owned: &mut Vec<T>, block: T) -> Result<()> {
            memory::catching(|| {
                memory::push(owned, block);
                Ok(())
            })
        }
        if beside.location == Location::Device {
            let scratch = cuda::StreamMemory::new(bytes, self.stream, beside.data)?;
            let data = scratch.data;
            return keep(&mut self.on_gpu, scratch).map(|()| data);
        }
        let allocation = Allocation::in_one_piece(bytes, Memory::Host)?;
        let data = allocation.plane.data;
        keep(&mut self.on_host, allocation).map(|()| data)
    }

    /// A plane of the same size and direction, with no defined contents.
    pub fn like(&mut self, plane: &Plane) -> Result<Plane> {
        let step = Self::step(plane.row_bytes);
        let rows = Plane { data: self.bytes(step * plane.height, plane)?, step: step as isize, ..*plane };
        Ok(if plane.step < 0 { rows.flipped() } else { rows })
    }

    /// The step of a temporary's rows.
    pub fn step(row_bytes: usize) -> usize {
        let padded = row_bytes.next_multiple_of(row_bytes.next_power_of_two().min(ROW_ALIGNMENT));
        if padded > Plane::LIMIT { row_bytes } else { padded }
    }

    /// # Safety
    /// The plane must be readable.
    pub unsafe fn copy_of(&mut self, plane: &Plane) -> Result<Plane> {
        let copied = self.like(plane)?;
        // SAFETY: the source is readable, and the copy is new memory of its size.
        unsafe { copy_apart(*plane, copied, self.stream) }.map(|()| copied)
    }

    /// Replaces `source` by a copy, if one of `outputs` shares bytes with it.
    ///
    /// # Safety
    /// The source must be readable.
    #[inline]
    pub unsafe fn detach<'a>(
        &mut self,
        source: &mut Plane,
        outputs: impl IntoIterator<Item = &'a Plane>,
    ) -> Result<()> {
        if outputs.into_iter().any(|output| output.shares_bytes_with(source)) {
            // SAFETY: the source is readable.
            *source = unsafe { self.copy_of(source) }?;
        }
        Ok(())
    }
}

/// Has `work` fill the outputs. In place of each that shares bytes with an input it gets a temporary, which is copied
/// there afterwards, so that memory follows the output however large the source is. With `keeps_some`, the temporary
/// starts as a copy.
///
/// # Safety
/// The outputs must be writable.
#[inline]
pub unsafe fn write_apart<const N: usize>(
    outputs: [Option<Plane>; N],
    inputs: &[Option<Plane>],
    keeps_some: bool,
    stream: Stream,
    work: &mut dyn FnMut([Option<Plane>; N]) -> Result<()>,
) -> Result<()> {
    let (mut temporaries, mut apart) = (Temporaries::new(stream), outputs);
    for output in apart.iter_mut().flatten() {
        if inputs.iter().flatten().any(|input| input.shares_bytes_with(output)) {
            // SAFETY: what is writable is readable.
            *output = if keeps_some { unsafe { temporaries.copy_of(output) } } else { temporaries.like(output) }?;
        }
    }
    work(apart)?;
    let mut moved = apart.iter().flatten().zip(outputs.iter().flatten()).filter(|(from, to)| from.data != to.data);
    // SAFETY: each temporary has the size of its output, which is writable.
    moved.try_for_each(|(from, to)| unsafe { copy_apart(*from, *to, stream) })
}

/// Copies between any kinds of memory, by way of a temporary if the planes share bytes.
///
/// # Safety
/// `from` must be readable and `to` writable, with the same row length and height.
pub unsafe fn copy(mut from: Plane, to: Plane, stream: Stream) -> Result<()> {
    let mut temporaries = Temporaries::new(stream);
    if (from.data, from.step) != (to.data, to.step) {
        // SAFETY: the source is readable.
        unsafe { temporaries.detach(&mut from, [&to]) }?;
    }
    // SAFETY: the source is readable and the destination writable, and now they are the same rows or apart.
    unsafe { copy_apart(from, to, stream) }
}
