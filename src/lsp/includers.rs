//! Guessing which files on disk include a header. Only compiling one can confirm it.

use std::cmp::Reverse;
use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use super::opencl;
use crate::driver::Language;

const MOST_ENTRIES: usize = 20_000;
const LARGEST_FILE: u64 = 4 << 20;
const MOST_GUESSES: usize = 4;

/// The likeliest sources that include `header`, even through others. The search covers the
/// workspace folder that holds it or, without one, the header's folder and the one above.
pub fn guess(header: &Path, folders: &[PathBuf]) -> Vec<PathBuf> {
    let home = header.parent().unwrap_or(header);
    let (root, depth) = match folders.iter().find(|folder| header.starts_with(folder)) {
        Some(folder) => (&**folder, usize::MAX),
        None => (home.parent().unwrap_or(home), 1),
    };
    let files: Vec<_> = sources(home, root, depth).into_iter().filter_map(Includer::read).collect();
    let mut found = transitive_includers(header, &files);
    found.retain(|path| Language::of_path(path) == Some(Language::OpenClC));
    // First those that nothing includes in turn, and of those the nearest to the header.
    let included: FxHashSet<&[u8]> =
        files.iter().flat_map(|it| &it.names).map(|it| &**it).collect();
    found.sort_by_cached_key(|path| {
        let shared = path.components().zip(header.components()).take_while(|(a, b)| a == b);
        (included.contains(name_of(path)), Reverse(shared.count()), *path)
    });
    found.into_iter().take(MOST_GUESSES).map(Path::to_owned).collect()
}

struct Includer {
    path: PathBuf,
    /// The file names in its `#include`s.
    names: FxHashSet<Vec<u8>>,
}

impl Includer {
    fn read(path: PathBuf) -> Option<Includer> {
        let text = std::fs::read(&path).ok()?;
        let names = opencl::includes(&text).flat_map(|line| opencl::included_names(&text[line]));
        Some(Includer { path, names: names.map(<[u8]>::to_vec).collect() })
    }
}

/// A breadth-first search from the header up, by file names alone.
fn transitive_includers<'a>(header: &'a Path, files: &'a [Includer]) -> Vec<&'a Path> {
    let mut found = Vec::new();
    let mut waiting = VecDeque::from([header]);
    while let Some(included) = waiting.pop_front() {
        for Includer { path, names } in files {
            if names.contains(name_of(included)) && path != header && !found.contains(&&**path) {
                found.push(path);
                waiting.push_back(path);
            }
        }
    }
    found
}

fn name_of(path: &Path) -> &[u8] {
    path.file_name().unwrap_or_default().as_encoded_bytes()
}

/// The sources and headers in `home`, and in `root` down to `depth` folders below it.
fn sources(home: &Path, root: &Path, depth: usize) -> Vec<PathBuf> {
    let mut folders = VecDeque::from([(home.to_owned(), 0), (root.to_owned(), depth)]);
    let mut files = Vec::new();
    let mut budget = MOST_ENTRIES;
    while let Some((folder, depth)) = folders.pop_front() {
        for entry in folder.read_dir().into_iter().flatten().flatten().take(budget) {
            budget -= 1;
            let Ok(file) = entry.metadata() else { continue };
            let path = entry.path();
            let is_hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
            let extension = path.extension().and_then(|extension| extension.to_str());
            if file.is_dir() && depth > 0 && !is_hidden {
                folders.push_back((path, depth - 1));
            } else if file.is_file()
                && file.len() <= LARGEST_FILE
                && matches!(extension, Some("cl" | "ocl" | "h" | "clh" | "inc"))
            {
                files.push(path);
            }
        }
    }
    files.sort();
    files.dedup();
    files
}
