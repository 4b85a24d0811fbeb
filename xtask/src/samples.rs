//! Builds the code samples in the README and `docs/`.
//!
//! A sample without a `main` is a function's body. A comment on the line before its fence, which readers do not see,
//! gives that function's parameters: `<!-- given: int width, int height -->`.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};

use crate::programs;
use crate::shell::{Run, release, root, target};

pub const OPENCV_OPTIONS: [&str; 3] = ["-isystem", "/usr/include/opencv4", "-lopencv_core"];
/// Any other label must be one that `build` knows.
const NOT_COMPILED: [&str; 5] = ["", "sh", "cmake", "toml", "text"];

struct Sample {
    page: PathBuf,
    /// Of its opening fence.
    line: usize,
    language: String,
    given: String,
    code: String,
}

pub fn has_opencv() -> bool {
    Path::new(OPENCV_OPTIONS[1]).join("opencv2/core.hpp").exists()
}

/// Whether every sample was built. Those that use OpenCV are not, without its headers.
pub fn check() -> Result<bool> {
    let mut pages: Vec<_> = fs::read_dir(root().join("docs"))?.flatten().map(|entry| entry.path()).collect();
    pages.retain(|page| page.extension().is_some_and(|extension| extension == "md"));
    pages.sort();
    let mut samples = samples_of(&root().join("README.md"))?;
    for page in pages {
        samples.extend(samples_of(&page)?);
    }
    ensure!(!samples.is_empty(), "no sample was found");
    let (ready, lacking): (Vec<_>, Vec<_>) = samples.iter().partition(|sample| has_opencv() || !sample.uses_opencv());
    for sample in &ready {
        sample.build().with_context(|| format!("the sample at {}:{}", sample.page.display(), sample.line))?;
    }
    println!("{} of {} samples built", ready.len(), samples.len());
    Ok(lacking.is_empty())
}

fn samples_of(page: &Path) -> Result<Vec<Sample>> {
    let text = fs::read_to_string(page)?;
    let (mut lines, mut samples, mut previous) = (text.lines().map(str::trim).zip(1..), Vec::new(), "");
    while let Some((words, line)) = lines.next() {
        if let Some(language) = words.strip_prefix("```") {
            let code: Vec<_> = lines.by_ref().map(|(code, _)| code).take_while(|code| *code != "```").collect();
            let looks_like_code = code.iter().any(|code| code.ends_with(';'));
            ensure!(!(language.is_empty() && looks_like_code), "{}:{line} names no language", page.display());
            let given = previous.strip_prefix("<!-- given:").and_then(|rest| rest.strip_suffix("-->"));
            if !NOT_COMPILED.contains(&language) {
                let (language, given) = (language.into(), given.unwrap_or_default().trim().into());
                samples.push(Sample { page: page.into(), line, language, given, code: code.join("\n") });
            }
        }
        previous = words;
    }
    Ok(samples)
}

impl Sample {
    fn uses_opencv(&self) -> bool {
        self.given.contains("cv::") || self.code.contains("<opencv2/")
    }

    fn build(&self) -> Result<()> {
        match self.language.as_str() {
            "c" | "cpp" => {
                let (source, options) = (self.write(&self.language, &self.as_c())?, OPENCV_OPTIONS);
                let options = if self.uses_opencv() { &options[..] } else { &[] };
                programs::build_with(&source.to_string_lossy(), true, options).map(drop)
            }
            "rust" => {
                let source = self.write("rs", &self.as_rust())?;
                Command::new(std::env::var_os("RUSTC").unwrap_or("rustc".into()))
                    .args(["--edition=2024", "--crate-type=lib", "-Dwarnings", "-Adead_code"])
                    .arg(format!("--extern=oxpp_core={}", release().join("liboxpp_core.rlib").display()))
                    .arg(format!("-Ldependency={}", release().join("deps").display()))
                    .arg("-o")
                    .args([source.with_extension("rlib"), source])
                    .run()
            }
            other => bail!("`{other}` is not a language that this step knows"),
        }
    }

    /// Includes go before the function, and the compiler's messages give the page's own lines.
    fn as_c(&self) -> String {
        let place = format!("#line {} {:?}", self.line + 1, self.page);
        if self.code.contains("int main(") {
            return format!("{place}\n{}\n", self.code);
        }
        let lines = |includes| {
            let keep = |line: &&str| line.starts_with("#include") == includes;
            self.code.lines().map(|line| Some(line).filter(keep).unwrap_or_default()).collect::<Vec<_>>().join("\n")
        };
        let opencv = if self.uses_opencv() { "#include <opencv2/core.hpp>" } else { "" };
        let header = if self.language == "c" { "oxpp.h" } else { "oxpp/oxpp.hpp" };
        let header = if self.code.contains("#include") { String::new() } else { format!("#include <{header}>") };
        let (includes, body) = (lines(true), lines(false));
        let given = if self.given.is_empty() { "void" } else { &self.given };
        format!(
            "{opencv}\n{header}\n{includes}\nvoid sample({given}) {{\n{place}\n{body}\n}}\nint main(void) {{ return 0; }}\n"
        )
    }

    /// The crate's names are in scope, since the parameters need them before the sample's own `use` lines.
    fn as_rust(&self) -> String {
        if self.code.contains("fn main(") {
            return self.code.clone();
        }
        let Self { given, code, .. } = self;
        format!(
            "#[allow(unused_imports)] use oxpp_core::*; #[allow(unused_imports)] \
             fn sample({given}) -> std::result::Result<(), Box<dyn std::error::Error>> {{\n{code}\nOk(())\n}}\n"
        )
    }

    fn write(&self, extension: &str, text: &str) -> Result<PathBuf> {
        let page = self.page.file_stem().unwrap_or_default().to_string_lossy().replace('-', "_");
        let directory = target().join("samples");
        fs::create_dir_all(&directory)?;
        let path = directory.join(format!("{page}_{}.{extension}", self.line));
        fs::write(&path, text)?;
        Ok(path)
    }
}
