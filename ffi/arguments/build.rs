//! Expands the C enums.

fn main() -> Result<(), oxpp_ffi_generator::Error> {
    oxpp_ffi_generator::write_enums()
}
