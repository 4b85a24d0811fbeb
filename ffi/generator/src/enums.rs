use crate::Error;
use crate::records::Record;

/// A C enum.
pub struct Enum {
    doc: String,
    /// Its C name.
    pub name: String,
    constants: Vec<(String, i32)>,
}

impl Enum {
    pub(crate) fn parse(record: &Record) -> Result<Self, Error> {
        let name = record.heads[0].strip_prefix("enum ").ok_or_else(|| record.blame("expected `enum NAME`"))?;
        let constant = |(name, value): &(String, String)| {
            Ok((name.clone(), value.trim_start_matches("= ").parse().map_err(|error| record.blame(error))?))
        };
        let constants = record.fields.iter().map(constant).collect::<Result<_, Error>>()?;
        Ok(Self { doc: record.doc.clone(), name: name.into(), constants })
    }

    /// For rustc: an integer type and constants.
    pub fn as_constants(&self) -> String {
        let Self { doc, name, constants } = self;
        let constants: String =
            constants.iter().map(|(key, value)| format!("pub const {key}: {name} = {value};\n")).collect();
        format!("{doc}pub type {name} = std::ffi::c_int;\n{constants}")
    }

    /// For cbindgen alone, which does not mind that values repeat.
    pub fn as_enum(&self) -> String {
        let variants: String = self.constants.iter().map(|(key, value)| format!("{key} = {value},\n")).collect();
        format!("{}#[repr(C)]\npub enum {} {{\n{variants}}}\n", self.doc, self.name)
    }
}
