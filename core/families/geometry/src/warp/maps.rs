//! The maps that hold a matrix's positions.

use std::slice;

use fearless_simd::{Simd, SimdBase, SimdCvtFloat};
use oxpp_base::cuda::{DevicePlane, Launcher};
use oxpp_base::simd::{Token, dispatch};
use oxpp_base::{AnyViewMut, C1, Error, Location, PixelType, Plane, Result, Stream, ViewMut};
use oxpp_base::{common_location, cpu, require, shared_types};
use oxpp_loops::sample::{TileGrid, tile_grid};

use super::params::{MAP_ROWS, WARP_THREADS};
use super::positions::projected;
use super::transform::Transform;
use crate::catalog;

shared_types! {
    /// The parameters of the kernel that fills a warp's maps.
    struct WarpMapsParams {
        /// The x map and the y map.
        maps: [DevicePlane; 2],
        /// Their rows.
        height: i32,
        /// The blocks.
        grid: TileGrid,
        /// From destination to source.
        matrix: [[f32; 3]; 3],
        /// Whether its last row counts.
        divides: bool,
    }
}

/// Fills two `maps` with the x and the y that `backward` takes each of their places to. [`remap`](crate::remap) by them
/// samples just where [`warp`](crate::warp()) does.
///
/// # Errors
/// [`Error::SizeMismatch`] if they differ in size, and [`Error::Setting`] if they share bytes.
///
/// ```
/// # use oxpp_base::*; use oxpp_geometry as ops;
/// let (mut x, mut y, backward) = ([0.0; 3], [0.0; 3], ops::Transform::affine([[2.0, 0.0, 0.5], [1.0, 1.0, 0.0]]));
/// ops::warp_maps(&backward, [ViewMut::from_row(&mut x)?, ViewMut::from_row(&mut y)?], Stream::DEFAULT)?;
/// assert_eq!([x, y], [[0.5, 2.5, 4.5], [0.0, 1.0, 2.0]]);
/// # Ok::<(), Error>(())
/// ```
pub fn warp_maps(backward: &Transform, maps: [ViewMut<'_, f32, C1>; 2], stream: Stream) -> Result<()> {
    warp_maps_any(backward, maps.map(Into::into), stream)
}

/// [`warp_maps`] for types that are known at run time.
pub fn warp_maps_any(backward: &Transform, maps: [AnyViewMut<'_>; 2], stream: Stream) -> Result<()> {
    let [x, y] = maps.each_ref().map(|map| map.as_view().of_type(PixelType::of::<f32, C1>()));
    let (size, other, planes @ [x, y]) = (maps[0].size(), maps[1].size(), [x?.plane(), y?.plane()]);
    if size != other {
        return Err(Error::SizeMismatch(size, other));
    }
    require(!x.shares_bytes_with(&y), "the maps", "apart from each other")?;
    let (matrix, divides) = (backward.in_floats(), !backward.is_affine());
    match common_location(x.location, [y.location])? {
        _ if size.is_empty() => Ok(()),
        // SAFETY: the planes come from writable views of `f32`, of one size and apart.
        Location::Host => cpu::run(stream, || unsafe { on_cpu(matrix, divides, planes) }),
        Location::Device => {
            let (across, down) = (size.width.div_ceil(WARP_THREADS as usize), size.height.div_ceil(MAP_ROWS as usize));
            let ((grid, blocks), height) = (tile_grid(across, down, 1)?, size.height as i32);
            let maps = planes.map(|plane| DevicePlane::new(&plane, size_of::<f32>()));
            let params = WarpMapsParams { maps, height, grid, matrix, divides };
            // SAFETY: the kernel writes only the planes' floats.
            unsafe { Launcher::new(stream, x.data)?.launch(catalog::WarpMaps::KERNEL, blocks, WARP_THREADS, &params) }
        }
    }
}

/// # Safety
/// The planes must be writable `f32` in host memory, of one size and apart.
unsafe fn on_cpu(matrix: [[f32; 3]; 3], divides: bool, planes: [Plane; 2]) {
    #[inline(always)]
    fn fill_row<S: Simd>(simd: S, matrix: [[f32; 3]; 3], divides: bool, y: usize, [xs, ys]: [&mut [f32]; 2]) {
        let (lanes, v) = (S::f32s::LEN, S::f32s::splat(simd, y as f32));
        let mut columns = S::i32s::from_fn(simd, |lane| lane as i32);
        for (xs, ys) in xs.chunks_mut(lanes).zip(ys.chunks_mut(lanes)) {
            let [across, down] = projected::<S>(matrix, divides, S::f32s::float_from(columns), v);
            if xs.len() == lanes {
                across.store_slice(xs);
                down.store_slice(ys);
            } else {
                xs.copy_from_slice(&across.as_slice()[..xs.len()]);
                ys.copy_from_slice(&down.as_slice()[..ys.len()]);
            }
            columns += lanes as i32;
        }
    }
    let (Plane { row_bytes, height, .. }, token) = (planes[0], Token::current());
    let band = cpu::TASK_COST.div_ceil(2 * row_bytes);
    cpu::share(height.div_ceil(band), 2 * row_bytes * height, &|tasks| {
        for y in tasks.flat_map(|task| task * band..height.min((task + 1) * band)) {
            // SAFETY: each row is writable floats, and belongs to this task alone.
            let rows = planes.map(|plane| unsafe { slice::from_raw_parts_mut(plane.row(y).cast(), row_bytes / 4) });
            dispatch!(token, simd => fill_row(simd, matrix, divides, y, rows));
        }
    });
}
