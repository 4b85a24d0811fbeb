use std::marker::PhantomData;

use super::{Allocation, Memory, View, ViewMut};
use crate::{Element, Error, Layout, Location, Plane, Result, Size, cuda};

/// An image that owns its memory. Dropping it waits for the GPU work that may still use it.
#[derive(Debug)]
pub struct Image<T, L> {
    allocation: Allocation,
    pixel: PhantomData<(T, L)>,
}

impl<T: Element, L: Layout> Image<T, L> {
    /// An image of zeros.
    pub fn new(size: Size, memory: Memory) -> Result<Self> {
        let mut allocation = Allocation::new(size, L::CHANNELS * size_of::<T>(), memory)?;
        allocation.fill_with_zeros()?;
        Ok(Self { allocation, pixel: PhantomData })
    }

    /// An image of these elements, in tight rows. The copy is finished on return.
    pub fn from_slice(elements: &[T], size: Size, memory: Memory) -> Result<Self> {
        let mut image = Self::new(size, memory)?;
        image.view_mut().copy_from(View::from_slice(elements, size)?, crate::Stream::DEFAULT).map(|()| image)
    }

    /// Its width and height.
    pub fn size(&self) -> Size {
        self.view().size()
    }

    /// The kind of memory that it is in.
    pub fn memory(&self) -> Memory {
        self.allocation.memory
    }

    /// The whole image, to read.
    pub fn view(&self) -> View<'_, T, L> {
        View::of(self.allocation.plane)
    }

    /// The whole image, to write.
    pub fn view_mut(&mut self) -> ViewMut<'_, T, L> {
        ViewMut::of(self.allocation.plane)
    }

    /// The whole image as ordinary host memory. For pinned memory it first waits for the GPU.
    pub fn host_view(&mut self) -> Result<ViewMut<'_, T, L>> {
        match self.memory() {
            Memory::Device => return Err(Error::NotHostMemory),
            Memory::Pinned => cuda::await_users(self.allocation.plane.data)?,
            Memory::Host | Memory::HostTight => {}
        }
        Ok(ViewMut::of(Plane { location: Location::Host, ..self.allocation.plane }))
    }
}
