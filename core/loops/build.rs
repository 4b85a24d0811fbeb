//! Tells the families' build scripts where the loops' declarations are.

fn main() {
    oxpp_kernel_build::share_declarations();
}
