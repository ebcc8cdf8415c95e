//! One module of a batch, before it is built.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use crate::cli::output::{self, OutputFile};
use crate::config::{Compilation, Config, Permutation};
use crate::driver::{Format, Language};

#[derive(Clone)]
pub struct Task {
    pub input: PathBuf,
    /// Within the output folder.
    pub output: PathBuf,
    /// Text until the plan has chosen it.
    pub format: Format,
    /// `None` until the plan has claimed it, and if the outputs are dropped.
    pub file: Option<OutputFile>,
    /// The entry of a compilation database that asks for it.
    pub compilation: Option<Arc<Compilation>>,
    pub permutation: Permutation,
    /// Permutations share it.
    config: Arc<OnceLock<Config>>,
}

impl Task {
    pub fn new(input: &Path, output: &Path) -> Task {
        Task {
            input: input.to_owned(),
            output: output.to_owned(),
            format: Format::default(),
            file: None,
            compilation: None,
            permutation: Permutation::default(),
            config: Arc::default(),
        }
    }

    /// The settings of its entry and, with `reads_file`, of `respin.toml`. They are read once.
    pub fn config(&self, reads_file: bool) -> &Config {
        self.config.get_or_init(|| match &self.compilation {
            Some(compilation) => Config::of_compilation(compilation, reads_file),
            None if reads_file => Config::find(&self.input),
            None => Config::default(),
        })
    }

    /// What the summary calls it.
    pub fn name(&self) -> String {
        if self.permutation.is_empty() {
            return self.input.display().to_string();
        }
        format!("{} with {}", self.input.display(), self.permutation)
    }

    /// Whether it may have macros and headers, to judge by where it was found.
    pub fn is_source(&self) -> bool {
        self.compilation.is_some() || Language::of_input(&self.input) == Some(Language::OpenClC)
    }

    /// A file that is named twice, as by a folder and by itself, is one module.
    pub fn is_same_module(&self, other: &Task) -> bool {
        self.output == other.output
            && self.permutation == other.permutation
            && self.compilation == other.compilation
            && output::is_same_file(&self.input, &other.input)
    }
}
