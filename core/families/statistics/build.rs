//! Compiles the kernels of `kernels/families/statistics`.

fn main() {
    oxpp_kernel_build::compile_family("statistics");
}
