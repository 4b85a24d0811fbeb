//! The operations' settings, respelled under their C names for cbindgen.

use std::fs;
use std::path::PathBuf;

use anyhow::{Result, anyhow};
use heck::ToShoutySnakeCase;
use oxpp_kernel_build::declarations::{Declarations, Item, Kind, Member};

use crate::shell::root;

/// The folder of each family's crate.
pub fn families() -> Result<Vec<PathBuf>> {
    let mut folders: Vec<_> = fs::read_dir(root().join("core/families"))?.flatten().map(|entry| entry.path()).collect();
    folders.sort();
    Ok(folders)
}

/// Those that `users`, which is Rust, names in C's way, and those that they name in turn.
pub fn source(users: &str) -> Result<String> {
    let crates: Vec<_> =
        ["base", "loops"].map(|name| root().join("core").join(name)).into_iter().chain(families()?).collect();
    let mut all = Declarations::read(&crates).map_err(|error| anyhow!(error))?;
    all.0.retain(|item| item.is_setting);
    let words: Vec<_> = users.split(|character: char| !character.is_alphanumeric()).collect();
    let mut wanted: Vec<_> = all.0.iter().filter(|item| words.contains(&c_name(item).as_str())).collect();
    let (mut text, mut done) = (String::new(), 0);
    while let Some(&item) = wanted.get(done) {
        let mut members = String::new();
        for member in &item.members {
            let mut type_name = member.type_name.clone();
            if let Some(inner) = all.named_in(&member.type_name).next() {
                type_name = type_name.replace(&inner.head.name, &c_name(inner));
                wanted.extend(wanted.iter().all(|known| !std::ptr::eq(*known, inner)).then_some(inner));
            }
            members += &comment(member);
            members += &match (item.kind, &member.value) {
                (Kind::Struct, default) => {
                    format!("/// Default: {}\npub {}: {type_name},\n", default.as_deref().unwrap_or("0"), member.name)
                }
                (_, Some(value)) => format!("{} = {value},\n", variant_name(item, member)),
                (_, None) => format!("{},\n", variant_name(item, member)),
            };
        }
        let keyword = if item.kind == Kind::Struct { "struct" } else { "enum" };
        text += &format!("{}#[repr(C)]\npub {keyword} {} {{\n{members}}}\n", comment(&item.head), c_name(item));
        done += 1;
    }
    Ok(text)
}

fn c_name(item: &Item) -> String {
    item.head.alias.clone().unwrap_or_else(|| format!("Oxpp{}", item.head.name))
}

fn variant_name(item: &Item, variant: &Member) -> String {
    variant.alias.clone().unwrap_or_else(|| format!("{} {}", c_name(item), variant.name).to_shouty_snake_case())
}

/// Without rustdoc's links.
fn comment(member: &Member) -> String {
    let plain = |line: &String| {
        let mut parts = line.split("`](");
        let first = parts.next().unwrap_or_default().to_owned();
        let line = parts.fold(first, |text, part| text + "`" + part.split_once(')').map_or(part, |(_, rest)| rest));
        format!("/// {}\n", line.replace("[`", "`").replace("`]", "`"))
    };
    member.doc.iter().map(plain).collect()
}
