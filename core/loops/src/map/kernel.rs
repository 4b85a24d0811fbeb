//! What a catalog says of its `map` and `step` rows.

use std::marker::PhantomData;

use oxpp_base::cuda::Kernel;

use super::{FusedParams, MapParams};

/// An instance of the map loop whose operation takes `Settings`.
pub struct MapKernel<Settings> {
    pub(super) shape: MapShape,
    settings: PhantomData<fn(Settings)>,
}

impl<Settings> MapKernel<Settings> {
    /// # Safety
    /// The shape must describe its kernel, and that must read its settings as a `Settings`.
    pub const unsafe fn new(shape: MapShape) -> Self {
        Self { shape, settings: PhantomData }
    }
}

pub struct MapShape {
    pub kernel: &'static Kernel<MapParams>,
    pub inputs: &'static [Unit],
    /// Of each output plane.
    pub outputs: &'static [Unit],
    /// Units of a row that one warp takes.
    pub warp_units: u32,
    /// How the fused loop knows it, if it is a `step` row.
    pub step: Option<AsStep>,
}

/// The fused loop's kernels for elements of up to 1, 2 and 4 bytes. Their threads take 2, 3 and 4 chunks.
pub type FusedKernels = [&'static Kernel<FusedParams>; 3];

#[derive(Clone, Copy)]
pub struct AsStep {
    /// Its number among the steps.
    pub code: u32,
    /// Whether its operand may be an image, and so is fetched before the step.
    pub fetches: bool,
    /// The kernels that have it. Only one family has steps.
    pub fused: &'static FusedKernels,
}

/// What a map operation takes from or gives to one place of one image: a scalar or a pixel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Unit {
    pub scalar_bytes: usize,
    /// Scalars in the unit.
    pub lanes: usize,
    /// Whether the scalars are `f16`.
    pub half: bool,
}

impl Unit {
    #[inline]
    pub const fn bytes(self) -> usize {
        self.scalar_bytes * self.lanes
    }
}
