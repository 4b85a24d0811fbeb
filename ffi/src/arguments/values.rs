//! Numbers, sizes and enums.

use std::ffi::c_int;
use std::num::NonZeroI32;

use oxpp_core::ops::Rounding;
use oxpp_core::{Size, Stream};

use super::Named;
use crate::enums::*;
use crate::guard::{Failure, Outcome};
use crate::types::{NppStreamContext, NppiSize};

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

pub fn size(Named { name, value }: Named<NppiSize>) -> Outcome<Size> {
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
