//! The CPU's way with a call that is over before the general one has made its plan: one short run of units, all
//! written, from images without gaps and constants that are the same in every channel.

use std::cell::OnceCell;
use std::mem::MaybeUninit;
use std::ptr::copy_nonoverlapping;

use oxpp_base::simd::Token;
use oxpp_base::simd::store::OnLines;
use oxpp_base::{Location, Plane};

use super::input::is_aligned;
use super::rows::{BLOCK, Blocks};
use super::{Constants, INPUTS, InputKind, MapOperation, Rows, Unit};

/// Beyond this many bytes of images, a second thread may repay its start.
const MOST_BYTES: usize = 1 << 20;
const WIDEST_UNIT: usize = 16;

type Block = MaybeUninit<OnLines<[u8; BLOCK * WIDEST_UNIT]>>;

pub(super) struct ShortRun<'a> {
    map: &'a MapOperation,
    sources: [Operand<'a>; INPUTS],
    output: *mut u8,
    units: usize,
}

impl<'a> ShortRun<'a> {
    /// `None` leaves the call, and whatever is wrong with it, to the general way. `input` gives each in turn.
    #[inline(always)]
    pub fn of(map: &'a MapOperation, input: impl Fn(usize) -> Option<Operand<'a>>, output: &Plane) -> Option<Self> {
        let (kernel, bytes) = (map.kernel, output.row_bytes * output.height);
        let is_plain = |unit: Unit| !unit.half && unit.bytes().is_power_of_two() && unit.bytes() <= WIDEST_UNIT;
        let &[unit] = kernel.outputs else { return None };
        if output.location != Location::Host || !(1..=MOST_BYTES).contains(&bytes) || !is_plain(unit) {
            return None;
        }
        let width = output.row_bytes >> unit.bytes().trailing_zeros();
        let is_one_run = |plane: &Plane, unit: Unit| {
            (plane.location, plane.row_bytes, plane.height) == (Location::Host, width * unit.bytes(), output.height)
                && (plane.height == 1 || plane.is_contiguous())
                && is_aligned(plane, unit)
        };
        let (mut sources, units, mut traffic) = ([Operand::Constant(&[0; 4]); INPUTS], width * output.height, bytes);
        for (i, (source, &own)) in sources.iter_mut().zip(kernel.inputs).enumerate() {
            *source = input(i).filter(|_| is_plain(own))?;
            if let Operand::Image(plane) = *source {
                let (start, end) = (plane.data.addr(), plane.data.addr().wrapping_add(units * own.bytes()));
                let is_apart = end <= output.data.addr() || output.data.addr() + bytes <= start;
                let is_in_place = plane.data == output.data && own.bytes() == unit.bytes();
                traffic += units * own.bytes();
                (is_one_run(plane, own) && (is_apart || is_in_place)).then_some(())?;
            }
        }
        (traffic < MOST_BYTES && is_one_run(output, unit)).then_some(Self { map, sources, output: output.data, units })
    }

    /// Each block is a row to the operation, so that one block of a constant serves them all.
    ///
    /// # Safety
    /// The images must be readable, and the output writable.
    pub unsafe fn run(&self) {
        let (mut buffers, mut ending) = ([const { Block::uninit() }; INPUTS], Block::uninit());
        let (mut blocks, shuffle) = (Blocks::new(Token::current(), self.map.kernel), OnceCell::new());
        let (whole, rest, output_bytes) = (self.units / BLOCK, self.units % BLOCK, blocks.output_bytes[0]);
        let sources = &self.sources[..self.map.kernel.inputs.len()];
        // The last block overlaps the one before. It goes first and into a buffer, since the output may be an input.
        let last = self.units.saturating_sub(BLOCK);
        for (i, (source, buffer)) in sources.iter().zip(&mut buffers).enumerate() {
            let (bytes, buffer) = (blocks.input_bytes[i], buffer.as_mut_ptr().cast::<u8>());
            // SAFETY: a buffer holds a block of any unit, and an image has `units` of its own.
            blocks.inputs[i] = unsafe {
                match *source {
                    Operand::Constant(values) => repeat(values, bytes, buffer),
                    Operand::Image(plane) if whole > 0 => plane.data.add(last * bytes),
                    Operand::Image(plane) => {
                        buffer.write_bytes(0, BLOCK * bytes);
                        copy_nonoverlapping(plane.data, buffer, rest * bytes);
                        buffer
                    }
                }
            };
        }
        let ending = ending.as_mut_ptr().cast::<u8>();
        (blocks.count, blocks.outputs[0]) = (1, ending);
        if rest > 0 {
            self.map.on_cpu(Rows { blocks: &blocks, shuffle: &shuffle });
        }
        let mut has_constants = false;
        for (i, source) in sources.iter().enumerate() {
            match *source {
                Operand::Image(plane) => {
                    (blocks.inputs[i], blocks.input_steps[i]) = (plane.data, (BLOCK * blocks.input_bytes[i]) as isize);
                }
                Operand::Constant(_) => has_constants = true,
            }
        }
        (blocks.outputs[0], blocks.output_steps[0]) = (self.output, (BLOCK * output_bytes) as isize);
        (blocks.height, blocks.count) = if has_constants { (whole, 1) } else { (1, whole) };
        self.map.on_cpu(Rows { blocks: &blocks, shuffle: &shuffle });
        let done = whole * BLOCK;
        if rest > 0 {
            // SAFETY: the buffer has the results from unit `last` on, and the output has room for those after `done`.
            unsafe {
                let (from, to) = (ending.add((done - last) * output_bytes), self.output.add(done * output_bytes));
                copy_nonoverlapping(from, to, rest * output_bytes);
            }
        }
    }
}

/// An input that a short run can take.
#[derive(Clone, Copy)]
pub(super) enum Operand<'a> {
    Image(&'a Plane),
    Constant(&'a [u64; 4]),
}

impl<'a> Operand<'a> {
    #[inline(always)]
    pub fn of(input: &'a InputKind, output: &'a Plane) -> Option<Self> {
        match input {
            InputKind::Image(plane) => Some(Self::Image(plane)),
            InputKind::Output => Some(Self::Image(output)),
            InputKind::Constants(Constants { table: None, period: 1, values, .. }) => Some(Self::Constant(values)),
            _ => None,
        }
    }
}

/// Fills a block with the first `bytes` of `values`, which are a power of two up to 16.
///
/// # Safety
/// The block must be writable, and start on a cache line.
#[inline(always)]
unsafe fn repeat(values: &[u64; 4], bytes: usize, block: *mut u8) -> *const u8 {
    let word = match bytes {
        1 => u64::from(values[0] as u8) * 0x0101_0101_0101_0101,
        2 => u64::from(values[0] as u16) * 0x0001_0001_0001_0001,
        4 => u64::from(values[0] as u32) * 0x0000_0001_0000_0001,
        _ => values[0],
    };
    let pair = [word, if bytes == 16 { values[1] } else { word }];
    // Whole vectors, so that the operation's loads need not wait for narrower stores to reach the cache.
    oxpp_base::dispatch!(Token::current(), _simd => {
        for i in 0..bytes {
            // SAFETY: a block of units is this many times 128 bytes.
            unsafe { block.cast::<[[u64; 2]; BLOCK / 16]>().add(i).write([pair; BLOCK / 16]) };
        }
    });
    block
}
