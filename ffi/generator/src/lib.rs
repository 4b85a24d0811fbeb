//! Expands the tables in `ffi/tables` into plain Rust, which both rustc and cbindgen can read.
//! `arguments/common.txt` describes their format.

mod arguments;
mod colour;
mod enums;
mod form;
mod functions;
mod records;
mod twins;

use std::path::{Path, PathBuf};

pub use enums::Enum;
pub use functions::Function;

/// What is wrong with a table, and where.
pub type Error = Box<dyn std::error::Error + Send + Sync>;

/// Everything that the tables declare.
pub struct Interface {
    /// In the tables' order.
    pub enums: Vec<Enum>,
    /// Those of the tables, in their order, and then the twins without `_Ctx` of all functions.
    pub functions: Vec<Function>,
    /// Those of `src/exports`.
    pub handwritten: Vec<Function>,
}

impl Interface {
    /// Reads the crate at `ffi`: its enums, its kinds of argument, and its tables and exports, each of
    /// which is named after its header.
    pub fn read(ffi: &Path) -> Result<Self, Error> {
        let tables = &ffi.join("tables");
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
        let mut handwritten = Vec::new();
        for path in files_in(&ffi.join("src/exports"))? {
            handwritten.extend(twins::handwritten(&path)?);
        }
        let twin_elsewhere =
            |function: &Function| twins::twin(function, &format!("crate::exports::{}::", function.header));
        let twins: Vec<_> = functions
            .iter()
            .filter_map(|function| twins::twin(function, ""))
            .chain(handwritten.iter().filter_map(twin_elsewhere))
            .collect();
        functions.extend(twins);
        Ok(Self { enums, functions, handwritten })
    }
}

fn files_in(folder: &Path) -> Result<Vec<PathBuf>, Error> {
    let mut paths = folder.read_dir()?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>, Error>>()?;
    paths.retain(|path| path.is_file());
    paths.sort();
    Ok(paths)
}
