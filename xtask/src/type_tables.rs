//! Reads the operations' own `type_table!`s.

use std::collections::BTreeMap;
use std::fs;

use anyhow::Result;
use glob::glob;

use crate::shell::root;

/// A table's keys by its trait's name. Each part of a key is one of C's constants, such as `OXPP_ELEMENT_U8`.
pub type Tables = BTreeMap<String, Vec<Vec<String>>>;

pub fn texts(pattern: &str) -> Result<Vec<String>> {
    glob(&root().join(pattern).to_string_lossy())?.map(|path| Ok(fs::read_to_string(path?)?)).collect()
}

/// C's constant for an element type or a layout of Rust's.
pub fn constant(word: &str) -> String {
    let kind =
        if word.starts_with(char::is_uppercase) && !word.starts_with("Complex") { "CHANNELS" } else { "ELEMENT" };
    format!("OXPP_{kind}_{}", word.replace('<', "_").replace('>', "").to_uppercase())
}

/// The keys of one line of a table, such as `[u8, f32] (T, C3) => ...`.
fn keys(line: &str) -> Option<Vec<Vec<String>>> {
    let (elements, rest) = line.strip_prefix("        [")?.split_once("=>")?.0.split_once(']')?;
    let others = rest.split([' ', ',', '(', ')']).filter(|word| !word.is_empty());
    let key = |element: &str| {
        let words = [element].into_iter().chain(others.clone().map(|word| if word == "T" { element } else { word }));
        words.map(constant).collect()
    };
    Some(elements.split(", ").map(key).collect())
}

pub fn read() -> Result<Tables> {
    let (sources, mut tables) = (texts("core/families/*/src/**/*.rs")?, Tables::new());
    for table in sources.iter().flat_map(|text| text.split("\ntype_table! {\n").skip(1)) {
        let lines = table.lines().take_while(|line| *line != "}");
        let name = lines.clone().find_map(|line| line.strip_prefix("    trait ")?.split(['<', ':', ';']).next());
        tables.extend(name.map(|name| (name.to_owned(), lines.filter_map(keys).flatten().collect())));
    }
    Ok(tables)
}
