//! How the loop's functions see elements.

use bytemuck::Pod;
use oxpp_base::{AnyValues, Element, ElementType, Layout};
use oxpp_loops::map::OnCpu;

/// The type in which a CPU function sees a `T`.
pub(crate) type Cpu<T> = <T as OnCpu>::Type;

/// The type as which an operation that only moves a `T` sees it.
pub(crate) type Bits<T> = <T as Element>::Bits;

/// The values' first four bytes, to travel in an operation's settings.
pub(crate) fn bits(values: AnyValues) -> u32 {
    values.words()[0] as u32
}

#[inline(always)]
pub(crate) fn from_bits<T: Pod>(bits: u32) -> T {
    bytemuck::pod_read_unaligned(&bits.to_le_bytes()[..size_of::<T>()])
}

/// The same bits, as another type of the same size.
pub(crate) fn reinterpreted(values: AnyValues, element: ElementType) -> AnyValues {
    AnyValues::from_bytes(element, &bytemuck::cast_slice(&values.words())[..values.count() * element.bytes()])
}

/// One value for each written channel.
pub(crate) fn any_values<T: Element, L: Layout>(values: L::Values<T>) -> AnyValues {
    AnyValues::new(values.as_ref())
}
