//! Results, scratch memory, levels and windows of the statistics functions.

use std::ffi::c_int;

use oxpp_core::ops::statistics::{self, Extreme, Results, Scratch, Similarity};
use oxpp_core::{C1, Element, Error, Layout, Rect, Size, Stream, View};

use super::{Call, Named, check_host_output};
use crate::enums::*;
use crate::guard::{Failure, Outcome};
use crate::types::{NppiPoint, NppiRect};

type Both<T> = (Option<T>, Option<T>);

impl Call {
    /// `count` values that are where the images are.
    ///
    /// # Safety
    /// `data` must be null, or those values must be writable and used by nothing else.
    #[inline(never)]
    pub unsafe fn results<'a, T: Element>(&mut self, data: Named<*mut T>, count: usize) -> Outcome<Results<'a, T>> {
        let step = Named { name: data.name, value: c_int::try_from(count * size_of::<T>()).unwrap_or(c_int::MAX) };
        // SAFETY: the caller's promise.
        unsafe { self.view_mut(data, step, Size::new(count, 1)) }
    }

    /// # Safety
    /// As for [`results`](Self::results), for one value each.
    pub unsafe fn either_result<'a>(
        &mut self,
        first: Named<*mut f64>,
        second: Named<*mut f64>,
    ) -> Outcome<Both<Results<'a, f64>>> {
        // SAFETY: the caller's promise.
        let mut result = |data| unsafe { self.results(data, 1) };
        let has_second = !second.value.is_null();
        let first = (!first.value.is_null() || !has_second).then(|| result(first)).transpose()?;
        Ok((first, has_second.then(|| result(second)).transpose()?))
    }

    /// The least and the greatest. A value is needed if its place is wanted, or if nothing else is.
    ///
    /// # Safety
    /// As for [`results`](Self::results), for one value or point each.
    pub unsafe fn extremes<'a, T: Element>(
        &mut self,
        values: [Named<*mut T>; 2],
        places: [Named<*mut NppiPoint>; 2],
    ) -> Outcome<Both<Extreme<'a, T>>> {
        let wanted = [0, 1].map(|i| !values[i].value.is_null() || !places[i].value.is_null());
        let mut extreme = |i: usize| -> Outcome<_> {
            let part =
                |index| Named { name: places[i].name, value: places[i].value.cast::<c_int>().wrapping_add(index) };
            // SAFETY: the caller's promise, and a point is two ints.
            unsafe {
                let value = self.results(values[i], 1)?;
                if places[i].value.is_null() {
                    return Ok(Extreme { value, place: None });
                }
                Ok(Extreme { value, place: Some([self.results(part(0), 1)?, self.results(part(1), 1)?]) })
            }
        };
        let least = (wanted[0] || !wanted[1]).then(|| extreme(0)).transpose()?;
        Ok((least, wanted[1].then(|| extreme(1)).transpose()?))
    }

    /// # Safety
    /// As for [`Scratch::from_raw_parts`].
    #[inline(never)]
    pub unsafe fn lent_scratch<'a>(&mut self, data: Named<*mut u8>, bytes: usize) -> Outcome<Scratch<'a>> {
        // SAFETY: the caller's promise. The empty row only checks the pointer.
        unsafe {
            self.results(data, 0)?;
            Scratch::from_raw_parts(data.value, bytes).map_err(|error| Failure::blaming(data.name, error))
        }
    }

    /// # Safety
    /// As for [`results`](Self::results), for one count fewer than each channel has levels.
    pub unsafe fn bin_counts<'a, const N: usize>(
        &mut self,
        counts: [*mut i32; N],
        lengths: [c_int; N],
    ) -> Outcome<[Results<'a, i32>; N]> {
        // SAFETY: the caller's promise.
        each_channel(|i| unsafe {
            self.results(Named { name: "pHist", value: counts[i] }, level_count(lengths[i])? - 1)
        })
    }

    /// # Safety
    /// As for [`table`](Self::table), for each channel's levels.
    pub unsafe fn bin_levels<'a, T: Element, const N: usize>(
        &mut self,
        levels: [*const T; N],
        lengths: [c_int; N],
    ) -> Outcome<[View<'a, T, C1>; N]> {
        // SAFETY: the caller's promise.
        each_channel(|i| unsafe { self.table(Named { name: "pLevels", value: levels[i] }, level_count(lengths[i])?) })
    }

    /// # Safety
    /// `levels` must be null, or `count` values there must be writable and used by nothing else.
    pub unsafe fn host_levels<'a>(&self, levels: Named<*mut i32>, count: Named<c_int>) -> Outcome<&'a mut [i32]> {
        check_host_output(levels)?;
        // SAFETY: the caller's promise, and the host can reach the memory.
        Ok(unsafe { std::slice::from_raw_parts_mut(levels.value, level_count(count.value)?) })
    }

    /// Answers a query, which needs no stream.
    ///
    /// # Safety
    /// `answer` must be null or writable.
    #[inline(never)]
    pub unsafe fn report_bytes(&self, answer: Named<*mut usize>, bytes: usize, _: Stream) -> Outcome {
        // SAFETY: the caller's promise, and the host can reach the memory.
        check_host_output(answer).map(|()| unsafe { answer.value.write(bytes) })
    }

    /// Programs that also take the MSE or PSNR use one buffer for all, so the answer covers those too.
    ///
    /// # Safety
    /// As for [`report_bytes`](Self::report_bytes).
    pub unsafe fn report_similarity_bytes<L: Layout>(
        &self,
        answer: Named<*mut usize>,
        method: Similarity,
        size: Size,
        stream: Stream,
    ) -> Outcome {
        // SAFETY: the caller's promise.
        unsafe {
            self.report_bytes(answer, method.scratch_bytes::<L>(size).max(statistics::scratch_bytes(size)), stream)
        }
    }
}

fn each_channel<T, const N: usize>(convert: impl FnMut(usize) -> Outcome<T>) -> Outcome<[T; N]> {
    let converted = (0..N).map(convert).collect::<Outcome<Vec<_>>>()?;
    Ok(converted.try_into().unwrap_or_else(|_| unreachable!("there is one for each channel")))
}

/// The levels must fit a row.
fn level_count(count: c_int) -> Outcome<usize> {
    if (2..1 << 29).contains(&count) {
        return Ok(count as usize);
    }
    Err(Failure::new(NPP_HISTOGRAM_NUMBER_OF_LEVELS_ERROR, "nLevels", format!("{count} is not from 2 to 2^29 - 1")))
}

/// NPP counts channels from 1.
pub fn channel_of_interest(number: Named<c_int>) -> Outcome<usize> {
    number.one_of(&[(1, 0), (2, 1), (3, 2)], NPP_COI_ERROR)
}

pub fn checking_bounds(result: oxpp_core::Result<()>) -> Outcome {
    result.map_err(|error| match error {
        Error::EmptyRange => Failure::new(NPP_RANGE_ERROR, "the bounds", "the lower is above the upper".into()),
        _ => error.into(),
    })
}

pub fn checking_sides(result: oxpp_core::Result<()>) -> Outcome {
    result.map_err(|error| match error {
        Error::OutOfBounds => Failure::new(NPP_SIZE_ERROR, "oSizeROI", "it is too small for five scales".into()),
        _ => error.into(),
    })
}

pub fn deviation_window(Named { name, value }: Named<NppiRect>) -> Outcome<Rect> {
    let part = |value| Named { name, value }.count(NPP_SIZE_ERROR);
    let window = Rect::new(part(value.x)?, part(value.y)?, part(value.width)?, part(value.height)?);
    if window.size.is_empty() { Err(Failure::blaming(name, Error::Empty)) } else { Ok(window) }
}

/// The part of an integral image that windows at each pixel of `size` read.
pub fn integral_extent(size: Size, window: Rect) -> Size {
    Size::new(size.width + window.origin.x + window.size.width, size.height + window.origin.y + window.size.height)
}
