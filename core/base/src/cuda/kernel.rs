//! What a family's generated catalog is made of: embedded fatbins, and their entry points.

use std::ffi::{CStr, c_void};
use std::marker::PhantomData;
use std::ptr;
use std::sync::Mutex;
use std::sync::atomic::AtomicPtr;

pub use crate::shared::WithSettings;

/// A module's bytes, which are empty in a build without nvcc.
#[repr(align(16))]
pub struct Fatbin<Bytes: ?Sized>(pub Bytes);

/// The driver's name for a kernel, or null until its first use.
pub type Handle = AtomicPtr<c_void>;

/// The driver's names for a module and its kernels. They belong to no context, so one load serves every device and
/// survives a reset.
pub struct Handles<Kernels: ?Sized = [Handle]> {
    pub(super) library: Mutex<usize>,
    pub(super) kernels: Kernels,
}

impl<const N: usize> Handles<[Handle; N]> {
    #[allow(clippy::new_without_default, reason = "it is only for statics")]
    pub const fn new() -> Self {
        Self { library: Mutex::new(0), kernels: [const { AtomicPtr::new(ptr::null_mut()) }; N] }
    }
}

/// Kernels that load together, on first use.
pub struct Module {
    pub(super) fatbin: &'static Fatbin<[u8]>,
    /// Behind a function, because a constant may not lead to what changes.
    pub(super) handles: fn() -> &'static Handles,
}

impl Module {
    pub const fn new(fatbin: &'static Fatbin<[u8]>, handles: fn() -> &'static Handles) -> Self {
        Self { fatbin, handles }
    }
}

/// An entry point, whatever it takes.
pub struct Symbol {
    pub(super) module: &'static Module,
    pub(super) index: usize,
    pub(super) name: &'static CStr,
}

/// An entry point whose one parameter is a `Params`.
pub struct Kernel<Params> {
    pub(super) symbol: Symbol,
    params: PhantomData<fn(Params)>,
}

impl<Params> Kernel<Params> {
    /// # Safety
    /// The module's kernel of that name must take a `Params`, and no other kernel may have its index.
    pub const unsafe fn new(module: &'static Module, index: usize, name: &'static CStr) -> Self {
        Self { symbol: Symbol { module, index, name }, params: PhantomData }
    }
}

/// Declares a family's `catalog` module, which has a type for each row of its `catalog.txt`.
#[macro_export]
macro_rules! kernel_catalog {
    () => {
        #[allow(unused_imports, clippy::all, reason = "one template serves all families")]
        mod catalog {
            include!(concat!(env!("OUT_DIR"), "/catalog.rs"));
        }
    };
}
