//! A matrix for each image of a batch.

use oxpp_base::cuda::DevicePlane;
use oxpp_base::numeric::Scalar;
use oxpp_base::{AnyView, C1, ElementType, Result, Stream, Table, View, f16, settings, shared_types, type_table};
use oxpp_loops::frame::{AnyFrame, AnyFrameMut, Conversion, Frame, FrameCall, FrameMut, Stretch};

use super::matrix::{TwistMatrix, twist_by, twisted};
use crate::conversion::conversion;
use crate::matrix::{AffineRow, rounding_bias};

settings! {
    /// The settings of a batch's twists.
    struct TwistEachSettings {
        /// Whether the matrices take and give a fourth component.
        has_fourth: bool = false,
        /// Results are raised to this.
        lowest: f32 = f32::NEG_INFINITY,
        /// Results are lowered to this.
        highest: f32 = f32::INFINITY,
        /// Whether integer results drop their fractions. Otherwise they are rounded, with ties upwards.
        truncates: bool = false,
    }
}

shared_types! {
    /// Where the matrices are, and what becomes of their products.
    struct TwistEachTerms {
        /// Each row starts with one image's pointer.
        matrices: DevicePlane,
        /// How many are twisted.
        components: u32,
        /// What is added to a matrix's constants for integers. The limits have it too.
        bias: f32,
        /// The lowest result.
        lowest: f32,
        /// The highest result.
        highest: f32,
    }
}

type_table! {
    /// The element types of [`twist_each`].
    trait TwistEach;
    static TWIST_EACH: Table<ElementType, Conversion<TwistEachTerms>> {
        [u8, f32] => conversion!(
            TwistEach<T>: (FRAMES_FULL_LISTED or FRAMES_GREY_LISTED) => FRAMES_FULL, each_rows::<T>
        );
        [f16] => conversion!(TwistEach<T>: (FRAMES_FULL_LISTED or FRAMES_GREY_LISTED) => FRAMES_FULL, each_halves);
    }
}

/// Twists each image of the batch `src` into `dst` by its own matrix, and clamps. A null matrix copies the image.
///
/// # Safety
/// Each row of `matrices` must start with a pointer that is null or, when the work runs, leads to three
/// rows of four floats in the images' kind of memory, or with `has_fourth` to four rows of five.
///
/// # Errors
/// Those of [`twist`](crate::twist), and [`Setting`](oxpp_base::Error::Setting) unless all lists are of one length.
///
/// ```
/// # use oxpp_base::*; use oxpp_colour as colour;
/// let mut pixels = [10_u8, 20];
/// let matrix = [[2.0_f32, 0.0, 0.0, 1.0], [0.0; 4], [0.0; 4]];
/// let lists = [[pixels.as_mut_ptr() as usize, 2], [matrix.as_ptr() as usize, 0]];
/// let [images, matrices] = lists.each_ref().map(|list| View::from_row(bytemuck::bytes_of(list)));
/// // SAFETY: the lists lead to the image and the matrix above.
/// unsafe {
///     let batch = colour::FrameMut::<u8>::listed(colour::Format::planar(1), Size::new(2, 1), &[images?])?;
///     colour::twist_each(InPlace.into(), batch, matrices?, Default::default(), Stream::DEFAULT)?;
/// }
/// assert_eq!(pixels, [21, 41]);
/// # Ok::<(), Error>(())
/// ```
pub unsafe fn twist_each<T: TwistEach>(
    src: Frame<'_, T>,
    dst: FrameMut<'_, T>,
    matrices: View<'_, u8, C1>,
    settings: TwistEachSettings,
    stream: Stream,
) -> Result<()> {
    // SAFETY: the entry asks the same of the matrices.
    unsafe { twist_each_any(src.into(), dst.into(), matrices.into(), settings, stream) }
}

/// [`twist_each`] for types that are known at run time.
///
/// # Safety
/// As for [`twist_each`].
pub unsafe fn twist_each_any(
    src: AnyFrame<'_>,
    dst: AnyFrameMut<'_>,
    matrices: AnyView<'_>,
    settings: TwistEachSettings,
    stream: Stream,
) -> Result<()> {
    dst.planes().check_list(&matrices.plane(), size_of::<*const f32>(), align_of::<*const f32>())?;
    let (element, bias) = (dst.element(), rounding_bias(settings.truncates));
    let [lowest, highest] =
        [settings.lowest, settings.highest].map(|x| if element.is_integer() { x + bias } else { x });
    let components = twisted(&src, &dst, settings.has_fourth)?;
    let terms = TwistEachTerms { matrices: DevicePlane::new(&matrices.plane(), 1), components, bias, lowest, highest };
    // SAFETY: the list has a record for each image, whose pointer is null or leads to a matrix.
    unsafe { TWIST_EACH.get(element)?.run_reading(FrameCall::new(src, dst), &terms, &[matrices.location()], stream) }
}

/// # Safety
/// The terms' list must have the stretch's image, as [`twist_each`] asks, in host memory.
unsafe fn each_rows<T: Scalar>(stretch: Stretch<'_>, terms: &TwistEachTerms) -> usize {
    let &TwistEachTerms { matrices, components, bias, lowest: low, highest: high } = terms;
    // SAFETY: the list has this image's record.
    let first = unsafe { *matrices.data.offset(stretch.image as isize * matrices.step as isize).cast::<*const f32>() };
    if first.is_null() {
        return 0;
    }
    // SAFETY: the pointer leads to four rows of five floats if four are twisted, and else to three of four.
    let mut matrix = unsafe {
        match components {
            4 => first.cast::<[AffineRow; 4]>().read_unaligned(),
            _ => TwistMatrix::new(first.cast::<[[f32; 4]; 3]>().read_unaligned()).rows(),
        }
    };
    if T::INTEGER {
        matrix.iter_mut().for_each(|row| row.constant += bias);
    }
    twist_by::<T>(
        stretch,
        components,
        matrix,
        #[inline(always)]
        move |x| {
            let raised = if x < low { low } else { x };
            if raised > high { high } else { raised }
        },
    )
}

/// # Safety
/// As for [`each_rows`].
unsafe fn each_halves(stretch: Stretch<'_>, terms: &TwistEachTerms) -> usize {
    // SAFETY: the wider stretch is of the same image.
    stretch.widened(&|wide| unsafe { each_rows::<f32>(wide, terms) })
}
