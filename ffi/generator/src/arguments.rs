//! Turns a word of a `takes` line into C parameters and the Rust statement that converts them.

use crate::Error;
use crate::form::Form;
use crate::records::Record;

pub struct Argument {
    /// `name: type`, with the form's variables still in it, and `[N]` after a pointer that C declares as an array.
    pub parameters: Vec<String>,
    pub statement: String,
    /// What the header says of those parameters.
    pub doc: String,
    /// Whether others need its value.
    pub early: bool,
}

fn kind_of(record: &Record) -> Option<&str> {
    record.heads[0].split(' ').nth(1)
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
    let record = kinds.iter().find(applies).ok_or_else(|| format!("no arguments.txt has a `{kind}` for this form"))?;

    let choose = |value: &'_ str| match value.split_once('|') {
        Some((apart, in_place)) => if form.has("in_place") { in_place } else { apart }.to_owned(),
        None => value.to_owned(),
    };
    let values: Vec<_> =
        record.heads[0].split(' ').skip(2).map(|default| choose(given.next().unwrap_or(default))).collect();
    let with_values = |text: String| {
        let number = |text: String, (index, value): (usize, &String)| text.replace(&format!("${}", index + 1), value);
        values.iter().enumerate().fold(text, number)
    };
    let field = |key: &str| with_values(record.field(key).unwrap_or_default());
    let earlier = kinds.iter().take_while(|other| !std::ptr::eq(*other, record)).chain([record]);
    let documented = earlier.filter(|other| kind_of(other) == Some(kind) && !other.doc.is_empty()).last();
    if documented.is_none() && record.field("takes").is_some() {
        return Err(record.blame("its parameters need a comment"));
    }
    let lines = documented.iter().flat_map(|record| record.doc.lines().map(|line| line.trim_start_matches("/// ")));
    Ok(Argument {
        doc: form.fill(&with_values(lines.collect::<Vec<_>>().join(" "))).replace('~', " "),
        parameters: field("takes").split(", ").filter(|text| !text.is_empty()).map(String::from).collect(),
        statement: format!("let {} = {};", variable.unwrap_or(kind), form.fill(&field("is"))),
        early: record.field("early").is_some(),
    })
}
