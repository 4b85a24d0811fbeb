//! An operation's types, listed once: as a trait for the compiler, and as a table for run time.

use std::fmt::Debug;

use crate::{Error, Result};

/// What serves each of an operation's types. [`type_table!`](crate::type_table) makes one.
pub struct Table<Key: 'static, Row: 'static>(pub &'static [(Key, Row)]);

impl<Key: PartialEq + Debug, Row> Table<Key, Row> {
    /// The row of these types, or [`Error::UnsupportedType`].
    #[inline]
    pub fn get(&self, key: Key) -> Result<&'static Row> {
        self.0.iter().find(|row| row.0 == key).map(|row| &row.1).ok_or_else(|| Error::unsupported(&key))
    }
}

/// Declares a trait and a [`Table`] from one list. In each row, `T` is each element type in the brackets in turn.
/// The trait's parameters follow in parentheses, and follow the element in the table's key.
///
/// The table is a static, so its functions are compiled in the operation's own crate, and only there.
///
/// ```
/// use oxpp_base::{C1, C3, ElementType, LayoutType, Table, type_table};
///
/// type_table! {
///     /// The formats of some operation.
///     trait Packed<L>;
///     static PIXEL_BYTES: Table<(ElementType, LayoutType), usize> {
///         [u8, f32] (C1) => size_of::<T>();
///         [u8] (C3) => 3;
///     }
/// }
/// assert_eq!(PIXEL_BYTES.get((ElementType::F32, LayoutType::C1)), Ok(&4));
/// assert!(PIXEL_BYTES.get((ElementType::F32, LayoutType::C3)).is_err());
/// ```
#[macro_export]
macro_rules! type_table {
    (
        $(#[$doc:meta])* trait $name:ident $(: $bound:path)?;
        $visibility:vis static $table:ident: $table_type:ty { $($types:tt => $row:expr;)+ }
    ) => {
        $crate::type_table! {
            $(#[$doc])* trait $name<> $(: $bound)?;
            $visibility static $table: $table_type { $($types () => $row;)+ }
        }
    };
    (
        $(#[$doc:meta])* trait $name:ident<$($parameter:ident),*> $(: $bound:path)?;
        $visibility:vis static $table:ident: $table_type:ty { $([$($type:ty),+] $others:tt => $row:expr;)+ }
    ) => {
        $(#[$doc])*
        pub trait $name<$($parameter),*>: $crate::Element $(+ $bound)? {}

        $($($crate::type_table!(@implement $name $type, $others);)+)+

        $visibility static $table: $table_type = $crate::Table(&[$($({
            type T = $type;
            ($crate::type_table!(@key T, $others), $row)
        },)+)+]);
    };
    (@implement $name:ident $type:ty, ($($other:ty),*)) => {
        const _: () = {
            type T = $type;
            impl $name<$($other),*> for T {}
        };
    };
    (@key $type:ty, ($($other:ty),*)) => {
        (<$type as $crate::format::TypeKey>::KEY $(, <$other as $crate::format::TypeKey>::KEY)*)
    };
}
