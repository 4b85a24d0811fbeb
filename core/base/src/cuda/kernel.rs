//! oxpp's CUDA kernels, compiled ahead of time and embedded as fatbins.
//!
//! `catalog/` lists every kernel. The build instantiates each in C++ and gives it a Rust type of
//! the same spelling in [`catalog`], so asking for a kernel that does not exist fails to compile.

mod complex;
pub mod params;
mod shared;

pub use complex::Complex;

/// Kernels that load together.
#[derive(Debug)]
pub struct Module {
    /// Its place among the [`catalog::MODULE_COUNT`] modules.
    pub index: usize,
    /// The fatbin. Empty in a build without nvcc.
    pub image: &'static [u8],
}

/// One entry point.
#[derive(Debug)]
pub struct Kernel {
    /// Its place in [`catalog::KERNELS`].
    pub index: usize,
    /// The module that holds it.
    pub module: &'static Module,
    /// Its symbol.
    pub name: &'static std::ffi::CStr,
}

/// An instance of the map loop, which takes [`params::MapParams`].
#[derive(Debug)]
pub struct MapKernel {
    /// The entry point.
    pub kernel: &'static Kernel,
    /// Each input's unit.
    pub inputs: &'static [Unit],
    /// Each output plane's unit.
    pub outputs: &'static [Unit],
    /// Units of a row that one warp takes.
    pub warp_units: u32,
    /// How the fused loop knows it, if it is one of the catalog's `step` rows.
    pub step: Option<AsStep>,
}

/// A map operation as a [`params::FusedStep`].
#[derive(Clone, Copy, Debug)]
pub struct AsStep {
    /// Its number.
    pub code: u32,
    /// Whether its operand may be an image, and so is fetched before the step.
    pub fetches: bool,
}

/// What a map operation takes from or gives to one place of one image: a scalar or a pixel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Unit {
    /// Bytes in one scalar.
    pub scalar_bytes: usize,
    /// Scalars in the unit.
    pub lanes: usize,
    /// Whether the scalars are `f16`.
    pub half: bool,
}

impl Unit {
    /// Bytes in the unit.
    pub const fn bytes(self) -> usize {
        self.scalar_bytes * self.lanes
    }
}

/// Implemented by the catalog's `kernel` rows, which take `Params`.
pub trait Instance<Params> {
    /// The kernel.
    const KERNEL: &'static Kernel;
}

/// Implemented by the catalog's `map` rows.
pub trait MapInstance {
    /// The kernel.
    const KERNEL: &'static MapKernel;
}

/// Implemented by the catalog's `separable` rows, which take [`params::SeparableParams`].
pub trait SeparableInstance {
    /// The kernel.
    const KERNEL: &'static Kernel;
}

/// An instance of the transpose loop, which takes [`params::TransposeParams`].
#[derive(Debug)]
pub struct TransposeKernel {
    /// The entry point.
    pub kernel: &'static Kernel,
    /// Pixels along a tile's side.
    pub side: usize,
}

/// Implemented by the catalog's `transpose` rows.
pub trait TransposeInstance {
    /// The kernel.
    const KERNEL: &'static TransposeKernel;
}

/// Generated from `catalog/`.
#[allow(unused_imports, reason = "not every build names a constant")]
pub mod catalog {
    include!(concat!(env!("OUT_DIR"), "/catalog.rs"));
}

#[cfg(test)]
mod tests {
    use super::catalog::{COMPILED, KERNELS};

    #[test]
    fn modules_are_aligned_fatbins_exactly_when_compiled() {
        for kernel in KERNELS {
            let image = kernel.module.image;
            assert_eq!(image.starts_with(&0xba55_ed50_u32.to_le_bytes()), COMPILED, "{:?}", kernel.name);
            assert!(image.is_empty() || image.as_ptr().addr().is_multiple_of(8), "{:?}", kernel.name);
        }
    }
}
