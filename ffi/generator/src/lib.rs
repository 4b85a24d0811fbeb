//! Expands the tables in `ffi/tables` into plain Rust, which both rustc and cbindgen can read.
//! `arguments/common.txt` describes their format.

mod arguments;
mod colour;
mod enums;
mod form;
mod functions;
mod records;

use std::path::{Path, PathBuf};

pub use enums::Enum;
pub use functions::Function;

/// What is wrong with a table, and where.
pub type Error = Box<dyn std::error::Error + Send + Sync>;

/// Everything that the tables declare.
pub struct Interface {
    /// In the tables' order.
    pub enums: Vec<Enum>,
    /// In the tables' order.
    pub functions: Vec<Function>,
}

impl Interface {
    /// Reads `enums.txt`, `arguments/`, and each other table, which is named after its header.
    pub fn read(tables: &Path) -> Result<Self, Error> {
        let enums = records::read(&tables.join("enums.txt"))?.iter().map(Enum::parse).collect::<Result<_, _>>()?;
        let arguments = arguments::read(&files_in(&tables.join("arguments"))?)?;
        let mut functions = Vec::new();
        for path in files_in(tables)? {
            let header = path.file_stem().unwrap_or_default().to_string_lossy();
            if header != "enums" {
                for family in records::read(&path)? {
                    functions
                        .extend(functions::expand(&family, &header, &arguments).map_err(|error| family.blame(error))?);
                }
            }
        }
        Ok(Self { enums, functions })
    }
}

fn files_in(folder: &Path) -> Result<Vec<PathBuf>, Error> {
    let mut paths = folder.read_dir()?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>, Error>>()?;
    paths.retain(|path| path.is_file());
    paths.sort();
    Ok(paths)
}
