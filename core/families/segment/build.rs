//! Compiles the kernels of `kernels/families/segment`.

fn main() {
    oxpp_kernel_build::compile_family("segment");
}
