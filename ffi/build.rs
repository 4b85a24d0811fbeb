//! Expands the tables into the exported functions.

fn main() -> Result<(), oxpp_ffi_generator::Error> {
    println!("cargo::rustc-cdylib-link-arg=-Wl,-soname,liboxpp.so");
    oxpp_ffi_generator::write_functions()
}
