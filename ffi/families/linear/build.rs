//! Expands the tables into the exported functions.

fn main() -> Result<(), oxpp_ffi_generator::Error> {
    oxpp_ffi_generator::write_functions()
}
