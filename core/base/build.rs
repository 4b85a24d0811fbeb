//! Finds the CUDA compiler, once for all families.

fn main() {
    oxpp_kernel_build::choose_compiler();
    oxpp_kernel_build::share_declarations();
}
