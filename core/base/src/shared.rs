//! Macros that declare an item for Rust, and spell it for C++.

/// A type that both languages have.
pub trait Shared: Copy {
    /// All bits zero.
    const ZERO: Self;

    /// The C++ declaration of a field of this type.
    fn declare(field: &str) -> String;
}

macro_rules! shared_scalars {
    ($($rust:ty = $zero:expr, $cpp:literal;)*) => {$(
        impl Shared for $rust {
            const ZERO: Self = $zero;

            fn declare(field: &str) -> String {
                format!("{} {field}", $cpp)
            }
        }
    )*};
}

shared_scalars! {
    u8 = 0, "unsigned char";
    u32 = 0, "unsigned";
    i32 = 0, "int";
    i64 = 0, "long long";
    u64 = 0, "unsigned long long";
    f32 = 0.0, "float";
    f64 = 0.0, "double";
    *mut u8 = std::ptr::null_mut(), "unsigned char*";
}

impl<T: Shared, const N: usize> Shared for [T; N] {
    const ZERO: Self = [T::ZERO; N];

    fn declare(field: &str) -> String {
        T::declare(&format!("{field}[{N}]"))
    }
}

macro_rules! shared_constants {
    ($($(#[$doc:meta])* $name:ident = $value:expr;)*) => {
        $($(#[$doc])* pub const $name: u32 = $value;)*

        #[doc(hidden)]
        pub fn cpp_constants() -> String {
            let constants: &[(&str, u32)] = &[$((stringify!($name), $name)),*];
            constants.iter().map(|(name, value)| format!("constexpr int {name} = {value};\n")).collect()
        }
    };
}

macro_rules! shared_structs {
    ($($(#[$doc:meta])* struct $name:ident { $($(#[$field_doc:meta])* $field:ident: $type:ty,)* })*) => {
        $(
            $(#[$doc])*
            #[repr(C)]
            #[derive(Clone, Copy, Debug)]
            pub struct $name {
                $($(#[$field_doc])* pub $field: $type,)*
            }

            impl $crate::shared::Shared for $name {
                const ZERO: Self = Self { $($field: $crate::shared::Shared::ZERO,)* };

                fn declare(field: &str) -> String {
                    format!("{} {field}", stringify!($name))
                }
            }

            impl Default for $name {
                fn default() -> Self {
                    $crate::shared::Shared::ZERO
                }
            }
        )*

        #[doc(hidden)]
        pub fn cpp_structs() -> String {
            let structs: &[String] = &[$({
                let fields = [$(<$type as $crate::shared::Shared>::declare(stringify!($field))),*].join(";\n    ");
                let (name, bytes) = (stringify!($name), size_of::<$name>());
                format!("struct {name} {{\n    {fields};\n}};\nstatic_assert(sizeof({name}) == {bytes});\n")
            }),*];
            structs.concat()
        }
    };
}

pub(crate) use {shared_constants, shared_structs};
