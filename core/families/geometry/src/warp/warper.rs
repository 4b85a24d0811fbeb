//! Runs a warp on either device. Each output pixel is interpolated at its own place in the source.

use oxpp_base::cuda::{Kernel, Launcher, SECTOR_BYTES};
use oxpp_base::{Element, ElementType, Location, Result, Size, Stream, Table, Temporaries, f16, type_table};
use oxpp_loops::sample::{Interpolation, Members, PairSet, channel_slot, tile_grid};

use super::params::{PositionKind, Positions, WARP_RUN, WARP_THREADS, WarpParams};
use super::settings::WarpSettings;
use super::{cpu, sampler};
use crate::catalog;

/// Below this, the GPU floors a position by adding to it.
const INNER_LIMIT: usize = (1 << 22) - 1;

/// The loop for one type of scalar. Its tables have an entry for 1, 3 and 4 channels.
pub struct Warper {
    pub kernels: [&'static Kernel<WarpParams>; 3],
    /// Faster ones for nearest and linear sampling at `f32` positions.
    pub linear_kernels: [&'static Kernel<WarpParams>; 3],
    pub cpu: [cpu::RunFunction; 3],
    /// The type of its maps.
    pub map: ElementType,
}

macro_rules! warper {
    (@kernels $name:ident $type:ty) => {
        [catalog::$name::<$type, 1>::KERNEL, catalog::$name::<$type, 3>::KERNEL, catalog::$name::<$type, 4>::KERNEL]
    };
    ($type:ty) => {
        Warper {
            kernels: warper!(@kernels Warp $type),
            linear_kernels: warper!(@kernels WarpLinear $type),
            cpu: [sampler::sample::<$type, 1>, sampler::sample::<$type, 3>, sampler::sample::<$type, 4>],
            map: <$type as Remap>::Map::TYPE,
        }
    };
}

type_table! {
    /// The element types of the warps. They sum in `f32`, except for `i32` and `f64`.
    trait Warp: Remap;
    pub static WARPERS: Table<ElementType, Warper> {
        [u8, u16, i16, f16, i32, f32, f64] => warper!(T);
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
    /// The sources must be whole, readable images of this loop's type, and `positions` must sample only near them. The
    /// destinations' parts must be writable.
    /// Maps must be where the images are, and readable over the destination's size. For listed
    /// positions, the pairs must be a list of `WarpEntry`.
    pub unsafe fn run(
        &self,
        pairs: PairSet,
        positions: Positions,
        settings: &WarpSettings,
        stream: Stream,
    ) -> Result<()> {
        if pairs.is_empty() {
            return Ok(());
        }
        let mut temporaries = Temporaries::new(stream);
        // SAFETY: the sources are readable.
        let pairs = unsafe { pairs.detached(&mut temporaries) }?;
        let (Size { width, height }, slot) = (pairs.src.size, channel_slot(pairs.format.channels as u32));
        let last = [width as f32 - 3.0, height as f32 - 1.0].map(|side| side.min(INNER_LIMIT as f32).next_down());
        let params = WarpParams {
            pairs: pairs.for_kernel(),
            filter: settings.interpolation,
            linear_at_edges: settings.linear_at_edges,
            positions,
            inner_low: positions.floor.map(|floor| floor.max(1.0)),
            inner_high: [0, 1].map(|axis| positions.high[axis].min(last[axis])),
            ..WarpParams::default()
        };
        if pairs.location == Location::Host {
            // SAFETY: the planes are the parameters' pairs, with detached sources, and the loop is for their format.
            return oxpp_base::cpu::try_run(stream, &mut || unsafe {
                pairs.planes(&mut temporaries).map(|planes| cpu::run(self.cpu[slot], &params, &planes))
            });
        }
        let has_matrix = matches!(positions.kind, PositionKind::Affine | PositionKind::Perspective);
        let common = matches!(params.filter, Interpolation::Nearest | Interpolation::Linear)
            && (has_matrix || positions.kind == PositionKind::Maps)
            && !positions.has_edges
            && matches!(pairs.members, Members::Direct(_));
        let kernel = if common { self.linear_kernels[slot] } else { self.kernels[slot] };
        let (skew, Size { width, height }) = (pairs.skew(SECTOR_BYTES), pairs.dst.size);
        // A warp of threads that is narrower reads fewer rows of a turned source.
        let turned = has_matrix && positions.matrix[1][0].abs() > 1.0 / 16.0;
        let width_shift = if turned { 4 } else { 5 };
        let (across, row_stride) = ((skew + width).div_ceil(1 << width_shift), WARP_THREADS >> width_shift);
        let launcher = Launcher::new(stream, pairs.first_output())?;
        let tiles = |pixels: u32| tile_grid(across, height.div_ceil((pixels * row_stride) as usize), pairs.count);
        let pixels = if launcher.is_busy_with(kernel, tiles(2 * WARP_RUN)?.1)? { 2 * WARP_RUN } else { WARP_RUN };
        let (grid, blocks) = tiles(pixels)?;
        let [row_stride, pixels, skew] = [row_stride as i32, pixels as i32, skew as i32];
        let params = WarpParams { grid, width_shift, row_stride, pixels, skew, ..params };
        // SAFETY: the kernel is for the pairs' format, and stays within the pairs' parts and the maps.
        unsafe { launcher.launch(kernel, blocks, WARP_THREADS, &params) }
    }
}
