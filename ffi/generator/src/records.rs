//! The tables' common syntax: records between blank lines.

use std::fmt::Display;
use std::path::Path;

use crate::Error;

#[derive(Default)]
pub struct Record {
    place: String,
    /// Its `///` lines, as they are.
    pub doc: String,
    /// Its lines that are not indented.
    pub heads: Vec<String>,
    /// Its indented lines, each split after its first word.
    pub fields: Vec<(String, String)>,
}

impl Record {
    /// The field's text. Several lines of one field are joined.
    pub fn field(&self, key: &str) -> Option<String> {
        let lines: Vec<_> = self.fields.iter().filter(|field| field.0 == key).map(|field| field.1.as_str()).collect();
        (!lines.is_empty()).then(|| lines.join(" "))
    }

    pub fn blame(&self, error: impl Display) -> Error {
        format!("{}: {error}", self.place).into()
    }
}

pub fn read(path: &Path) -> Result<Vec<Record>, Error> {
    let text = std::fs::read_to_string(path).map_err(|error| format!("{}: {error}", path.display()))?;
    let mut records = vec![Record::default()];
    for (number, line) in text.lines().enumerate().filter(|(_, line)| !line.starts_with('#')) {
        let record = records.last_mut().expect("there is always an open record");
        if line.trim().is_empty() {
            records.push(Record::default());
        } else if line.starts_with("///") {
            record.doc += &format!("{line}\n");
        } else if line.starts_with(' ') {
            let (key, value) = line.trim().split_once(' ').unwrap_or((line.trim(), ""));
            record.fields.push((key.into(), value.trim().into()));
        } else {
            record.place = format!("{}:{}", path.display(), number + 1);
            record.heads.push(line.trim().into());
        }
    }
    records.retain(|record| !record.heads.is_empty());
    Ok(records)
}
