//! The safe API against plain references. Each test has a `cpu` form, which runs at every instruction
//! level and several thread counts, and a `gpu` form, which is ignored unless asked for.

mod arithmetic;
mod colour;
mod frames;
mod geometry;
mod images;
mod movement;
mod numeric;
mod pipeline;
mod placement;
mod pointwise;
mod preprocess;
mod rust_only;
mod separable;
mod statistics;
mod support;
mod window;
