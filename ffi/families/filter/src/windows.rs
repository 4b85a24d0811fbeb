//! Windows and operators.

use std::ffi::c_int;

use oxpp_base::{Error, Size};
use oxpp_ffi_arguments::*;
use oxpp_filter::{Aperture, GradientNorm, GradientOperator, Window};

fn window_size(Named { name, value }: Named<NppiSize>) -> Outcome<Size> {
    let side = |value| Named { name, value }.count(NPP_MASK_SIZE_ERROR);
    Ok(Size::new(side(value.width)?, side(value.height)?))
}

pub fn anchored_window(size: Named<NppiSize>, anchor: Named<NppiPoint>) -> Outcome<Window> {
    Window::new(window_size(size)?, [anchor.value.x, anchor.value.y]).map_err(|error| {
        Failure::blaming(if matches!(error, Error::Anchor { .. }) { anchor.name } else { size.name }, error)
    })
}

/// One row or column of `length` pixels.
pub fn line_window(length: Named<c_int>, anchor: Named<c_int>, is_row: bool) -> Outcome<Window> {
    let ([width, height], [x, y]) =
        if is_row { ([length.value, 1], [anchor.value, 0]) } else { ([1, length.value], [0, anchor.value]) };
    anchored_window(
        Named { name: length.name, value: NppiSize { width, height } },
        Named { name: anchor.name, value: NppiPoint { x, y } },
    )
}

pub fn odd_square_window(size: Named<NppiSize>) -> Outcome<Window> {
    let NppiSize { width, height } = size.value;
    if width != height || width % 2 == 0 {
        return Err(Failure::new(NPP_MASK_SIZE_ERROR, size.name, format!("{width}x{height} is not an odd square")));
    }
    Window::centred(window_size(size)?).map_err(|error| Failure::blaming(size.name, error))
}

pub fn aperture(size: Named<NppiMaskSize>) -> Outcome<Aperture> {
    size.one_of(&[(NPP_MASK_SIZE_3_X_3, Aperture::Three), (NPP_MASK_SIZE_5_X_5, Aperture::Five)], NPP_MASK_SIZE_ERROR)
}

pub fn gauss_side(size: Named<NppiMaskSize>) -> Outcome<usize> {
    let choices = [
        (NPP_MASK_SIZE_3_X_3, 3),
        (NPP_MASK_SIZE_5_X_5, 5),
        (NPP_MASK_SIZE_7_X_7, 7),
        (NPP_MASK_SIZE_9_X_9, 9),
        (NPP_MASK_SIZE_11_X_11, 11),
        (NPP_MASK_SIZE_13_X_13, 13),
        (NPP_MASK_SIZE_15_X_15, 15),
    ];
    size.one_of(&choices, NPP_MASK_SIZE_ERROR)
}

/// For an operator that has just one size.
pub fn only_3x3(size: Named<NppiMaskSize>, operator: GradientOperator) -> Outcome<GradientOperator> {
    size.one_of(&[(NPP_MASK_SIZE_3_X_3, operator)], NPP_MASK_SIZE_ERROR)
}

pub fn sobel(size: Named<NppiMaskSize>) -> Outcome<GradientOperator> {
    Ok(if aperture(size)? == Aperture::Three { GradientOperator::Sobel } else { GradientOperator::Sobel5x5 })
}

pub fn differential(kind: Named<NppiDifferentialKernel>, size: Named<NppiMaskSize>) -> Outcome<GradientOperator> {
    match kind.one_of(&[(NPP_FILTER_SOBEL, true), (NPP_FILTER_SCHARR, false)], NPP_BAD_ARGUMENT_ERROR)? {
        true => sobel(size),
        false => only_3x3(size, GradientOperator::Scharr),
    }
}

pub fn gradient_norm(norm: Named<NppiNorm>) -> Outcome<GradientNorm> {
    let choices =
        [(nppiNormInf, GradientNorm::Largest), (nppiNormL1, GradientNorm::Sum), (nppiNormL2, GradientNorm::Length)];
    norm.one_of(&choices, NPP_BAD_ARGUMENT_ERROR)
}
