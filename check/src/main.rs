//! `oxpp-check FILE...` lists which of the files' NPP imports oxpp serves, and which it does not.

mod lto;
mod releases;

use std::collections::{BTreeSet, HashSet};
use std::error::Error;
use std::fs::File;
use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

use object::read::archive::ArchiveFile;
use object::{BinaryFormat, FileKind, Object, ObjectSection, ObjectSymbol, ReadCache, ReadRef};

const SERVED: &str = include_str!("../symbols.txt");
const USAGE: &str = "usage: oxpp-check FILE...
Lists which NPP functions each program, library, object or archive imports, whether oxpp has them, and which
of them differ between NPP's releases.
It exits with 0 if oxpp has them all, 1 if it lacks some, and 2 if a file cannot be read.";

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// The NPP functions that a file names.
#[derive(Default)]
struct Symbols {
    imported: BTreeSet<String>,
    defined: BTreeSet<String>,
    has_table: bool,
}

fn is_npp(name: &str) -> bool {
    let rest = name.strip_prefix("npp").unwrap_or_default();
    rest.strip_prefix(['i', 's']).unwrap_or(rest).starts_with(|first: char| first.is_ascii_uppercase())
}

fn refuse_bitcode<'a>(data: impl ReadRef<'a>) -> Result<()> {
    if data.read_bytes_at(0, lto::BITCODE.len() as u64) == Ok(lto::BITCODE) {
        return Err("it holds LLVM bitcode, from -flto: check the linked program instead".into());
    }
    Ok(())
}

impl Symbols {
    fn of(path: &Path) -> Result<Self> {
        let file = File::open(path)?;
        if !file.metadata()?.is_file() {
            return Err("it is not a file".into());
        }
        let (data, mut symbols) = (ReadCache::new(file), Self::default());
        refuse_bitcode(&data)?;
        match FileKind::parse(&data).map_err(|_| "it is not a program, library, object or archive")? {
            FileKind::Archive => {
                for member in ArchiveFile::parse(&data)?.members() {
                    let member = member?;
                    if member.is_thin() {
                        return Err("it is a thin archive: name its objects instead".into());
                    }
                    let (offset, size) = member.file_range();
                    refuse_bitcode(data.range(offset, size))?;
                    // An archive may hold other things besides objects.
                    if FileKind::parse(data.range(offset, size)).is_ok() {
                        symbols.add(data.range(offset, size))?;
                    }
                }
            }
            _ => symbols.add(&data)?,
        }
        if symbols.has_table { Ok(symbols) } else { Err("it has no symbols to read".into()) }
    }

    fn add<'a>(&mut self, data: impl ReadRef<'a>) -> Result<()> {
        let file = object::File::parse(data)?;
        self.has_table |= file.symbol_table().is_some() || file.dynamic_symbol_table().is_some();
        if file.format() == BinaryFormat::Pe {
            self.has_table = true;
            file.imports()?.iter().for_each(|import| self.note(import.name(), true));
            return Ok(());
        }
        for symbol in file.dynamic_symbols().chain(file.symbols()) {
            self.note(symbol.name_bytes().unwrap_or_default(), symbol.is_undefined());
        }
        for section in file.sections() {
            if section.name().is_ok_and(|name| name.starts_with(lto::GCC_SYMBOLS)) {
                for (name, is_undefined) in lto::gcc_symbols(section.data()?)? {
                    self.note(name, is_undefined);
                }
            }
        }
        Ok(())
    }

    fn note(&mut self, symbol: &[u8], is_undefined: bool) {
        // The static table has a symbol's version after an @.
        if let Some(name) =
            str::from_utf8(symbol).ok().and_then(|name| name.split('@').next()).filter(|name| is_npp(name))
        {
            if is_undefined { &mut self.imported } else { &mut self.defined }.insert(name.into());
        }
    }
}

/// Returns how many imports oxpp lacks.
fn report(path: &Path, served: &HashSet<&str>, out: &mut impl Write) -> Result<usize> {
    let Symbols { imported, defined, .. } = Symbols::of(path)?;
    let (have, lack): (Vec<_>, Vec<_>) = imported.difference(&defined).partition(|name| served.contains(name.as_str()));
    let count = have.len() + lack.len();
    writeln!(out, "{}: oxpp serves {} of {count} NPP imports", path.display(), have.len())?;
    for (verdict, names) in [("served ", &have), ("MISSING", &lack)] {
        names.iter().try_for_each(|name| writeln!(out, "  {verdict} {name}"))?;
    }
    let differing: Vec<_> = have.iter().filter_map(|name| Some((name, releases::difference(name)?))).collect();
    if !differing.is_empty() {
        writeln!(out, "  These depend on NPP's release. OXPP_NPP_RELEASE names it by its CUDA version, such as 12.8.")?;
        differing.iter().try_for_each(|(name, difference)| writeln!(out, "    {name}: {difference}"))?;
    }
    if !defined.is_empty() {
        writeln!(
            out,
            "  It also defines {} NPP functions. If NPP is linked into it statically, relink it.",
            defined.len()
        )?;
    } else if count == 0 {
        writeln!(out, "  Its libraries are not searched, and functions found with dlsym do not show.")?;
    }
    Ok(lack.len())
}

fn main() -> ExitCode {
    let paths: Vec<_> = std::env::args_os().skip(1).collect();
    if paths.is_empty() || paths.iter().any(|path| path == "--help" || path == "-h") {
        eprintln!("{USAGE}");
        return ExitCode::from(if paths.is_empty() { 2 } else { 0 });
    }
    let served = SERVED.lines().collect();
    let status_of = |path: &Path| match report(path, &served, &mut io::stdout().lock()) {
        Ok(lacking) => u8::from(lacking > 0),
        Err(error) => {
            eprintln!("oxpp-check: {}: {error}", path.display());
            2
        }
    };
    ExitCode::from(paths.iter().map(|path| status_of(path.as_ref())).max().unwrap_or(0))
}
