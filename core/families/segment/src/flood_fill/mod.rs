//! Fills the region that is connected to a seed.

mod cpu;
mod params;
#[cfg(test)]
mod tests;
mod winding;

use oxpp_base::cuda::{Kernel, Launcher};
use oxpp_base::{AnyViewMut, C1, C3, ElementType, Error, Layout, LayoutType, Location, Plane, Point, Rect, Result};
use oxpp_base::{Scratch, Size, Stream, Table, Temporaries, ViewMut, require, settings, type_table};

pub use self::params::*;
use crate::image_list::ListedImage;
use crate::runs::{EDGE_THREADS, RUN_THREADS, RunTiles, bytes_of_parts, product, split_into_parts};
use crate::{Connectivity, catalog};

settings! {
    /// Which pixels a flood fill may enter. Each channel must pass.
    enum FillTest {
        /// Those from the seed's value less `low` to its value plus `high`.
        NearSeed = 2201,
        /// Those from `low` to `high`. If the seed is not among them, nothing is filled.
        InRange = 2202,
    }

    /// The settings of a flood fill. Each array has a value for each channel, which the image's type must hold.
    struct FloodFillSettings {
        /// Where it starts.
        seed: Point = Point::new(0, 0),
        /// Which pixels are connected.
        connectivity: Connectivity = Connectivity::Four,
        /// What `low` and `high` mean.
        test: FillTest = FillTest::NearSeed,
        /// The test's lower bound, which passes.
        low: [u32; 3] = [0; 3],
        /// Its upper bound, which passes.
        high: [u32; 3] = [0; 3],
        /// What the region is filled with.
        value: [u32; 3] = [0; 3],
        /// Whether `boundary_value` goes to those of its pixels that share a side or a corner with one that is not filled.
        has_boundary: bool = false,
        /// What those get.
        boundary_value: [u32; 3] = [0; 3],
    }

    /// What a flood fill has filled.
    struct FilledRegion {
        /// The smallest rectangle that holds it, or all zeros if there is nothing.
        bounds: Rect = Rect::new(0, 0, 0, 0),
        /// Its pixels, with those of its boundary.
        pixels: usize = 0,
        /// Each channel of the seed before the fill, and then zeros.
        seed_value: [u32; 3] = [0; 3],
    }
}

struct Filler {
    find: &'static Kernel<FillParams>,
    paint: &'static Kernel<FillParams>,
    on_cpu: unsafe fn(&Plane, &FillParams, *mut u8) -> FillTotals,
}

macro_rules! filler {
    ($channels:literal) => {
        Filler {
            find: catalog::FindFillRuns::<T, $channels>::KERNEL,
            paint: catalog::PaintFill::<T, $channels>::KERNEL,
            on_cpu: cpu::fill::<T, $channels>,
        }
    };
}

type_table! {
    /// The element types and layouts of [`flood_fill`].
    trait FloodFill<L>;
    static FILLERS: Table<(ElementType, LayoutType), Filler> {
        [u8, u16, u32] (C1) => filler!(1);
        [u8, u16, u32] (C3) => filler!(3);
    }
}

/// The [`Scratch`] memory with which [`flood_fill`] allocates nothing on the GPU. The CPU still allocates a stack, and more
/// for a region that winds very much.
pub fn flood_fill_scratch_bytes(size: Size) -> usize {
    bytes_of_parts(gpu_parts(&RunTiles::new(size, 1))).max(cpu::bytes(size)).saturating_add(Scratch::ALIGNMENT)
}

/// Fills the pixels that pass a test and are connected to the seed through others that do. The test sees the image as
/// it was, so the new value may pass it too. It allocates unless `scratch` has [`flood_fill_scratch_bytes`].
///
/// To give the `region`, the call waits for the stream.
///
/// # Errors
/// [`Error::OutOfBounds`] if the seed is outside the image, [`Error::Unrepresentable`] for a value that its type does
/// not hold, and [`Error::Setting`] if a range's `low` is above its `high`.
/// [`Error::HostWorkInCapture`] if it would have to wait for a stream that is being captured.
///
/// ```
/// # use oxpp_base::*; use oxpp_segment as segment;
/// let mut row = [7_u8, 8, 0, 7];
/// let settings = segment::FloodFillSettings { high: [1; 3], value: [9; 3], ..Default::default() };
/// segment::flood_fill(ViewMut::<_, C1>::from_row(&mut row)?, None, Scratch::NONE, settings, Stream::DEFAULT)?;
/// assert_eq!(row, [9, 9, 0, 7]);
/// # Ok::<(), Error>(())
/// ```
pub fn flood_fill<T: FloodFill<L>, L: Layout>(
    image: ViewMut<'_, T, L>,
    region: Option<&mut FilledRegion>,
    scratch: Scratch<'_>,
    settings: FloodFillSettings,
    stream: Stream,
) -> Result<()> {
    flood_fill_any(image.into(), region, scratch, settings, stream)
}

/// [`flood_fill`] for types that are known at run time.
pub fn flood_fill_any(
    image: AnyViewMut<'_>,
    region: Option<&mut FilledRegion>,
    mut scratch: Scratch<'_>,
    settings: FloodFillSettings,
    stream: Stream,
) -> Result<()> {
    let (pixel, size, plane) = (image.pixel(), image.size(), image.plane());
    let filler = FILLERS.get((pixel.element, pixel.layout))?;
    let FloodFillSettings { seed, connectivity, test, low, high, value, has_boundary, boundary_value } = settings;
    let (channels, highest) = (pixel.layout.channels(), u32::MAX >> (32 - 8 * pixel.element.bytes()));
    let numbers = [low, high, value, boundary_value];
    if let Some(number) = numbers.iter().flat_map(|values| &values[..channels]).find(|&&number| number > highest) {
        return Err(Error::Unrepresentable { number: number.to_string(), element: pixel.element });
    }
    let is_relative = test == FillTest::NearSeed;
    require(is_relative || (0..channels).all(|c| low[c] <= high[c]), "the range's lower bound", "at most its upper")?;
    if seed.x >= size.width || seed.y >= size.height {
        return Err(Error::OutOfBounds);
    }
    let params = FillParams {
        image: ListedImage::of(&plane, size),
        seed_x: seed.x as i32,
        seed_y: seed.y as i32,
        low,
        high,
        value,
        boundary_value,
        is_relative,
        has_boundary,
        diagonal: connectivity == Connectivity::Eight,
        is_reported: region.is_some(),
        ..Default::default()
    };
    let (mut temporaries, mut totals) = (Temporaries::new(stream), FillTotals::default());
    if plane.location == Location::Host {
        let memory = scratch.take_or_allocate(cpu::bytes(size), &plane, &mut temporaries)?;
        // SAFETY: the image comes from a mutable view and holds the seed, and the memory is for its size.
        oxpp_base::cpu::run(stream, || totals = unsafe { (filler.on_cpu)(&plane, &params, memory) })?;
    } else {
        let tiles = RunTiles::new(size, 1);
        let memory = scratch.take_or_allocate(bytes_of_parts(gpu_parts(&tiles)), &plane, &mut temporaries)?;
        // SAFETY: the same holds here.
        totals = unsafe { filler.launch(params, &tiles, memory, stream) }?;
    }
    if let Some(region) = region {
        let FillTotals { pixels, left, top, right, bottom, seed } = totals;
        let [left, top, right, bottom] = [left, top, right, bottom].map(|number| number as usize);
        let bounds = if pixels == 0 { Rect::DEFAULT } else { Rect::new(left, top, right - left + 1, bottom - top + 1) };
        *region = FilledRegion { bounds, pixels: pixels as usize, seed_value: seed };
    }
    Ok(())
}

/// Those of the tiles, and then the members and the totals.
fn gpu_parts(tiles: &RunTiles) -> [usize; 5] {
    let [words, codes, parents] = tiles.parts();
    [words, codes, parents, product([tiles.words(), size_of::<u32>()]), size_of::<FillTotals>()]
}

impl Filler {
    /// The totals are zeros unless they are reported.
    ///
    /// # Safety
    /// The image must be writable, have the size of `tiles` and hold the seed. `memory` must be aligned and hold their
    /// [`gpu_parts`].
    unsafe fn launch(
        &self,
        params: FillParams,
        tiles: &RunTiles,
        memory: *mut u8,
        stream: Stream,
    ) -> Result<FillTotals> {
        let [words, codes, parents, members, totals] = split_into_parts(memory, gpu_parts(tiles));
        let params = FillParams { memory: tiles.memory([words, codes, parents])?, members, totals, ..params };
        let (launcher, mut result) = (Launcher::new(stream, params.image.data)?, FillTotals::default());
        if params.is_reported {
            launcher.check_can_wait()?;
        }
        for (kernel, threads) in
            [(self.find, RUN_THREADS), (catalog::JoinFillTiles::KERNEL, EDGE_THREADS), (self.paint, RUN_THREADS)]
        {
            // SAFETY: each kernel takes a block for each tile, and stays within the image and the memory.
            unsafe { launcher.launch(kernel, tiles.tiles(), threads, &params) }?;
        }
        if params.is_reported {
            let row_bytes = size_of::<FillTotals>();
            let plane = |data, location| Plane { data, step: row_bytes as isize, row_bytes, height: 1, location };
            // SAFETY: both hold a `FillTotals`, of which any bits are one, and the copy waits.
            unsafe {
                oxpp_base::copy(
                    plane(totals, Location::Device),
                    plane((&raw mut result).cast(), Location::Host),
                    stream,
                )
            }?;
        }
        Ok(result)
    }
}
