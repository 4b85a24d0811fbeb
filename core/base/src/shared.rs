//! Declares constants and types once, for Rust, CUDA and C.
//!
//! The build reads these macros' items from the source. Those of a top-level module `m` of the crate in folder `c`
//! are in the CUDA header `<declared/c/m.cuh>`, and `m` must export them. Settings are in `oxpp.h` too.

use std::mem::MaybeUninit;

/// A type that the three languages lay out alike.
pub trait Shared: Copy {
    /// Zeros, and each enum's first variant.
    const ZERO: Self;

    /// The field that holds no value of its type, in bytes that C wrote. It is empty if the type has no fields.
    ///
    /// # Safety
    /// `bytes` must be aligned and readable, and initialised except for padding.
    unsafe fn invalid_field(bytes: *const Self) -> Option<&'static str> {
        let _ = bytes;
        None
    }
}

macro_rules! numbers {
    ($($type:ty),*) => {$(
        impl Shared for $type {
            const ZERO: Self = 0 as $type;
        }
    )*};
}

numbers!(u8, i8, u16, i16, u32, i32, u64, i64, usize, f32, f64);

impl Shared for *mut u8 {
    const ZERO: Self = std::ptr::null_mut();
}

impl Shared for () {
    const ZERO: Self = ();
}

impl Shared for bool {
    const ZERO: Self = false;

    unsafe fn invalid_field(bytes: *const Self) -> Option<&'static str> {
        // SAFETY: the byte is readable and initialised, and any bits are a `u8`.
        (unsafe { *bytes.cast::<u8>() } > 1).then_some("")
    }
}

impl<T: Shared, const N: usize> Shared for [T; N] {
    const ZERO: Self = [T::ZERO; N];

    unsafe fn invalid_field(bytes: *const Self) -> Option<&'static str> {
        // SAFETY: each element lies within the array, which is readable.
        (0..N).find_map(|i| unsafe { T::invalid_field(bytes.cast::<T>().add(i)) })
    }
}

/// A kernel's parameter: its loop's, and then its operation's settings. In CUDA it derives from the loop's.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct WithSettings<Params, Settings> {
    /// The loop's.
    pub params: Params,
    /// The operation's.
    pub settings: Settings,
}

/// A few settings of any type, for a loop that is compiled once.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct SettingsBytes(MaybeUninit<[u64; 4]>);

impl Shared for SettingsBytes {
    const ZERO: Self = Self(MaybeUninit::zeroed());
}

impl SettingsBytes {
    /// Settings that are too large do not compile.
    #[inline]
    pub fn new<S: Shared>(settings: S) -> Self {
        const { assert!(size_of::<S>() <= size_of::<Self>() && align_of::<S>() <= align_of::<Self>()) };
        let mut bytes = Self::ZERO;
        // SAFETY: the assertion shows that an `S` fits there, and is aligned.
        unsafe { bytes.0.as_mut_ptr().cast::<S>().write(settings) };
        bytes
    }

    /// # Safety
    /// They must have been made from an `S`.
    #[inline]
    pub unsafe fn get<S: Shared>(&self) -> S {
        // SAFETY: `new` wrote an `S` at this place.
        unsafe { self.0.as_ptr().cast::<S>().read() }
    }
}

/// Declares `u32` constants that CUDA has too.
#[macro_export]
macro_rules! shared_constants {
    ($($(#[$meta:meta])* $name:ident = $value:expr;)*) => {
        $($(#[$meta])* pub const $name: u32 = $value;)*
    };
}

/// Declares structs and enums that CUDA has too. Their default is [`Shared::ZERO`].
#[macro_export]
macro_rules! shared_types {
    ($($(#[$meta:meta])* $keyword:ident $name:ident $body:tt)*) => {$(
        $crate::shared_type!($(#[$meta])* $keyword $name $body);

        impl Default for $name {
            fn default() -> Self {
                $crate::shared::Shared::ZERO
            }
        }
    )*};
}

/// Declares structs and enums that users give, in Rust and in C, and that CUDA has too. Each field is followed by its
/// default. An enum's default is its first variant.
///
/// The name in C is `Oxpp` and the type's, and for a variant that in capitals, unless `#[doc(alias)]` gives one.
#[macro_export]
macro_rules! settings {
    ($($(#[$meta:meta])* $keyword:ident $name:ident $body:tt)*) => {
        $($crate::settings!(@item $(#[$meta])* $keyword $name $body);)*
    };
    (@item $(#[$meta:meta])* enum $name:ident $body:tt) => {
        $crate::shared_types!($(#[$meta])* enum $name $body);
    };
    (@item $(#[$meta:meta])* struct $name:ident { $($(#[$doc:meta])* $field:ident: $type:ty = $default:expr,)* }) => {
        $crate::shared_type!($(#[$meta])* #[derive(PartialEq)] struct $name {
            $($(#[$doc])* #[doc = ""] #[doc = concat!("Default: `", stringify!($default), "`")] $field: $type,)*
        });

        impl $name {
            /// Each field's default.
            pub const DEFAULT: Self = Self { $($field: $default,)* };
        }

        impl Default for $name {
            fn default() -> Self {
                Self::DEFAULT
            }
        }
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! shared_type {
    ($(#[$meta:meta])* struct $name:ident { $($(#[$doc:meta])* $field:ident: $type:ty,)* }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug)]
        #[repr(C)]
        pub struct $name {
            $($(#[$doc])* pub $field: $type,)*
        }

        impl $crate::shared::Shared for $name {
            const ZERO: Self = Self { $($field: $crate::shared::Shared::ZERO,)* };

            unsafe fn invalid_field(bytes: *const Self) -> Option<&'static str> {
                // SAFETY: each field lies within the struct, which is readable.
                $(if unsafe { $crate::shared::Shared::invalid_field(&raw const (*bytes).$field) }.is_some() {
                    return Some(stringify!($field));
                })*
                None
            }
        }
    };
    ($(#[$meta:meta])* enum $name:ident { $($(#[$doc:meta])* $variant:ident $(= $value:expr)?,)* }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[repr(u32)]
        pub enum $name {
            $($(#[$doc])* $variant $(= $value)?,)*
        }

        impl $crate::shared::Shared for $name {
            const ZERO: Self = [$(Self::$variant),*][0];

            unsafe fn invalid_field(bytes: *const Self) -> Option<&'static str> {
                // SAFETY: the enum is a readable `u32`, of which any bits are one.
                (![$(Self::$variant as u32),*].contains(&unsafe { *bytes.cast::<u32>() })).then_some("")
            }
        }
    };
}

#[cfg(test)]
mod tests {
    use super::{SettingsBytes, Shared};

    settings! {
        /// An enum with a gap in its values.
        enum Parity {
            /// One.
            Odd = 1,
            /// Four.
            Even = 4,
        }

        /// A struct with padding.
        struct Sample {
            /// A byte.
            is_set: bool = true,
            /// Two words.
            parities: [Parity; 2] = [Parity::Odd, Parity::Even],
        }
    }

    #[test]
    fn bytes_that_are_no_value_name_their_field() {
        // SAFETY: three words are the struct's size and alignment, and are all initialised.
        let invalid = |words: [u32; 3]| unsafe { Sample::invalid_field(words.as_ptr().cast()) };
        assert_eq!(invalid([u32::from_ne_bytes([1, 9, 9, 9]), 4, 1]), None);
        assert_eq!(invalid([u32::from_ne_bytes([2, 0, 0, 0]), 4, 1]), Some("is_set"));
        assert_eq!(invalid([0, 4, 2]), Some("parities"));
    }

    #[test]
    fn settings_come_back_from_their_bytes() {
        // SAFETY: the bytes were made from a `Sample`.
        assert_eq!(unsafe { SettingsBytes::new(Sample::DEFAULT).get::<Sample>() }, Sample::DEFAULT);
    }
}
