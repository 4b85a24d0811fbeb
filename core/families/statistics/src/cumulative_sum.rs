//! Running sums of a signal. Twin of `cumulative_sum.cuh`.

use fearless_simd::{Simd, SimdBase, u32x16};
use oxpp_base::cuda::Launcher;
use oxpp_base::simd::store::{CACHE_LINE, Store, prefetch_ahead, store_lines};
use oxpp_base::simd::{Token, dispatch};
use oxpp_base::{
    AnySource, AnyViewMut, C1, Error, Location, PixelType, Plane, Result, Scratch, Size, Source, Stream, Temporaries,
    ViewMut, common_location, cpu, settings, shared_constants, shared_types,
};
use oxpp_loops::reduce::{collect_shared, take_scratch};

use crate::catalog;

settings! {
    /// The choices of a running sum.
    struct CumulativeSumSettings {
        /// Whether each sum leaves out the element at its own place, so that the first is 0.
        is_exclusive: bool = false,
    }
}

shared_constants! {
    /// Threads in a block.
    SCAN_THREADS = 256;
    /// Elements that a block scans.
    SCAN_TILE = 8192;
}

shared_types! {
    /// A running sum.
    struct ScanParams {
        /// The elements.
        src: *mut u8,
        /// The sums.
        dst: *mut u8,
        /// A `u64`, and one more for each tile. One tile alone needs none.
        states: *mut u8,
        /// Elements.
        length: u64,
        /// Tiles.
        tiles: u32,
        /// Whether a sum leaves out its own element.
        is_exclusive: bool,
    }
}

/// The [`Scratch`] memory of a [`cumulative_sum`] of this many elements.
pub fn cumulative_sum_scratch_bytes(length: usize) -> usize {
    size_of::<u64>() * (length.div_ceil(SCAN_TILE as usize) + 1) + Scratch::ALIGNMENT
}

/// Writes to each place of the one row `dst` the sum of `src` up to there. Like an [`integral`](crate::integral()) it is
/// modulo 2^32, so the difference of two sums is exact if it fits.
///
/// # Errors
/// [`SizeMismatch`](Error::SizeMismatch) unless both are one row of the same length, and
/// [`TooFewValues`](Error::TooFewValues) if the scratch memory is too short.
///
/// ```
/// # use oxpp_base::*; use oxpp_statistics as statistics;
/// let mut signal = [1, 2, 4];
/// let dst = ViewMut::from_row(&mut signal)?;
/// statistics::cumulative_sum(InPlace, dst, Default::default(), Scratch::NONE, Stream::DEFAULT)?;
/// assert_eq!(signal, [1, 3, 7]);
/// # Ok::<(), Error>(())
/// ```
pub fn cumulative_sum(
    src: impl Source<i32, C1>,
    dst: ViewMut<'_, i32, C1>,
    settings: CumulativeSumSettings,
    scratch: Scratch<'_>,
    stream: Stream,
) -> Result<()> {
    cumulative_sum_any(src.to_any(), dst.into(), settings, scratch, stream)
}

/// [`cumulative_sum`] for types that are known at run time.
pub fn cumulative_sum_any(
    src: AnySource<'_>,
    dst: AnyViewMut<'_>,
    CumulativeSumSettings { is_exclusive }: CumulativeSumSettings,
    mut scratch: Scratch<'_>,
    stream: Stream,
) -> Result<()> {
    let dst = dst.of_type(PixelType::of::<i32, C1>())?;
    let src = if let AnySource::Image(src) = src { src.of_type(dst.pixel())? } else { dst.as_view() };
    let (size, length) = (src.size(), src.size().width);
    if let Some(other) = [dst.size(), Size::new(length, size.height.min(1))].into_iter().find(|other| *other != size) {
        return Err(Error::SizeMismatch(size, other));
    }
    let location = common_location(dst.location(), [src.location()].into_iter().chain(scratch.location()))?;
    if size.is_empty() {
        return Ok(());
    }
    let (mut from, to, mut temporaries) = (src.plane(), dst.plane(), Temporaries::new(stream));
    if from.data != to.data {
        // SAFETY: a view's rows are readable.
        unsafe { temporaries.detach(&mut from, [&to]) }?;
    }
    if location == Location::Host {
        // SAFETY: the rows are as long as each other, and are the same or apart.
        return cpu::run(stream, || unsafe { on_cpu(from, to, is_exclusive) });
    }
    let (launcher, tiles) = (Launcher::new(stream, to.data)?, length.div_ceil(SCAN_TILE as usize));
    let (src, dst, length) = (from.data, to.data, length as u64);
    let mut params = ScanParams { src, dst, length, tiles: tiles as u32, is_exclusive, ..Default::default() };
    // SAFETY: each block reads its tile before it writes it, and the states are the scratch memory that was taken.
    unsafe {
        if tiles > 1 {
            params.states = take_scratch(&mut scratch, size_of::<u64>() * (tiles + 1), &to, &mut temporaries)?;
            let blocks = (tiles + 1).div_ceil(SCAN_THREADS as usize);
            launcher.launch(catalog::ClearScan::KERNEL, blocks, SCAN_THREADS, &params)?;
        }
        launcher.launch(catalog::Scan::KERNEL, tiles, SCAN_THREADS, &params)
    }
}

/// One thread makes one pass. Several first sum their parts, to learn where each starts.
///
/// # Safety
/// The planes must be rows of `i32`s of one length in host memory, which are the same or apart, and `to` writable.
unsafe fn on_cpu(from: Plane, to: Plane, is_exclusive: bool) {
    /// Fewer threads do not repay reading the source twice.
    const FEWEST_THREADS: usize = 3;
    const PART: usize = cpu::TASK_COST;
    let (length, token) = (to.row_bytes / 4, Token::current());
    let store = if from.data == to.data { Store::Plain } else { Store::dense(2 * to.row_bytes) };
    let at = |plane: &Plane, first: usize| plane.data.cast::<u32>().wrapping_add(first);
    let scan_part = |first: usize, count: usize, start: u32| {
        let (from, to, streams) = (at(&from, first), at(&to, first), store == Store::Streaming);
        // SAFETY: the part is within the rows, and no other task has it.
        dispatch!(token, simd => unsafe { scan(simd, from, to, count, start, is_exclusive, streams) });
        store.finish();
    };
    let (parts, count_of) = (length.div_ceil(PART), |part: usize| PART.min(length - part * PART));
    if cpu::threads_at_once(to.row_bytes).min(parts) < FEWEST_THREADS {
        return scan_part(0, length, 0);
    }
    let mut starts = collect_shared(parts, to.row_bytes, |part| {
        // SAFETY: the part is within the source, and nothing is written yet.
        let elements = unsafe { std::slice::from_raw_parts(at(&from, part * PART), count_of(part)) };
        dispatch!(token, simd => elements.iter().fold(0_u32, |sum, element| sum.wrapping_add(*element)))
    });
    starts.iter_mut().fold(0_u32, |before, sum| before.wrapping_add(std::mem::replace(sum, before)));
    cpu::share(parts, 2 * to.row_bytes, &|mine| {
        mine.for_each(|part| scan_part(part * PART, count_of(part), starts[part]))
    });
}

/// # Safety
/// `count` elements must be readable at `from` and writable at `to`, which are the same or apart.
#[inline(always)]
unsafe fn scan<S: Simd>(
    simd: S,
    from: *const u32,
    to: *mut u32,
    count: usize,
    start: u32,
    is_exclusive: bool,
    streams: bool,
) {
    const LANES: usize = CACHE_LINE / 4;
    let singly = |places: std::ops::Range<usize>, start: u32| {
        // SAFETY: the places are within the count.
        places.fold(start, |before, i| unsafe {
            let through = before.wrapping_add(*from.add(i));
            *to.add(i) = if is_exclusive { before } else { through };
            through
        })
    };
    let head = (to.addr().wrapping_neg() % CACHE_LINE / 4).min(count);
    let end = head + (count - head) / LANES * LANES;
    let (mut before, left_out) = (u32x16::splat(simd, singly(0..head, start)), u32::from(is_exclusive).wrapping_neg());
    for first in (head..end).step_by(LANES) {
        // SAFETY: the line is within the count, and starts on a line of the destination.
        unsafe {
            prefetch_ahead(from.add(first).cast(), CACHE_LINE);
            let elements = u32x16::load_array(simd, *from.add(first).cast());
            let sums = elements + elements.shift_elements_right::<1>(0);
            let sums = sums + sums.shift_elements_right::<2>(0);
            let sums = sums + sums.shift_elements_right::<4>(0);
            let sums = sums + sums.shift_elements_right::<8>(0);
            let line = (before + sums - (elements & left_out)).to_array();
            store_lines(simd, line.as_ptr().cast(), to.add(first).cast(), CACHE_LINE, streams);
            before += sums[LANES - 1];
        }
    }
    singly(end..count, before[0]);
}

#[cfg(test)]
mod tests {
    use crate::testing::*;

    on_each_device!(running_sums);

    fn running_sums(memory: Memory) {
        for (length, is_exclusive) in [1, 15, 1000, 8193, 1_000_003].into_iter().flat_map(|n| [(n, false), (n, true)]) {
            let (size, settings) = (Size::new(length, 1), CumulativeSumSettings { is_exclusive });
            let elements: Vec<_> = (0..=length).map(|i| random(5, i) as i32).collect();
            let sums = elements[1..].iter().scan(0_i32, |sum, &element| {
                let before = std::mem::replace(sum, sum.wrapping_add(element));
                Some(if is_exclusive { before } else { *sum })
            });
            let (want, part) = (sums.collect::<Vec<_>>(), Rect::new(1, 0, length, 1));
            for_each_setting(memory, || {
                let mut src = upload::<i32, C1>(&elements, Size::new(length + 1, 1), memory);
                let mut dst = upload::<i32, C1>(&vec![7; length], size, memory);
                with_scratch(cumulative_sum_scratch_bytes(length), memory, |scratch| {
                    cumulative_sum(src.view().roi(part)?, dst.view_mut(), settings, scratch, STREAM)
                });
                cumulative_sum(InPlace, src.view_mut().roi(part).unwrap(), settings, Scratch::NONE, STREAM).unwrap();
                assert!(dst.view().to_vec(STREAM).unwrap() == want, "{length}");
                assert!(src.view().to_vec(STREAM).unwrap() == [&elements[..1], &want].concat(), "{length} in place");
            });
        }
    }

    #[test]
    fn several_rows_are_refused() {
        let mut rows = [0; 4];
        let dst = ViewMut::from_slice(&mut rows, Size::new(2, 2)).unwrap();
        let refusal = cumulative_sum(InPlace, dst, Default::default(), Scratch::NONE, STREAM);
        assert_eq!(refusal, Err(Error::SizeMismatch(Size::new(2, 2), Size::new(2, 1))));
    }
}
