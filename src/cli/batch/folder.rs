//! A batch's output folder.

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};

use super::task::Task;
use crate::cli::errors::{Fallible, unwritable};
use crate::cli::output::{self, Guard, Product};

/// Says of an output folder among the inputs that the modules in it are not sources.
const MARKER: &str = ".respin-output";

/// As the output folder it drops every module, for a run that only fills the cache.
const NOWHERE: &str = "/dev/null";

#[derive(Clone, Copy)]
pub struct OutputFolder<'a> {
    pub path: &'a Path,
}

/// How an output folder lies in an input folder.
pub struct Nesting<'a> {
    pub input: &'a Path,
    /// 0 if they are the same.
    pub depth: usize,
}

impl OutputFolder<'_> {
    pub fn drops_outputs(self) -> bool {
        self.path == Path::new(NOWHERE)
    }

    pub fn is_marked(self) -> bool {
        self.path.join(MARKER).exists()
    }

    /// The nearest of the `inputs` that it lies in.
    pub fn nesting(self, inputs: &[PathBuf]) -> Option<Nesting<'_>> {
        // The folder may not exist yet, but a file in it has a resolved name.
        let marker = output::resolved(&self.path.join(MARKER))?;
        let folder = marker.parent()?;
        let nestings = inputs.iter().filter(|input| input.is_dir()).filter_map(|input| {
            let inside = folder.strip_prefix(input.canonicalize().ok()?).ok()?;
            Some(Nesting { input, depth: inside.iter().count() })
        });
        nestings.min_by_key(|nesting| nesting.depth)
    }

    /// Makes the folder if it is missing, marks it if it must be, and clears up after killed runs.
    pub fn prepare(self, inputs: &[PathBuf], tasks: &[Task], guard: &Guard) -> Fallible<()> {
        self.create().map_err(|error| unwritable(self.path, error))?;
        if self.nesting(inputs).is_some() && !self.is_marked() {
            let marker = guard.claim(Product::Marker, &self.path.join(MARKER))?;
            marker
                .write(&|out| writeln!(out, "respin batch writes its outputs to this folder."))?;
        }
        let subfolders: BTreeSet<_> =
            tasks.iter().filter_map(|task| task.output.parent()).collect();
        for subfolder in subfolders {
            output::remove_abandoned(&self.path.join(subfolder));
        }
        Ok(())
    }

    fn create(self) -> io::Result<()> {
        match self.path.metadata() {
            Ok(_) if self.drops_outputs() => Ok(()),
            Ok(found) if !found.is_dir() => Err(io::Error::other("a batch needs a folder")),
            _ => std::fs::create_dir_all(self.path),
        }
    }
}
