//! Where a reduction's results go.

use oxpp_base::{AnyViewMut, Element, ElementType, LayoutType, Location, PixelType, Result, common_location};

use super::rows::host_row_mut;

/// One value for each channel, or nothing if they are not wanted.
pub struct ResultRow<'a>(Option<AnyViewMut<'a>>);

impl<'a> ResultRow<'a> {
    /// For results that are not wanted.
    pub const NONE: Self = Self(None);

    /// The first `count` values of `row`, which must be of this type and at this location.
    #[inline(always)]
    pub fn new(row: Option<AnyViewMut<'a>>, element: ElementType, count: usize, location: Location) -> Result<Self> {
        let Some(row) = row else { return Ok(Self::NONE) };
        let row = row.of_type(PixelType::new(element, LayoutType::C1))?;
        let is_just_those = (row.plane().row_bytes, row.plane().height) == (count * element.bytes(), 1);
        let row = if is_just_those { row } else { row.leading(count)? };
        common_location(location, [row.location()]).map(|_| Self(Some(row)))
    }

    #[inline]
    pub fn is_wanted(&self) -> bool {
        self.0.is_some()
    }

    /// For a kernel. It is null if they are not wanted.
    #[inline]
    pub fn address(&self) -> *mut u8 {
        self.0.as_ref().map_or(std::ptr::null_mut(), |row| row.plane().data)
    }

    /// Writes them on the CPU.
    ///
    /// # Panics
    /// Unless they are `T`s in host memory.
    pub fn fill<T: Element>(&mut self, values: impl IntoIterator<Item = T>) {
        self.places().iter_mut().zip(values).for_each(|(place, value)| *place = value);
    }

    /// Writes one of them, or one part of a complex one.
    #[inline(always)]
    pub fn set<T: Element>(&mut self, index: usize, value: T) {
        if self.is_wanted() {
            self.places()[index] = value;
        }
    }

    #[inline(always)]
    fn places<T: Element>(&mut self) -> &mut [T] {
        let Some(row) = &mut self.0 else { return &mut [] };
        assert!(row.pixel().element.part() == T::TYPE, "the operation gave the type");
        // SAFETY: the view borrows the row mutably, and the result borrows the view.
        unsafe { host_row_mut(&row.plane(), 0) }
    }
}
