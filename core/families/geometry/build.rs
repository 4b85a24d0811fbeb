//! Compiles the kernels of `kernels/families/geometry`.

fn main() {
    oxpp_kernel_build::compile_family("geometry");
}
