//! Compiles the kernels of `kernels/families/pointwise`.

fn main() {
    oxpp_kernel_build::compile_family("pointwise");
}
