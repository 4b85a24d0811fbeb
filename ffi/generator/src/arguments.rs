//! Turns a word of a `takes` line into C parameters and the Rust statement that converts them.

use std::path::PathBuf;

use crate::Error;
use crate::form::Form;
use crate::records::{self, Record};

pub struct Argument {
    /// `name: type`, with `[N]` after a pointer that C declares as an array.
    pub parameters: Vec<String>,
    pub statement: String,
    /// Whether others need its value.
    pub early: bool,
}

fn kind_of(record: &Record) -> Option<&str> {
    record.heads[0].split(' ').nth(1)
}

/// Refuses a kind that two files define, since one would hide the other.
pub fn read(files: &[PathBuf]) -> Result<Vec<Record>, Error> {
    let mut kinds: Vec<Record> = Vec::new();
    for file in files {
        let more = records::read(file)?;
        if let Some(twice) = more.iter().find(|record| kinds.iter().any(|known| kind_of(known) == kind_of(record))) {
            return Err(twice.blame("another file defines this kind"));
        }
        kinds.extend(more);
    }
    Ok(kinds)
}

/// `word` is `[variable=]kind[(value,...)]`.
pub fn resolve(word: &str, form: &Form, kinds: &[Record]) -> Result<Argument, Error> {
    let (variable, usage) = word.split_once('=').map_or((None, word), |(variable, usage)| (Some(variable), usage));
    let mut given = usage.split(['(', ',', ')']).filter(|part| !part.is_empty());
    let kind = given.next().unwrap_or_default();
    let applies = |record: &&Record| {
        kind_of(record) == Some(kind)
            && record.field("when").unwrap_or_default().split_whitespace().all(|name| form.has(name))
    };
    let record = kinds.iter().find(applies).ok_or_else(|| format!("arguments/ has no `{kind}` for this form"))?;

    let choose = |value: &'_ str| match value.split_once('|') {
        Some((apart, in_place)) => if form.has("in_place") { in_place } else { apart }.to_owned(),
        None => value.to_owned(),
    };
    let values: Vec<_> =
        record.heads[0].split(' ').skip(2).map(|default| choose(given.next().unwrap_or(default))).collect();
    let fill = |key: &str| {
        let number = |text: String, (index, value): (usize, &String)| text.replace(&format!("${}", index + 1), value);
        form.fill(&values.iter().enumerate().fold(record.field(key).unwrap_or_default(), number))
    };
    Ok(Argument {
        parameters: fill("takes").split(", ").filter(|text| !text.is_empty()).map(String::from).collect(),
        statement: format!("let {} = {};", variable.unwrap_or(kind), fill("is")),
        early: record.field("early").is_some(),
    })
}
