//! NPP's interpolation modes and axes.

use std::ffi::c_int;

use oxpp_ffi_arguments::*;
use oxpp_geometry::{Flip, Interpolation, MirrorSettings};

type Modes = &'static [(c_int, Interpolation)];

/// In an order that makes each family's modes a run.
pub const ALL_MODES: Modes = &[
    (NPPI_INTER_LANCZOS, Interpolation::Lanczos),
    (NPPI_INTER_SUPER, Interpolation::Area),
    (NPPI_INTER_NN, Interpolation::Nearest),
    (NPPI_INTER_LINEAR, Interpolation::Linear),
    (NPPI_INTER_CUBIC, Interpolation::Cubic),
    (NPPI_INTER_CUBIC2P_CATMULLROM, Interpolation::CatmullRom),
    (NPPI_INTER_CUBIC2P_BSPLINE, Interpolation::BSpline),
    (NPPI_INTER_CUBIC2P_B05C03, Interpolation::B05C03),
    (NPPI_INTER_LANCZOS, Interpolation::Lanczos),
];
pub const RESIZE_MODES: Modes = ALL_MODES.split_at(5).0;
pub const REMAP_MODES: Modes = ALL_MODES.split_at(2).1;
pub const ROTATE_MODES: Modes = REMAP_MODES.split_at(6).0;
pub const WARP_MODES: Modes = REMAP_MODES.split_at(4).0;
pub const WARP_BATCH_MODES: Modes = REMAP_MODES.split_at(3).0;

/// For batches and for `f16`.
pub fn short_resize_modes() -> Modes {
    if release().resizes_all_by_lanczos() { RESIZE_MODES } else { &RESIZE_MODES[1..] }
}

pub fn interpolation(mode: Named<c_int>, modes: Modes) -> Outcome<Interpolation> {
    mode.one_of(modes, NPP_INTERPOLATION_ERROR)
}

pub fn mirror_flip(axis: Named<NppiAxis>) -> Outcome<MirrorSettings> {
    let choices = [(NPP_HORIZONTAL_AXIS, Flip::Rows), (NPP_VERTICAL_AXIS, Flip::Columns), (NPP_BOTH_AXIS, Flip::Both)];
    axis.one_of(&choices, NPP_MIRROR_FLIP_ERROR).map(|flip| MirrorSettings { flip })
}
