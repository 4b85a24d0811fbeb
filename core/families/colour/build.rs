//! Compiles the kernels of `kernels/families/colour`.

fn main() {
    oxpp_kernel_build::compile_family("colour");
}
