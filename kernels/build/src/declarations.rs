//! Reads the items of `settings!`, `shared_types!` and `shared_constants!` from Rust sources, for C and CUDA.
//!
//! Those macros start a line, and hold one field, variant or constant on each. Any other line is an error.

use std::fs;
use std::path::PathBuf;

use walkdir::WalkDir;

use crate::Result;

/// Those of some crates, in the order of their files.
pub struct Declarations(pub Vec<Item>);

/// A constant, struct or enum.
pub struct Item {
    /// Its name, comment and alias.
    pub head: Member,
    /// The last part of its crate's name, such as `base` or `filter`.
    pub package: String,
    /// The top-level module that holds it.
    pub module: String,
    /// Whether users give it, so that C has it too.
    pub is_setting: bool,
    /// What it is.
    pub kind: Kind,
    /// Its fields or variants.
    pub members: Vec<Member>,
}

/// The kinds of [`Item`].
#[derive(Clone, Copy, PartialEq, Eq)]
#[allow(missing_docs, reason = "the names say it")]
pub enum Kind {
    Constant,
    Struct,
    Enum,
}

/// An item's own line, a field or a variant.
#[derive(Default)]
pub struct Member {
    /// As Rust spells it.
    pub name: String,
    /// The lines of its comment.
    pub doc: Vec<String>,
    /// Its name in C, from `#[doc(alias = "...")]`.
    pub alias: Option<String>,
    /// A field's type.
    pub type_name: String,
    /// A constant's or a variant's value, or a setting's default.
    pub value: Option<String>,
}

impl Declarations {
    /// Reads the `src` in each crate's folder. Its name is [`Item::package`].
    pub fn read(crates: &[(&str, PathBuf)]) -> Result<Self> {
        let mut items = Vec::new();
        for (package, folder) in crates {
            let root = folder.join("src");
            for entry in WalkDir::new(&root).sort_by_file_name() {
                let path = entry?.into_path();
                let Some(top) = path.strip_prefix(&root)?.iter().next() else { continue };
                if path.extension() == Some("rs".as_ref()) {
                    let module = top.to_string_lossy();
                    parse(&fs::read_to_string(&path)?, package, module.trim_end_matches(".rs"), &mut items)
                        .map_err(|error| format!("{}:{error}", path.display()))?;
                }
            }
        }
        Ok(Self(items))
    }

    /// The items that `text` names. Of two with one name, it is the later crate's.
    pub fn named_in<'a>(&'a self, text: &'a str) -> impl Iterator<Item = &'a Item> {
        let words = text.split(|character: char| !character.is_alphanumeric() && character != '_');
        words.filter_map(|word| self.0.iter().rev().find(|item| item.head.name == word))
    }
}

fn parse(text: &str, package: &str, module: &str, items: &mut Vec<Item>) -> Result<()> {
    let (mut open, mut next) = (None, Member::default());
    for (number, whole) in text.lines().enumerate() {
        let line = whole.trim();
        let Some(macro_name) = open else {
            let name = whole.strip_suffix("! {").map(|path| path.trim_start_matches("oxpp_base::"));
            open = name.filter(|name| ["settings", "shared_types", "shared_constants"].contains(name));
            continue;
        };
        let item = |kind, head| {
            let (package, module, is_setting) = (package.into(), module.into(), macro_name == "settings");
            Item { head, package, module, is_setting, kind, members: Vec::new() }
        };
        if whole == "}" {
            open = None;
        } else if let Some(comment) = line.strip_prefix("///") {
            next.doc.push(comment.trim().into());
        } else if let Some(alias) = line.strip_prefix("#[doc(alias = \"") {
            next.alias = alias.split('"').next().map(String::from);
        } else if line.is_empty() || line == "}" || line.starts_with("#[") || line.starts_with("//") {
        } else if let Some((keyword, name)) = line.strip_suffix(" {").and_then(|head| head.split_once(' ')) {
            next.name = name.into();
            items.push(item(if keyword == "enum" { Kind::Enum } else { Kind::Struct }, std::mem::take(&mut next)));
        } else {
            let refusal = || format!("{}: expected one field, variant or constant on this line", number + 1);
            let line = line.strip_suffix([',', ';']).ok_or_else(refusal)?;
            let (declared, value) = line.split_once(" = ").map_or((line, None), |(left, value)| (left, Some(value)));
            let (name, type_name) = declared.split_once(": ").unwrap_or((declared, ""));
            if name.contains(',') || type_name.contains(',') {
                return Err(refusal().into());
            }
            (next.name, next.type_name, next.value) = (name.into(), type_name.into(), value.map(String::from));
            let member = std::mem::take(&mut next);
            match macro_name {
                "shared_constants" => items.push(item(Kind::Constant, member)),
                _ => items.last_mut().ok_or_else(refusal)?.members.push(member),
            }
        }
    }
    Ok(())
}
