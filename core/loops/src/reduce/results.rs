//! Where a reduction's results go.

use oxpp_base::{AnyViewMut, C1, Element, ElementType, LayoutType, Location, PixelType, Result, common_location};

/// One value for each channel, or nothing if they are not wanted.
pub struct ResultRow<'a>(Option<AnyViewMut<'a>>);

impl<'a> ResultRow<'a> {
    /// For results that are not wanted.
    pub const NONE: Self = Self(None);

    /// The first `count` values of `row`, which must be of this type and at this location.
    pub fn new(row: Option<AnyViewMut<'a>>, element: ElementType, count: usize, location: Location) -> Result<Self> {
        let Some(row) = row else { return Ok(Self::NONE) };
        let row = row.of_type(PixelType::new(element, LayoutType::C1))?.leading(count)?;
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
        let Some(row) = &mut self.0 else { return };
        let mut row = row.reborrow().typed::<T, C1>().expect("the operation gave the type");
        let places = row.row_mut(0).expect("the call is on the CPU");
        places.iter_mut().zip(values).for_each(|(place, value)| *place = value);
    }
}
