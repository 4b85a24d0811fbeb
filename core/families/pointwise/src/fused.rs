//! The kernels that take a run of this family's steps in one pass.

use oxpp_loops::map::FusedKernels;

use crate::catalog::Fused;

pub(crate) const KERNELS: FusedKernels = [Fused::<1, 2>::KERNEL, Fused::<2, 3>::KERNEL, Fused::<4, 4>::KERNEL];
