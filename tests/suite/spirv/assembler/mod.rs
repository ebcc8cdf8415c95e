//! An assembler for the language of `spirv-as`, and the cases in `testdata/spirv`. Both tiers use it.
//!
//! It checks no more than it must to find the words, so that a test can make an invalid module.

mod encoding;
mod enumerants;
mod numbers;
mod shorthand;
mod statements;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

pub use enumerants::instruction_set;
use statements::Statement;

#[derive(Default)]
pub struct Assembly {
    pub words: Vec<u32>,
    /// What the text calls each function, and each id that is defined outside functions.
    pub global_names: HashMap<u32, String>,
    /// For each word, the line of its instruction. It is 0 if the text only implies that.
    pub lines: Vec<usize>,
}

/// Assembles a text as it stands or, if it has an `; INCLUDE:` line, with all that it implies.
pub fn try_assemble(text: &str) -> Result<Assembly, String> {
    let mut statements: Vec<Statement> = statements::parse(text)?;
    let mut version = match directive(text, "Version:") {
        Some(version) => Some(version_word(version).ok_or("the version is not as in `1.3`")?),
        None => None,
    };
    if let Some(includes) = directive(text, "INCLUDE:") {
        // The last version in which an entry point lists only its inputs and outputs.
        let version = *version.get_or_insert(0x0001_0300);
        statements = shorthand::complete(statements, includes, version)?;
    }
    encoding::encode(&statements, version.unwrap_or(0x0001_0600))
}

pub fn assemble(text: &str) -> Vec<u32> {
    try_assemble(text).unwrap_or_else(|why| panic!("{why}")).words
}

pub fn bytes(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

/// What follows `; NAME` on the first line that starts so.
fn directive<'a>(text: &'a str, name: &str) -> Option<&'a str> {
    let mut comments = text.lines().filter_map(|line| line.trim_start().strip_prefix("; "));
    comments.find_map(|comment| comment.strip_prefix(name)).map(str::trim)
}

fn version_word(version: &str) -> Option<u32> {
    let (major, minor) = version.split_once('.')?;
    Some(major.parse::<u32>().ok()? << 16 | minor.parse::<u32>().ok()? << 8)
}

fn testdata(folder: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("testdata").join(folder)
}

/// The name and the text of each case of a kernel.
pub fn cases() -> Vec<(String, String)> {
    let paths = std::fs::read_dir(testdata("spirv")).unwrap().map(|entry| entry.unwrap().path());
    let mut paths: Vec<_> = paths.filter(|path| path.extension().unwrap() == "spvasm").collect();
    paths.sort();
    let name = |path: &Path| path.file_stem().unwrap().to_str().unwrap().to_owned();
    paths.iter().map(|path| (name(path), case(&name(path)))).collect()
}

/// A case of a kernel, with the common parts in place of `; START` and `; TYPES`.
pub fn case(name: &str) -> String {
    let read = |name: &str| std::fs::read_to_string(testdata("spirv").join(name)).unwrap();
    let text = read(&format!("{name}.spvasm"));
    text.replace("; START\n", &read("start.inc")).replace("; TYPES\n", &read("types.inc"))
}

/// The options on a case's `; ARGS:` line.
pub fn arguments(text: &str) -> Vec<&str> {
    let line = directive(text, "ARGS:");
    line.unwrap_or("--passes none").split_whitespace().chain(["--verify-each"]).collect()
}
