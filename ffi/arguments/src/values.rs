//! Numbers, sizes, enums, settings and arrays in host memory.

use std::ffi::{c_int, c_void};
use std::sync::atomic::{AtomicPtr, Ordering};
use std::{ptr, slice};

use oxpp_base::shared::Shared;
use oxpp_base::{AnyValues, Element, ElementType, Error, Memory, Rounding, Size, Stream};

use crate::enums::*;
use crate::failure::{Failure, Outcome};
use crate::types::{NppStreamContext, NppiSize};

/// The stream of the functions without `_Ctx`.
pub static CURRENT_STREAM: AtomicPtr<c_void> = AtomicPtr::new(ptr::null_mut());

/// What those functions pass on. Only its stream is read.
#[inline(never)]
pub fn current_context() -> NppStreamContext {
    // SAFETY: its fields are integers and a pointer.
    NppStreamContext { hStream: CURRENT_STREAM.load(Ordering::Acquire), ..unsafe { std::mem::zeroed() } }
}

/// A C argument with its parameter's name.
#[derive(Clone, Copy)]
pub struct Named<T> {
    pub name: &'static str,
    pub value: T,
}

#[macro_export]
macro_rules! named {
    ($parameter:ident) => {
        $crate::Named { name: stringify!($parameter), value: $parameter }
    };
}

impl<T> Named<*const T> {
    pub fn cast<U>(self) -> Named<*const U> {
        Named { name: self.name, value: self.value.cast() }
    }
}

impl<T> Named<*mut T> {
    pub fn cast<U>(self) -> Named<*mut U> {
        Named { name: self.name, value: self.value.cast() }
    }

    pub fn cast_const(self) -> Named<*const T> {
        Named { name: self.name, value: self.value.cast_const() }
    }
}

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
    // SAFETY: only a call for the GPU uses the stream, and then it is live.
    unsafe { Stream::from_raw(context.hStream) }
}

/// Refuses a pointer through which the host cannot write a `T`.
pub fn check_host_output<T>(place: Named<*mut T>) -> Outcome {
    let error = match place.value {
        pointer if pointer.is_null() => Error::NullPointer,
        pointer if !pointer.is_aligned() => Error::Misaligned { alignment: align_of::<T>() },
        pointer if !oxpp_base::is_host_readable(pointer.cast()) => Error::NotHostMemory,
        _ => return Ok(()),
    };
    Err(place.blame(error))
}

/// A place in host memory for a result.
///
/// # Safety
/// `place` must be null, the GPU's, or writable and used by nothing else.
pub unsafe fn out<'a, T>(place: Named<*mut T>) -> Outcome<&'a mut T> {
    // SAFETY: nothing else uses the place, and the check shows that the host can write it.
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

/// Blames `argument` if the operation refuses a value. Other failures are of the call as a whole.
pub fn checking(argument: &'static str, result: oxpp_base::Result<()>) -> Outcome {
    result.map_err(|error| match error {
        Error::Channel(_) | Error::EmptyRange | Error::Empty | Error::TooLarge => Failure::blaming(argument, error),
        _ => error.into(),
    })
}

/// NPP takes an array parameter in host memory, whichever device runs the call.
fn check_host_input(data: Named<*const u8>) -> Outcome {
    match data.value {
        pointer if pointer.is_null() => Err(data.blame(Error::NullPointer)),
        pointer if !oxpp_base::is_host_readable(pointer) => Err(data.blame(Error::NotHostMemory)),
        _ => Ok(()),
    }
}

/// # Safety
/// `data` must be null, the GPU's, or point at `N` values.
pub unsafe fn host_array<T: Copy, const N: usize>(data: Named<*const T>) -> Outcome<[T; N]> {
    // SAFETY: there are `N` values, and the check shows that the host can read them.
    check_host_input(data.cast()).map(|()| unsafe { data.value.cast::<[T; N]>().read_unaligned() })
}

/// The same, each with the array's name.
///
/// # Safety
/// As for [`host_array`].
pub unsafe fn each_named<P: Copy, const N: usize>(array: Named<*const P>) -> Outcome<[Named<P>; N]> {
    // SAFETY: it is null, the GPU's, or `N` values.
    Ok(unsafe { host_array::<P, N>(array) }?.map(|value| Named { name: array.name, value }))
}

/// `make` of each index, until one fails.
pub fn try_each<V, const N: usize>(mut make: impl FnMut(usize) -> Outcome<V>) -> Outcome<[V; N]> {
    let mut made = [const { None }; N];
    for (index, place) in made.iter_mut().enumerate() {
        *place = Some(make(index)?);
    }
    Ok(made.map(|place| place.expect("the loop filled each")))
}

/// An element that C passes by value.
#[inline(never)]
pub fn one_value<T: Element>(value: T) -> AnyValues {
    AnyValues::new(&[value])
}

/// # Safety
/// `data` must be null, the GPU's, or point at `count` elements, which are one to four.
pub unsafe fn host_values(data: Named<*const c_void>, element: ElementType, count: usize) -> Outcome<AnyValues> {
    check_host_input(data.cast())?;
    // SAFETY: there are `count` elements, and the check shows that the host can read them.
    Ok(AnyValues::from_bytes(element, unsafe { slice::from_raw_parts(data.value.cast(), count * element.bytes()) }))
}

/// The same from doubles, of which a complex element takes two. An integer must be exact, and a float not overflow.
///
/// # Safety
/// `data` must be null, the GPU's, or point at the doubles of `count` elements, which are one to four.
pub unsafe fn exact_values(data: Named<*const f64>, element: ElementType, count: usize) -> Outcome<AnyValues> {
    let (mut numbers, count) = ([0.0; 8], count * element.bytes() / element.part().bytes());
    check_host_input(data.cast())?;
    // SAFETY: there are `count` doubles, which fit, and the check shows that the host can read them.
    unsafe {
        ptr::copy_nonoverlapping(data.value.cast::<u8>(), numbers.as_mut_ptr().cast(), size_of_val(&numbers[..count]))
    };
    AnyValues::exactly(element, &numbers[..count]).map_err(|error| data.blame(error))
}

/// A struct or enum that C has filled in.
///
/// # Safety
/// `data` must be null, the GPU's, or point at the C form of an `S`.
pub unsafe fn checked<S: Shared>(data: Named<*const S>) -> Outcome<S> {
    check_host_input(data.cast())?;
    if !data.value.is_aligned() {
        return Err(data.blame(Error::Misaligned { alignment: align_of::<S>() }));
    }
    // SAFETY: the host can read it, and it is read as an `S` only once each field is known to be one.
    match unsafe { S::invalid_field(data.value) } {
        // SAFETY: each field holds a value of its type.
        None => Ok(unsafe { *data.value }),
        Some(field) => {
            let cause = format!("{} is not one of its type's values", if field.is_empty() { "it" } else { field });
            Err(Failure::new(NPP_NOT_SUPPORTED_MODE_ERROR, data.name, cause))
        }
    }
}

/// An operation's settings. Null gives the defaults.
///
/// # Safety
/// As for [`checked`].
pub unsafe fn settings<S: Shared + Default>(data: Named<*const S>) -> Outcome<S> {
    // SAFETY: it is the GPU's, or the C form of an `S`.
    if data.value.is_null() { Ok(S::default()) } else { unsafe { checked(data) } }
}

/// An enum of `settings!` that C passes by value.
pub fn variant<E: Shared>(given: Named<c_int>) -> Outcome<E> {
    const { assert!(size_of::<E>() == size_of::<c_int>()) };
    // SAFETY: an `E` has the size of the integer that is there.
    unsafe { checked(Named { name: given.name, value: (&raw const given.value).cast() }) }
}
