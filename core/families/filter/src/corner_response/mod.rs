//! How much each pixel is a corner, by the gradients in a block around it.

mod cpu;
mod params;
#[cfg(test)]
mod tests;

use oxpp_base::cuda::{DevicePlane, Divisor, Kernel, Launcher, WARP};
use oxpp_base::numeric::Scalar;
use oxpp_base::{
    AnyView, AnyViewMut, Border, C1, ElementType, Error, LayoutType, Location, PixelType, Plane, Result, Size, Stream,
    Table, Temporaries, View, ViewMut, common_location, require, settings, type_table, write_apart,
};

pub use self::params::*;
use crate::catalog;

settings! {
    /// What is made of the matrix of the summed products of gradients.
    enum CornerMeasure {
        /// Its smaller eigenvalue, after Shi and Tomasi.
        LeastEigenvalue,
        /// Its determinant, less `k` times the square of its trace.
        Harris,
    }

    /// The operator that gives those gradients.
    enum CornerGradient {
        /// 3x3, with weights of 1, 2 and 1.
        Sobel,
        /// 5x5, with binomial weights.
        Sobel5x5,
        /// 7x7, with binomial weights.
        Sobel7x7,
        /// 3x3, with weights of 3, 10 and 3.
        Scharr,
        /// The difference of the two neighbours.
        Difference,
    }

    /// The settings of a corner response.
    struct CornerResponseSettings {
        /// What is measured.
        measure: CornerMeasure = CornerMeasure::LeastEigenvalue,
        /// The gradients' operator.
        gradient: CornerGradient = CornerGradient::Sobel,
        /// The side of the block whose gradients are summed, from 1 to 65535. An even one reaches further up and left.
        block: u32 = 3,
        /// Multiplies each gradient. It is not NaN.
        scale: f32 = 1.0,
        /// The weight of the trace in Harris's measure. It is not NaN.
        k: f32 = 0.04,
        /// What stands outside the source, and then outside its gradients. It replicates, mirrors or reflects.
        border: Border = Border::Replicate,
    }
}

struct Halves {
    strips: &'static Kernel<CornerParams>,
    load_row: cpu::LoadRow,
}

type_table! {
    /// The element types of [`corner_response`].
    trait CornerResponse: Scalar;
    static RESPONSES: Table<ElementType, Halves> {
        [u8, f32] => Halves { strips: catalog::CornerStrips::<T>::KERNEL, load_row: cpu::load_row::<T> };
    }
}

/// Writes to `dst` a measure of the matrix that sums the products of the gradients of `src` over each pixel's block.
/// On the GPU, a block of 1 or above 7 allocates an image of gradients.
///
/// # Errors
/// [`Setting`](Error::Setting) if one is outside the range that its field gives.
/// [`SizeMismatch`](Error::SizeMismatch) unless the images have one size.
///
/// ```
/// # use oxpp_base::*; use oxpp_filter as ops;
/// let (src, mut dst, size) = ([0_u8, 0, 0, 0, 1, 0, 0, 0, 0], [0.0; 9], Size::new(3, 3));
/// let (from, to) = (View::<u8, C1>::from_slice(&src, size)?, ViewMut::from_slice(&mut dst, size)?);
/// ops::corner_response(from, to, Default::default(), Stream::DEFAULT)?;
/// assert_eq!(dst[4], 12.0);
/// # Ok::<(), Error>(())
/// ```
pub fn corner_response<T: CornerResponse>(
    src: View<'_, T, C1>,
    dst: ViewMut<'_, f32, C1>,
    settings: CornerResponseSettings,
    stream: Stream,
) -> Result<()> {
    corner_response_any(src.into(), dst.into(), settings, stream)
}

/// [`corner_response`] for types that are known at run time.
pub fn corner_response_any(
    src: AnyView<'_>,
    dst: AnyViewMut<'_>,
    settings: CornerResponseSettings,
    stream: Stream,
) -> Result<()> {
    let (halves, terms, size) = (RESPONSES.get(src.pixel().element)?, CornerTerms::new(settings)?, src.size());
    let src = src.of_type(src.pixel().with_layout(LayoutType::C1))?.plane();
    let dst = dst.of_type(PixelType::of::<f32, C1>())?;
    if dst.size() != size {
        return Err(Error::SizeMismatch(size, dst.size()));
    }
    if size.is_empty() {
        return Ok(());
    }
    let (location, dst) = (common_location(dst.location(), [src.location])?, dst.plane());
    // SAFETY: the planes come from views of one size at this location, and what stands for the output is apart.
    unsafe {
        write_apart([Some(dst)], &[Some(src)], false, stream, &mut |[apart]| {
            let dst = apart.unwrap_or(dst);
            match location {
                Location::Host => oxpp_base::cpu::run(stream, || cpu::respond(src, dst, size, halves.load_row, terms)),
                Location::Device => on_gpu(halves.strips, src, dst, size, terms, stream),
            }
        })
    }
}

impl CornerTerms {
    fn new(
        CornerResponseSettings { measure, gradient, block, scale, k, border }: CornerResponseSettings,
    ) -> Result<Self> {
        require((1..=65535).contains(&block), "the block's side", "from 1 to 65535")?;
        require(!k.is_nan() && !scale.is_nan(), "k and the scale", "numbers")?;
        require(!matches!(border, Border::Constant | Border::Wrap), "the border", "replicate, mirror or reflect")?;
        let (radius, smoothing, slope) = match gradient {
            CornerGradient::Difference => (1, [1.0, 0.0, 0.0, 0.0], [0.0, 1.0, 0.0, 0.0]),
            CornerGradient::Sobel => (1, [2.0, 1.0, 0.0, 0.0], [0.0, 1.0, 0.0, 0.0]),
            CornerGradient::Scharr => (1, [10.0, 3.0, 0.0, 0.0], [0.0, 1.0, 0.0, 0.0]),
            CornerGradient::Sobel5x5 => (2, [6.0, 4.0, 1.0, 0.0], [0.0, 2.0, 1.0, 0.0]),
            CornerGradient::Sobel7x7 => (3, [20.0, 15.0, 6.0, 1.0], [0.0, 5.0, 4.0, 1.0]),
        };
        // Scaling last keeps the sums of a small block of bytes exact, so that equal corners tie.
        Ok(Self { radius, smoothing, slope, block: block as i32, scale: scale * scale, measure, k, border })
    }
}

/// # Safety
/// The planes must be the GPU's, of that size and of the kernel's types, and apart.
unsafe fn on_gpu(
    strips: &Kernel<CornerParams>,
    src: Plane,
    dst: Plane,
    size: Size,
    terms: CornerTerms,
    stream: Stream,
) -> Result<()> {
    // The kernels count a block's reach, and the bytes of a row of gradients, in 31 bits.
    if size.width >= Plane::LIMIT / 16 || size.height >= Plane::LIMIT / 2 {
        return Err(Error::TooLarge);
    }
    let (launcher, mut temporaries) = (Launcher::new(stream, dst.data)?, Temporaries::new(stream));
    let strips_sum = (2..=CORNER_STRIP_BLOCK as i32).contains(&terms.block);
    let (halo, gradients) = match strips_sum {
        true => (terms.block as usize - 1, DevicePlane::default()),
        false => (0, DevicePlane::new(&temporaries.like(&Plane { row_bytes: 2 * dst.row_bytes, ..dst })?, 4)),
    };
    let (across, down) = (size.width.div_ceil(WARP - halo), size.height.div_ceil(CORNER_ROWS as usize - halo));
    // One column for each thread serves a tile, unless that would leave it less than half its outputs.
    let tile_width = (CORNER_THREADS as i32 + 1 - terms.block).max(CORNER_THREADS as i32 / 2);
    let (tiles_across, tiles_down) =
        (size.width.div_ceil(tile_width as usize), size.height.div_ceil(CORNER_TILE_ROWS as usize));
    if (across * down).max(tiles_across * tiles_down) > Plane::LIMIT {
        return Err(Error::TooLarge);
    }
    let params = CornerParams {
        src: DevicePlane::new(&src, src.row_bytes / size.width),
        gradients,
        dst: DevicePlane::new(&dst, size_of::<f32>()),
        height: size.height as i32,
        across: Divisor::new(across as u32),
        tile_width,
        terms,
    };
    // SAFETY: both kernels keep within the size that the images and the gradients have.
    unsafe {
        launcher.launch(strips, (across * down).div_ceil(CORNER_THREADS as usize / WARP), CORNER_THREADS, &params)?;
        if strips_sum {
            return Ok(());
        }
        let params = CornerParams { across: Divisor::new(tiles_across as u32), ..params };
        launcher.launch(catalog::CornerBlocks::KERNEL, tiles_across * tiles_down, CORNER_THREADS, &params)
    }
}
