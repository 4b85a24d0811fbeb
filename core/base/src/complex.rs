use bytemuck::{Pod, Zeroable};

/// A complex element, laid out like `Npp32fc` and its kin.
#[derive(Clone, Copy, Debug, Default, PartialEq, Zeroable)]
#[repr(C)]
pub struct Complex<T> {
    /// The real part.
    pub re: T,
    /// The imaginary part.
    pub im: T,
}

// SAFETY: two fields of one `Pod` type, in C layout, leave no padding.
unsafe impl<T: Pod> Pod for Complex<T> {}
