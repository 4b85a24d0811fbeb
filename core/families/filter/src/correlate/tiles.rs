//! Walks an image on the CPU in tiles, one channel at a time.

use std::marker::PhantomData;
use std::slice;

use bytemuck::{Pod, pod_read_unaligned};
use oxpp_base::numeric::Scalar;
use oxpp_base::simd::{Token, dispatch};
use oxpp_base::{Size, cpu};
use oxpp_loops::window::{HostCall, WindowCall};

/// [`Tile::load`] for the source's type.
pub type Load<W> = fn(&Tile<'_>, usize, usize, &mut [W]);

/// One channel of a rectangle of outputs. Coordinates count from its top left, or in the source from that output's
/// first term.
pub struct Tile<'a> {
    call: &'a WindowCall<'a>,
    pub token: Token,
    pub channel: usize,
    pub size: Size,
    pub window: Size,
    left: usize,
    top: usize,
    /// Only the thread that is given a tile stores its outputs.
    thread: PhantomData<*const ()>,
}

/// Calls `worker` on as many threads as the work repays, with their share of the tiles. `cost` is that of one output,
/// in bytes that take as long to move. A worker takes its memory before it stores anything.
pub fn walk(
    call: &HostCall<'_>,
    tile: Size,
    cost: usize,
    worker: &(dyn Fn(&mut dyn Iterator<Item = Tile<'_>>) + Sync),
) {
    let (call, token): (&WindowCall<'_>, _) = (call, Token::current());
    let (Size { width, height }, window) = (call.size, Size::new(call.x.window, call.y.window));
    let (across, written) = (width.div_ceil(tile.width), call.channels - usize::from(call.keep_alpha));
    cpu::share(across * height.div_ceil(tile.height), (width * height * written).saturating_mul(cost), &|tasks| {
        worker(&mut tasks.flat_map(|task| {
            let (left, top) = (task % across * tile.width, task / across * tile.height);
            let size = Size::new(tile.width.min(width - left), tile.height.min(height - top));
            (0..written).map(move |channel| Tile { call, token, channel, size, window, left, top, thread: PhantomData })
        }));
    });
}

impl Tile<'_> {
    /// Fills `out` from the source's row `y`, from column `x` on. What none of the tile's windows covers is zero.
    pub fn load<S: Scalar, W: Scalar>(&self, x: usize, y: usize, out: &mut [W]) {
        let (call, channel) = (self.call, self.channel);
        assert!(size_of::<S>() == call.element_bytes);
        let is_covered = y < self.size.height + self.window.height - 1;
        let covered = if is_covered { (self.size.width + self.window.width - 1).saturating_sub(x) } else { 0 };
        let (out, beyond) = out.split_at_mut(covered.min(out.len()));
        beyond.fill(W::zeroed());
        let constant: W = pod_read_unaligned::<S>(&call.border_bits[channel].to_le_bytes()[..size_of::<S>()]).cast();
        let row = call.border.index(call.y.start + (self.top + y) as i64, call.y.size);
        let Some(row) = row.filter(|_| !out.is_empty()) else { return out.fill(constant) };
        // SAFETY: the border's index is a row of a `HostCall`'s source, whose elements have this size.
        let row = unsafe { slice::from_raw_parts(call.src.row(row).cast::<S>(), call.x.size * call.channels) };
        let first = call.x.start + (self.left + x) as i64;
        let [start, end] = [0, call.x.size as i64].map(|edge| (edge - first).clamp(0, out.len() as i64) as usize);
        for i in (0..start).chain(end..out.len()) {
            let column = call.border.index(first + i as i64, call.x.size);
            out[i] = column.map_or(constant, |column| row[column * call.channels + channel].cast());
        }
        if start < end {
            let pixels = &row[(first + start as i64) as usize * call.channels..][..(end - start) * call.channels];
            gather(self.token, pixels, call.channels, channel, &mut out[start..end]);
        }
    }

    /// Stores the outputs of row `y`, from column `x` on.
    pub fn store<D: Pod>(&self, x: usize, y: usize, results: &[D]) {
        let call = self.call;
        assert!(call.dst.row_bytes == call.size.width * call.channels * size_of::<D>());
        assert!(y < self.size.height && x + results.len() <= self.size.width);
        // SAFETY: a `HostCall`'s output is writable, and these pixels belong to this thread's tile.
        let pixels = unsafe {
            let first = call.dst.row(self.top + y).cast::<D>().add((self.left + x) * call.channels);
            slice::from_raw_parts_mut(first, results.len() * call.channels)
        };
        if call.channels == 1 {
            return pixels.copy_from_slice(results);
        }
        pixels.chunks_exact_mut(call.channels).zip(results).for_each(|(pixel, result)| pixel[self.channel] = *result);
    }
}

fn gather<S: Scalar, W: Scalar>(token: Token, pixels: &[S], channels: usize, channel: usize, out: &mut [W]) {
    if channels == 1 {
        return dispatch!(token, simd => for (out, value) in out.iter_mut().zip(pixels) {
            *out = value.cast();
        });
    }
    out.iter_mut().zip(pixels.chunks_exact(channels)).for_each(|(out, pixel)| *out = pixel[channel].cast());
}
