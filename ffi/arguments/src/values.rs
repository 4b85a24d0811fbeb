//! Numbers, sizes and enums.

use std::ffi::c_int;
use std::num::NonZeroI32;

use oxpp_core::ops::{Colours, Comparison, Composite, Rounding, Side};
use oxpp_core::{Error, Memory, Size, Stream};

use super::{Named, host_array};
use crate::enums::*;
use crate::guard::{Failure, Outcome};
use crate::types::{NppStreamContext, NppiSize};

impl<T> Named<T> {
    pub fn blame(&self, error: Error) -> Failure {
        Failure::blaming(self.name, error)
    }

    pub fn refuse_if(&self, wrong: bool, status: NppStatus, cause: &str) -> Outcome {
        if wrong { Err(Failure::new(status, self.name, cause.into())) } else { Ok(()) }
    }
}

impl Named<c_int> {
    /// Fails with `status` if it is negative.
    pub fn count(self, status: NppStatus) -> Outcome<usize> {
        self.value.try_into().map_err(|_| Failure::new(status, self.name, format!("{} is negative", self.value)))
    }

    /// Looks up an enum's value, and fails with `status` if it is not among the choices.
    pub fn one_of<T: Copy>(self, choices: &[(c_int, T)], status: NppStatus) -> Outcome<T> {
        let found = choices.iter().find(|choice| choice.0 == self.value).map(|choice| choice.1);
        found.ok_or_else(|| Failure::new(status, self.name, format!("{} is not one of its values", self.value)))
    }
}

/// # Safety
/// `hStream` must be a live stream, if the call turns out to be for the GPU.
pub unsafe fn stream(context: NppStreamContext) -> Stream {
    // SAFETY: the caller's promise.
    unsafe { Stream::from_raw(context.hStream) }
}

/// Refuses a pointer through which the host cannot write a `T`.
pub fn check_host_output<T>(place: Named<*mut T>) -> Outcome {
    let error = match place.value {
        pointer if pointer.is_null() => Error::NullPointer,
        pointer if !pointer.is_aligned() => Error::Misaligned { alignment: align_of::<T>() },
        pointer if !oxpp_core::is_host_readable(pointer.cast()) => Error::NotHostMemory,
        _ => return Ok(()),
    };
    Err(place.blame(error))
}

/// A place in host memory for a result.
///
/// # Safety
/// `place` must be null, the GPU's, or writable and used by nothing else.
pub unsafe fn out<'a, T>(place: Named<*mut T>) -> Outcome<&'a mut T> {
    // SAFETY: the caller's promise, and the host can reach the memory.
    check_host_output(place).map(|()| unsafe { &mut *place.value })
}

pub fn memory(kind: Named<OxppMemory>) -> Outcome<Memory> {
    let kinds = [
        (OXPP_MEMORY_AUTO, None),
        (OXPP_MEMORY_HOST, Some(Memory::Host)),
        (OXPP_MEMORY_HOST_TIGHT, Some(Memory::HostTight)),
        (OXPP_MEMORY_PINNED, Some(Memory::Pinned)),
        (OXPP_MEMORY_DEVICE, Some(Memory::Device)),
    ];
    Ok(kind.one_of(&kinds, NPP_NOT_SUPPORTED_MODE_ERROR)?.unwrap_or_else(Memory::preferred))
}

pub fn extent(Named { name, value }: Named<NppiSize>) -> Outcome<Size> {
    let side = |value| Named { name, value }.count(NPP_SIZE_ERROR);
    Ok(Size::new(side(value.width)?, side(value.height)?))
}

pub fn rounding(mode: Named<NppRoundMode>) -> Outcome<Rounding> {
    let choices = [
        (NPP_RND_NEAR, Rounding::NearestEven),
        (NPP_RND_FINANCIAL, Rounding::NearestAway),
        (NPP_RND_ZERO, Rounding::TowardZero),
    ];
    mode.one_of(&choices, NPP_ROUND_MODE_NOT_SUPPORTED_ERROR)
}

pub fn divisor(divisor: Named<c_int>) -> Outcome<NonZeroI32> {
    NonZeroI32::new(divisor.value).ok_or_else(|| Failure::new(NPP_DIVISOR_ERROR, divisor.name, "it is zero".into()))
}

pub fn side(operation: Named<NppCmpOp>) -> Outcome<Side> {
    operation.one_of(&[(NPP_CMP_LESS, Side::Below), (NPP_CMP_GREATER, Side::Above)], NPP_NOT_SUPPORTED_MODE_ERROR)
}

pub fn comparison(operation: Named<NppCmpOp>) -> Outcome<Comparison> {
    let choices = [
        (NPP_CMP_LESS, Comparison::Less),
        (NPP_CMP_LESS_EQ, Comparison::LessOrEqual),
        (NPP_CMP_EQ, Comparison::Equal),
        (NPP_CMP_GREATER_EQ, Comparison::GreaterOrEqual),
        (NPP_CMP_GREATER, Comparison::Greater),
    ];
    operation.one_of(&choices, NPP_NOT_SUPPORTED_MODE_ERROR)
}

pub fn compositing(operator: Named<NppiAlphaOp>) -> Outcome<(Composite, Colours)> {
    use {Colours::*, Composite::*};
    let choices = [
        (NPPI_OP_ALPHA_OVER, (Over, Straight)),
        (NPPI_OP_ALPHA_IN, (In, Straight)),
        (NPPI_OP_ALPHA_OUT, (Out, Straight)),
        (NPPI_OP_ALPHA_ATOP, (Atop, Straight)),
        (NPPI_OP_ALPHA_XOR, (Xor, Straight)),
        (NPPI_OP_ALPHA_PLUS, (Plus, Straight)),
        (NPPI_OP_ALPHA_OVER_PREMUL, (Over, Premultiplied)),
        (NPPI_OP_ALPHA_IN_PREMUL, (In, Premultiplied)),
        (NPPI_OP_ALPHA_OUT_PREMUL, (Out, Premultiplied)),
        (NPPI_OP_ALPHA_ATOP_PREMUL, (Atop, Premultiplied)),
        (NPPI_OP_ALPHA_XOR_PREMUL, (Xor, Premultiplied)),
        (NPPI_OP_ALPHA_PLUS_PREMUL, (Plus, Premultiplied)),
        (NPPI_OP_ALPHA_PREMUL, (First, Straight)),
    ];
    operator.one_of(&choices, NPP_NOT_SUPPORTED_MODE_ERROR)
}

/// # Safety
/// `order` must be null or point at `N` ints.
pub unsafe fn channel_order<const N: usize>(order: Named<*const c_int>) -> Outcome<[usize; N]> {
    // SAFETY: the caller's promise.
    let entries: [c_int; N] = unsafe { host_array(order) }?;
    entries.iter().try_for_each(|&value| Named { name: order.name, value }.count(NPP_BAD_ARGUMENT_ERROR).map(drop))?;
    Ok(entries.map(|entry| entry as usize))
}

/// Like NPP, it drops the whole part.
pub fn fraction(shift: Named<f32>) -> Outcome<f32> {
    Some(shift.value.fract())
        .filter(|fraction| *fraction >= 0.0)
        .ok_or_else(|| Failure::blaming(shift.name, Error::Fraction))
}

/// Blames `argument` if the operation refuses a value. Other failures are of the call as a whole.
pub fn checking(argument: &'static str, result: oxpp_core::Result<()>) -> Outcome {
    result.map_err(|error| match error {
        Error::Channel(_) | Error::EmptyRange | Error::Empty | Error::TooLarge => Failure::blaming(argument, error),
        _ => error.into(),
    })
}
