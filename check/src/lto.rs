//! Objects that were compiled with `-flto`, and hold no machine code yet.

use crate::Result;

/// The start of the name of a section in which GCC lists such an object's symbols.
pub const GCC_SYMBOLS: &str = ".gnu.lto_.symtab";

/// The first bytes of LLVM's bitcode, which is what Clang writes.
pub const BITCODE: &[u8] = b"BC\xc0\xde";

/// The names in a [`GCC_SYMBOLS`] section, each with whether it is undefined.
pub fn gcc_symbols(mut table: &[u8]) -> Result<Vec<(&[u8], bool)>> {
    // After its name and its group's, an entry has a kind (1 byte), a visibility (1), a size (8) and a slot (4).
    const FIELD_BYTES: usize = 14;
    const UNDEFINED: u8 = 2;
    const WEAKLY_UNDEFINED: u8 = 3;

    let mut symbols = Vec::new();
    while !table.is_empty() {
        let mut parts = table.splitn(3, |&byte| byte == 0);
        let name = parts.next().unwrap_or_default();
        let (fields, rest) = parts
            .nth(1)
            .and_then(|after_names| after_names.split_at_checked(FIELD_BYTES))
            .ok_or("its link-time symbol table is cut short")?;
        symbols.push((name, matches!(fields[0], UNDEFINED | WEAKLY_UNDEFINED)));
        table = rest;
    }
    Ok(symbols)
}
