//! What spans the families, whose own tests are in their modules. Each test has a `cpu` form, which runs at every
//! instruction level and several thread counts, and a `gpu` form, which is ignored unless asked for.

mod images;
mod numeric;
mod pipeline;
mod placement;
