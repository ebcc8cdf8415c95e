//! What `cargo install` needs of the repository.

use std::path::Path;

use walkdir::{DirEntry, WalkDir};

/// `cargo install --git` searches all but hidden folders, and refuses to choose between packages.
#[test]
fn cargo_finds_one_package() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let is_searched = |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy();
        entry.depth() == 0 || !name.starts_with('.') && name != "target"
    };
    let files = WalkDir::new(root).into_iter().filter_entry(is_searched).map(Result::unwrap);
    let manifests = files.filter(|it| it.file_name() == "Cargo.toml").map(DirEntry::into_path);
    assert_eq!(manifests.collect::<Vec<_>>(), [root.join("Cargo.toml")]);
}
