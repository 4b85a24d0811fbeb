//! Expands the tables of `ffi/` into plain Rust, which both rustc and cbindgen can read.
//! `ffi/arguments/arguments.txt` describes their format.

mod arguments;
mod colour;
mod enums;
mod form;
mod functions;
mod records;
mod twins;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{env, fs};

pub use enums::Enum;
pub use functions::Function;

/// What is wrong with a table, and where.
pub type Error = Box<dyn std::error::Error + Send + Sync>;

/// The functions of one crate, or of all.
#[derive(Default)]
pub struct Interface {
    /// Those of the tables, in their order, and then the twins without `_Ctx` of all functions.
    pub functions: Vec<Function>,
    /// Those of `src/exports`.
    pub handwritten: Vec<Function>,
    /// The files of `src/exports`.
    pub export_files: Vec<PathBuf>,
}

/// The C enums, in their table's order. `shared` is the folder of `oxpp-ffi-arguments`.
pub fn enums(shared: &Path) -> Result<Vec<Enum>, Error> {
    records::read(&shared.join("enums.txt"))?.iter().map(Enum::parse).collect()
}

/// For the build script of the crate that has the enums.
pub fn write_enums() -> Result<(), Error> {
    println!("cargo::rerun-if-changed=enums.txt");
    write("enums.rs", enums(Path::new(""))?.iter().map(Enum::as_constants).collect())
}

/// For the build script of a crate that has tables.
pub fn write_functions() -> Result<(), Error> {
    let (folder, mut interface) = (PathBuf::from(env::var("CARGO_MANIFEST_DIR")?), Interface::default());
    // That crate's own build script tells the others where it is.
    let shared = env::var_os("DEP_OXPP_FFI_ARGUMENTS_FOLDER").map_or(folder.clone(), PathBuf::from);
    for path in [folder.join("tables"), folder.join("src/exports"), shared.join("arguments.txt")] {
        if path.exists() {
            println!("cargo::rerun-if-changed={}", path.display());
        }
    }
    interface.add(&folder, &shared)?;
    let bodies: BTreeSet<_> = interface.functions.iter().filter_map(|function| function.body.as_deref()).collect();
    // Comments are for the headers, and would only slow the compiler.
    let lines = interface.functions.iter().flat_map(|function| function.source.split_inclusive('\n'));
    write("functions.rs", lines.filter(|line| !line.starts_with("///")).chain(bodies).collect())
}

fn write(name: &str, text: String) -> Result<(), Error> {
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join(name), text)?)
}

impl Interface {
    /// That of liboxpp: its own crate's, the shared one's, and each family's, from a checkout's `ffi`.
    pub fn whole(ffi: &Path) -> Result<Self, Error> {
        let (mut interface, shared) = (Self::default(), ffi.join("arguments"));
        for folder in [ffi.into(), shared.clone()].into_iter().chain(entries(&ffi.join("families"))?) {
            interface.add(&folder, &shared)?;
        }
        Ok(interface)
    }

    /// Reads a crate's tables and exports, each of which is named after its header.
    fn add(&mut self, folder: &Path, shared: &Path) -> Result<(), Error> {
        let (own_kinds, tables): (Vec<_>, Vec<_>) =
            entries(&folder.join("tables"))?.into_iter().partition(|path| path.ends_with("arguments.txt"));
        let mut kinds = Vec::new();
        for path in own_kinds.into_iter().chain([shared.join("arguments.txt")]) {
            kinds.extend(records::read(&path)?);
        }
        let (mut functions, mut handwritten) = (Vec::<Function>::new(), Vec::new());
        for path in tables {
            let header = path.file_stem().unwrap_or_default().to_string_lossy();
            for group in records::read(&path)? {
                for defaults in functions::defaults(&group, &header) {
                    if functions.iter().all(|known| known.name != defaults.name) {
                        functions.push(defaults);
                    }
                }
                functions.extend(functions::expand(&group, &header, &kinds).map_err(|error| group.blame(error))?);
            }
        }
        for path in entries(&folder.join("src/exports"))?.into_iter().filter(|path| !path.ends_with("mod.rs")) {
            handwritten.extend(twins::handwritten(&path)?);
            self.export_files.push(path);
        }
        let twin_elsewhere =
            |function: &Function| twins::twin(function, &format!("crate::exports::{}::", function.header));
        let twins: Vec<_> = functions
            .iter()
            .filter_map(|function| twins::twin(function, ""))
            .chain(handwritten.iter().filter_map(twin_elsewhere))
            .collect();
        self.functions.extend(functions.into_iter().chain(twins));
        self.handwritten.extend(handwritten);
        Ok(())
    }
}

/// In order. A folder that is not there has none.
fn entries(folder: &Path) -> Result<Vec<PathBuf>, Error> {
    if !folder.exists() {
        return Ok(Vec::new());
    }
    let mut paths = folder.read_dir()?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>, Error>>()?;
    paths.sort();
    Ok(paths)
}
