//! Where the modules of the corpus come from.

use std::path::PathBuf;
use std::process::Command;
use std::{fmt, fs};

use crate::support::*;

#[derive(Clone)]
pub struct Module {
    pub name: String,
    set: &'static str,
    /// From the top of the corpus, as the paths in the flags are.
    source: String,
    /// For clang.
    flags: Vec<String>,
}

pub fn modules(set: &'static str) -> Vec<Module> {
    let manifest = fs::read_to_string(corpus(set).join("manifest.tsv")).unwrap();
    let module = |row: &str| {
        let columns: Vec<&str> = row.split('\t').collect();
        let [name, source, _, flags] = columns[..] else { panic!("{set} has the row {row}") };
        Module {
            name: name.into(),
            set,
            source: source.into(),
            flags: shlex::split(flags).unwrap(),
        }
    };
    manifest.lines().skip(1).map(module).collect()
}

impl Module {
    /// Its unoptimised IR.
    pub fn ir(&self) -> PathBuf {
        corpus(self.set).join(format!("{}.ll", self.name))
    }

    /// The launches of an executable module, with their known answers.
    pub fn cases(&self) -> PathBuf {
        self.ir().with_extension("test")
    }

    pub fn source(&self) -> PathBuf {
        corpus(&self.source)
    }

    /// The headers that `-include` names.
    pub fn forced_includes(&self) -> impl Iterator<Item = PathBuf> {
        self.flags.windows(2).filter(|pair| pair[0] == "-include").map(|pair| corpus(&pair[1]))
    }

    /// Its source as a runtime gets it, which has no option to include a file.
    pub fn whole_source(&self) -> Vec<u8> {
        let mut text = Vec::new();
        for header in self.forced_includes() {
            text.extend(read(&header));
        }
        text.extend(read(&self.source()));
        text
    }

    /// What a host would give `clBuildProgram`.
    pub fn build_options(&self) -> Vec<String> {
        let mut options = Vec::new();
        let mut flags = self.flags.iter();
        while let Some(flag) = flags.next() {
            if flag == "-D" {
                options.push(format!("-D{}", flags.next().unwrap()));
            } else if let Some(folder) = flag.strip_prefix("-I") {
                options.push(format!("-I{}", corpus(folder).display()));
            } else if flag.starts_with("-D") || flag.starts_with("-cl-") {
                options.push(flag.clone());
            }
        }
        options
    }

    /// Its IR from another clang, or with further flags.
    pub fn recompiled(&self, clang: u32, flags: &[&str]) -> Outcome<String> {
        let mut command = Command::new(format!("clang-{clang}"));
        command.current_dir(corpus("")).args(&self.flags).args(flags);
        run(command.args([&self.source, "-o", "-"]))
    }
}

impl fmt::Debug for Module {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}/{}", self.set, self.name)
    }
}
