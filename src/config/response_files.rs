//! `@FILE`, a word of a command that stands for the words in that file.

use std::path::{Path, PathBuf};

use crate::driver::Dependencies;
use crate::driver::input::{decode, read_up_to};

const MAX_BYTES: u64 = 16 << 20;
/// For one command. This also ends a file that names itself.
const MAX_FILES: usize = 64;

/// Expands the response files of one command.
pub struct ResponseFiles {
    /// Where their names start, those within them too.
    folder: PathBuf,
    count: usize,
    pub files: Dependencies,
}

impl ResponseFiles {
    pub fn new(folder: &Path) -> ResponseFiles {
        ResponseFiles { folder: folder.to_owned(), count: 0, files: Dependencies::default() }
    }

    /// The words that `word` stands for. As in clang, that is itself unless it names a file.
    ///
    /// # Errors
    ///
    /// Why the file cannot be used.
    pub fn expand(&mut self, word: &str) -> Result<Vec<String>, String> {
        let Some(name) = word.strip_prefix('@') else { return Ok(vec![word.into()]) };
        let path = self.folder.join(name);
        if !path.is_file() {
            self.files.sought.insert(path);
            return Ok(vec![word.into()]);
        }
        self.files.read.insert(path.clone());
        self.count += 1;
        if self.count > MAX_FILES {
            return Err(format!("`{word}` leads to more than {MAX_FILES} response files"));
        }
        let mut words = Vec::new();
        for word in read(&path).map_err(|why| format!("cannot read `{word}`: {why}"))? {
            words.extend(self.expand(&word)?);
        }
        Ok(words)
    }
}

fn read(path: &Path) -> Result<Vec<String>, String> {
    let text = decode(&read_up_to(path, MAX_BYTES).map_err(|error| error.to_string())?);
    // The shell's syntax knows neither DOS's line ends nor the Ctrl-Z with which it ended a file.
    let text = text.replace("\r\n", "\n").replace(['\r', '\x1a'], "\n");
    let words = shlex::split(&text).ok_or("a quotation is never closed")?;
    if words.iter().any(|word| word.contains(char::REPLACEMENT_CHARACTER)) {
        return Err("an argument is not valid UTF-8".into());
    }
    Ok(words)
}
