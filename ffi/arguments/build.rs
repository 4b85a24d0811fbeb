//! Expands the C enums.

fn main() -> Result<(), oxpp_ffi_generator::Error> {
    println!("cargo::metadata=folder={}", std::env::var("CARGO_MANIFEST_DIR")?);
    oxpp_ffi_generator::write_enums()
}
