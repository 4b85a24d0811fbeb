//! One value for each channel, of an element type that is known only at run time.

use bytemuck::{Pod, bytes_of, cast_slice, cast_slice_mut};
use half::{bf16, f16};

use crate::numeric::Scalar;
use crate::{Element, ElementType, Error, Result};

/// One to four elements of any type.
#[derive(Clone, Copy, Debug)]
pub struct AnyValues {
    element: ElementType,
    count: usize,
    words: [u64; 8],
}

impl AnyValues {
    /// Each channel's value.
    ///
    /// # Panics
    /// Unless there are one to four.
    pub fn new<T: Element>(values: &[T]) -> Self {
        Self::from_bytes(T::TYPE, cast_slice(values))
    }

    /// The same from their bytes.
    #[inline]
    pub fn from_bytes(element: ElementType, bytes: &[u8]) -> Self {
        let (count, mut words) = (bytes.len() / element.bytes(), [0; 8]);
        assert!((1..=4).contains(&count), "a pixel has one to four channels");
        cast_slice_mut(&mut words)[..bytes.len()].copy_from_slice(bytes);
        Self { element, count, words }
    }

    /// The elements nearest to `numbers`, of which a complex element takes two.
    ///
    /// # Panics
    /// Unless that gives one to four.
    pub fn nearest(element: ElementType, numbers: &[f64]) -> Self {
        let (part, mut bytes) = (element.part().bytes(), [0; 64]);
        for (place, &number) in bytes.chunks_exact_mut(part).zip(numbers) {
            place.copy_from_slice(&bytes_of(&nearest(element.part(), number).0)[..part]);
        }
        Self::from_bytes(element, &bytes[..part * numbers.len()])
    }

    /// The same, but an integer must be exact, and a float must not overflow.
    ///
    /// # Errors
    /// [`Error::Unrepresentable`] otherwise, and [`Error::UnsupportedType`] for one number where the element is complex.
    pub fn exactly(element: ElementType, numbers: &[f64]) -> Result<Self> {
        if numbers.len() == 1 && element.part() != element {
            return Err(Error::unsupported(&element));
        }
        let is_lost = |&&number: &&f64| match nearest(element.part(), number).1 {
            kept if element.is_integer() => kept != number,
            kept => kept.is_finite() != number.is_finite(),
        };
        match numbers.iter().find(is_lost) {
            Some(number) => Err(Error::Unrepresentable { number: format!("{number:?}"), element }),
            None => Ok(Self::nearest(element, numbers)),
        }
    }

    /// Their type.
    #[inline]
    pub fn element(&self) -> ElementType {
        self.element
    }

    /// How many there are.
    #[inline]
    pub fn count(&self) -> usize {
        self.count
    }

    /// Their bytes, one after another, and then zeros. Of complex numbers of 16 bytes it has the first two.
    #[inline]
    pub fn words(&self) -> [u64; 4] {
        std::array::from_fn(|i| self.words[i])
    }

    /// Themselves, if there are `count` of this type.
    ///
    /// # Errors
    /// [`Error::Setting`] otherwise.
    #[inline]
    pub fn of_type(self, element: ElementType, count: usize) -> Result<Self> {
        let fits = (self.element, self.count) == (element, count);
        crate::require(fits, "the values", "one for each written channel, of the operation's type").map(|()| self)
    }
}

/// The bits of the real element nearest to `number`, and its value.
fn nearest(element: ElementType, number: f64) -> (u64, f64) {
    fn word(value: impl Pod) -> u64 {
        let mut bytes = [0; 8];
        bytes[..size_of_val(&value)].copy_from_slice(bytes_of(&value));
        u64::from_le_bytes(bytes)
    }
    fn of<T: Scalar>(number: f64) -> (u64, f64) {
        (word(T::from_f64(number)), T::from_f64(number).cast())
    }
    match element {
        ElementType::U8 => of::<u8>(number),
        ElementType::I8 => of::<i8>(number),
        ElementType::U16 => of::<u16>(number),
        ElementType::I16 | ElementType::ComplexI16 => of::<i16>(number),
        ElementType::U32 => of::<u32>(number),
        ElementType::I32 | ElementType::ComplexI32 => of::<i32>(number),
        ElementType::I64 | ElementType::ComplexI64 => {
            (word(number.round_ties_even() as i64), number.round_ties_even() as i64 as f64)
        }
        ElementType::F16 => of::<f16>(number),
        ElementType::Bf16 => (word(bf16::from_f64(number)), bf16::from_f64(number).into()),
        ElementType::F32 | ElementType::ComplexF32 => of::<f32>(number),
        ElementType::F64 | ElementType::ComplexF64 => of::<f64>(number),
    }
}
