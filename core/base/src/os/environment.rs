//! The environment variables that oxpp reads at run time.

use std::io::Write;
use std::sync::LazyLock;

/// What `OXPP_LOG` asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Log {
    /// Nothing.
    Off,
    /// Each call of the C interface.
    Calls,
    /// Each GPU kernel, when it is first used.
    Kernels,
}

impl Log {
    /// It is read once.
    pub fn wanted() -> Self {
        static WANTED: LazyLock<Option<Log>> = LazyLock::new(|| {
            read("OXPP_LOG", "on, off or kernels", |word| match word {
                "0" | "off" | "false" | "no" | "none" => Some(Log::Off),
                "1" | "on" | "true" | "yes" => Some(Log::Calls),
                "kernels" => Some(Log::Kernels),
                _ => None,
            })
        });
        WANTED.unwrap_or(Self::Off)
    }
}

/// Prints a line. One write keeps threads' lines apart, and a closed stream is no reason to fail.
pub fn print_line(text: std::fmt::Arguments<'_>) {
    let _ = std::io::stderr().write_all(format!("oxpp: {text}\n").as_bytes());
}

/// `parse` gets the value in lower case, without the spaces and quotes that files of settings leave around it.
/// A value that it refuses is reported, and counts as unset.
pub fn read<T>(name: &str, rule: &str, parse: impl FnOnce(&str) -> Option<T>) -> Option<T> {
    let given = std::env::var_os(name)?.to_string_lossy().to_lowercase();
    let word = Some(given.trim().trim_matches(['"', '\'']).trim()).filter(|word| !word.is_empty())?;
    parse(word).or_else(|| {
        print_line(format_args!("{name} is ignored: it is `{word}`, and must be {rule}"));
        None
    })
}
