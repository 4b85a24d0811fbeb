//! Compiles the kernels of `kernels/families/linear`.

fn main() {
    oxpp_kernel_build::compile_family("linear");
}
