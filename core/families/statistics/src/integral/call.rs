//! One integral image to make.

use oxpp_base::{
    AnyView, AnyViewMut, C1, Error, LayoutType, PixelType, Plane, Result, Size, common_location, shared_types,
};

shared_types! {
    /// What an integral sums.
    enum Summand {
        /// The pixels.
        Pixel,
        /// Their squares.
        Square,
    }
}

/// Bytes, and an output of one channel that is one wider and one taller, for one device. They share no memory.
pub struct IntegralCall<'a> {
    src: AnyView<'a>,
    dst: AnyViewMut<'a>,
    /// What is added to each sum.
    pub start: f64,
    pub summand: Summand,
}

impl<'a> IntegralCall<'a> {
    /// Refuses what [`new`](Self::new) would.
    pub fn check(src: AnyView<'_>, dst: AnyView<'_>) -> Result<()> {
        let size = src.of_type(PixelType::of::<u8, C1>())?.size();
        let grown = dst.of_type(dst.pixel().with_layout(LayoutType::C1))?.size();
        if grown != Size::new(size.width + 1, size.height + 1) {
            return Err(Error::SizeMismatch(size, grown));
        }
        common_location(dst.location(), [src.location()]).map(drop)
    }

    /// # Panics
    /// If the images share bytes.
    pub fn new(src: AnyView<'a>, dst: AnyViewMut<'a>, start: f64, summand: Summand) -> Result<Self> {
        assert!(!dst.plane().shares_bytes_with(&src.plane()));
        Self::check(src, dst.as_view()).map(|()| Self { src, dst, start, summand })
    }

    #[inline]
    pub fn src(&self) -> &AnyView<'a> {
        &self.src
    }

    /// Whoever borrows the call mutably may write it.
    #[inline]
    pub fn dst(&self) -> Plane {
        self.dst.plane()
    }

    pub fn dst_pixel(&self) -> PixelType {
        self.dst.pixel()
    }
}
