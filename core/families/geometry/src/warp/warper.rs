//! Runs a warp on either device. Each output pixel is interpolated at its own place in the source.

use oxpp_base::{Element, ElementType, Location, Result, Size, Stream, Table, Temporaries, f16, type_table};
use oxpp_loops::sample::PairSet;

use super::gpu::{INNER_LIMIT, Kernels};
use super::params::{Positions, WARP_RUN, WARP_SINGLE, WarpBorder, WarpParams};
use super::settings::WarpSettings;
use super::{cpu, sampler};
use crate::catalog;

/// The loop for one format of pixel.
pub struct Warper {
    kernels: Kernels,
    cpu: cpu::RunFunction,
}

/// The loops for one type of scalar.
pub struct Warpers {
    /// For one to four channels.
    pub by_channels: [Option<Warper>; 4],
    /// The type of its maps.
    pub map: ElementType,
}

macro_rules! warper {
    ($type:ty, $channels:literal) => {
        warper!($type, $channels, Some(catalog::Warp::<$type, $channels, WARP_RUN>::KERNEL))
    };
    ($type:ty, $channels:literal, $runs:expr) => {
        Some(Warper {
            kernels: Kernels { single: catalog::Warp::<$type, $channels, WARP_SINGLE>::KERNEL, runs: $runs },
            cpu: sampler::sample::<$type, $channels>,
        })
    };
}

macro_rules! warpers {
    ($type:ty, $two_channels:expr) => {
        Warpers {
            by_channels: [warper!($type, 1), $two_channels, warper!($type, 3), warper!($type, 4)],
            map: <$type as Remap>::Map::TYPE,
        }
    };
}

type_table! {
    /// The element types of the warps. They sum in `f32`, except for `i32` and `f64`. Those and `f16` lack two channels.
    trait Warp: Remap;
    pub static WARPERS: Table<ElementType, Warpers> {
        [u8] => warpers!(T, warper!(T, 2));
        [u16, i16] => warpers!(T, warper!(T, 2, None));
        [f16, i32] => warpers!(T, None);
        [f32] => warpers!(T, warper!(T, 2));
        [f64] => warpers!(T, None);
    }
}

/// Gives the element type of [`remap`](crate::remap)'s maps.
pub trait Remap {
    /// `f64` for images of `f64`, and otherwise `f32`.
    type Map: Element;
}

macro_rules! maps {
    ($($type:ty: $map:ty),*) => {$(
        impl Remap for $type {
            type Map = $map;
        }
    )*};
}

maps!(u8: f32, u16: f32, i16: f32, f16: f32, i32: f32, f32: f32, f64: f64);

impl Warper {
    /// # Safety
    /// The sources must be whole, readable images of this loop's type, and `positions` must sample only near them or
    /// within the border's reach. The destinations' parts must be writable.
    /// Maps must be where the images are, and readable over the destination's size. For listed
    /// positions, the pairs must be a list of `WarpEntry`.
    pub unsafe fn run(
        &self,
        pairs: PairSet,
        positions: Positions,
        border: WarpBorder,
        settings: &WarpSettings,
        stream: Stream,
    ) -> Result<()> {
        if pairs.is_empty() {
            return Ok(());
        }
        let mut temporaries = Temporaries::new(stream);
        // SAFETY: the sources are readable.
        let pairs = unsafe { pairs.detached(&mut temporaries) }?;
        let Size { width, height } = pairs.src.size;
        let last = [width as f32 - 3.0, height as f32 - 1.0].map(|side| side.min(INNER_LIMIT as f32).next_down());
        let params = WarpParams {
            pairs: pairs.for_kernel(),
            filter: settings.interpolation,
            linear_at_edges: settings.linear_at_edges,
            positions,
            border,
            inner_low: positions.floor.map(|floor| floor.max(1.0)),
            inner_high: [0, 1].map(|axis| positions.high[axis].min(last[axis])),
            ..WarpParams::default()
        };
        if pairs.location == Location::Host {
            // SAFETY: the planes are the parameters' pairs, with detached sources, and the loop is for their format.
            return oxpp_base::cpu::try_run(stream, &mut || unsafe {
                pairs.planes(&mut temporaries).map(|planes| cpu::run(self.cpu, &params, &planes))
            });
        }
        // SAFETY: the kernels are for the pairs' format, and the caller vouches for the pairs and the positions.
        unsafe { self.kernels.launch(&pairs, params, stream) }
    }
}
