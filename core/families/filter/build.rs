//! Compiles the kernels of `kernels/families/filter`.

fn main() {
    oxpp_kernel_build::compile_family("filter");
}
