//! Operations that find regions, their outlines, distances and lines.

oxpp_base::kernel_catalog!();
