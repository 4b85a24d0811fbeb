//! The operations' settings, respelled under their C names for cbindgen.

use std::fs;
use std::path::PathBuf;

use anyhow::{Result, anyhow};
use heck::ToShoutySnakeCase;
use oxpp_kernel_build::declarations::{Declarations, Item, Kind, Member};

use crate::shell::root;

/// The folder of each family's crate.
fn families() -> Result<Vec<PathBuf>> {
    let mut folders: Vec<_> = fs::read_dir(root().join("core/families"))?.flatten().map(|entry| entry.path()).collect();
    folders.sort();
    Ok(folders)
}

fn declarations() -> Result<Declarations> {
    let folders: Vec<_> =
        ["base", "loops"].map(|name| root().join("core").join(name)).into_iter().chain(families()?).collect();
    let crates: Vec<_> =
        folders.iter().filter_map(|folder| Some((folder.file_name()?.to_str()?, folder.clone()))).collect();
    let mut all = Declarations::read(&crates).map_err(|error| anyhow!(error))?;
    all.0.retain(|item| item.is_setting);
    Ok(all)
}

/// A default in C's words, if it is a number, a bool or a variant.
fn literal(all: &Declarations, default: &str) -> Option<String> {
    if default.parse::<f64>().is_ok() || default.parse::<bool>().is_ok() {
        return Some(default.into());
    }
    let (owner, name) = default.split_once("::")?;
    let item = all.0.iter().find(|item| item.head.name == owner && item.kind == Kind::Enum)?;
    Some(variant_name(item, item.members.iter().find(|variant| variant.name == name)?))
}

/// C conditions that hold if `place`, a struct of the settings `name`, has their defaults: one for each literal.
pub fn default_conditions(name: &str, place: &str) -> Result<Vec<String>> {
    fn conditions(all: &Declarations, default: &str, place: &str) -> Vec<String> {
        if let Some(value) = literal(all, default) {
            return vec![format!("(float){place} == (float){value}")];
        }
        if let Some(list) = default.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
            let entries = list.split(';').take(1).flat_map(|entries| entries.split(", ")).enumerate();
            return entries.flat_map(|(i, entry)| conditions(all, entry, &format!("{place}[{i}]"))).collect();
        }
        let owner = default.strip_suffix("::DEFAULT").or(default.strip_suffix("::REPLICATE"));
        let fields = all.0.iter().filter(|item| Some(item.head.name.as_str()) == owner).flat_map(|item| &item.members);
        let of_field = |field: &Member| {
            conditions(all, field.value.as_deref().unwrap_or_default(), &format!("{place}.{}", field.name))
        };
        fields.flat_map(of_field).collect()
    }
    Ok(conditions(&declarations()?, &format!("{name}::DEFAULT"), place))
}

/// Those that `users`, which is Rust, names in C's way, and those that they name in turn.
pub fn source(users: &str) -> Result<String> {
    let all = declarations()?;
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
                    // A struct that starts from its own defaults says so itself.
                    let default = default.as_deref().filter(|default| !default.contains("DEFAULT"));
                    let line =
                        |default| format!("/// Default: {}\n", literal(&all, default).as_deref().unwrap_or(default));
                    format!("{}pub {}: {type_name},\n", default.map(line).unwrap_or_default(), member.name)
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
